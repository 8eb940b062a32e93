"""Reads an MCP tool result's content blocks. A replay and a transcript's reader share it, so that they agree."""

import base64
from collections.abc import Iterator
from contextlib import suppress

from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.skill.result import Media, Result

_RESOURCE_FIELDS = ("uri", "mimeType", "text")
_LINK_FIELDS = ("uri", "name", "title", "description", "mimeType")


def result_of(status: int, content: list[Json], structured: Json = None) -> Result:
    """A result from its blocks. Those of any other type than text, resource and link are counted in the excerpt."""
    texts, resources, links, others = [], [], [], []
    for block in content:
        match block:
            case {"type": "text", "text": str(text)}:
                texts.append(text)
            case {"type": "resource", "resource": dict(resource)}:
                resources.append(_texts_in(resource, _RESOURCE_FIELDS))
            case {"type": "resource_link"}:
                links.append(_texts_in(block, _LINK_FIELDS))
            case {"type": str(kind)}:
                others.append(kind[:40])
            case _:
                others.append("untyped")
    excerpt = ", ".join(plural(others.count(kind), f"{kind} block") for kind in list(dict.fromkeys(others))[:10])
    return Result(
        status,
        "\n".join(texts),
        structured,
        excerpt=excerpt,
        blocks=tuple(texts),
        resources=resources,
        links=links,
        media=tuple(_media_in(content)),
    )


def _media_in(content: list[Json]) -> Iterator[Media]:
    for block in content:
        match block:
            case {"type": "image" | "audio", "data": str(data), "mimeType": str(kind)} | {
                "type": "resource",
                "resource": {"blob": str(data), "mimeType": str(kind)},
            }:
                with suppress(ValueError):
                    yield Media(kind[:100], base64.b64decode(data))


def _texts_in(block: dict[str, Json], names: tuple[str, ...]) -> dict[str, str]:
    return {name: block[name] for name in names if isinstance(block.get(name), str)}
