"""Narrows the rows of a diff to what drifted. The rest waits in folds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from reelier_tui.base.text import plural
from reelier_tui.drift.kinds import RowKind
from reelier_tui.drift.layout import Row

_CONTEXT = 1
_SHORTEST_FOLD = 3
_MOST_NEW = 8


def only_drift(rows: Sequence[Row], paths: Collection[str] = ()) -> list[Row]:
    """The rows that drifted or changed at one of `paths`, with their neighbours and the lines that open around them.

    If there are none, all rows stay.
    """
    kept: set[int] = set()
    openers: list[tuple[int, int]] = []
    for index, row in enumerate(rows):
        depth = _depth(row)
        while openers and openers[-1][0] >= depth:
            openers.pop()
        if row.kind in (RowKind.DRIFT, RowKind.IGNORED) or (row.kind is RowKind.DATA and row.path in paths):
            kept.update(range(index - _CONTEXT, index + _CONTEXT + 1), (at for _, at in openers))
            if row.right is None:
                # What is gone has often moved into the new field that follows it.
                after = enumerate(rows[index + 1 : index + 1 + _MOST_NEW], index + 1)
                kept.update(at for at, _ in takewhile(lambda pair: pair[1].left is None, after))
        openers.append((depth, index))
    if not kept:
        return list(rows)
    shown: list[Row] = []
    for is_kept, group in groupby(enumerate(rows), lambda pair: pair[0] in kept):
        stretch = [row for _, row in group]
        shown += stretch if is_kept or len(stretch) < _SHORTEST_FOLD else [_fold(stretch)]
    return shown


def with_renames(rows: Sequence[Row], renamed: Mapping[str, str]) -> list[Row]:
    """Put each field that is gone beside the new one that took its place. `renamed` maps their paths."""
    joined: list[Row] = []
    waiting: dict[str, int] = {}
    for row in rows:
        is_leaf = not (row.right or row.left or "").endswith(("{", "[", "}", "]"))
        if is_leaf and row.kind is RowKind.DRIFT and row.right is None and row.path in renamed:
            waiting[renamed[row.path]] = len(joined)
        elif is_leaf and row.left is None and row.path in waiting:
            at = waiting.pop(row.path)
            joined[at] = replace(joined[at], right=row.right, note="renamed")
            continue
        elif waiting:
            waiting = {path: at for path, at in waiting.items() if _depth(row) >= _depth(joined[at])}
        joined.append(row)
    return joined


def _depth(row: Row) -> int:
    """How far a row is indented. The label of an item or a page stands above all that follows it."""
    text = row.right or row.left or ""
    return -1 if text.startswith("── ") else len(text) - len(text.lstrip(" "))


def _fold(rows: list[Row]) -> Row:
    fresh = sum(row.kind is RowKind.DATA for row in rows)
    what = f"{plural(len(rows), 'row')}, {fresh:,} with fresh data" if fresh else plural(len(rows), "unchanged row")
    text = f"{' ' * max(0, _depth(rows[0]))}⋯ {what}"
    return Row(text, text, RowKind.FOLD, rows[0].path, "", lambda: rows)
