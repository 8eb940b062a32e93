"""What the viewer's border says: above, the title and the modes; below, the cursor's path and a number's course."""

from collections.abc import Sequence

from reelier_tui.tui.widgets.lines import cells, middle

Styled = list[tuple[str, str]]
"""Texts, each with a style of Textual's."""

_BARS = "▁▂▃▄▅▆▇█"


def above(title: str, modes: Sequence[str], current: str, room: int) -> Styled:
    """Where the modes do not all fit beside the title, only the current one is named."""
    names = modes if cells(title) + sum(len(name) + 2 for name in modes) < room else [current]
    tabs = [(f" {name} ", "reverse" if name == current else "not bold dim") for name in names]
    return [(f"{middle(title, max(8, room - len(current) - 3))} " if title else "", ""), *tabs]


def below(note: str, path: str, numbers: Sequence[float | None], room: int) -> Styled:
    """The path is cut to leave room for the course and for the view's note."""
    bars = sparkline(numbers, max(6, room // 4))
    note = "" if bars and cells(note) + cells(bars) + 16 > room else note
    path = middle(path, max(8, room - cells(bars) - cells(note) - 3))
    return [("  ".join(filter(None, (note, path))), ""), (f" {bars}" if bars else "", "$text-accent")]


def sparkline(numbers: Sequence[float | None], most: int) -> str:
    """The newest numbers as bars, with their range. A run without the number is a dot. One alone has no course."""
    numbers = numbers[-most:]
    if len(known := [number for number in numbers if number is not None]) < 2:
        return ""
    low, high = min(known), max(known)
    levels = (None if one is None else round((one - low) / (high - low) * 7) if high > low else 3 for one in numbers)
    bars = "".join("·" if level is None else _BARS[level] for level in levels)
    return f"{bars} {_short(low)}…{_short(high)}" if high > low else f"{bars} always {_short(low)}"


def _short(number: float) -> str:
    return text if len(text := str(number)) <= 13 else f"{number:.7g}"
