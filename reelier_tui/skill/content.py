"""Reads an MCP tool result's content blocks. A replay and a transcript's reader share it, so that they agree."""

from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.skill.result import Result

_RESOURCE_FIELDS = ("uri", "mimeType", "text")
_LINK_FIELDS = ("uri", "name", "title", "description", "mimeType")


def result_of(status: int, content: list[Json], structured: Json = None) -> Result:
    """A result from its blocks. Those of any other type than text, resource and link are only counted."""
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
        status, "\n".join(texts), structured, excerpt=excerpt, blocks=tuple(texts), resources=resources, links=links
    )


def _texts_in(block: dict[str, Json], names: tuple[str, ...]) -> dict[str, str]:
    return {name: block[name] for name in names if isinstance(block.get(name), str)}
