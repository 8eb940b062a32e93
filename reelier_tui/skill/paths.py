"""Paths into a result, such as `json.teams[?@.name == {{team}}].id` or `body|json.total|number`."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import reduce
from operator import itemgetter
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, dump_json, parse_json, read_json_at, type_name
from reelier_tui.skill.holes import HOLE, Hole, Scope, read_hole
from reelier_tui.skill.jsonpath import STRING, compile_query
from reelier_tui.skill.result import Result, json_series

_ROOT = re.compile(r"(?:status|body|json|structured)\b|header\.[\w-]+")
_KEY = re.compile(r"\.\.?[^\s.\[\]|=<>!]+|\.\.(?=\[)")
_FILTER = re.compile(r"\|(?:(?:jsonl?|number|first)\b|(?:max|min)\([\w.]+\))")
_BRACKET_PART = re.compile(rf"{STRING}|[\[\]]")
_HOLE_OR_STRING = re.compile(rf"{HOLE.pattern}|{STRING}")
_PLAIN_KEY = re.compile(r"[^\W\d][\w-]*")
_MAX_JSON_STARTS = 200


class ResultPath(NamedTuple):
    text: str
    root: str
    stages: tuple[tuple[str, ...], ...]
    """Each is one filter, or a run of `.key` and `[selector]` segments."""

    def select(self, result: Result, scope: Scope) -> list[Json]:
        """Every value at the path. None at all means that it is missing."""
        root = _root_value(self.root, result)
        nodes = [] if root is MISSING else [root]
        for stage in self.stages:
            if stage and stage[0].startswith(("|first", "|max", "|min")):
                nodes = _one_of(nodes, stage[0])
                continue
            nodes = [found for node in nodes for found in _advance(stage, node, scope) if found is not MISSING]
        return nodes

    def list_is_there(self, result: Result, scope: Scope) -> bool:
        """Whether no match means an empty list, or a filter that chose nothing, and not a field that is gone."""
        for index, stage in reversed(list(enumerate(self.stages))):
            for cut in reversed(range(len(stage))):
                if re.match(r"\[\s*(?:[*?]|-?\d*\s*:)|\.\*", stage[cut]):
                    lists = self._replace(stages=(*self.stages[:index], stage[:cut]))
                    items = self._replace(stages=(*self.stages[:index], stage[: cut + 1]))
                    found = lists.select(result, scope)
                    if not found:
                        return lists.list_is_there(result, scope)
                    return all(isinstance(node, list | dict) for node in found) and not items.select(result, scope)
        return False


def read_path(text: str) -> tuple[ResultPath, str]:
    """The path that a text starts with, and the rest of the text."""
    if not (root := _ROOT.match(text)):
        raise ReelierError(
            f"{text[:40]!r} does not start with a part of the result",
            remedy="Start with status, body, json, structured or header.NAME.",
        )
    stages: list[list[str]] = [[]]
    at = root.end()
    while True:
        if found := _FILTER.match(text, at):
            stages += [[found[0]], []]
            at = found.end()
        elif found := _KEY.match(text, at):
            if "\\" in found[0] or "{{" in found[0]:
                raise ReelierError(
                    f"the key {found[0][1:]!r} holds a backslash or a hole",
                    remedy="Write it in brackets. If a Markdown formatter added the backslash, take it out.",
                )
            stages[-1].append(found[0])
            at = found.end()
        elif text.startswith("[", at):
            end = _bracket_end(text, at)
            # A Markdown formatter escapes the star.
            stages[-1].append("[*]" if text[at:end] == r"[\*]" else text[at:end])
            at = end
        else:
            break
    for stage in stages:
        if _needs_jsonpath(tuple(stage)):
            compile_query(_query(tuple(stage), lambda hole: 0, lambda template: ""))
    return ResultPath(text[:at], root[0], tuple(tuple(stage) for stage in stages if stage)), text[at:].strip()


def path_text(root: str, location: Location) -> str:
    """The path of one value, dotted wherever that reads back as the same place."""
    return root + "".join(
        f".{part}" if isinstance(part, int) or _PLAIN_KEY.fullmatch(part) else f"[{quoted(part)}]" for part in location
    )


def argument_path(location: Location) -> str:
    """A place in a step's arguments as `keep` names it: `board`, `filter.ids.0`."""
    return path_text("", location).removeprefix(".")


def quoted(text: str) -> str:
    """A string literal for a selector or a check, in which nothing reads as a hole."""
    return re.sub(r"(?<=\{)\{|(?<=<)<", lambda match: f"\\u{ord(match[0]):04x}", dump_json(text))


def fill_literal(literal: str, fill: Callable[[str], str]) -> str:
    """Fill the holes of a quoted literal, escaping what they give."""

    def escaped(match: re.Match[str]) -> str:
        text = json.dumps(fill(match[0]))[1:-1]
        return text.replace('\\"', '"').replace("'", "\\'") if literal.startswith("'") else text

    return HOLE.sub(escaped, literal)


