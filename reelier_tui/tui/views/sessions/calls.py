"""One transcript's prompts and calls, and which of them are picked."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.text import duration, one_line, plural, size
from reelier_tui.base.values import as_text
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting.results import ROLES, heading, result_lines, value_lines
from reelier_tui.tui.widgets.lines import Line, spread
from reelier_tui.tui.widgets.rows import Rows, code
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sessions import read_session, redactor_for

if TYPE_CHECKING:
    from reelier_tui.compiler.generate.select_calls import Triage
    from reelier_tui.transcripts.recording import Call, Recording


class TaskRow(NamedTuple):
    task: int
    signature: Hashable


class CallRow(NamedTuple):
    task: int
    call: "Call"
    triage: "Triage"


class Opened(NamedTuple):
    recording: "Recording"
    redactor: Redactor
    rows: list[TaskRow | CallRow]


def open_session(project: Project, path: str) -> Opened:
    """Slow for a long transcript."""
    from reelier_tui.compiler.generate.coverage import calls_signature
    from reelier_tui.compiler.generate.select_calls import triage

    recording = read_session(project, path)
    rows: list[TaskRow | CallRow] = []
    for n, task in enumerate(recording.tasks, 1):
        rows += [TaskRow(n, calls_signature(task)), *(CallRow(n, call, triage(call)) for call in task.calls)]
    return Opened(recording, redactor_for(project, recording), rows)


class Calls(Rows[TaskRow | CallRow]):
    def __init__(self) -> None:
        super().__init__("calls", self._row)
        self.opened: Opened | None = None
        self.covered: Mapping[Hashable, str] = {}
        self._choices: dict[tuple[str, str], bool] = {}

    @property
    def picked(self) -> list[CallRow]:
        return [row for row in self.items if isinstance(row, CallRow) and self._is_picked(row)]

    def toggle(self) -> str:
        """Returns why not, if the call cannot be picked."""
        row = self.current
        if isinstance(row, CallRow) and row.triage.pickable:
            self._set(row, not self._is_picked(row))
        elif isinstance(row, TaskRow):
            self._set_task(row.task, not any(picked.task == row.task for picked in self.picked))
        self.redraw()
        return row.triage.reason if isinstance(row, CallRow) and not row.triage.pickable else ""

    def pick_only_task(self) -> None:
        if current := self.current:
            for row in self.items:
                if isinstance(row, CallRow):
                    self._set(row, row.task == current.task and row.triage.picked)
            self.redraw()

    def detail(self) -> tuple[str, list[Line]]:
        """The title and the text for the row under the cursor."""
        if not (row := self.current) or not self.opened:
            return "", []
        recording, redactor, _ = self.opened
        if isinstance(row, TaskRow):
            task = recording.tasks[row.task - 1]
            cost = [duration(task.ms) if task.ms else "", f"{task.tokens:,} tokens" if task.tokens else ""]
            facts = ", ".join(filter(None, [plural(len(task.calls), "call"), *cost]))
            notes: list[Line] = [[(redactor.text(note), "warn")] for note in recording.notes]
            prompt: list[Line] = [[line] for line in code(redactor.text(task.prompt))]  # type: ignore[list-item]
            return f"Prompt {row.task} of {len(recording.tasks)}", [*prompt, [(facts, "dim")], *notes]
        call = row.call
        lines: list[Line] = (
            [[(f"Left out: {row.triage.reason}.", "warn")]] if not self._is_picked(row) and row.triage.reason else []
        )
        lines += [[(one_line(redactor.text(call.said), 400), "italic dim")]] if call.said else []
        lines += [heading("Arguments"), *value_lines(redactor.value(call.args)), []]
        lines += [heading("Result", duration(call.ms) if call.ms else ""), *result_lines(redactor.result(call.result))]
        return " ".join(filter(None, (call.server, call.tool))), lines

    def _is_picked(self, row: CallRow) -> bool:
        return self._choices.get(self._key(row), row.triage.picked)

    def _key(self, row: CallRow) -> tuple[str, str]:
        return self.opened.recording.path if self.opened else "", row.call.id

    def _set(self, row: CallRow, picked: bool) -> None:
        self._choices[self._key(row)] = picked

    def _set_task(self, task: int, picked: bool) -> None:
        for row in self.items:
            if isinstance(row, CallRow) and row.task == task:
                self._set(row, picked and row.triage.picked)

    def _row(self, row: TaskRow | CallRow, width: int) -> list[Line]:
        assert self.opened
        recording, redactor, _ = self.opened
        if isinstance(row, TaskRow):
            prompt = one_line(redactor.text(recording.tasks[row.task - 1].prompt[:4000]), 300) or "(no prompt)"
            skill = self.covered.get(row.signature)
            return [spread([(f"› {prompt}", "bold")], [(f"✓ {one_line(skill, 24)}", "good")] if skill else [], width)]
        call, triage = row.call, row.triage
        first = next(iter(redactor.value(dict(list(call.args.items())[:1])).values()), "")
        what = [(f"{call.server} " if call.server and width > 44 else "", "dim")]
        what += [(call.tool, "" if triage.pickable else "dim"), (f"  {one_line(as_text(first))}" * (width > 36), "dim")]
        if not triage.pickable or triage.effect is None:
            return [
                spread(
                    [("  ·  ", "dim"), *what],
                    [(f"left out: {triage.reason}" if width > 72 else "left out", "dim")],
                    width,
                )
            ]
        box = (" [x] ", "good") if self._is_picked(row) else (" [ ] ", "dim")
        effect = ("unknown", "warn") if triage.unknown else (triage.effect.label, ROLES[triage.effect.label])
        result = call.result
        text = (
            result.body
            if result.body is not None
            else None
            if result.structured is None
            else as_text(result.structured)
        )
        kept = "" if text is None else size(len(text))
        return [spread([box, *what], [effect, (f" {kept:>7}" if width > 44 else "", "dim")], width)]
