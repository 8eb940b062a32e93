"""A text that is being typed, with its caret and its undo."""

import re


class Text:
    def __init__(self, value: str = "") -> None:
        self.value = value
        self.caret = len(value)
        self.selected = False
        """Whether the whole text is selected, so that typing replaces it."""
        self._before: list[tuple[str, int]] = []

    def set(self, value: str, *, selected: bool = False) -> None:
        self.replace(0, len(self.value), value)
        self.selected = selected and bool(value)

    def replace(self, start: int, end: int, text: str) -> None:
        if start != end or text:
            self._before = [*self._before[-199:], (self.value, self.caret)]
        self.value, self.caret = self.value[:start] + text + self.value[end:], start + len(text)
        self.selected = False

    def insert(self, text: str) -> None:
        self.replace(*((0, len(self.value)) if self.selected else (self.caret, self.caret)), text)

    def complete(self, start: int, text: str) -> None:
        """Replace what stands between `start` and the caret. A hole that is closed already is not closed twice."""
        is_closed = text.endswith(("}}", ">>")) and self.value.startswith(text[-2:], self.caret)
        self.replace(start, self.caret + 2 * is_closed, text)

    def delete_to(self, offset: int) -> None:
        start, end = (0, len(self.value)) if self.selected else sorted((self.caret, max(0, offset)))
        self.replace(start, min(end, len(self.value)), "")

    def move_to(self, offset: int) -> None:
        self.caret, self.selected = max(0, min(offset, len(self.value))), False

    def undo(self) -> None:
        if self._before:
            (self.value, self.caret), self.selected = self._before.pop(), False

    @property
    def line_start(self) -> int:
        return self.value.rfind("\n", 0, self.caret) + 1

    @property
    def line_end(self) -> int:
        return end if (end := self.value.find("\n", self.caret)) >= 0 else len(self.value)

    @property
    def word_start(self) -> int:
        return self.caret - _word(self.value[: self.caret][::-1])

    @property
    def word_end(self) -> int:
        return self.caret + _word(self.value[self.caret :])


def as_typed(pasted: str) -> str:
    """Pasted text with plain line ends. A single line loses the end that a terminal copies along with it."""
    text = pasted.replace("\r\n", "\n").replace("\r", "\n")
    return text if "\n" in text.rstrip("\n") else text.rstrip("\n")


def _word(text: str) -> int:
    """The length of the first word, with all that stands before it."""
    return match.end() if (match := re.match(r"\W*\w*", text)) else 0
