"""One transcript's prompts and calls, and which of them are picked."""

from collections.abc import Hashable, Mapping, Sequence

from reelier_tui.base.text import duration, one_line, plural, size
from reelier_tui.base.values import as_text
from reelier_tui.tui.formatting.results import ROLES, heading, result_lines, value_lines
from reelier_tui.tui.widgets.lines import Line, spread
from reelier_tui.tui.widgets.rows import Rows, code
from reelier_tui.workspace.picking import CallRow, OpenTranscript, Picks, TaskRow


class Calls(Rows[TaskRow | CallRow]):
    def __init__(self) -> None:
        super().__init__("calls", self._row)
        self.opened: OpenTranscript | None = None
        self.covered: Mapping[Hashable, str] = {}
        """The names of skills, by the signature of the tasks that they cover."""
        self.picks = Picks()

    @property
    def picked(self) -> Sequence[CallRow]:
        return self.picks.selection(self.opened).calls if self.opened else ()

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
            prompt: list[Line] = [[line] for line in code(redactor.prose(task.prompt))]  # type: ignore[list-item]
            return f"Prompt {row.task} of {len(recording.tasks)}", [*prompt, [(facts, "dim")], *notes]
        call = row.call
        lines: list[Line] = (
            [[(f"Left out: {row.triage.reason}.", "warn")]] if not self._is_picked(row) and row.triage.reason else []
        )
        lines += [[(one_line(redactor.prose(call.said), 400), "italic dim")]] if call.said else []
        lines += [heading("Arguments"), *value_lines(redactor.call_arguments(call)), []]
        lines += [heading("Result", duration(call.ms) if call.ms else ""), *result_lines(redactor.result(call.result))]
        return " ".join(filter(None, (call.server, call.tool))), lines

    def _is_picked(self, row: CallRow) -> bool:
        return self.opened is not None and self.picks.is_picked(self.opened, row)

    def _row(self, row: TaskRow | CallRow, width: int) -> list[Line]:
        assert self.opened
        recording, redactor, _ = self.opened
        if isinstance(row, TaskRow):
            prompt = one_line(redactor.prose(recording.tasks[row.task - 1].prompt[:4000]), 300) or "(no prompt)"
            skill = self.covered.get(row.signature)
            return [spread([(f"› {prompt}", "bold")], [(f"✓ {one_line(skill, 24)}", "good")] if skill else [], width)]
        call, triage = row.call, row.triage
        first = next(iter(redactor.call_arguments(call, first=1).values()), "")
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
