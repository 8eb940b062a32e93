"""A result's shape: its fields and their types, without its data."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from reelier_tui.base.values import MISSING, Json, type_name
from reelier_tui.drift.json_in_text import MAX_DECODE_DEPTH, container_in, payload_in, scalar_in
from reelier_tui.drift.map_keys import data_keys
from reelier_tui.drift.shape_paths import ENTRIES, INNER, ITEMS, field_segment, segments
from reelier_tui.skill.result import Result

TEXT = "text"
ATTACHED = ("resources", "links")
_TYPES = frozenset(("object", "array", "string", "number", "boolean", "null", TEXT))
_OPTIONAL = ", optional"


@dataclass(frozen=True)
class Shape:
    """The types and fields seen at one path. A result's top-level parts are named as in a skill's paths."""

    types: frozenset[str] = frozenset()
    parts: Mapping[str, "Shape"] = field(default_factory=dict)
    """The shapes inside it, by path segment."""
    optional: bool = False
    """Whether it was absent from some of the values."""

    @property
    def label(self) -> str:
        types = sorted(self.types, key=lambda name: (name == "null", name))
        return " or ".join(types) + (_OPTIONAL if self.optional else "")


def types_of(values: Sequence[Json]) -> frozenset[str]:
    return frozenset(map(type_name, dict(zip(map(type, values), values, strict=True)).values()))


def shape_of(values: Sequence[Json], depth: int = 0) -> Shape:
    types = types_of(values)
    parts: dict[str, Shape] = {}
    if "object" in types:
        parts |= _fields([value for value in values if isinstance(value, dict)], depth + 1)
    if "array" in types and (items := list(chain.from_iterable(v for v in values if isinstance(v, list)))):
        parts[ITEMS] = shape_of(items, depth + 1)
    if "string" in types and depth < MAX_DECODE_DEPTH and (inner := json_in_all(values)):
        parts[INNER] = shape_of(inner, depth + 1)
    return Shape(types, parts)


def json_in_all(values: Sequence[Json]) -> list[Json]:
    """The non-empty strings among the values, parsed, if all are JSON objects or arrays. Otherwise nothing."""
    found = []
    for value in values:
        if value and isinstance(value, str):
            if (inner := container_in(value)) is MISSING:
                return []
            found.append(inner)
    return found


def result_shape(results: Sequence[Result]) -> Shape:
    """The combined shape of one step's results. A part that no result has is unknown, and left out."""
    roots: dict[str, Shape] = {}
    bodies = [(result.body, result.documents) for result in results if result.body is not None]
    if values := [value for _, found in bodies for value in found]:
        # Documents in a row are a list, and on another day a list is empty.
        roots["json"] = replace(shape_of(values), optional=any(len(found) > 1 for _, found in bodies))
    if texts := [body for body, found in bodies if not found]:
        payloads = [payload for payload in map(payload_in, texts) if payload is not MISSING]
        if MISSING not in (scalars := list(map(scalar_in, texts))):
            payloads = scalars
        roots["body"] = Shape(frozenset([TEXT]), {INNER: shape_of(payloads)} if payloads else {})
    if structured := [result.structured for result in results if result.structured is not None]:
        roots["structured"] = replace(shape_of(structured), optional=len(structured) < len(bodies))
    for name in ATTACHED:
        if lists := [result.attached[name] for result in results if name in result.attached]:
            # Several are a list, and on another day a list is empty.
            optional = len(lists) < len(bodies) or any(len(blocks) > 1 for blocks in lists)
            roots[name] = replace(shape_of(lists), optional=optional)
    return Shape(parts=roots)


def union(one: Shape, other: Shape) -> Shape:
    """The narrowest shape that admits the values of both."""
    parts = {}
    for segment in {**one.parts, **other.parts}:
        if segment in one.parts and segment in other.parts:
            parts[segment] = union(one.parts[segment], other.parts[segment])
            continue
        has, lacks = (one, other) if segment in one.parts else (other, one)
        could_have = {ITEMS: "", ENTRIES: "", INNER: "string"}.get(segment, "object") in lacks.types
        parts[segment] = replace(has.parts[segment], optional=True) if could_have else has.parts[segment]
    return Shape(one.types | other.types, parts, one.optional or other.optional)


def updated(old: Shape, new: Shape) -> Shape:
    """The new shape, with what the old one knew and one run may not show: optional fields, null, a list's items."""
    fits = new.types - {"null"} <= old.types
    parts = dict(new.parts)
    for segment, part in old.parts.items():
        if segment in parts:
            parts[segment] = updated(part, parts[segment])
        elif fits and (part.optional or segment in (ITEMS, ENTRIES) or new.types == {"null"}):
            parts[segment] = part
    return Shape(new.types | (old.types if fits else old.types & {"null"}), parts, old.optional or new.optional)


def walk_shape(shape: Shape, at: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Shape]]:
    for segment, part in sorted(shape.parts.items()):
        yield (*at, segment), part
        yield from walk_shape(part, (*at, segment))


def to_lines(shape: Shape) -> dict[str, str]:
    """A shape as a sorted map from path to type, so that a change to it makes a small diff in version control."""
    return {"".join(at): part.label for at, part in walk_shape(shape)}


def from_lines(lines: Mapping[str, str]) -> Shape:
    """The inverse of `to_lines`. Raises ValueError."""
    children: dict[tuple[str, ...], dict[str, Shape]] = {(): {}}
    for at, label in sorted((tuple(segments(path)), label) for path, label in lines.items()):
        types = frozenset(label.removesuffix(_OPTIONAL).split(" or "))
        if not types <= _TYPES:
            raise ValueError(f"{label!r} is not a type")
        if at[:-1] not in children:
            raise ValueError(f"{''.join(at)} is there without {''.join(at[:-1])}")
        children[at] = {}
        children[at[:-1]][at[-1]] = Shape(types, children[at], label.endswith(_OPTIONAL))
    return Shape(parts=children[()])


def _fields(objects: list[dict[str, Json]], depth: int) -> dict[str, Shape]:
    columns: defaultdict[str, list[Json]] = defaultdict(list)
    for item in objects:
        for key, value in item.items():
            columns[key].append(value)
    data = data_keys(objects)
    parts: dict[str, Shape] = {}
    entries: list[Json] = []
    for key, column in columns.items():
        if key in data:
            entries += column
        else:
            parts[field_segment(key)] = replace(shape_of(column, depth), optional=len(column) < len(objects))
    return parts | {ENTRIES: shape_of(entries, depth)} if entries else parts
