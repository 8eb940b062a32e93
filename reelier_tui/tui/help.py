"""The list of keys."""

from collections.abc import Iterable, Sequence

from textual.widget import Widget

from reelier_tui.tui.keymap import Command, Keymap, heading
from reelier_tui.tui.widgets.bar import key_label
from reelier_tui.tui.widgets.dialogs import Dialog
from reelier_tui.tui.widgets.lines import Line, fit, wrap
from reelier_tui.tui.widgets.rows import Rows

_KEYS_WIDTH = 14


class Keys(Dialog[None]):
    """The keys of a view, those of the contexts that apply now first."""

    hints = (("↑↓", "scroll"), ("esc", "close"))

    def __init__(self, keymap: Keymap, view: str, now: Sequence[str]) -> None:
        super().__init__("Keys")
        own = [context for context in keymap.contexts if context.partition(".")[0] == view]
        rows: list[Command | str] = []
        for context in dict.fromkeys((*now, view, "app", *own, "viewer", "searching", "moving")):
            if listed := keymap.commands([context]):
                rows += ["", heading(context), *listed]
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
