"""Finds where results no longer fit a shape."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, type_name
from reelier_tui.drift.json_in_text import container_in, is_html, payload_in, scalar_in
from reelier_tui.drift.map_keys import data_keys
from reelier_tui.drift.shape import ATTACHED, Shape, json_in_all, result_shape, types_of, union
from reelier_tui.drift.shape_paths import ENTRIES, INNER, ITEMS, field_key, field_segment
from reelier_tui.skill.result import Result

GONE = "gone"

_RESOURCE_TEXT = f"resources{ITEMS}.text"


class Change(NamedTuple):
    path: str
    what: str
    """A description to print after the path, such as `is gone`. It never quotes a value."""
    lacking: int = 0
    """For a field that is gone, how many objects lack it."""
    replaced: bool = False
    """For a field that is gone, whether those objects have as many new fields as they lost."""
    was: str = ""
    now: str = ""
    """What stood at the path and what stands there now, such as `number` and `string`."""
    renamed: str = ""
    """For a field that is gone, the new field that seems to be the same one."""

    @property
    def is_gone(self) -> bool:
        return self.what.startswith("is gone")


def changes(shape: Shape, results: Sequence[Result]) -> Iterator[Change]:
    """The ways in which results break a shape.

    Text and structured content are checked separately, each only if both sides have it.
    """
    bodies = [(result.body, result.documents) for result in results if result.body is not None]
    structured = [result.structured for result in results if result.structured is not None]
    if bodies and ("json" in shape.parts or "body" in shape.parts):
        yield from _in_bodies(shape, bodies, beside_structured=bool(structured))
    if expected := shape.parts.get("structured"):
        if structured:
            yield from _in_values(expected, structured, "structured")
        elif bodies and not expected.optional:
            yield Change("structured", "is gone", was=_kinds(expected.types), now=GONE)
    for name in ATTACHED:
        if expected := shape.parts.get(name):
            if lists := [result.attached[name] for result in results if name in result.attached]:
                yield from _in_values(expected, lists, name)
            elif bodies and not expected.optional:
                yield Change(name, "is gone", was=_kinds(expected.types), now=GONE)


def gone_from_some(shape: Shape, results: Sequence[Result], *, paged: bool) -> Iterator[tuple[int, Change]]:
    """The fields that single results have lost, each with that result's index.

    One record without a field is data. It is a change if new fields stand in its place, or a whole page lacks it.
    """
    lacks = [any(change.lacking for change in changes(shape, [result])) for result in results]
    if not any(lacks):
        return
    # A field that the other results have too was added everywhere, and takes the place of nothing.
    known = union(shape, result_shape([result for result, lacking in zip(results, lacks, strict=True) if not lacking]))
    for index, result in enumerate(results):
        for change in changes(known, [result]) if lacks[index] else ():
            if change.replaced or (paged and change.lacking > 1):
                yield index, change


def _in_bodies(shape: Shape, parsed: list[tuple[str, list[Json]]], *, beside_structured: bool) -> Iterator[Change]:
    texts = [body for body, found in parsed if not found]
    if expected := shape.parts.get("json"):
        yield from _in_values(expected, [value for _, found in parsed for value in found], "json")
        # A server that sends a block an item sends no text at all for an empty list.
        wrong = [text for text in texts if text.strip() or not (expected.optional or beside_structured)]
        wrong = [text for text in wrong if scalar_in(text) is not None]
        if wrong and "body" not in shape.parts:
            now = _kind_of_text(wrong[0])
            yield Change("json", f"is gone: the result was JSON and is now {now}", was="JSON", now=now)
    if (text := shape.parts.get("body")) and (expected := text.parts.get(INNER)):
        # Prose with no JSON in it is how such tools say that they found nothing.
        find = scalar_in if expected.types.isdisjoint(("object", "array")) else payload_in
        payloads = [payload for payload in map(find, texts) if payload is not MISSING]
        yield from _in_values(expected, payloads, "body" + INNER)
        if not payloads and not expected.optional and any(map(is_html, texts)):
            yield Change("body", "held JSON and is now HTML", was="JSON", now="HTML")


def _in_values(shape: Shape, values: Sequence[Json], path: str) -> Iterator[Change]:
    was, now = shape.types - {"null"}, types_of(values) - {"null"}
    if was and now - was:
        yield Change(path, f"was {_kinds(was)}, now {_kinds(now - was)}", was=_kinds(was), now=_kinds(now - was))
    if "object" in now:
        yield from _in_objects(shape, [value for value in values if isinstance(value, dict)], path)
    if "array" in now and ITEMS in shape.parts:
        items = list(chain.from_iterable(value for value in values if isinstance(value, list)))
        yield from _in_values(shape.parts[ITEMS], items, path + ITEMS)
    if "string" in now and (inner := shape.parts.get(INNER)):
        yield from _in_values(inner, json_in_all(values), path + INNER)
        # In a list, such a string is as likely a message or a file that happened to be JSON.
        if not inner.optional and (path == _RESOURCE_TEXT or (ITEMS not in path and ENTRIES not in path)):
            texts = [value for value in values if value and isinstance(value, str)]
            if texts and all(container_in(text) is MISSING for text in texts):
                kind = _kind_of_text(texts[0])
                yield Change(path, f"held JSON and now holds {kind}", was="JSON", now=kind)


def _in_objects(shape: Shape, objects: list[dict[str, Json]], path: str) -> Iterator[Change]:
    fields = {field_key(name): part for name, part in shape.parts.items() if name not in (ITEMS, ENTRIES, INNER)}
    keys: set[str] = set().union(*objects)
    gone = [key for key, part in sorted(fields.items()) if key not in keys and not part.optional]
    data = data_keys(objects) - fields.keys() if gone or ENTRIES in shape.parts else set()
    added = keys - data - fields.keys()
    respelt = {_letters(key): key for key in sorted(added)} if gone else {}
    for key in gone:
        new = respelt.get(_letters(key), min(added) if len(gone) == len(added) == 1 else "")
        what = f"is gone ({one_line(new, 40)} is new)" if new else "is gone"
        types = types_of([item[new] for item in objects if new in item]) - {"null"}
        renamed = new if _letters(key) in respelt or types <= fields[key].types else ""
        was, replaced = _kinds(fields[key].types), len(added) >= len(gone)
        yield Change(path + field_segment(key), what, len(objects), replaced, was, GONE, one_line(renamed, 40))
    for key in sorted(fields.keys() & keys):
        yield from _in_values(fields[key], [item[key] for item in objects if key in item], path + field_segment(key))
    if ENTRIES in shape.parts:
        entries = [value for item in objects for key, value in item.items() if key in data]
        yield from _in_values(shape.parts[ENTRIES], entries, path + ENTRIES)


def _kinds(types: Collection[str]) -> str:
    return " or ".join(sorted(types))


def _letters(key: str) -> str:
    """A key without its case and its punctuation, so that `endsAt` and `ends_at` are one."""
    return re.sub(r"[\W_]", "", key).lower() or key


def _kind_of_text(text: str) -> str:
    start = text[:200].lstrip().lower()
    if is_html(text):
        return "HTML"
    if (scalar := scalar_in(text)) is not MISSING:
        return f"a bare {type_name(scalar)}"
    return "empty" if not start else "broken JSON" if start.startswith(("{", "[{", '["')) else "text"
