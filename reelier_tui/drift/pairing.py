"""Aligns two sequences for a diff, in close to linear time."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from reelier_tui.base.contrast import shared_start
from reelier_tui.base.values import MISSING, Json

_ID_KEYS = ("id", "uuid", "guid", "_id", "key", "sha", "hash", "number", "slug")
_NAME_KEYS = ("path", "name", "url", "uri", "email", "date", "day", "timestamp", "title")
_EXACT_WORK = 400_000
"""How many comparisons difflib may spend on one pair of sequences."""
_MOST_ANCHORED = 200_000


class Paired(NamedTuple):
    """Two lists of one length, with MISSING where only the other side has something."""

    left: list[Json]
    right: list[Json]
    reordered: bool = False


def pair_items(left: list[Json], right: list[Json]) -> Paired:
    """Align two lists: by id if the items have one, and otherwise by the items that stayed equal."""
    if not left or not right:
        return Paired(*_padded(left, right))
    if paired := _by_id(left, right):
        return paired
    if {dict, list}.isdisjoint(map(type, left)) and {dict, list}.isdisjoint(map(type, right)):
        return pair_by(left, right, left, right)
    if len(left) + len(right) > _MOST_ANCHORED // 2:
        return Paired(*_padded(left, right))
    spell = json.JSONEncoder(sort_keys=True, check_circular=False).encode
    return pair_by(left, right, list(map(spell, left)), list(map(spell, right)))


def pair_by(left: list[Json], right: list[Json], old: Sequence[Hashable], new: Sequence[Hashable]) -> Paired:
    """Align two lists by their comparison keys, `old` and `new`, which have one key for each item."""
    paired = Paired([], [])
    i = j = 0
    for next_i, next_j in (*_sync_points(old, new), (len(left), len(right))):
        lefts, rights = _padded(left[i:next_i], right[j:next_j])
        paired.left.extend(lefts)
        paired.right.extend(rights)
        i, j = next_i, next_j
    return paired


def longest_increasing(values: Sequence[int]) -> list[int]:
    """The indexes of a longest increasing subsequence."""
    tails: list[int] = []
    ends: list[int] = []
    before = []
    for index, value in enumerate(values):
        at = bisect_left(tails, value)
        before.append(ends[at - 1] if at else -1)
        tails[at : at + 1], ends[at : at + 1] = [value], [index]
    chosen = []
    index = ends[-1] if ends else -1
    while index >= 0:
        chosen.append(index)
        index = before[index]
    return chosen[::-1]


def _padded(left: list[Json], right: list[Json]) -> tuple[list[Json], list[Json]]:
    return left + [MISSING] * (len(right) - len(left)), right + [MISSING] * (len(left) - len(right))


def _sync_points(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Index pairs at which the sequences line up.

    Values unique on both sides are anchors, as in patience diff, and difflib fills the small gaps.
    """
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    end = (len(old) - tail, len(new) - tail)
    anchors = [(head + i, head + j) for i, j in _anchors(old[head : end[0]], new[head : end[1]])]
    work = _EXACT_WORK
    for (i, j), (next_i, next_j) in pairwise([(head, head), *anchors, end]):
        if next_i - i == next_j - j <= 2:
            continue
        yield i, j
        if (cost := (next_i - i) * (next_j - j) + 50) <= work:
            work -= cost
            blocks = SequenceMatcher(None, old[i:next_i], new[j:next_j]).get_matching_blocks()
            yield from ((i + block.a, j + block.b) for block in blocks)
        yield next_i, next_j


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    if max(len(old), len(new)) > _MOST_ANCHORED:
        return []
    in_old, in_new = Counter(old), Counter(new)
    where = {value: j for j, value in enumerate(new) if in_new[value] == 1 == in_old.get(value)}
    shared = [(i, where[value]) for i, value in enumerate(old) if value in where]
    return [shared[index] for index in longest_increasing([j for _, j in shared])]


def _by_id(left: list[Json], right: list[Json]) -> Paired | None:
    if {*map(type, left), *map(type, right)} != {dict}:
        return None
    own = [key for key in left[0] if key.endswith(("_id", "Id", "ID"))]
    for key in (*_ID_KEYS, *own, *_NAME_KEYS):
        if (old := _ids(left, key)) and (new := _ids(right, key)):
            # With no id in common, items side by side at least show how their fields compare.
            return Paired(*_padded(left, right)) if old.keys().isdisjoint(new) else _in_new_order(old, new)
    return None


def _ids(items: list[Json], key: str) -> dict[str, Json] | None:
    """The items by their id under `key`, or None unless all are unique. Ids are text, so 7 still matches "7"."""
    if key not in items[0]:
        return None
    by_id = {str(item[key]): item for item in items if isinstance(item.get(key), str | int)}
    return by_id if len(by_id) == len(items) else None


def _in_new_order(old: dict[str, Json], new: dict[str, Json]) -> Paired:
    order = merged_order(old, new)
    reordered = [key for key in old if key in new] != [key for key in new if key in old]
    return Paired([old.get(key, MISSING) for key in order], [new.get(key, MISSING) for key in order], reordered)


def merged_order(old: dict[str, Json], new: dict[str, Json]) -> list[str]:
    """The new keys in order, with each removed key after the key that it used to follow."""
    gone: dict[str | None, list[str]] = {}
    last = None
    for key in old:
        if key in new:
            last = key
        else:
            gone.setdefault(last, []).append(key)
    order = gone.pop(None, [])
    if not gone:
        return [*order, *new]
    for key in new:
        order.append(key)
        order += gone.get(key, ())
    return order
