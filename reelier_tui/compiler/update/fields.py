"""Follows the fields that a tool renamed between two recordings."""

import re
from collections.abc import Iterator, Mapping

from reelier_tui.base.values import Json, leaves, type_name
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.compiler.analysis.value_index import main_view
from reelier_tui.drift.pages import LINK_WORDS
from reelier_tui.skill.checks import Bind, Check, around_path
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import Hole, replace_holes
from reelier_tui.skill.language.plain_holes import NAME
from reelier_tui.skill.language.tree import holes_within
from reelier_tui.skill.model import Element, Output, Skill, Step
from reelier_tui.skill.step_calls import Lists

_FIELD = re.compile(rf'"(?:[^"\\]|\\.)*"|(?:(?<=\.)|(?<=\|max\()|(?<=\|min\())({NAME})')
_COLUMNS = re.compile(r"\|\s*(?:table|sort)\([^()]*\)")
_PLACEHOLDER = re.compile(rf"(?<=\{{)({NAME})(?=[.}}])")


def renamed(skill: Skill, old: Mapping[int, Lists], new: Mapping[int, Lists], changes: list[str]) -> Skill:
    """The skill with the new field names wherever it reads a step's result. Each is added to `changes`."""
    for n in sorted(old.keys() & new.keys()):
        if names := _renames(old[n], new[n]):
            renaming = _Renaming(skill, skill.step(n), names)
            skill = renaming.done()
            changes += [f"Step {n}: the field {name} is now {names[name]}." for name in dict.fromkeys(renaming.used)]
    return skill


class _Renaming:
    """Renames the fields of one step's result: in its own paths, and in those that go on from its binds."""

    def __init__(self, skill: Skill, source: Step, names: Mapping[str, str]) -> None:
        self._draft, self._source, self._names = Draft(skill), source, names
        self.used: list[str] = []

    def done(self) -> Skill:
        skill, source = self._draft.skill, self._source
        checks: dict[int, Check | Bind] = {c.line: c for c in source.checks} | {b.line: b for b in source.binds}
        for entry in source.section.bullets:
            if check := checks.get(entry.line):
                head, tail = around_path(check)
                self._set(entry, head + self._path(check.path.text) + tail)
            elif entry.key == "pages" and source.pages and (path := source.pages.path):
                self._set(entry, entry.value.replace(path.text, self._cursor(path.text), 1))
        bound = {bind.name for bind in source.binds}
        items = set[str]()
        for step in skill.steps[source.n :]:
            heads = {name for name, n in skill.sources[step.n].items() if n == source.n}
            heads |= {step.each.item} if step.each and step.each.items in heads else set()
            items |= heads - bound
            self._in_step(step, heads)
        for output in skill.outputs:
            self._in_output(output, output.source.name in bound, items)
        return self._draft.done()

    def _in_step(self, step: Step, heads: set[str]) -> None:
        def followed(hole: Hole) -> str:
            if hole.name in heads:
                return self._path(hole.text)
            text = hole.text
            for inner in holes_within(hole.stages):
                text = text.replace(inner.text, followed(inner))
            return text

        for location, leaf in leaves(step.args):
            if isinstance(leaf, str) and (text := replace_holes(leaf, followed)) != leaf:
                self._draft.set_argument(step.n, location, text)
        subjects = {condition.line: condition.subject for condition in step.conditions}
        for entry in step.section.bullets:
            value = entry.value
            if subject := step.each.source if entry.key == "each" and step.each else subjects.get(entry.line):
                rest = replace_holes(value[subject.end :], followed)
                self._set(entry, value[: subject.start] + followed(subject) + rest)
            elif entry.key in ("assert", "bind"):
                self._set(entry, replace_holes(value, followed))

    def _in_output(self, output: Output, is_own: bool, items: set[str]) -> None:
        value, source = output.entry.value, output.source
        head, colon, _ = value[source.end :].partition(":")
        path = value[source.start : source.end]
        fields = tuple(
            self._path(field) if field.partition(".")[0] in items else self._path(f".{field}")[1:] if is_own else field
            for field in output.fields
        )
        rest = f"{head}{colon} {', '.join(fields)}" if fields != output.fields else value[source.end :]
        self._set(output.entry, value[: source.start] + (self._path(path) if is_own else path) + rest)

    def _set(self, entry: Element, value: str) -> None:
        if value != entry.value:
            self._draft.replace(entry, value)

    def _path(self, path: str) -> str:
        path = _FIELD.sub(self._field, path)
        path = _COLUMNS.sub(lambda call: re.sub(rf"(?<=[(,\s])({NAME})(?=\s*[.,)])", self._field, call[0]), path)
        head, lines, template = path.partition("|lines(")
        return head + lines + _PLACEHOLDER.sub(self._field, template)

    def _cursor(self, path: str) -> str:
        """A cursor's path, renamed only to a field that is named like one: a list of one page may just lack it."""
        name = path.rpartition(".")[2]
        return self._path(path) if name not in self._names or LINK_WORDS.search(self._names[name]) else path

    def _field(self, match: re.Match[str]) -> str:
        if match[1] not in self._names:
            return match[0]
        self.used.append(match[1])
        return self._names[match[1]]


def _renames(old: Lists, new: Lists) -> dict[str, str]:
    """The new name of each renamed field. A name that a new result still has anywhere is left out."""
    before, after = (
        [view.value for pages in lists for page in pages if (view := main_view(page))] for lists in (old, new)
    )
    if not before or not after:
        return {}
    kept = {part for at, _ in leaves(after) for part in at}
    pairs = _pairs(before[0], after[0])
    return {was: now for was, now in pairs if was not in kept and re.fullmatch(NAME, now)}


def _pairs(old: Json, new: Json) -> Iterator[tuple[str, str]]:
    """Pairs each field that went with the one that replaced it: the only new one of its type, or with its words."""
    if isinstance(old, list) and isinstance(new, list) and old and new:
        yield from _pairs(old[0], new[0])
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return
    gone, added = [key for key in old if key not in new], [key for key in new if key not in old]
    for key, value in old.items():
        now = [key]
        if key in gone:
            now = [other for other in added if type_name(new[other]) == type_name(value)]
            alone = sum(type_name(old[other]) == type_name(value) for other in gone) == 1
            now = [other for other in now if key_words(other) == key_words(key)] or now * alone
        if len(now) == 1:
            yield from [(key, now[0])] if key in gone else []
            yield from _pairs(value, new[now[0]])
