"""A text that is being typed in the Skills view: its keys, its box and its completions."""

from collections.abc import Callable, Sequence

from reelier_tui.base.errors import ReelierError
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.forms.box import Box, boxed
from reelier_tui.tui.forms.keys import DELETIONS, MOVES, NEW_LINE
from reelier_tui.tui.widgets.lines import Line, cells, fit
from reelier_tui.workspace.editing.completion import Completion
from reelier_tui.workspace.forms.text import Text, as_typed
from reelier_tui.workspace.step_trial import Consequence

_MOST_OFFERED = 5
_LONGEST_MARKED = 20_000


class TextEntry:
    """A box of text with completions. `complete` is given the text before the caret."""

    def __init__(self, value: str, complete: Callable[[str], Sequence[Completion]], *, lines: bool = False) -> None:
        self.text = Text(value)
        self.offered: Sequence[Completion] = ()
        self._complete = complete
        self._takes_lines = lines
        self._offer = 0
        self._width = 60
        self._top = 0

    @property
    def value(self) -> str:
        return self.text.value

    def take_key(self, key: str) -> bool:
        text = self.text
        if self.offered and key in ("up", "down"):
            self._offer = (self._offer + (1 if key == "down" else -1)) % len(self.offered)
            return True
        if self.offered and key == "tab":
            text.complete(self.offered[self._offer].start, self.offered[self._offer].text)
        elif key in MOVES:
            text.move_to(MOVES[key](text))
            self.offered = ()
            return True
        elif key in ("up", "down") and self._takes_lines:
            if (offset := self._box().rows_away(text.caret, 1 if key == "down" else -1)) is not None:
                text.move_to(offset)
            return True
        elif len(key) == 1 or key == "space":
            text.insert(key.replace("space", " "))
        elif key in NEW_LINE and self._takes_lines:
            text.insert("\n")
        elif key in DELETIONS:
            text.delete_to(DELETIONS[key](text))
        elif key == "ctrl+z":
            text.undo()
        else:
            return False
        self.offer()
        return True

    def paste(self, pasted: str) -> None:
        typed = as_typed(pasted)
        self.text.insert(typed if self._takes_lines else typed.rstrip("\n").replace("\n", " "))
        self.offer()

    def offer(self) -> None:
        self.offered, self._offer = self._complete(self.value[: self.text.caret]), 0

    def box(self, width: int, most: int, remark: str = "") -> list[Line]:
        """At most so many rows of the text, around the caret."""
        self._width = width
        box = self._box()
        row, count = box.row_of(self.text.caret), len(box.rows)
        self._top = max(0, min(row, max(self._top, row - most + 1), count - most))
        remark = f"{row + 1}/{count}" if count > most else remark
        rows = range(self._top, min(count, self._top + most))
        lines = (box.line(at, self.text.caret, selected=self.text.selected) for at in rows)
        return [boxed(line, width, "on-info-strong", "" if at else remark) for at, line in enumerate(lines)]

    def offers(self, width: int) -> list[Line]:
        first = max(0, self._offer - _MOST_OFFERED + 1)
        shown = list(enumerate(self.offered))[first : first + _MOST_OFFERED]
        room = min(width * 2 // 3, max((cells(one.text) for one in self.offered), default=0) + 2)
        lines: list[Line] = []
        for index, one in shown:
            mark, role = ("› ", "accent bold") if index == self._offer else ("  ", "")
            lines.append([(mark, role), *fit([(one.text, role)], room), (one.note, "dim")])
        rest = len(self.offered) - first - len(shown)
        return [*lines, [(f"  and {rest} more", "dim")]] if rest else lines

    def _box(self) -> Box:
        at, holes = 0, []
        for part, role in with_holes(self.value) if len(self.value) < _LONGEST_MARKED else ():
            holes += [(at, at + len(part))] if role else []
            at += len(part)
        return Box(self.value, self._width, holes)


def consequence_lines(found: Sequence[Consequence], most: int = 8) -> list[Line]:
    lines: list[Line] = []
    for subject, summary, details, failed in found:
        lines.append([(f"{subject} " if subject else "", "dim"), (summary, "warn" if failed else "good")])
        shown = details if len(details) <= most else [*details[: most - 1], "…"] if most else []
        lines += [[(f"  {line}", "dim")] for line in shown]
    return lines


def refusal(error: ReelierError, role: str) -> Line:
    """Why a text is not taken, without the file's line, which is not where it is being typed."""
    return [(Redactor().text(error.without_place), role)]
