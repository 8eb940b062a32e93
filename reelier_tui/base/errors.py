"""The errors that users see."""

from os import PathLike
from unicodedata import east_asian_width

from reelier_tui.base.text import printable

_CONTEXT = 36


class ReelierError(Exception):
    """A problem that the user can fix: what is wrong, where, and what to do about it."""

    def __init__(
        self, message: str, *, path: str | PathLike[str] | None = None, line: int | None = None, remedy: str = ""
    ) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line
        self.remedy = remedy
        self.pointer: tuple[str, int] | None = None
        """A piece of the file, and the offset in it at which a caret is shown."""

    def pointing(self, text: str, offset: int = 0, *, unless_it_does: bool = False) -> "ReelierError":
        if not (unless_it_does and self.pointer):
            self.pointer = str(text), offset
        return self

    def at(self, *, path: str | PathLike[str] | None = None, line: int | None = None) -> "ReelierError":
        """Add a path and a line to the error, unless it has them already."""
        self.path = self.path or path
        self.line = self.line or line
        return self

    @property
    def without_place(self) -> str:
        """The message and its remedy, for where the place is plain to see."""
        stop = "" if self.message.endswith("?") else "."
        return f"{self.message}{stop} {self.remedy}" if self.remedy else self.message

    def __str__(self) -> str:
        if self.path:
            place = f"{self.path}:{self.line}: " if self.line else f"{self.path}: "
        else:
            place = f"line {self.line}: " if self.line else ""
        return place + self.without_place + (_with_caret(*self.pointer) if self.pointer else "")


def _with_caret(text: str, offset: int) -> str:
    """The text on a line of its own, and a caret under the offset. It is cut only between words."""
    line = printable(text.replace("\r", " ")).replace("\n", " ").replace("\t", " ")
    start = line.rfind(" ", 0, max(offset - _CONTEXT, 0)) + 1
    end = line.find(" ", offset + _CONTEXT)
    before = ("… " if start else "") + line[start:offset]
    indent = sum(2 if east_asian_width(character) in "WF" else 1 for character in before)
    return f"\n    {before}{line[offset:end] + ' …' if end >= 0 else line[offset:]}\n    {' ' * indent}^"


class UnreadableFile(ReelierError):
    """A file or database could not be opened or read. A later attempt may work although it has not changed."""


class MissingInput(ReelierError):
    """An input has no value. Each front end has its own way to give one."""
