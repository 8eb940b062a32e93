"""The values that a step passes. Each field of a multipart form is one, although the skill has them in one text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.base.values import Json, Location, as_text, leaves
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.language.tree import Template
from reelier_tui.skill.model import Step

_DELIMITER = re.compile(r"(--[^\r\n]{1,200})\r?\n")
_PART_HEADERS = re.compile(r"\r?\n((?:[^\r\n]++\r?\n){1,8})\r?\n")
_PART_NAME = re.compile(r'(?i)form-data; *name="([^"\r\n]*)"')


class Argument(NamedTuple):
    location: Location
    key: str
    value: Json
    start: int = 0
    """Where the value starts in the text at its location."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(as_text(self.value))


def arguments_of(step: Step) -> Iterator[Argument]:
    for location, leaf in leaves(step.args):
        is_body = step.is_http and location == ("body",) and isinstance(leaf, str)
        yield from (is_body and _fields(leaf)) or [Argument(location, key_of(location), leaf)]


def _fields(body: str) -> list[Argument]:
    """The fields of a multipart form. None for any other text."""
    if not (delimiter := _DELIMITER.match(body)):
        return []
    fields, start = [], delimiter.end(1)
    for end in re.finditer(rf"\r?\n{re.escape(delimiter[1])}(?=--|\r?\n)", body):
        headers = _PART_HEADERS.match(body, start, end.start())
        if not (headers and (name := _PART_NAME.search(headers[1]))):
            return []
        fields.append(Argument(("body",), name[1], _part(body, headers.end(), end.start()), headers.end()))
        start = end.end()
    return fields


def _part(text: str, start: int, end: int) -> Template:
    part = Template(text[start:end])
    inside = (hole for hole in find_holes(text) if start <= hole.start < end)
    part.holes = tuple(hole._replace(start=hole.start - start, end=hole.end - start) for hole in inside)
    return part
