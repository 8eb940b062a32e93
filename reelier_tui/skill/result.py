"""What a call answered, live or in a recording."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from reelier_tui.base.values import MISSING, Json, parse_json, read_json_at
from reelier_tui.skill.printed import Printed

_VISIBLE = re.compile(r"[^\s\ufeff]")
_parse_body = lru_cache(maxsize=1)(parse_json)
"""A result and its redacted copy mostly have the same body, and are read one after the other."""


def json_series(text: str) -> Json:
    """The list of the JSON values that follow one another in a text, be they none or one. Else MISSING."""
    values, at = [], 0
    while start := _VISIBLE.search(text, at):
        try:
            value, at = read_json_at(text, start.start())
        except ValueError:
            return MISSING
        values.append(value)
    return values


def picture_type(headers: Mapping[str, str]) -> str:
    """The media type of an HTTP body that is an image and no text. Else empty."""
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    return kind if kind.startswith("image/") and not kind.endswith("+xml") else ""


class Media(NamedTuple):
    """An image, a sound or another file in a result."""

    type: str
    data: bytes


@dataclass(frozen=True)
class Result:
    """Each part is exact or unknown. Agents store only some of a result, and only what is known may be relied on."""

    status: int | None = None
    """An HTTP status. For MCP, 200, or 500 on a tool error."""
    body: str | None = None
    """For MCP, the text blocks joined by newlines."""
    structured: Json = None
    """MCP's structured content; None where there was none or it was not stored."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Names are in lower case."""
    excerpt: str = ""
    """What an agent kept in place of the body (a cut piece, a summary), or a word on media. Only for people to read."""
    blocks: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The text blocks of a live MCP result. They are never stored."""
    route: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The URLs that a live HTTP call went through, from the one asked for to the last. They are never stored."""
    resources: list[dict[str, str]] = field(default_factory=list)
    """MCP's embedded resources, each with its `uri`, and its `mimeType` and `text` if it has them."""
    links: list[dict[str, str]] = field(default_factory=list)
    """MCP's resource links, each with its `uri`, its `name` and what else describes it."""
    masked: bool = field(default=False, compare=False, repr=False)
    """Whether a secret was just masked in the body or the structured content. It is never stored."""
    cookies: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The cookies after an HTTP call, by name. Only their names are ever stored."""
    printed: Printed | None = None
    """What a recorded command's jq program made of the body, which is then unknown."""
    media: tuple[Media, ...] = field(default=(), compare=False, repr=False)
    """The images and other files of a live result. They are never stored."""

    @property
    def attached(self) -> dict[str, Json]:
        """The resources and the links, by those names, where there are any."""
        return {name: blocks for name, blocks in (("resources", self.resources), ("links", self.links)) if blocks}

    @cached_property
    def json(self) -> Json:
        """The body parsed, else the structured content, else MISSING. Unknown while the body is."""
        if self.body is None:
            return MISSING
        value = _parse_body(self.body)
        return self.structured if value is MISSING and self.structured is not None else value

    @cached_property
    def documents(self) -> list[Json]:
        """The objects and arrays that the body consists of. Servers send a list as JSON lines, or a block an item."""
        if isinstance(self.json, dict | list) and self.json is not self.structured:
            return [self.json]
        found = json_series(self.body or "")
        return found if found is not MISSING and all(isinstance(value, dict | list) for value in found) else []

    def to_json(self) -> dict[str, Json]:
        parts = {"status": self.status, "body": self.body, "structured": self.structured}
        extras = {"headers": dict(self.headers), "excerpt": self.excerpt, "cookies": [*self.cookies], **self.attached}
        extras["printed"] = self.printed and self.printed._asdict()
        return {key: part for key, part in parts.items() if part is not None} | {k: v for k, v in extras.items() if v}

    @classmethod
    def from_json(cls, data: Mapping[str, Json]) -> "Result":
        return cls(
            data.get("status"),
            data.get("body"),
            data.get("structured"),
            data.get("headers", {}),
            data.get("excerpt", ""),
            resources=data.get("resources", []),
            links=data.get("links", []),
            cookies=dict.fromkeys(data.get("cookies", ()), "[redacted]"),
            printed=Printed(**data["printed"]) if "printed" in data else None,
        )
