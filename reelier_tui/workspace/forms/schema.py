"""A server's JSON Schema, cleaned: one dialect, well-formed keywords only, and no reference that leaves it."""

import math
from collections.abc import Callable
from urllib.parse import unquote

from reelier_tui.base.numbers import is_number
from reelier_tui.base.values import Json

Node = dict[str, Json]

TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_DEEPEST = 40
_NOTHING: Node = {"not": {}}


def _is_limit(value: Json) -> bool:
    return is_number(value) and (isinstance(value, int) or math.isfinite(value))


def _is_count(value: Json) -> bool:
    return _is_limit(value) and value >= 0


_PLAIN: dict[str, Callable[[Json], bool]] = {
    **dict.fromkeys(("title", "description", "format", "pattern", "$ref"), lambda value: isinstance(value, str)),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_limit),
    **{f"{end}{of}": _is_count for end in ("min", "max") for of in ("Length", "Items", "Properties", "Contains")},
    **dict.fromkeys(("uniqueItems", "writeOnly"), lambda value: value is True),
    **dict.fromkeys(("default", "const"), lambda _: True),
    "multipleOf": lambda value: _is_limit(value) and value > 0,
    "enum": lambda value: isinstance(value, list) and bool(value),
}
_ONE = ("items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else")
_SEVERAL = ("anyOf", "oneOf", "allOf", "prefixItems")
_UNREAD = frozenset(("unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"))
_BY_NAME = ("properties", "patternProperties", "dependentSchemas")


class Schema:
    """A schema without its malformed keywords. It may allow more than its author meant, and never less."""

    def __init__(self, raw: Json) -> None:
        self._raw = raw
        self._targets: dict[str, Node] = {}
        self._is_partial = _has_unread_parts(raw)
        self.root = self._cleaned(raw) if isinstance(raw, dict) else {}

    def target(self, reference: str) -> Node:
        """What a `$ref` points to. One that is remote, or leads nowhere, allows anything."""
        if reference not in self._targets:
            self._targets[reference] = self._cleaned(_pointed_to(self._raw, reference))
        return self._targets[reference]

    def _cleaned(self, raw: Json, depth: int = 0) -> Node:
        if raw is False:
            return _NOTHING
        if not isinstance(raw, dict) or depth > _DEEPEST:
            return {}
        raw = _modern(raw)
        if self._is_partial:
            # A part that is not read allows anything, and these keywords would turn that into allowing less.
            raw |= {"not": None, "if": None, "oneOf": None, "anyOf": raw.get("anyOf") or raw.get("oneOf")}
        node = {key: raw[key] for key, fits in _PLAIN.items() if key in raw and fits(raw[key])}
        node |= {key: self._cleaned(raw[key], depth + 1) for key in _ONE if isinstance(raw.get(key), dict | bool)}
        for key in _SEVERAL:
            if isinstance(raw.get(key), list) and raw[key]:
                node[key] = [self._cleaned(one, depth + 1) for one in raw[key]]
        for key in _BY_NAME:
            if isinstance(raw.get(key), dict):
                node[key] = {name: self._cleaned(one, depth + 1) for name, one in raw[key].items()}
        if node.get("not") == {} and raw["not"] not in ({}, True):
            del node["not"]
        types = raw["type"] if isinstance(raw.get("type"), list) else [raw.get("type")]
        if types and all(name in TYPES for name in types):
            node["type"] = [*dict.fromkeys([*types, *(["null"] if raw.get("nullable") is True else [])])]
        if raw.get("nullable") is True and "enum" in node:
            node["enum"] = [*node["enum"], None]
        if required := _required(raw):
            node["required"] = required
        if isinstance(needs := raw.get("dependentRequired"), dict):
            node["dependentRequired"] = {name: _names(others) for name, others in needs.items()}
        return node


def is_nothing(node: Json) -> bool:
    """Whether this is the schema `false`, which allows no value."""
    return bool(node == _NOTHING)


def _pointed_to(value: Json, reference: str) -> Json:
    if reference != "#" and not reference.startswith("#/"):
        return None
    for part in unquote(reference).split("/")[1:]:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(value, dict) else None
    return value


def _has_unread_parts(raw: Json) -> bool:
    """Whether some of the schema is out of reach, or is said in keywords that are not checked."""
    waiting = [raw]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            reference = node.get("$ref")
            if not _UNREAD.isdisjoint(node) or (isinstance(reference, str) and _pointed_to(raw, reference) is None):
                return True
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node
    return False


def _modern(raw: Node) -> Node:
    """The keywords of drafts 4 to 7 as draft 2020-12 spells them."""
    raw = dict(raw)
    for limit, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if raw.get(exclusive) is True:
            raw[exclusive] = raw.pop(limit, None)
    if isinstance(raw.get("items"), list):
        raw["prefixItems"], raw["items"] = raw["items"], raw.get("additionalItems")
    if isinstance(raw.get("dependencies"), dict):
        raw["dependentRequired"] = raw["dependentSchemas"] = raw["dependencies"]
    return raw


def _required(raw: Node) -> list[str]:
    properties = raw["properties"] if isinstance(raw.get("properties"), dict) else {}
    marked = [name for name, one in properties.items() if isinstance(one, dict) and one.get("required") is True]
    return [*dict.fromkeys([*_names(raw.get("required")), *marked])]


def _names(value: Json) -> list[str]:
    return [name for name in value if isinstance(name, str)] if isinstance(value, list) else []
