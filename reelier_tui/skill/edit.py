"""Edits to a skill that touch only the characters they must."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, Location, dump_json, leaves, read_json_at, value_at
from reelier_tui.skill.bullets.each import one_at_a_time
from reelier_tui.skill.bullets.table import BULLETS, KEYS
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.holes import escape, rename_in_holes
from reelier_tui.skill.json_members import member, members
from reelier_tui.skill.language.parser import FORMAT
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.language.tree import Template
from reelier_tui.skill.markdown import read_outline
from reelier_tui.skill.model import Element, Section, Skill
from reelier_tui.skill.parse import names_in, parse_skill

Bullets = Iterable[tuple[str, str]]


def action_text(tool: str, args: dict[str, Json]) -> str:
    return f"{tool} {dump_json(args, spaced=True)}"


def step_text(n: int, title: str, bullets: Bullets) -> str:
    """A new step, its bullets in the usual order. Values other than the title must each be one line."""
    ordered = sorted(bullets, key=lambda bullet: KEYS.index(bullet[0]))
    ours = any(key == "server" for key, _ in ordered)
    return f"### Step {n} — {one_line(title)}\n" + "".join(f"- {_bullet(*one, ours=ours)}\n" for one in ordered)


def _bullet(key: str, value: str, *, ours: bool) -> str:
    """A bullet's text. A check that Markdown formatters would rewrite goes in backticks.

    The npm package reads no backticks, so they are used only where `ours` says that it cannot read the step anyway.
    """
    if (
        ours
        and key in ("assert", "bind", "when", "each", "pages")
        and re.search(r"[\\*`]|<\S|\[[^\]]*\[", value.replace("[*]", "", 1))
    ):
        fence = "`" * (1 + max(map(len, re.findall("`+", value)), default=0))
        value = f"{fence} {value} {fence}" if "`" in value else f"`{value}`"
    return f"{key}: {_single(value)}"


def check_name(name: str, taken: Iterable[str] = ()) -> None:
    if not re.fullmatch(NAME, name):
        raise ReelierError(f"{name!r} cannot name a variable", remedy="Use letters, digits and _, a letter first.")
    if name in BASES or name in taken:
        raise ReelierError(f"the name {name} is taken")


class Draft:
    """A set of edits to one skill, applied together by `done`.

    Step numbers, entries and offsets always refer to the skill as it was, so any number of edits costs one parse.
    """

    def __init__(self, skill: Skill) -> None:
        self.skill = skill
        ending = re.search(r"\r\n|\r|\n", skill.text)
        self._newline = ending[0] if ending else "\n"
        self._spans: dict[tuple[int, int], str] = {}
        self._inserts: dict[tuple[int, int, str], None] = {}
        self._strings: dict[tuple[int, Location], dict[tuple[int, int], str]] = {}
        self._new_sections: dict[str, dict[str, None]] = {}
        self._new_steps: dict[int, list[tuple[str, list[tuple[str, str]]]]] = {}
        self._dropped: set[int] = set()
        self._upgrading = skill.format > 1

    def substitute(self, n: int, location: Location, start: int, end: int, text: str) -> None:
        """Replace the characters from `start` to `end` of a string argument."""
        self._strings.setdefault((n, location), {})[start, end] = text

    def set_argument(self, n: int, location: Location, value: Json) -> None:
        step = self.skill.step(n)
        if (action := step.bullet("action")) and "{" not in self.skill.text[action.value_start : action.value_end]:
            self.replace(action, action_text(step.tool, value))
        else:
            self._spans[self._argument_span(n, location)] = dump_json(value, spaced=True)

    def add_argument(self, n: int, location: Location, value: Json) -> None:
        """Add a member at the end of the object or the list that holds this location."""
        parent, key = location[:-1], location[-1]
        added = [value] if isinstance(key, int) else {key: value}
        if not value_at(self.skill.step(n).args, parent):
            self.set_argument(n, parent, added)
            return
        last = members(self.skill.text, self._argument_span(n, parent)[0])[-1]
        self._insert(last.end, f", {dump_json(added, spaced=True)[1:-1]}")

    def remove_argument(self, n: int, location: Location) -> None:
        own = members(self.skill.text, self._argument_span(n, location[:-1])[0])
        last_kept = max((index for index, one in enumerate(own) if one.key != location[-1]), default=-1)
        for one, following in pairwise(own[: last_kept + 1]):
            if one.key == location[-1]:
                self._spans[one.start, following.start] = ""
        if own[last_kept + 1 :]:
            self._spans[own[last_kept].end if last_kept >= 0 else own[0].start, own[-1].end] = ""

    def add(self, n: int, key: str, value: str) -> None:
        """Add a bullet after those with its key, or in the usual order. Does nothing if the step has it."""
        bullets = self.skill.step(n).section.bullets
        if any((bullet.key, bullet.value) == (key, value) for bullet in bullets):
            return
        rank = KEYS.index(key)
        kin = [b for b in bullets if b.key == key] or [b for b in bullets if KEYS.index(b.key) < rank] or bullets
        bullet = _bullet(key, value, ours=self.skill.step(n).server is not None)
        self._insert(kin[-1].end, f"{self._marker(kin[-1])}{bullet}\n", rank)

    def add_prose(self, n: int, text: str) -> None:
        """Add a paragraph at the end of a step."""
        source, end = self.skill.text, self.skill.step(n).section.end
        last_line = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)?").match(source, len(source[:end].rstrip()), end)
        paragraph = "".join(f"{line}\n" for line in re.split(r"\r\n|\r|\n", text))
        self._insert(last_line.end() if last_line else end, "\n" + paragraph, len(KEYS))

    def set(self, n: int, key: str, value: str) -> None:
        """Set the value of a bullet that a step has at most once, adding the bullet if need be."""
        if bullet := self.skill.step(n).bullet(key):
            self.replace(bullet, value)
        else:
            self.add(n, key, value)

    def replace(self, entry: Element, value: str) -> None:
        """Give a bullet, an input, an output or a note another value."""
        gap = " " if self.skill.text[entry.value_start - 1] in ":—–-0123456789" and not entry.value else ""
        self._spans[entry.value_start, entry.value_end] = gap + _single(value)

    def remove(self, entry: Element) -> None:
        self._spans[entry.start, entry.end] = ""

    def remove_section(self, section: Section) -> None:
        """Take out a section's heading and bullets. One that also holds prose keeps its heading."""
        text, start = self.skill.text, section.heading.start
        lines = [line for line in text[section.heading.end : section.end].splitlines() if line.strip()]
        for bullet in section.bullets:
            self.remove(bullet)
        if len(lines) == len(section.bullets):
            is_last = section.end == len(text) and text[:start].endswith(self._newline * 2)
            self._spans[start - len(self._newline) * is_last, section.end] = ""

    def retitle(self, n: int, title: str) -> None:
        heading = self.skill.step(n).section.heading
        bare = self.skill.text[heading.value_start - 1].isdigit()
        self.replace(heading, ("— " if bare else "") + one_line(title))

    def set_meta(self, key: str, value: str) -> None:
        if key in self.skill.front:
            self.replace(self.skill.front[key], value)
        else:
            self._insert(self.skill.front_end, f"{key}: {_single(value)}\n")

    def add_input(self, name: str, default: Json = MISSING, note: str = "") -> None:
        value = name + ("" if default is MISSING else f" = {dump_json(default, spaced=True)}")
        entry = next((declared.entry for declared in self.skill.declared_inputs if declared.name == name), None)
        self._declare("Inputs", entry, value + (f" — {one_line(note)}" if note else ""))

    def add_output(self, name: str, fields: Sequence[str] = ()) -> None:
        """`name` may be a path, or `name = path`."""
        self._upgrading |= not re.fullmatch(NAME, name)
        entry = next((o.entry for o in self.skill.outputs if name == o.name or name.startswith(f"{o.name} = ")), None)
        self._declare("Output", entry, name + (f": {', '.join(fields)}" if fields else ""))

    def rename(self, old: str, new: str) -> None:
        """Rename a variable wherever it is declared, bound or used."""
        if old not in self.skill.names:
            raise ReelierError(f"the skill has no variable {old}")
        # Text such as {{user.name}} would become a hole.
        in_text = {found.head for step in self.skill.steps for _, found in step.lookalikes if self.skill.format > 1}
        check_name(new, self.skill.names | in_text)

        for step in self.skill.steps:
            for location, leaf in leaves(step.args):
                if isinstance(leaf, str) and (renamed := rename_in_holes(leaf, old, new)) != leaf:
                    self.set_argument(step.n, location, renamed)
            for bullet in step.section.bullets:
                rename = BULLETS[bullet.key].rename
                if rename and (value := rename(bullet.value, old, new)) != bullet.value:
                    self.replace(bullet, value)
        for declared in self.skill.declared_inputs:
            if declared.name == old and declared.entry:
                self.replace(declared.entry, declared.entry.value.replace(old, new, 1))
        for output in self.skill.outputs:
            text, at = output.entry.value, output.source.start
            value = text[:at] + new + text[at + len(old) :] if output.source.name == old else text
            value = re.sub(rf"(?<=[:,] ){old}(?=\.)", new, rename_in_holes(value, old, new))
            if value != text:
                self.replace(output.entry, value)

    def upgrade(self) -> None:
        """Put the skill in the newest format, for an edit that format 1 would accept with another meaning."""
        self._upgrading = True

    def drop(self, n: int) -> None:
        """Remove a step, and the outputs that only it binds. Names that later steps read become inputs."""
        self._dropped.add(n)

    def insert_step(self, after: int, title: str, bullets: Bullets) -> None:
        """Add a step after step `after`, or first for 0."""
        self._new_steps.setdefault(after, []).append((title, list(bullets)))

    def done(self) -> Skill:
        """The edited skill, in format 2 if it needs that. Raises ReelierError if it would not be a valid one."""
        if not self._upgrading:
            edited = parse_skill(self.text())
            if edited.format == 1 and _unfilled(edited) <= _unfilled(self.skill, known=False):
                return edited
        if self.skill.meta("format") != str(FORMAT):
            self.set_meta("format", str(FORMAT))
        if self.skill.format == 1:
            self._quote_lookalikes(self.skill.names, every=True)
        if not self.skill.states_format_2:
            self._keep_loops_in_turn()
        if any(step.lookalikes for step in self.skill.steps):
            self._quote_lookalikes(names_in(read_outline(self.text())) - self.skill.names)
        return self._with_lost_names(parse_skill(self.text()))

    def _with_lost_names(self, edited: Skill) -> Skill:
        """Declare each name that a path hole reads and nothing gives any more. The hole would be sent as text."""
        heads = {found.head for step in edited.steps for _, found in step.lookalikes}
        if self.skill.format == 1 or not (lost := (heads & self.skill.names) - edited.names):
            return edited
        draft = Draft(edited)
        for name in sorted(lost):
            draft.add_input(name)
        return draft.done()

    def _keep_loops_in_turn(self) -> None:
        """Say of each MCP read loop what format 1 takes for granted."""
        for step in filter(self.skill.goes_one_at_a_time, self.skill.steps):
            if bullet := step.bullet("each"):
                start, end = span = bullet.value_start, bullet.value_end
                self._spans[span] = one_at_a_time(self._spans.get(span, self.skill.text[start:end]))

    def _quote_lookalikes(self, names: Container[str], *, every: bool = False) -> None:
        """Keep as text what these names would turn into holes. With `every`, quote all such text in the actions."""
        for step in self.skill.steps:
            action = step.bullet("action")
            for line, found in step.lookalikes:
                if action and line != action.line and found.head in names:
                    problem = f"this edit would turn the text {found.text} into a hole"
                    raise ReelierError(problem, line=line, remedy="Change that check first.")
            for location, leaf in leaves(step.args):
                if not isinstance(leaf, Template) or self._is_replaced(step.n, location):
                    continue
                for found in (found for found in leaf.lookalikes if every or found.head in names):
                    start, end = found.start, found.start + 2
                    if not any(a < end and start < b for a, b in self._strings.get((step.n, location), ())):
                        self.substitute(step.n, location, start, end, escape(leaf[start:end]))

    def _is_replaced(self, n: int, location: Location) -> bool:
        return (n, location) not in self._strings and self._argument_span(n, location) in self._spans

    def text(self) -> str:
        """The edited text, which is not checked."""
        for (n, location), parts in self._strings.items():
            edits = [(start, end, part) for (start, end), part in sorted(parts.items())]
            self.set_argument(n, location, _spliced(value_at(self.skill.step(n).args, location), edits))
        if self._dropped or self._new_steps:
            self._restructure()
        for title, values in self._new_sections.items():
            self._add_section(title, values)
        text = self.skill.text
        edits = [(at, at, new) for at, _, new in sorted(self._inserts, key=lambda insert: insert[:2])]
        if any(at == len(text) for at, _, _ in edits) and not text.endswith(("\n", "\r")):
            edits.insert(0, (len(text), len(text), self._newline))
        edits += [(start, end, new) for (start, end), new in self._spans.items()]
        # Where one edit lies inside another, such as a bullet of a dropped step, the wider one wins.
        edits.sort(key=lambda edit: (edit[0], edit[0] != edit[1], -edit[1]))
        return _spliced(text, edits)

    def _insert(self, at: int, text: str, rank: int = 0) -> None:
        self._inserts[at, rank, text.replace("\n", self._newline)] = None

    def _marker(self, entry: Element) -> str:
        marker = re.match(r"\s*\S\s+", self.skill.text[entry.start : entry.end])
        return marker[0] if marker else "- "

    def _declare(self, title: str, entry: Element | None, value: str) -> None:
        singular = title.lower().removesuffix("s")
        section = self.skill.sections.get(singular + "s") or self.skill.sections.get(singular)
        if entry:
            self.replace(entry, value)
        elif section is None:
            self._new_sections.setdefault(title, {})[value] = None
        elif section.bullets:
            self._insert(section.bullets[-1].end, f"{self._marker(section.bullets[-1])}{_single(value)}\n")
        else:
            self._insert(section.heading.end, "\n")
            self._insert(section.heading.end, f"- {_single(value)}\n")

    def _add_section(self, title: str, values: Iterable[str]) -> None:
        block = f"## {title}\n\n" + "".join(f"- {_single(value)}\n" for value in values)
        if title == "Inputs":
            first = self.skill.steps[0].section.heading.start
            steps = self.skill.sections.get("steps")
            if steps and steps.heading.start < first:
                self._insert(steps.heading.start, block + "\n")
            else:
                self._insert(first, block + "\n## Steps\n\n")
        else:
            self._insert_block(self.skill.steps[-1].section.end, block, len(KEYS) + 1)

    def _insert_block(self, at: int, block: str, rank: int) -> None:
        self._insert(at, "\n" + block if at == len(self.skill.text) else block + "\n", rank)

    def _restructure(self) -> None:
        text, steps = self.skill.text, self.skill.steps
        numbers: dict[int, int] = {}
        count = 0
        for after in range(len(steps) + 1):
            if after and after not in self._dropped:
                numbers[after] = count = count + 1
            for title, bullets in self._new_steps.get(after, ()):
                count += 1
                at = steps[after - 1].section.end if after else steps[0].section.heading.start
                self._insert_block(at, step_text(count, title, bullets), len(KEYS))
        for step in steps:
            heading = step.section.heading
            if step.n in self._dropped:
                self._spans[heading.start, step.section.end] = ""
                continue
            digits = text.index(heading.key, heading.start)
            self._spans[digits, digits + len(heading.key)] = str(numbers[step.n])
            for bullet in step.section.bullets:
                if bullet.key == "needs":
                    needs = [int(need) for need in re.findall(r"\d+", bullet.value)]
                    if not (kept := [numbers[need] for need in needs if need in numbers]):
                        self.remove(bullet)
                    elif kept != needs:
                        self.replace(bullet, ", ".join(map(str, kept)))
        bound = {bind.name for step in steps if step.n in numbers for bind in step.binds}
        added = [bullet for new in self._new_steps.values() for _, bullets in new for bullet in bullets]
        bound |= {value.partition("=")[0].strip() for key, value in added if key == "bind"}
        for output in self.skill.outputs:
            if output.source.name not in bound:
                self.remove(output.entry)

    def _argument_span(self, n: int, location: Location) -> tuple[int, int]:
        action = self.skill.step(n).bullet("action")
        assert action
        text = self.skill.text
        at = text.index("{", action.value_start, action.value_end)
        for part in location:
            at = member(text, at, part).value
        return at, read_json_at(text, at)[1]


def _unfilled(skill: Skill, *, known: bool = True) -> set[str]:
    """The paths in braces that a skill in format 1 sends as text: those on its own names, or all."""
    found = (lookalike for step in skill.steps for _, lookalike in step.lookalikes)
    return {one.text for one in found if not known or one.head in skill.names or one.head == "run"}


def _spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    parts, at = [], 0
    for start, end, new in edits:
        if start >= at:
            parts += [text[at:start], new]
            at = end
    return "".join(parts) + text[at:]


def _single(value: str) -> str:
    if re.search("[\r\n\ud800-\udfff]", value):
        raise ReelierError("a value in a skill file must be one line of valid text")
    return value
