"""A step's newest result, under a line on how its trial went."""

from collections.abc import Mapping
from typing import NamedTuple

from reelier_tui.base.text import duration, one_line, plural
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Outcome, SkipCause
from reelier_tui.receipts.wording import step_remarks
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.result import Result
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.bar import Note
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.editing.editor import Editor
from reelier_tui.workspace.editing.sending import Sent, checks_of

_SOURCES = ("sent", "latest", "recorded")
_WORDS = {Outcome.PASSED: ("PASSED", "good"), Outcome.FAILED: ("FAILED", "bad"), Outcome.UNCHECKED: ("SENT", "info")}


class _Call(NamedTuple):
    result: Result
    args: Mapping[str, Json] | None = None
    ok: bool = True


class StepResults:
    """Chooses which of a step's results the viewer shows: that of a trial, a run or the recording, and which call."""

    def __init__(self, view: View) -> None:
        self.viewer, self.outcome = ResultViewer("result"), Note("outcome")
        self.viewer.display = self.outcome.display = False
        self.calls = 0
        self.preferred = _SOURCES[0]
        self._view = view
        self._source = ""
        self._index: int | None = None
        self._at: tuple[Editor, int] | None = None

    def show(self, editor: Editor, n: int) -> None:
        """Show step `n`, or for 0 the skill's description."""
        if self._at != (editor, n):
            self._at, self._index = (editor, n), None
        order = sorted(_SOURCES, key=self.preferred.__ne__) if n else []
        sent = editor.sent(n) if n else None
        # A trial that got no answer must not stand above an older result.
        found = ((source, self._calls(source)) for source in order)
        self._source, calls = next((one for one in found if one[1] or (sent and one[0] == "sent")), ("", []))
        failed = next((index for index, call in enumerate(calls) if not call.ok), 0)
        self._index, self.calls = (failed if self._index is None else self._index) % max(1, len(calls)), len(calls)
        which = f" {self._index + 1} of {len(calls):,}" if calls[1:] else ""
        stale = ", before the edit" if n in editor.edited_steps and self._source != "sent" else ""
        name = "trial" if self._source == "sent" else self._source
        self.viewer.titled(f"Step {n}: {name} result{which}{stale}" if calls else "Result")
        empty = self._view.advice("No result of this step is at hand. ", "send", " sends it.")
        if sent:
            empty = [("No answer came." if sent.bodies.exchanges else "No call was made.", "dim")]
        elif not n:
            empty = [(Redactor().text(editor.skill.description), "dim")]
        call = calls[self._index] if calls else None
        if sent and not call and sent.step.item_writes:
            self.viewer.titled(f"Step {n} would make {plural(len(sent.step.item_writes), 'call')}")
            self.viewer.show_value([write.args for write in sent.step.item_writes])
        else:
            self.viewer.show_result(call and call.result, step=n or None, request=call and call.args, empty=[empty])
        self.say(self._verdict(sent, editor.skill.step(n)) if sent and self._source == "sent" else [])

    def clear(self) -> None:
        self._at, self.calls = None, 0
        self.viewer.show_result(None)
        self.viewer.titled("")
        self.say([])

    def say(self, lines: list[Line]) -> None:
        self.outcome.show(lines)
        self.outcome.display = bool(lines) and self.viewer.display

    def prefer(self, source: str) -> None:
        self.preferred, self._index = source, None

    def other_source(self) -> str:
        """The next source that has a result of this step. Empty if no other has."""
        at = _SOURCES.index(self._source) if self._source else 0
        return next((source for source in (*_SOURCES[at + 1 :], *_SOURCES[:at]) if self._calls(source)), "")

    def turn(self, by: int) -> None:
        self._index = (self._index or 0) + by

    def _calls(self, source: str) -> list[_Call]:
        if not self._at or not self._at[1]:
            return []
        editor, n = self._at
        if source == "sent":
            exchanges = sent.bodies.exchanges if (sent := editor.sent(n)) else ()
            return [_Call(one.result, one.args, one.ok) for one in exchanges if one.result]
        results = (result for pages in editor.stored(source).get(n, ()) for result in pages)
        return [_Call(result) for result in results if result.body is not None or result.structured is not None]

    def _verdict(self, sent: Sent, now: Step) -> list[Line]:
        step = sent.step
        if step.outcome is Outcome.SKIPPED:
            why = one_line(step.reason if sent.run.reason in ("", "no step ran") else sent.run.reason, 300)
            badge = (" CUT OFF " if step.write else " NOT SENT ", "warn bold reverse")
            if step.skip != SkipCause.GATE or now.effect is Effect.READ or self._view.state.options.writes.everywhere:
                return [[badge, f" {why}"]]
            does = "writes" if now.effect is Effect.WRITE else "is destructive"
            return [[badge, f" it {does}, and writes are off for it", *self._view.advice("  ", "writes", " sets that")]]
        is_outdated = checks_of(now) != sent.checks
        word, role = _WORDS[Outcome.UNCHECKED if is_outdated and step.outcome is Outcome.PASSED else step.outcome]
        held, result = sum(check.ok for check in step.checks), sent.bodies.result
        checks = f"{held} of {plural(len(step.checks), 'check')} held" if step.checks else "it has no check"
        checks = "its checks have changed since" if is_outdated else checks
        facts = [str(result.status) if result and result.status else "", duration(step.ms)]
        facts += [checks if result else "", *step_remarks(step)]
        facts += [f"receipt: run {sent.run.number}"] if sent.run.number else []
        head: Line = [(f" {word} ", f"{role} bold reverse"), " " + "  ".join(filter(None, facts))]
        return [head, *([(one_line(failure, 200), "bad")] for failure in step.failures[:2])]
