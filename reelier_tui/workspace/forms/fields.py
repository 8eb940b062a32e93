"""The kind of field that suits each part of a schema. Fields only guide typing: the schema itself judges a value."""

from enum import Enum
from functools import cached_property

from reelier_tui.base.values import MISSING, Json, as_text, dump_json, type_name
from reelier_tui.workspace.forms.schema import Node, Schema, is_nothing

PROSE = "prose"
"""The format of a text that gets a box of several lines."""

_MOST_REFERENCES = 50
_SECRET_DEPTH, _MOST_SEARCHED = 5, 500


class Kind(Enum):
    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    CHOICE = "choice"
    LIST = "list"
    OBJECT = "object"
    JSON = "JSON"


_KINDS = {
    "string": Kind.TEXT,
    "integer": Kind.INTEGER,
    "number": Kind.NUMBER,
    "boolean": Kind.CHOICE,
    "array": Kind.LIST,
    "object": Kind.OBJECT,
}
TYPE_WORDS = {"string": "text", "array": "list"}


class Field:
    """A part of a schema. Its own parts are read when asked for, since a schema may contain itself."""

    def __init__(self, schema: Schema, node: Node) -> None:
        self._schema = schema
        self._followed = 0
        self.node = self._flattened(node)
        self.default: Json = self.node.get("default", MISSING)
        self.description: str = self.node.get("description", "").strip()
        types = _types(self.node)
        self.nullable = "null" in types
        self.types = [name for name in types if name != "null" and not (name == "integer" and "number" in types)]
        """Empty if any type will do."""
        self.choices = _choices(self.node, self.types)
        """The values to choose from, by their labels."""

    @cached_property
    def kind(self) -> Kind:
        if self.choices:
            return Kind.CHOICE
        kind = _KINDS[self.types[0]] if len(self.types) == 1 else Kind.JSON
        has_shapes = "anyOf" in self.node and "properties" not in self.node
        return Kind.JSON if kind in (Kind.OBJECT, Kind.LIST) and has_shapes else kind

    @property
    def takes_text(self) -> bool:
        return not self.types or "string" in self.types

    @property
    def is_secret(self) -> bool:
        return self.node.get("format") == "password" or "writeOnly" in self.node

    @cached_property
    def secret_names(self) -> set[str]:
        """The names that the schema marks as secrets, in this field and a few levels down."""
        names, level = set(), [self]
        for _ in range(_SECRET_DEPTH):
            named = [pair for field in level for pair in field.properties.items()][:_MOST_SEARCHED]
            names |= {name for name, inner in named if inner.is_secret}
            level = [*(inner for _, inner in named), *(field.item(0) for field in level if "items" in field.node)]
        return names

    @property
    def required(self) -> list[str]:
        return list(self.node.get("required", ()))

    @cached_property
    def properties(self) -> dict[str, "Field"]:
        """The named fields of an object, the required ones first."""
        nodes = self.node.get("properties", {})
        names = [*sorted(nodes, key=lambda name: name not in self.required), *self.required]
        return {name: Field(self._schema, nodes.get(name, {})) for name in names if not is_nothing(nodes.get(name))}

    @cached_property
    def other(self) -> "Field":
        """The field of a key that the schema does not name."""
        return Field(self._schema, self.node.get("additionalProperties", {}))

    @property
    def invites_keys(self) -> bool:
        """Whether an object is meant to take keys that the schema does not name."""
        if "patternProperties" in self.node:
            return True
        if "additionalProperties" in self.node:
            return not is_nothing(self.node["additionalProperties"])
        return "properties" not in self.node

    def item(self, index: int) -> "Field":
        first = self.node.get("prefixItems", ())
        return Field(self._schema, first[index] if index < len(first) else self.node.get("items", {}))

    @property
    def summary(self) -> str:
        """The type and the limits in a few words, such as `integer 1…100`."""
        node, words = self.node, " or ".join(TYPE_WORDS.get(name, name) for name in self.types)
        if self.kind is Kind.TEXT:
            words = node.get("format") or words
        elif self.kind is Kind.CHOICE and self.types != ["boolean"]:
            words = "choice"
        elif self.kind is Kind.JSON and not self.takes_text:
            words = f"JSON {words}"
        # Schemas made with Zod give every integer the limits of JavaScript's.
        low, high = (as_text(n) if abs(n := node.get(key, 2**53)) < 2**53 - 1 else "" for key in ("minimum", "maximum"))
        limits = f" {low}…{high}" if low and high else f" ≥ {low}" if low else f" ≤ {high}" if high else ""
        return (words or "text or JSON") + limits + (" or null" if self.nullable and words else "")

    def _flattened(self, node: Node) -> Node:
        """The node with its references followed, its `allOf` merged, and its alternatives under `anyOf`."""
        node = dict(node)
        parts = node.pop("allOf", [])
        if "$ref" in node:
            self._followed += 1
            reference = node.pop("$ref")
            parts = [self._schema.target(reference), *parts] if self._followed < _MOST_REFERENCES else parts
        for part in parts:
            node = _merged(self._flattened(part), node)
        if branches := [self._flattened(one) for one in node.pop("anyOf", None) or node.pop("oneOf", ())]:
            node = _merged(_either(branches), node)
        return node


def _merged(base: Node, over: Node) -> Node:
    merged = base | over
    if "properties" in base and "properties" in over:
        merged["properties"] = base["properties"] | over["properties"]
    if "required" in base and "required" in over:
        merged["required"] = [*base["required"], *over["required"]]
    return merged


def _either(branches: list[Node]) -> Node:
    """One node that stands for several alternatives."""
    branches = [one for one in branches if not is_nothing(one)]
    types = [*dict.fromkeys(name for one in branches for name in _types(one))]
    typed = {"type": types} if all(map(_types, branches)) else {}
    real = [one for one in branches if _types(one) != ["null"]]
    if len(real) == 1:
        return real[0] | typed
    if real and all(map(_values, real)):
        return {"enum": [value for one in real for value in _values(one)], **typed}
    return {"anyOf": real, **typed}


def _values(node: Node) -> list[Json]:
    if "const" in node:
        return [node["const"]]
    return list(node.get("enum") or ([True, False] if set(node.get("type", ())) - {"null"} == {"boolean"} else []))


def _types(node: Node) -> list[str]:
    if "type" in node:
        return list(node["type"])
    if values := _values(node):
        return [*dict.fromkeys(map(type_name, values))]
    return ["object"] if "properties" in node else ["array"] if "items" in node else []


def _choices(node: Node, types: list[str]) -> dict[str, Json]:
    values = [value for value in _values(node) if value is not None and types]
    labels = {as_text(value): value for value in values}
    quoted = {dump_json(value): value for value in values}
    return labels if len(labels) == len(quoted) and "" not in labels else quoted
