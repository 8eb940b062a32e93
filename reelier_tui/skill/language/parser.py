"""Reads paths, and finds the holes in a text."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass, replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.base.values import parse_json
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.jsonpath import STRING
from reelier_tui.skill.language.filters.added_field import WITH
from reelier_tui.skill.language.filters.filter import Filter
from reelier_tui.skill.language.filters.ordering import FORMAT_1_EXTREMES
from reelier_tui.skill.language.plain_holes import HOLE, HOLE_FILTERS, NAME, TIME_FILTERS, read_plain_hole
from reelier_tui.skill.language.selectors import finder
from reelier_tui.skill.language.tree import RUN_FIELDS, Call, Hole, Lookalike, Segment, Shape, Slot, Stage, Template

FORMAT = 2
"""The newest format of a skill file."""

_OPENER = lazy_pattern(r"(?=\{\{|<<)")
_PATH_HOLE = lazy_pattern(rf"\{{\{{\s*({NAME})(?:[.\[]|\s*\|)|<<({NAME})(?=[.\[|].{{0,300}}?>>)")
_HEAD = lazy_pattern(rf"\{{\{{\s*({NAME})")
_HOLE_IN_ARGUMENT = lazy_pattern(rf"(?<!\{{)\{{\{{\s*{NAME}[^{{}}]{{0,200}}\}}\}}|<<{NAME}[^\s<>]{{0,200}}>>")
_RESULT_KEY = re.compile(r"\.\.?[^\s.\[\]|=<>!]+|\.\.(?=\[)")
_NAME_KEY = re.compile(r"\.\.?[^\s.\[\]|=<>!{}(),:]+|\.\.(?=\[)")
_FORMAT_1_FILTER = lazy_pattern(r"\|(?:(jsonl?|number|first)\b|(max|min)\(([\w.]+)\))")
_FILTER = lazy_pattern(r"\s*\|\s*(\w*)")
_LAST_FILTERS = lazy_pattern(
    rf"(?:\s*\|\s*(?:{'|'.join(name for name in HOLE_FILTERS if name != 'join')})\b){{1,9}}\s*"
)
_BRACKET_PART = lazy_pattern(rf"{STRING}|[\[\]]")
_QUOTED_ARGUMENT = lazy_pattern(r"""\s*(?:'((?:\\'|[^'])*+)'|("(?:[^"\\]|\\.)*+"))\s*(?=[,)])""", re.DOTALL)
_CURLY_START = lazy_pattern(r"\s*[‘’“”„]")
_ARGUMENT_PART = lazy_pattern(r""""[^"]*"|'[^']*'|[()\[\],]|\}\}""")
_MAX_NESTING = 20
_MAX_FALSE_STARTS = 20