def embedded_json(text: str) -> Json:
    """The JSON that a text is or holds: a code fence's, else the longest object or array in the prose."""
    if (whole := parse_json(text)) is not MISSING:
        return whole
    for fenced in text.split("```")[1::2]:
        if (value := parse_json(fenced.partition("\n")[2])) is not MISSING:
            return value
    best, longest, at = MISSING, 0, 0
    opener = re.compile(r'\{\s*["}]|\[\s*[-\d"\[\]{tfn]')
    for _ in range(_MAX_JSON_STARTS):
        if not (start := opener.search(text, at)):
            break
        try:
            value, at = read_json_at(text, start.start())
        except ValueError as error:
            # Go on after the damage: a piece from inside a cut value is not the result.
            at = max(getattr(error, "pos", len(text)), start.start() + 1)
            continue
        if at - start.start() > longest:
            best, longest = value, at - start.start()
    return best


def _root_value(root: str, result: Result) -> Json:
    if root == "json":
        return result.json
    value = result.headers.get(root[7:].lower()) if root.startswith("header.") else getattr(result, root)
    return MISSING if value is None else value


def _bracket_end(text: str, start: int) -> int:
    depth = 0
    for part in _BRACKET_PART.finditer(text, start):
        depth += {"[": 1, "]": -1}.get(part[0], 0)
        if depth == 0:
            return part.end()
    raise ReelierError("a [ in the path is never closed")


def _needs_jsonpath(stage: tuple[str, ...]) -> bool:
    return any(segment.startswith(("[", "..")) or segment == ".*" for segment in stage)


def _one_of(nodes: list[Json], choice: str) -> list[Json]:
    """`|first`, `|max(field)` or `|min(field)` of the matches so far. Of equals, the first."""
    if choice == "|first":
        return nodes[:1]
    keys = choice[5:-1].split(".")
    found = [(value, node) for node in nodes if (value := reduce(_child, keys, node)) not in (None, MISSING)]
    if {type_name(value) for value, _ in found} not in ({"number"}, {"string"}, set()):
        raise ReelierError(f"{choice} needs that field to be all numbers or all strings")
    ranked = list(zip(comparable([value for value, _ in found]), (node for _, node in found), strict=True))
    return [(max if choice.startswith("|max") else min)(ranked, key=itemgetter(0))[1]] if ranked else []


def comparable(values: list[Json]) -> list[Json]:
    """Strings that all spell numbers, or all spell times with an offset, are ordered by what they spell."""
    numbers = list(map(as_number, values))
    if all(type_name(number) == "number" for number in numbers):
        return numbers
    with suppress(ValueError, TypeError):
        times = list(map(datetime.fromisoformat, values))
        if all(time.tzinfo for time in times):
            return times
    return values


def as_number(value: Json) -> Json:
    """The number that a string spells. Anything else stays as it is."""
    number = parse_json(value) if isinstance(value, str) else value
    return number if number is not MISSING and type_name(number) == "number" else value


def _advance(stage: tuple[str, ...], node: Json, scope: Scope) -> list[Json]:
    if stage == ("|json",):
        return [embedded_json(node) if isinstance(node, str) else node]
    if stage == ("|jsonl",):
        return [json_series(node) if isinstance(node, str) else MISSING]
    if stage == ("|number",):
        return [as_number(node)]
    if not _needs_jsonpath(stage):
        for segment in stage:
            node = _child(node, segment[1:])
        return [node]
    if stage[-1] == ".length":
        return [_child(found, "length") for found in _advance(stage[:-1], node, scope)]
    return compile_query(_query(stage, scope.value, scope.text))(node)


def _child(node: Json, key: str) -> Json:
    if isinstance(node, dict):
        return node.get(key, MISSING)
    if isinstance(node, list) and key == "length":
        return len(node)
    if isinstance(node, list) and re.fullmatch(r"[0-9]{1,9}", key) and int(key) < len(node):
        return node[int(key)]
    return MISSING


def _query(stage: tuple[str, ...], value: Callable[[Hole], Json], text: Callable[[str], str]) -> str:
    def literal(match: re.Match[str]) -> str:
        is_pattern = re.search(r"\b(?:search|match)\([^,()]*,\s*\Z", match.string[: match.start()][-200:])
        if match[0][0] in "\"'":
            return fill_literal(match[0], (lambda hole: re.escape(text(hole))) if is_pattern else text)
        if isinstance(given := value(read_hole(match)), list | dict):
            raise ReelierError(f"{match[0]} is an {type_name(given)}, and a path filter compares single values")
        return json.dumps(re.escape(given) if is_pattern and isinstance(given, str) else given)

    query = "$"
    for segment in stage:
        key = segment.lstrip(".")
        if segment.startswith("["):
            query += _HOLE_OR_STRING.sub(literal, segment)
        elif key in ("", "*"):
            query += segment
        else:
            index = f"{key}," if re.fullmatch(r"0|[1-9][0-9]{0,8}", key) else ""
            query += f"{'..' if segment.startswith('..') else ''}[{index}{json.dumps(key)}]"
    return query
