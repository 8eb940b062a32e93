"""Terminal output: styled on a terminal, plain when piped, and with control characters made harmless."""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Literal, TextIO

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, printable
from reelier_tui.base.values import Json, dump_json

if TYPE_CHECKING:
    from rich.console import Console

    from reelier_tui.workspace.library import SkillFile

NO_SKILLS_YET = "This project has no skills. reelier scan lists transcripts to compile, and reelier demo shows how."

_LONGEST = 4000

Part = str | tuple[str, str]
"""Text, or text and its style."""

STYLES = {
    **dict.fromkeys(("passed", "same"), "green"),
    **dict.fromkeys(("failed", "drifted", "destructive"), "red"),
    **dict.fromkeys(("aborted", "write"), "yellow"),
    **dict.fromkeys(("skipped", "not compared", "read"), "dim"),
    "unchecked": "cyan",
}


class Printer:
    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stdout
        self.is_terminal = self._stream.isatty()
        self._draws = self.is_terminal and os.environ.get("TERM") != "dumb"
        self._colours = self._draws and not os.environ.get("NO_COLOR")
        self._has_status_line = False

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        colours: Literal["standard"] | None = "standard" if self._colours else None
        return Console(file=self._stream, width=self.width, color_system=colours, highlight=False, markup=False)

    @property
    def width(self) -> int:
        return shutil.get_terminal_size((100, 24)).columns

    def fits(self, width: int) -> bool:
        return not self.is_terminal or width <= self.width

    def line(self, *parts: Part) -> None:
        self.erase()
        pairs = [(printable(text), style) for text, style in map(_styled, parts)]
        if self._colours:
            from rich.style import Style

            pairs = [(Style.parse(style).render(text) if style else text, "") for text, style in pairs]
        self.write("".join(text for text, _ in pairs).rstrip(" ") + "\n")

    def status_line(self, text: str) -> None:
        """Show a temporary line, which the next output replaces. It does nothing off a terminal."""
        if self._draws:
            self.erase()
            self.write(fit_width(text, self.width - 1).rstrip())
            self._has_status_line = True

    def erase(self) -> None:
        if self._has_status_line:
            self._has_status_line = False
            self.write("\r\x1b[2K")

    def columns(self, rows: Iterable[Sequence[Part]], indent: str = "") -> None:
        """Print rows as aligned columns. On a terminal the last column is cut to fit."""
        table = [[(_flat(text), style) for text, style in map(_styled, row)] for row in rows]
        widths = [max(cell_width(text) for text, _ in column) for column in zip(*table, strict=True)]
        room = max(20, self.width - len(indent) - sum(width + 2 for width in widths[:-1]))
        for *first, (last, style) in table:
            padded = [(fit_width(text, width) + "  ", s) for (text, s), width in zip(first, widths, strict=False)]
            self.line(indent, *padded, (fit_width(last, room).rstrip() if self.is_terminal else last, style))

    def json(self, value: Json) -> None:
        self.write(dump_json(value) + "\n")

    def write(self, text: str) -> None:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            # If the reader has gone, a run must still end in good order and leave its receipt.
            if error.errno not in (errno.EPIPE, errno.EIO, errno.EINVAL):
                raise ReelierError(f"cannot write the output: {error.strerror}") from None


def cell_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def fit_width(text: str, width: int) -> str:
    """Pad or cut a text to exactly this many terminal cells."""
    if (size := cell_width(text)) <= width:
        return text + " " * (width - size)
    from rich.cells import set_cell_size

    return set_cell_size(text, width - 1) + "…"


def skill_location(file: "SkillFile") -> str:
    return one_line(file.project.shown(file.path), _LONGEST)


def command_for(verb: str, file: "SkillFile") -> str:
    """A `reelier VERB FILE` command line, quoted so that it can be pasted into a shell."""
    import shlex

    place = skill_location(file)
    home = "~/" if place.startswith("~/") else ""
    return f"reelier {verb} {home}{shlex.quote(place.removeprefix(home))}"


def indented(text: str) -> str:
    """Indent all lines but the first, and cut long ones, so that quoted text cannot pass for Reelier's own."""
    first, *more = (line if len(line) <= _LONGEST else line[:_LONGEST] + "…" for line in text.split("\n"))
    return "\n".join([first, *(line if line.startswith(" ") else f"  {line}" for line in more)])


def print_error(error: ReelierError) -> None:
    Printer(sys.stderr).line(("error: ", "bold red"), indented(error_text(error)))


def print_crash(error: Exception) -> None:
    import traceback

    where = "".join(traceback.format_exception(error))
    print_error(ReelierError(f"Reelier itself went wrong. Please report this.\n{where}"))


def error_text(error: ReelierError) -> str:
    from reelier_tui.safety.secrets import Redactor

    return Redactor().text(str(error))


def json_option(command: Callable[..., int]) -> Callable[..., int]:
    """Add the `--json` flag. With it, standard output holds JSON even when the command ends in an error."""

    @wraps(command)
    def guarded(**values: Json) -> int:
        try:
            return command(**values)
        except ReelierError as error:
            if values["as_json"]:
                Printer().json({"error": error_text(error)})
            raise

    return click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")(guarded)


def _flat(text: str) -> str:
    return printable(text[:_LONGEST]).replace("\n", " ").replace("\t", " ")


def _styled(part: Part) -> tuple[str, str]:
    return (part, "") if isinstance(part, str) else part


def print_numbered(out: Printer, questions: list[Json], indent: str) -> None:
    """Questions and their answers, with the numbers that `resolve --pick` takes."""
    for q, question in enumerate(questions, 1):
        out.line(indent, (f"{q}. ", "bold"), one_line(question["text"], 500))
        for a, answer in enumerate(question["answers"], 1):
            out.line(indent, (f"   {q}={a}  ", "dim"), one_line(answer["text"], 500))
