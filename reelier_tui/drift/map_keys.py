"""Telling an object's field names from the keys of a map, which are data."""

import re
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

from reelier_tui.base.values import Json, type_name
from reelier_tui.safety.secret_names import MASK
from reelier_tui.safety.secret_spans import secret_spans

_LONGEST_NAME = 64
_MOST_FIELDS = 256
"""An object with more keys than this, and values of one type, is a map whatever its keys look like."""

_ID = r"""(?x)
      ^[-+\#$v]?\d[\d.,:/ -]*$                      # a number, a version, an address, a date
    | \d{4}[-/.](?:\d\d|[WQ]\d) | \d{6}             # a date or a long number inside a key
    | ^[A-Z][A-Z0-9]+-\d+$ | \w\#\d                 # PLAT-12, atlas#7
    | ^(?=.*\d)(?=.*[a-f])[\da-f:-]{7,}$            # a hash, a UUID
    | ^(?=(?:.*\d){2})[A-Z\d]{8,}$                  # U024BE7LH
    | \w@\w | :// | ^[~.]*/ | \\ | /.*\.\w+$        # an e-mail address, a URL, a file
    | (?i:\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d
      | \d[ -](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b)
"""
_NUMBERED = r"[A-Za-z][\w.: -]*\d|[a-f]{7,}|[a-z]{1,8}[_-](?=.*\d)[A-Za-z\d]{4,}"
_NUMBERED_NAME = (
    r"(?i)(?:.*[_ .-])?(?:p|h|x|y|s|ec|md|sha|crc|ipv?|utf|base|iso|rfc|line|address|street|top|last|load|avg|oauth)"
    r"[_ -]?\d{1,4}[a-z]{0,5}"
)


class _KeyKind(Enum):
    NAME = 0
    NUMBERED = 1
    """A key such as `user_12`. It counts as an id if most keys beside it do, and otherwise as a name."""
    ID = 2


def data_keys(objects: Sequence[dict[str, Json]]) -> set[str]:
    """The keys of these objects that are data (ids, dates or secrets) and not field names."""
    keys: set[str] = set().union(*objects)
    if len(keys) > 16 * _MOST_FIELDS:
        return keys
    if len(keys) > _MOST_FIELDS:
        kinds = {type(value): value for item in objects for value in item.values() if value is not None}
        if len(set(map(type_name, kinds.values()))) <= 1:
            return keys
    ids = {key for key in keys if _key_kind(key) is _KeyKind.ID}
    numbered = {key for key in keys if _key_kind(key) is _KeyKind.NUMBERED}
    names = len(keys) - len(ids) - len(numbered)
    return ids | numbered if names <= len(ids) // 2 or len(numbered) > 4 * names else ids


@lru_cache(maxsize=8192)
def _key_kind(key: str) -> _KeyKind:
    if len(key) > _LONGEST_NAME or MASK in key or re.search(_ID, key) or _is_random(key) or any(secret_spans(key)):
        return _KeyKind.ID
    return (
        _KeyKind.NUMBERED if re.fullmatch(_NUMBERED, key) and not re.fullmatch(_NUMBERED_NAME, key) else _KeyKind.NAME
    )


def _is_random(key: str) -> bool:
    """Whether a key looks generated: it switches between case and digits far more often than camelCase does."""
    for run in re.findall(r"[A-Za-z\d]{8,}", key):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
        if len(pieces) >= 4 and len(run) / len(pieces) < (2.75 if re.search(r"\d", run) else 2.3):
            return True
    return False
