"""The keys that move in a text and delete from it, each with the offset that it goes to."""

from collections.abc import Callable

from reelier_tui.workspace.forms.text import Text

Offset = Callable[[Text], int]

MOVES: dict[str, Offset] = {
    "left": lambda text: 0 if text.selected else text.caret - 1,
    "right": lambda text: text.caret + 1,
    **dict.fromkeys(("home", "ctrl+a"), lambda text: text.line_start),
    **dict.fromkeys(("end", "ctrl+e"), lambda text: text.line_end),
    **dict.fromkeys(("ctrl+left", "alt+left"), lambda text: text.word_start),
    **dict.fromkeys(("ctrl+right", "alt+right"), lambda text: text.word_end),
}
DELETIONS: dict[str, Offset] = {
    **dict.fromkeys(("backspace", "ctrl+h"), lambda text: text.caret - 1),
    **dict.fromkeys(("delete", "ctrl+d"), lambda text: text.caret + 1),
    **dict.fromkeys(("ctrl+w", "ctrl+backspace", "alt+backspace"), lambda text: text.word_start),
    "ctrl+u": lambda text: min(text.line_start, text.caret - 1),
    "ctrl+k": lambda text: max(text.line_end, text.caret + 1),
}
NEW_LINE = ("ctrl+j", "shift+enter", "alt+enter")
