"""The errors that users see."""

from os import PathLike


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

    def at(self, *, path: str | PathLike[str] | None = None, line: int | None = None) -> "ReelierError":
        """Add a path and a line to the error, unless it has them already."""
        self.path = self.path or path
        self.line = self.line or line
        return self

    def __str__(self) -> str:
        if self.path:
            place = f"{self.path}:{self.line}: " if self.line else f"{self.path}: "
        else:
            place = f"line {self.line}: " if self.line else ""
        return f"{place}{self.message}. {self.remedy}" if self.remedy else f"{place}{self.message}"


class UnreadableFile(ReelierError):
    """A file or database could not be opened or read. A later attempt may work although it has not changed."""


class MissingInput(ReelierError):
    """An input has no value. Each front end has its own way to give one."""