@dataclass(frozen=True)
class Syntax:
    """What decides how a skill's text reads."""

    format: int = FORMAT
    names: Container[str] | None = None
    """The names that a path in braces may start with. None admits any, for text that is in no skill yet."""
    in_selector: bool = False

    def template(self, text: str) -> str:
        """The text with its holes read. Raises ReelierError for a bad one."""
        if "{{" not in text and "<<" not in text:
            return str(text)
        holes: list[Hole] = []
        lookalikes: list[Lookalike] = []
        for opener in _OPENER.finditer(text):
            if (at := opener.start()) < (holes[-1].end if holes else 0):
                continue
            # Without names, each false start may be read to the end of the text.
            gives_up = self.names is None and len(lookalikes) > _MAX_FALSE_STARTS and not HOLE.match(text, at)
            if not gives_up and (hole := self._hole_at(text, at)):
                holes.append(hole)
            elif head := _PATH_HOLE.match(text, at):
                lookalikes.append(Lookalike(_up_to_closer(text, at, at), at, head[1] or head[2]))
            elif self.names and (head := _HEAD.match(text, at)) and head[1] in self.names:
                lookalikes.append(Lookalike(_up_to_closer(text, at, at), at, head[1]))
        template = Template(text)
        template.holes, template.lookalikes = tuple(holes), tuple(lookalikes)
        return template

    def stages(self, text: str, at: int, *, of_name: bool = False, closer: str = "") -> tuple[tuple[Stage, ...], int]:
        """The segments and filters that start at an offset, and where they end.

        In a hole, which ends at `closer`, they stop before the last filters that only say how to write the value.
        """
        stages: list[Stage] = []
        while True:
            stage: Stage
            if closer and _only_last_filters(text, at, closer):
                break
            if key := (_NAME_KEY if of_name else _RESULT_KEY).match(text, at):
                stage, end = self._selector(text, at, key.end()) if key[0] == ".." else (_key(text, key), key.end())
            elif text.startswith("[", at):
                stage, end = self._selector(text, at, at)
            elif self.format == 1 and (old := _FORMAT_1_FILTER.match(text, at)):
                row = _filters()[old[1] or old[2]]
                apply = FORMAT_1_EXTREMES[row.name]((old[3],)) if old[3] else row.build(())
                stage, end = Call(old[0], row, apply, on_matches=True), old.end()
            elif self.format > 1 and (named := _FILTER.match(text, at)):
                stage, end = _call(text, named, self)
            else:
                break
            stages.append(stage)
            at = end
        return tuple(stages), at

    def reference(self, text: str, at: int = 0) -> Hole:
        """The name and path that start at an offset, with or without braces around them."""
        if text.startswith(("{{", "<<"), at) and (hole := self._hole_at(text, at)):
            return hole
        if not (name := re.compile(rf"(?:env\.)?{NAME}").match(text, at)):
            remedy = "Start with the name of a bind or an input, as in issues[?@.comments > 0]."
            raise ReelierError("a name is needed here", remedy=remedy).pointing(text, at)
        stages, end = ((), name.end()) if "." in name[0] else self.stages(text, name.end(), of_name=True)
        return Hole(text[at:end], at, end, name[0], stages=stages)

    def _hole_at(self, text: str, at: int) -> Hole | None:
        plain = HOLE.match(text, at)
        head = _PATH_HOLE.match(text, at) if self.format > 1 else None
        name = head and (head[1] or head[2])
        if plain and (not name or name == "env" or self._is_clock(name) or _has_only_last_filters(plain[0])):
            return read_plain_hole(plain)
        if not head or not name or not (plain or self._knows(name)):
            return None
        try:
            return self._path_hole(text, at, name, head.end(1 if head[1] else 2))
        except ReelierError as error:
            if not plain and self.names is None and not self.in_selector:
                return None
            # Only the hole is shown, since the text around it may hold a secret.
            column = error.pointer[1] - at if error.pointer else 0
            raise error.pointing(text[at : at + column] + _up_to_closer(text, at, at + column), column) from None

    def _knows(self, name: str) -> bool:
        return name not in ("env", *BASES) if self.names is None else name in self.names or name == "run"

    def _is_clock(self, name: str) -> bool:
        return name in BASES and not self._knows(name)

    def _path_hole(self, text: str, start: int, name: str, at: int) -> Hole:
        closer = "}}" if text.startswith("{{", start) else ">>"
        stages, at = self.stages(text, at, of_name=True, closer=closer)
        last = _LAST_FILTERS.match(text, at)
        filters = tuple(re.findall(r"\w+", last[0])) if last else ()
        at = last.end() if last else at + len(text[at : at + 200]) - len(text[at : at + 200].lstrip())
        if not text.startswith(closer, at):
            remedy = f'End it with {closer}. For the literal text, write {{{{"{text[start : start + 2]}"}}}} first.'
            raise ReelierError("the hole's path breaks off here", remedy=remedy).pointing(text, at)
        if timely := next((word for word in filters if word in TIME_FILTERS), None):
            remedy = f"Put it directly after one of {', '.join(BASES)}."
            raise ReelierError(f"|{timely} is for the clock", remedy=remedy).pointing(text, text.rindex(timely, 0, at))
        if name == "run" and (self.names is None or name not in self.names):
            if stages and name + stages[0].text in RUN_FIELDS and not stages[1:]:
                name, stages = name + stages[0].text, ()
            elif self.names is not None and stages and isinstance(stages[0], Segment):
                remedy = f"There are {' and '.join(RUN_FIELDS)}."
                raise ReelierError("run has no such field", remedy=remedy).pointing(text, text.index("run", start))
        return Hole(text[start : at + 2], start, at + 2, name, filters=filters, stages=stages)

    def _selector(self, text: str, start: int, bracket: int) -> tuple[Segment, int]:
        end = _bracket_end(text, bracket)
        # A Markdown formatter escapes the star.
        written = text[start:end].replace(r"[\*]", "[*]") if end - bracket == 4 else text[start:end]
        if written == "[*]":
            return Segment(written, Shape.MANY), end
        try:
            if written.count("{{") + written.count("<<") > _MAX_NESTING:
                raise ReelierError("the selector has too many holes")
            query = replace(self, in_selector=True).template(written)
            holes = query.holes if isinstance(query, Template) else ()
            bare = _blanked(written, [(hole.start, hole.end) for hole in holes])
            strings = [found.span() for found in re.finditer(STRING, bare)]
            slots = tuple(_slot(hole, bare, strings) for hole in holes)
            shape = _selector_shape(_blanked(bare, strings))
            segment = Segment(written, shape, query=query, slots=slots, by_value=self.format > 1)
            finder(segment, lambda hole: 0)
        except ReelierError as error:
            error.remedy = error.remedy or 'Write a selector as [0], [*], ["a key"] or [?@.state == "open"].'
            raise error.pointing(text, bracket) from None
        return segment, end


