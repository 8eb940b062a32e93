"""Checks a value against a schema, in plain words that never quote the value, and quickly enough for each key."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Context, Decimal, DecimalException
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json, Location, as_text, load_json
from reelier_tui.skill import patterns
from reelier_tui.workspace.forms.formats import FORMATS
from reelier_tui.workspace.forms.schema import Node, Schema, is_nothing

_SECONDS = 0.25
"""The processor time for all of a check's references and patterns."""
_PATTERN_SECONDS = 0.03
_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}
_LIMITS = {
    "minimum": "must be at least",
    "maximum": "must be at most",
    "exclusiveMinimum": "must be more than",
    "exclusiveMaximum": "must be less than",
    "multipleOf": "must be a multiple of",
}
_COUNTED = {"Length": "character", "Items": "item", "Properties": "key", "Contains": "matching item"}
_FIXED = {
    "uniqueItems": "must not hold an item twice",
    "contains": "lacks an item that the schema asks for",
    "not": "is not allowed",
    "items": "has too many items",
}
_OWN = ("pattern", "format", "required", "dependentRequired", "additionalProperties", "$ref")
"""The keywords whose errors are worded where they are found."""

Errors = Iterator[ValidationError]


def problems(schema: Schema, value: Json) -> dict[Location, str]:
    """For each place that the schema rules out, the first reason."""
    found: dict[Location, str] = {}
    try:
        for error in _plainest(_Check(schema).errors(_exact(value))):
            found.setdefault(tuple(error.absolute_path), _worded(error))
    except RecursionError:
        found.setdefault((), "is nested too deeply to check")
    return found


