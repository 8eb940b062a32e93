"""One transcript's prompts and calls, and which of them are picked."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from reelier_tui.base.text import duration, one_line, plural, size
from reelier_tui.base.values import as_text
from reelier_tui.tui.formatting.results import ROLES, heading, value_lines
from reelier_tui.tui.widgets.lines import Line, Span, cells, distinct, fit, middle, spread
from reelier_tui.tui.widgets.rows import Rows, code
from reelier_tui.workspace.picking import CallRow, OpenTranscript, Picks, TaskRow

if TYPE_CHECKING:
    from reelier_tui.transcripts.recording import Call
    from reelier_tui.workspace.call_labels import CallLabels

_BOX = 4
_EFFECT = 12
_SIZE = 7
_WITH_SIZE = 90


class Calls(Rows[TaskRow | CallRow]):
    def __init__(self) -> None:
        super().__init__("calls", self._row, header=self._header)
        self.opened: OpenTranscript | None = None
        self.labels: CallLabels | None = None
        self.covered: Mapping[Hashable, str] = {}
        """The names of skills, by the signature of the tasks that they cover."""
        self.picks = Picks()
        self._named: tuple[object, int, int, dict[str, str]] = (None, 0, 0, {})

    @property
    def picked(self) -> Sequence[CallRow]:
        return self.picks.selection(self.opened).calls if self.opened else ()

    @property
    def call(self) -> "Call | None":
        return self.current.call if isinstance(self.current, CallRow) else None

    def last_of_task(self) -> "Call | None":
        """The last call of the prompt under the cursor that can be replayed, whose result is most often the answer."""
        calls = self.opened.recording.tasks[self.current.task - 1].calls if self.opened and self.current else ()
        return next((call for call in reversed(calls) if call.replayable), None)

    def detail(self) -> tuple[str, list[Line]]:
        """The title and the text for the row under the cursor: a prompt and its answer, or a call's arguments."""
        if not (row := self.current) or not self.opened:
            return "", []
        recording, redactor, _ = self.opened
        if isinstance(row, TaskRow):
            task = recording.tasks[row.task - 1]
            cost = [duration(task.ms) if task.ms else "", f"{task.tokens:,} tokens" if task.tokens else ""]
            facts = ", ".join(filter(None, [plural(len(task.calls), "call"), *cost]))
            lines = [*_prose(redactor.prose(task.prompt)), [(facts, "dim")]]
            lines += [[(redactor.text(note), "warn")] for note in recording.notes]
            lines += [[], heading("The agent's answer"), *_prose(redactor.prose(task.closing))] if task.closing else []
            return f"Prompt {row.task} of {len(recording.tasks)}", lines
        call = row.call
        lines = (
            [[(f"Left out: {row.triage.reason}.", "warn")]] if not self._is_picked(row) and row.triage.reason else []
        )
        lines += value_lines(redactor.call_arguments(call)) if call.args else [[("It has no arguments.", "dim")]]
        lines += [[(one_line(redactor.prose(call.said), 400), "italic dim")]] if call.said else []
        return _name(call), lines

    def _is_picked(self, row: CallRow) -> bool:
        return self.opened is not None and self.picks.is_picked(self.opened, row)

    def _names(self, width: int) -> tuple[int, dict[str, str]]:
        """The width of the column of tools, and each name as it is cut. Servers are named if there is room for all."""
        if self._named[0] is not self.items or self._named[1] != width:
            tools = {_name(row.call): row.call.tool for row in self.items if isinstance(row, CallRow)}
            most = width // 3
            is_whole = max(map(cells, tools), default=0) <= most or len(set(tools.values())) < len(tools)
            names = list(tools if is_whole else tools.values())
            room = min(most, max(map(cells, [*names, "TOOL"])))
            self._named = self.items, width, room, dict(zip(tools, distinct(names, room), strict=True))
        return self._named[2:]

    def _header(self, width: int) -> Line:
        right = "EFFECT".rjust(_EFFECT) + "RESULT".rjust(_SIZE) * (width > _WITH_SIZE)
        return spread([" " * _BOX, "TOOL".ljust(self._names(width)[0] + 2), "ARGUMENTS"], [right], width)

    def _row(self, row: TaskRow | CallRow, width: int) -> list[Line]:
        assert self.opened and self.labels
        recording, redactor, _ = self.opened
        if isinstance(row, TaskRow):
            prompt = one_line(redactor.prose(recording.tasks[row.task - 1].prompt[:4000]), 300) or "(no prompt)"
            skill = self.covered.get(row.signature)
            return [spread([(f"› {prompt}", "bold")], [(f"✓ {middle(skill, 24)}", "good")] if skill else [], width)]
        call, triage, (room, names) = row.call, row.triage, self._names(width)
        box, effect, role = (" ·  ", "dim"), ("left out", "dim"), "dim"
        if triage.pickable and triage.effect is not None:
            box, role = ("[x] ", "good") if self._is_picked(row) else ("[ ] ", "dim"), ""
            effect = ("unknown", "warn") if triage.unknown else (triage.effect.label, ROLES[triage.effect.label])
        right = [(effect[0].rjust(_EFFECT if width > _WITH_SIZE else 0), effect[1])]
        right += [(_size(call).rjust(_SIZE), "dim")] * (width > _WITH_SIZE)
        server, space, tool = names[_name(call)].rpartition(" ")
        left: list[Span] = [box, *fit([(server + space, "dim"), (tool, role)], room + 2)]
        rest = width - _BOX - room - 3 - sum(len(text) for text, _ in right)
        for index, (name, value) in enumerate(self.labels.arguments(call, rest)):
            left += [(f"{'  ' * bool(index)}{name} ", "dim"), (value, role)]
        return [spread(left, right, width)]


def _name(call: "Call") -> str:
    return " ".join(filter(None, (call.server, call.tool)))


def _size(call: "Call") -> str:
    result = call.result
    if result.body is None and result.structured is None:
        return ""
    return size(len(as_text(result.structured) if result.body is None else result.body))


def _prose(text: str) -> list[Line]:
    return [[line] if isinstance(line, str) else line for line in code(text)]