def _up_to_closer(text: str, start: int, at: int) -> str:
    """The text from `at` to the end of what opens at `start`, or to the next space if nothing closes it."""
    piece = text[at : at + 200].split("\n")[0]
    end = piece.find("}}" if text.startswith("{{", start) else ">>")
    return piece[: end + 2] if end >= 0 else re.split(r"(?<=\w)\s", piece)[0]


def _has_only_last_filters(hole: str) -> bool:
    """Whether a hole of the plain form has only the filters of format 1, and at most one `|json`."""
    names = re.findall(r"\|\s*(\w+)", hole)
    return names.count("json") < 2 and all(name in HOLE_FILTERS for name in names)


def _only_last_filters(text: str, at: int, closer: str) -> bool:
    last = _LAST_FILTERS.match(text, at)
    # Any `|json` but the very last parses.
    return bool(last and text.startswith(closer, last.end()) and not re.match(r"\s*\|\s*json\s*\|", last[0]))


def _key(text: str, key: re.Match[str]) -> Segment:
    name = key[0].lstrip(".")
    if "\\" in name or "{{" in name:
        raise ReelierError(
            f"the key {key[0][1:]!r} holds a backslash or a hole",
            remedy="Write it in brackets. If a Markdown formatter added the backslash, take it out.",
        ).pointing(text, key.start())
    if not key[0].startswith(".."):
        return Segment(key[0], Shape.MANY) if name == "*" else Segment(key[0], key=name)
    index = f"{name}," if re.fullmatch(r"0|[1-9][0-9]{0,8}", name) else ""
    return Segment(key[0], Shape.MANY, query="..*" if name == "*" else f"..[{index}{json.dumps(name)}]")


def _bracket_end(text: str, start: int) -> int:
    depth = 0
    for part in _BRACKET_PART.finditer(text, start):
        depth += {"[": 1, "]": -1}.get(part[0], 0)
        if depth == 0:
            return part.end()
    raise ReelierError("a [ in the path is never closed", remedy="End the selector with ].").pointing(text, start)


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "0" * (end - start)
    return "".join(characters)


