"""The dialogs that settle a drift. Each shows what it would change, asks, and leaves one step of undo."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.drift.changes import GONE
from reelier_tui.receipts.record import RunRecord
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.messages import ReviewSkill
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.actions import Actions
from reelier_tui.tui.views.diff.table import sentence
from reelier_tui.tui.views.diff.view import DiffView
from reelier_tui.tui.widgets.dialogs import Choose, Confirm
from reelier_tui.tui.widgets.lines import Line, plain
from reelier_tui.workspace.comparing import Report
from reelier_tui.workspace.settling import baseline_edits, repairs
from reelier_tui.workspace.settling.baseline_edits import Proposal
from reelier_tui.workspace.settling.drifts import Drift, DriftKind, change_in_words
from reelier_tui.workspace.settling.repairs import Repair


class _Option(NamedTuple):
    label: str
    detail: str
    take: Callable[[], Awaitable[None]]


class Settling:
    """What can be done about the drifts of one report."""

    def __init__(self, actions: Actions[DiffView], report: Report, run: RunRecord) -> None:
        self._actions, self._view, self._shell = actions, actions.view, actions.shell
        self._report, self._run, self._file = report, run, report.file

    async def freeze(self, *, merge: bool) -> None:
        number = self._run.number
        proposal = await in_thread(lambda: baseline_edits.freezing(self._file, self._run, merge=merge))
        heading = f"Merge run {number} into the baseline?" if merge else f"Make run {number} the baseline?"
        lead = "Both the old and the new shape would pass:" if merge else "This would no longer be drift:"
        lines = [[lead if proposal.accepted else "Nothing has drifted, so no drift would be accepted."]]
        verb = "merge" if merge else "freeze"
        if await self._shell.ask(Confirm(heading, [*lines, *_lines(proposal)], verb, danger=bool(proposal.warnings))):
            await self._save(proposal, f"Run {number} is {'merged into' if merge else 'now'} the baseline.")

    async def ignore(self, drift: Drift, *, on: bool) -> None:
        proposal = await in_thread(lambda: baseline_edits.ignoring(self._file, drift.entry.n or 0, drift.path, on=on))
        still = " Its failed check still counts." if drift.entry.failed and on else ""
        await self._save(proposal, f"{drift.path} is {'ignored' if on else 'compared again'}.{still}")

    async def repair(self, drift: Drift) -> None:
        """Rewrite the step's failed checks if that can be done, and else offer whatever fits the drift."""
        entry, lines = drift.entry, [[one_line(sentence(drift), 600)]]
        if entry.failed and drift.kind is not DriftKind.FAILURE:
            try:
                repair = await in_thread(lambda: repairs.repairing(self._report, entry))
            except ReelierError as error:
                lines.append([f"The check cannot be rewritten: {Redactor().text(error.message)}."])
            else:
                await self._confirm(repair, drift)
                return
        said, options = await (self._for_failure(drift) if entry.has_failed else self._for_shape(drift))
        if not entry.has_failed and len(entry.changes) == 1 and any(drift.why in plain(line) for line in said):
            lines = []
        labels: list[Line] = [[(option.label.ljust(22), "bold"), (option.detail, "dim")] for option in options]
        if chosen := await self._shell.ask(Choose(f"Repair step {entry.n}", labels, [*lines, *said])):
            await options[chosen[0]].take()

    async def _for_shape(self, drift: Drift) -> tuple[Sequence[Line], list[_Option]]:
        n = drift.entry.n or 0
        ignore = _Option("Ignore this path", "never compare it again", partial(self.ignore, drift, on=True))
        try:
            proposal = await in_thread(lambda: baseline_edits.accepting(self._file, self._run, n))
        except ReelierError as error:
            said, options = await self._for_failure(drift)
            why: Line = [(f"There is no new shape to accept: {error.message.partition(': ')[0]}.", "dim")]
            return said or [why], [*options, *([ignore] if drift.change and not drift.entry.cause else [])]
        done = f"The baseline has the new shape of step {n}."
        options = [
            _Option("Accept the new shape", f"of step {n}, as listed above", partial(self._save, proposal, done)),
            ignore,
        ]
        if self._run.passed and drift.change and drift.change.now == GONE:
            options.append(_Option("Make it optional", "merge this run", partial(self.freeze, merge=True)))
        if self._run.passed and len(self._report.drifted) > 1:
            steps = plural(len(self._report.drifted), "step")
            options.append(
                _Option("Accept every drift", f"freeze this run, for {steps}", partial(self.freeze, merge=False))
            )
        return [["No check failed, but the result has another shape:"], *_lines(proposal)], options

    async def _for_failure(self, drift: Drift) -> tuple[Sequence[Line], list[_Option]]:
        entry = drift.entry
        replay = _Option("Replay", "try it again", self._actions.do_replay)
        edit = _Option("Edit the step", "in Skills", partial(self._view.send, ReviewSkill(entry.n)))
        if entry.cause:
            return [[("That is no change of the API, so the skill needs no repair.", "dim")]], [replay, edit]
        if not drift.check:
            return [], [edit, replay]
        options = [_Option("Browse the result", "to bind or assert another value", self._browse), edit]
        try:
            dropped = await in_thread(lambda: repairs.dropping(self._report, entry))
        except ReelierError:
            return [], options
        return [], [
            *options,
            _Option("Drop the check", "nothing guards it then", partial(self._confirm, dropped, drift)),
        ]

    async def _browse(self) -> None:
        self._view.show_viewer(True)
        await self._view.loaded()

    async def _confirm(self, repair: Repair, drift: Drift) -> None:
        lines: list[Line] = [[one_line(sentence(drift), 600)], [], *edit_lines(repair.before, repair.after)]
        if repair.shape:
            lines += [[], ["The baseline takes the step's new shape too:"], *_lines(repair.shape)]
        if repair.caution:
            lines += [[], [(repair.caution, "warn")]]
        lines += [[], [("Do this only if the new answer is the right one.", "dim")]]
        if await self._shell.ask(Confirm(f"Repair step {drift.entry.n}", lines, "repair and replay")):
            state = self._shell.state
            saved = repair.save(state.review(state.open(self._file.path)))
            state.undo.push(repair.label, saved.undo, saved.redo, self._file.path)
            self._actions.saved()
            await self._actions.do_replay()

    async def _save(self, proposal: Proposal, done: str) -> None:
        edit = proposal.save()
        self._shell.state.undo.push(proposal.label, edit.undo, edit.redo, self._file.path)
        self._actions.saved()
        self._view.reload()
        await self._view.loaded()
        self._shell.tell(f"{done} {self._shell.keymap.key('undo')} undoes it.")


def _lines(proposal: Proposal) -> list[Line]:
    lines: list[Line] = [
        [("≠ ", "warn bold"), (f"step {entry.n}: ", "dim"), one_line(Redactor().text(what), 400)]
        for entry in proposal.accepted
        for what in [change_in_words(change) for change in entry.changes] or [entry.explanation]
    ]
    lines += [[(f"+ {one_line(said, 400)}", "dim")] for said in proposal.learned]
    return [*lines, *([(warning, "bad")] for warning in proposal.warnings)]
