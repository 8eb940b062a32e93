"""From a header and rows of cells to records."""

from collections import Counter

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, brief


def cut(sign: str) -> ReelierError:
    return ReelierError(f"|rows: the table is cut: {sign}")


def records(header: list[str], rows: list[list[str]]) -> list[Json]:
    if twice := [name for name, count in Counter(header).items() if count > 1]:
        raise ReelierError(f"|rows: two columns are named {brief(twice[0])}")
    for n, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise ReelierError(f"|rows: the header has {len(header)} cells, and row {n} has {len(row)}")
        if set(row) <= {"...", "…"}:
            raise cut(f"row {n} is only dots")
    return [dict(zip(header, row, strict=True)) for row in rows]