class _Check:
    """One validation. It replaces the keywords with which the library would fetch, backtrack or round."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._deadline = time.thread_time() + _SECONDS
        self._following: set[tuple[str, int]] = set()

    def errors(self, value: Json) -> list[ValidationError]:
        # The format checker is the one object that the library hands on to every keyword.
        return list(_Validator(_exact(self._schema.root), format_checker=self).iter_errors(value))

    def reference(self, validator: Any, reference: str, value: Json, node: Node) -> Errors:
        if time.thread_time() > self._deadline:
            yield ValidationError("takes too long to check against the schema")
        elif (visit := (reference, id(value))) not in self._following:
            self._following.add(visit)
            errors = list(validator.descend(value, _exact(self._schema.target(reference))))
            self._following.remove(visit)
            yield from errors

    def matches(self, pattern: str, text: str) -> bool | None:
        """None if that takes too long to tell. A pattern that is not valid matches anything."""
        try:
            patterns.count_groups(pattern, "")
        except ReelierError:
            return True
        with suppress(ReelierError):
            if time.thread_time() < self._deadline:
                return patterns.occurs(pattern, text, seconds=_PATTERN_SECONDS + len(text) / 5e6)
        return None


def _reference(validator: Any, reference: str, value: Json, node: Node) -> Errors:
    check: _Check = validator.format_checker
    return check.reference(validator, reference, value, node)


def _pattern(validator: Any, pattern: str, value: Json, node: Node) -> Errors:
    if isinstance(value, str) and not (matches := validator.format_checker.matches(pattern, value)):
        verb = "takes too long to check against" if matches is None else "must match"
        yield ValidationError(f"{verb} /{one_line(pattern, 120)}/")


def _pattern_properties(validator: Any, nodes: dict[str, Node], value: Json, node: Node) -> Errors:
    for key in value if isinstance(value, dict) else ():
        for pattern, inner in nodes.items():
            if validator.format_checker.matches(pattern, key):
                yield from validator.descend(value[key], inner, path=key)


def _other_properties(validator: Any, other: Node, value: Json, node: Node) -> Errors:
    for key in value if isinstance(value, dict) else ():
        matched = (validator.format_checker.matches(pattern, key) for pattern in node.get("patternProperties", ()))
        if key in node.get("properties", ()) or any(matched):
            continue
        if is_nothing(other):
            yield ValidationError("is not in the schema", path=[key])
        else:
            yield from validator.descend(value[key], other, path=key)


def _required(validator: Any, names: list[str], value: Json, node: Node, *, why: str = "") -> Errors:
    if isinstance(value, dict):
        yield from (ValidationError(f"needs a value{why}", path=[name]) for name in names if name not in value)


def _dependent(validator: Any, needs: dict[str, list[str]], value: Json, node: Node) -> Errors:
    for name in needs.keys() & value.keys() if isinstance(value, dict) else ():
        yield from _required(validator, needs[name], value, node, why=f", as {name} has one")


def _format(validator: Any, name: str, value: Json, node: Node) -> Errors:
    if isinstance(value, str) and name in FORMATS and not FORMATS[name].fits(value):
        yield ValidationError(f"must be {FORMATS[name].wording}")


def _multiple(validator: Any, unit: Json, value: Json, node: Node) -> Errors:
    with suppress(DecimalException):
        if validator.is_type(value, "number") and Context(prec=10_000).remainder(value, unit):
            yield ValidationError("")


def _is_integer(checker: Any, value: Json) -> bool:
    return type(value) is int or (isinstance(value, Decimal) and value == value.to_integral_value())


_Validator = validators.extend(
    Draft202012Validator,
    {
        "$ref": _reference,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _other_properties,
        "required": _required,
        "dependentRequired": _dependent,
        "format": _format,
        "multipleOf": _multiple,
    },
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine("integer", _is_integer),
)


def _exact(value: Json) -> Json:
    """The value with decimals for its floats, so that every digit counts against a limit."""
    if isinstance(value, dict):
        return {key: _exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_exact, value))
    if isinstance(value, float):
        with suppress(DecimalException):
            return exact if (exact := Decimal(repr(value))).is_finite() else repr(value)
    return value


def _plainest(errors: Iterable[ValidationError]) -> Errors:
    """The errors, a wrong type first. Of failed alternatives, those of the one that the value comes nearest to."""
    ranks = {"enum": 0, "const": 0, "type": 1}
    for error in sorted(errors, key=lambda error: ranks.get(error.validator, 2)):
        branches: dict[int, list[ValidationError]] = {}
        for inner in error.context:
            branches.setdefault(inner.relative_schema_path[0], []).append(inner)
        near = [found for found in branches.values() if not any(map(_is_of_another_kind, found))]
        one_of_several_keys = len(near) > 1 and all(inner.validator == "required" for inner in error.context)
        yield from _plainest(min(near, key=_distance)) if near and not one_of_several_keys else [error]


def _is_of_another_kind(error: ValidationError) -> bool:
    return not error.relative_path and error.validator in ("type", "const", "enum", "not")


def _distance(errors: list[ValidationError]) -> tuple[int, int]:
    """A wrong constant counts most, since that is how a union names its members."""
    return sum(error.validator in ("const", "enum") for error in errors), len(errors)


def _worded(error: ValidationError) -> str:
    keyword, limit = str(error.validator), error.validator_value
    if "propertyNames" in error.relative_schema_path:
        return "has a key that the schema rules out"
    if keyword in _OWN:
        return str(error.message)
    if keyword in _LIMITS:
        return f"{_LIMITS[keyword]} {limit}"
    if keyword[3:] in _COUNTED:
        if keyword[:3] == "min" and limit == 1 and not error.instance:
            return "must not be empty"
        most = "needs at least" if keyword[:3] == "min" else "takes at most"
        return f"{most} {plural(int(limit), _COUNTED[keyword[3:]])}"
    if keyword in ("anyOf", "oneOf") and not error.context:
        return "fits more than one of the schema's alternatives"
    if error.context and all(inner.validator == "required" for inner in error.context):
        return f"needs {_listed(str(inner.path[-1]) for inner in error.context)}"
    if allowed := [word for inner in error.context or [error] for word in _allowed(inner)]:
        return "cannot be null" if error.instance is None else f"must be {_listed(allowed)}"
    return _FIXED.get(keyword, "does not fit the schema")


def _allowed(error: ValidationError) -> list[str]:
    """What an error of type or of choice would have taken."""
    if error.validator == "type":
        return [] if {"enum", "const"} & error.schema.keys() else [_TYPES[name] for name in error.validator_value]
    values = {"enum": error.validator_value, "const": [error.validator_value]}.get(error.validator, [])
    return [one_line(as_text(_inexact(value)), 40) or '""' for value in values]


def _inexact(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _inexact(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_inexact, value))
    return load_json(str(value)) if isinstance(value, Decimal) else value


def _listed(words: Iterable[str]) -> str:
    *first, last = dict.fromkeys(words)
    if len(first) > 7:
        first, last = first[:6], f"one of {len(first) - 5} others"
    return f"{', '.join(first)} or {last}" if first else last