def _slot(hole: Hole, selector: str, strings: list[tuple[int, int]]) -> Slot:
    start = next((start for start, end in strings if start < hole.start < end), hole.start)
    in_pattern = re.search(r"\b(?:search|match)\([^,()]*,\s*\Z", selector[:start][-200:])
    return Slot(hole, selector[start] if start < hole.start else "", bool(in_pattern))


def _selector_shape(selector: str) -> Shape:
    """`selector` has its strings and holes blanked."""
    if re.fullmatch(r"\[\s*-?[0-9]+\s*\]", selector):
        return Shape.ONE
    return Shape.CHOSEN if re.match(r"\[\s*\?", selector) else Shape.MANY


def _filters() -> dict[str, Filter]:
    """Loading the table takes a tenth of a command's start, and many skills use no filter."""
    from reelier_tui.skill.language.filters.table import FILTERS

    return FILTERS


def _call(text: str, named: re.Match[str], syntax: Syntax) -> tuple[Call, int]:
    if (row := _filters().get(named[1])) is None:
        raise _no_such_filter(named[1]).pointing(text, named.start(1))
    try:
        arguments, end = _arguments(text, named.end())
        last = syntax.template(arguments[-1]) if row is WITH and arguments else ""
        holes = last.holes if isinstance(last, Template) else ()
        if any(map(_HOLE_IN_ARGUMENT.search, arguments[:-1] if holes else arguments)):
            remedy = "A field takes single braces in |lines. To choose by a name, use a selector: [?@.id == {{id}}]."
            raise ReelierError("a hole is not filled in a filter's argument", remedy=remedy)
        return Call(f"|{text[named.start(1) : end]}", row, row.build(arguments), False, arguments, holes), end
    except ReelierError as error:
        problem = ReelierError(f"|{row.name}: {error.message}", remedy=error.remedy or f"Write it as {row.usage}.")
        raise problem.pointing(text, named.start(1)) from None


def _no_such_filter(name: str) -> ReelierError:
    from difflib import get_close_matches

    if name in HOLE_FILTERS:
        return ReelierError(f"|{name} only says how a hole's value is written", remedy="Put it last in a hole.")
    near = get_close_matches(name[:40], [*_filters(), *HOLE_FILTERS], 1)
    names = ", ".join(_filters() | dict.fromkeys(HOLE_FILTERS))
    remedy = f"Did you mean |{near[0]}?" if near else f"Filters are {names}."
    return ReelierError(f"|{name[:40]} is an unknown filter", remedy=remedy)


def _arguments(text: str, at: int) -> tuple[tuple[str, ...], int]:
    """The arguments in the parentheses at an offset, if there are any, and where they end."""
    if not text.startswith("(", at):
        return (), at
    if text.startswith("()", at):
        return (), at + 2
    arguments = []
    while text[at] != ")":
        if quoted := _QUOTED_ARGUMENT.match(text, at + 1):
            value = quoted[1].replace("\\'", "'") if quoted[2] is None else parse_json(quoted[2])
            arguments.append(value if isinstance(value, str) else quoted[2][1:-1])
            at = quoted.end()
            continue
        if _CURLY_START.match(text, at + 1):
            raise ReelierError("its argument is in curly quotes", remedy="Replace them with straight ones.")
        start, at = at + 1, _argument_end(text, at + 1)
        if not (bare := text[start:at].strip()):
            raise ReelierError("an argument is empty")
        if bare[0] in "'\"":
            remedy = "Quote the whole argument, and write a quote inside it with a backslash."
            raise ReelierError("more follows the argument's closing quote", remedy=remedy)
        arguments.append(bare)
    return tuple(arguments), at + 1


def _argument_end(text: str, start: int) -> int:
    depth = 0
    for part in _ARGUMENT_PART.finditer(text, start):
        if part[0] == "}}":
            break
        if depth == 0 and part[0] in (",", ")"):
            return part.start()
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(part[0], 0)
    raise ReelierError("its ( or a quote is never closed")
