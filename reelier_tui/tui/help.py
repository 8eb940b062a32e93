"""The list of keys."""

from collections.abc import Collection, Iterable, Sequence

from textual.widget import Widget

from reelier_tui.tui.keymap import Command, Keymap, heading
from reelier_tui.tui.widgets.bar import key_label
from reelier_tui.tui.widgets.dialogs import Dialog
from reelier_tui.tui.widgets.lines import Line, fit, wrap
from reelier_tui.tui.widgets.rows import Rows

_KEYS_WIDTH = 14


class Keys(Dialog[None]):
    """The keys of a view, each once. Those that are `offered` now lead their groups."""

    hints = (("↑↓", "scroll"), ("esc", "close"))

    def __init__(self, keymap: Keymap, view: str, now: Sequence[str], offered: Collection[str]) -> None:
        super().__init__("Keys")
        own = [context for context in keymap.contexts if context.partition(".")[0] == view]
        rows: list[Command | str] = []
        for context in dict.fromkeys((*now, view, "app", *own, "viewer", "searching", "moving")):
            told = {(row.keys, row.help) for row in rows if isinstance(row, Command)}
            if listed := [one for one in keymap.commands([context]) if (one.keys, one.help) not in told]:
                rows += ["", heading(context), *sorted(listed, key=lambda command: command.name not in offered)]
        self.scrolled = self._list = Rows[Command | str]("options", _row, tall=True)
        self._list.has_cursor = False
        self._list.show(rows[1:])

    def body(self) -> Iterable[Widget]:
        return (self._list,)

    def press(self, key: str) -> bool:
        closing = dict.fromkeys(("enter", "q", "?"), "escape")
        super().press({"j": "down", "k": "up", "space": "pagedown", **closing}.get(key, key))
        return True


def _row(row: Command | str, width: int) -> list[Line]:
    if isinstance(row, str):
        return [[(row, "info bold")]]
    keys = (" ".join(map(key_label, row.keys)), "accent bold") if row.keys else ("palette", "dim")
    return list(wrap([*fit([" ", keys], _KEYS_WIDTH), row.help], width, _KEYS_WIDTH))
