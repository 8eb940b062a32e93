"""Shape paths, such as `json.tickets[*].id`: one name for the same place in every item."""

import json
import re
from collections.abc import Iterable

from reelier_tui.skill.paths import path_text

ITEMS = "[*]"
ENTRIES = ".*"
"""The values of a map whose keys are data."""
INNER = "|json"
"""The JSON inside a text."""

_SEGMENT = r'\[\*\]|\.\*|\|json|\["(?:[^"\\]|\\.)*"\]|\.?[^.\[|]+'


def field_segment(key: str) -> str:
    return path_text("", (key,))


def field_key(segment: str) -> str:
    return str(json.loads(segment[1:-1])) if segment.startswith("[") else segment[1:]


def segments(path: str) -> list[str]:
    """Split a shape path into its root and its segments. Raises ValueError."""
    parts: list[str] = re.findall(_SEGMENT, path)
    if not parts or "".join(parts) != path:
        raise ValueError(f"{path!r} is not a path")
    return parts


def mirror_path(path: str) -> str:
    """Swap a path's root between `json` and `structured`. Many tools send the same value as both."""
    for root, other in (("json", "structured"), ("structured", "json")):
        if is_inside(path, root):
            return other + path.removeprefix(root)
    return path


def is_inside(path: str, outer: str) -> bool:
    return len(path) > len(outer) and path.startswith(outer) and path[len(outer)] in ".[|"


def is_covered(path: str, ignored: Iterable[str]) -> bool:
    """Whether a path is, or is inside, an ignored path or the mirror of one."""
    return any(path == outer or is_inside(path, outer) for one in ignored for outer in (one, mirror_path(one)))
