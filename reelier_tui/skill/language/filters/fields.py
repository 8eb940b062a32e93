"""Reaching a field of a value by its dotted name."""

import re
from functools import reduce

from reelier_tui.base.values import MISSING, Json


def child(node: Json, key: str) -> Json:
    """An object's member, or an array's item or length. MISSING if there is none."""
    if isinstance(node, dict):
        return node.get(key, MISSING)
    if isinstance(node, list) and key == "length":
        return len(node)
    if isinstance(node, list) and re.fullmatch(r"[0-9]{1,9}", key) and int(key) < len(node):
        return node[int(key)]
    return MISSING


def field(node: Json, name: str) -> Json:
    """`assignee.name` reaches into a record, unless that is a key as it stands. MISSING if there is none."""
    if isinstance(node, dict) and name in node:
        return node[name]
    return reduce(child, name.split("."), node)
