"""Digests of JSON values, as `approve`, `manifest` and signatures use them."""

import hashlib
import json
import math
import re

from reelier_tui.base.numbers import Numeral
from reelier_tui.base.values import Json


def digest(value: Json) -> str:
    return "sha256:" + hashlib.sha256(canonical(value).encode()).hexdigest()


def canonical(value: Json) -> str:
    """RFC 8785, except that keys which look like array indexes come first, as JavaScript orders them."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in sorted(value, key=_order)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, Numeral) and math.isinf(value):
        return value.text
    if isinstance(value, float):
        import rfc8785

        return rfc8785.dumps(float(value)).decode()
    # Integers keep all their digits, so that no two that differ share a digest.
    return re.sub("[\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def _order(key: str) -> tuple[int, bytes]:
    if re.fullmatch(r"0|[1-9][0-9]{0,9}", key) and int(key) < 2**32 - 1:
        return int(key), b""
    return 2**32, key.encode("utf-16-be", "surrogatepass")
