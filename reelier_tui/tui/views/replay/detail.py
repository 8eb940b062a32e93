"""The tabs under the steps: a step's checks, request, response and log, and the run's output and receipt."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from reelier_tui.base.text import plural, size
from reelier_tui.base.values import Json
from reelier_tui.receipts.bodies import StepBodies
from reelier_tui.tui.formatting.results import value_lines
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.replay.calls import NOT_SENT, WAITING, Call
from reelier_tui.tui.views.replay.checks import Advice, check_lines, leading_failures
from reelier_tui.tui.views.replay.receipt import receipt_lines
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.views.replay.steps import Row
from reelier_tui.tui.widgets.bar import Bar, Chip, hint
from reelier_tui.tui.widgets.lines import Line, spread
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.tui.widgets.rows import Pager, Rows, code
from reelier_tui.workspace.outputs import LAST_RESULT

_SIDE_BY_SIDE = 100
"""The width from which a request and its response stand side by side."""
_BORDER = 2
_LEAST_UNDER = 2 * _BORDER + 2
"""The lines that the tabs, the borders and one line of the pane under the checks take."""


class Tab(StrEnum):
    CHECKS = "Checks"
    REQUEST = "Request"
    RESPONSE = "Response"
    LOG = "Server log"
    OUTPUT = "Output"
    RECEIPT = "Receipt"


_OF_A_CALL = (Tab.CHECKS, Tab.REQUEST, Tab.RESPONSE)


class Detail(Vertical):
    """With room, the three tabs of a call are one. Only the panes that show are filled."""

    def __init__(self, advice: Advice, key: Callable[[str], str], choose: Callable[[Tab], None]) -> None:
        super().__init__(id="detail")
        self.tab = Tab.CHECKS
        self.checks, self.request, self.log_lines = Pager("checks"), Pager("request"), Pager("log")
        self.response, self.output, self.receipt = ResultViewer("response"), ResultViewer("output"), Pager("receipt")
        self.names = Rows[tuple[str, Json]]("outputs", _output_row, header=lambda w: spread(["NAME"], ["ROWS"], w))
        self.names.moved = self._show_output
        self.shown: Sequence[Pane] = ()
        self._advice, self._key, self._choose = advice, key, choose
        self._bar, self._asked = Bar("tabs"), Vertical(self.checks, self.request, id="asked")
        self._run: Run | None = None
        self._sources: dict[Pane, tuple[object, ...]] = {}

    def compose(self) -> ComposeResult:
        yield self._bar
        yield Horizontal(self._asked, self.response, self.log_lines, self.names, self.output, self.receipt, id="tab")

    def on_resize(self) -> None:
        self._arrange()

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= _SIDE_BY_SIDE

    @property
    def tabs(self) -> list[Tab]:
        return [tab for tab in Tab if not (self.is_wide and tab in _OF_A_CALL[1:])]

    def show(self, run: Run | None, row: Row | None) -> None:
        self._run, self.tab = run, self.tab if self.tab in self.tabs else Tab.CHECKS
        chips = [Chip([(f" {self._label(tab)} ", self._role(tab))], partial(self._choose, tab)) for tab in self.tabs]
        self._bar.show(chips, [hint(f"{self._key('previous_tab')} {self._key('next_tab')}", "tabs")])
        if run is None or row is None:
            self.shown = []
        elif self.tab in _OF_A_CALL:
            self.shown = self._show_call(run, row)
        elif self.tab is Tab.LOG:
            log = run.kept.get(row.n, StepBodies()).log
            if self._is_new(self.log_lines, log, row, run, run.loading):
                self.log_lines.show(code(log) if log else [], 0, empty=_absent(run, "The server logged nothing."))
            self.log_lines.titled(f"Server log of step {row.n}")
            self.shown = [self.log_lines]
        elif self.tab is Tab.OUTPUT:
            outputs, is_new = _outputs(run), self._is_new(self.names, run, run.bodies)
            self.names.show(outputs, _telling_output(run, outputs) if is_new else None)
            self.names.titled("Outputs")
            self._show_output()
            self.shown = [self.names, self.output] if len(self.names.items) > 1 else [self.output]
        else:
            _put(self.receipt, receipt_lines(run, self._advice))
            self.receipt.titled("Signed receipt")
            self.shown = [self.receipt]
        self._arrange()

    def _label(self, tab: Tab) -> str:
        return "Checks, request, response" if tab is Tab.CHECKS and self.is_wide else tab

    def _role(self, tab: Tab) -> str:
        return "cursor bold" if tab is self.tab else "dim"

    def _show_call(self, run: Run, row: Row) -> list[Pane]:
        call, tool = chosen_call(run, row), run.names[row.n].tool
        result, step = call and call.exchange.result, run.steps.get(row.n)
        lists_calls = row.call is None and step is not None and (bool(step.item_writes) or step in run.withheld)
        panes: list[Pane] = [self.checks]
        if self.tab is not Tab.CHECKS:
            panes = [self.request if self.tab is Tab.REQUEST else self.response]
        elif self.is_wide and (call or run.is_under_way):
            # The panes of a step that has yet to begin are there too, or they would jump at each step.
            panes += [self.request] if call and call.state == NOT_SENT else [self.request, self.response]
        elif call and not lists_calls and not (row.call is None and run.live and call.label):
            panes += [self.response if result else self.request]
        _put(self.checks, check_lines(run, row, self._advice))
        self.checks.titled(f"{row.n} {run.names[row.n].title}")
        label, args = call.label if call else "", call.exchange.args if call else None
        if self.request in panes and self._is_new(self.request, args, run, run.loading):
            self.request.show([] if args is None else value_lines(args), 0, empty=_absent(run, "Nothing was sent."))
        self.request.titled(f"Request: {tool}", label)
        now, state = run.step_now(row.n), call and call.state
        if self.response in panes and self._is_new(self.response, result, now, state, run, run.loading):
            said = "Waiting…" if state == WAITING else "No answer." if state not in (None, NOT_SENT) else ""
            empty = _absent(run, said or "Nothing was sent.")
            self.response.show_result(result, step=now, request=args, tool=tool, empty=empty)
            about = f"{result.status}, {size(len(result.body or ''))}" if result else ""
            self.response.titled(f"Response: {about}" if about else "Response", label)
        return panes

    def _show_output(self) -> None:
        if (run := self._run) is None:
            return
        name, value = self.names.current or ("", None)
        if not self._is_new(self.output, run, run.bodies, run.file, self.names.index):
            return
        if self.names.current is None:
            said = "There is no output." if run.record else "It comes when the run ends."
            self.output.show_result(None, empty=_absent(run, said))
            self.output.titled("Output")
        elif run.file.skill.outputs:
            self._show_table(value)
            self.output.titled(f"{name}: {plural(len(value), 'row')}" if isinstance(value, list) else name)
        else:
            n = max(n for n, kept in run.kept.items() if kept.result)
            if (calls := run.calls(n)).are_repeated:
                self._show_table(value)
            else:
                args, result = calls[-1].exchange.args, calls[-1].exchange.result
                self.output.show_result(result, step=run.step_now(n), request=args, tool=run.names[n].tool)
            self.output.titled("The last result", "the skill declares no output")

    def _show_table(self, value: Json) -> None:
        """A list of records opens as a table."""
        self.output.show_value(value)
        self.output.switch("Table" if isinstance(value, list) and "Table" in self.output.document.names else "Tree")

    def _is_new(self, pane: Pane, *source: object) -> bool:
        """Whether a pane is to show something else."""
        before, self._sources[pane] = self._sources.get(pane), source
        return before is None or not all(map(_is_same, source, before))

    def _arrange(self) -> None:
        """Give the checks the lines that they need, up to half, and the rest to what stands under them.

        Failures get all the lines that they need.
        """
        for pane in (self.checks, self.request, self.response, self.log_lines, self.names, self.output, self.receipt):
            pane.display = pane in self.shown
        self._asked.display = self.checks.display or self.request.display
        stacked = not self.is_wide and self.checks.display and self.response.display
        beside = self.is_wide and self.request.display and not self.response.display
        self.set_class(stacked, "-stacked")
        self.set_class(beside, "-beside")
        self.set_class(self.is_wide and self.response.display, "-answered")
        if self.checks.display and len(self.shown) > 1 and not beside:
            width = self.app.size.width * (2 if self.is_wide else 5) // 5 - _BORDER - 2
            heights = [self.checks.height(line, width) for line in self.checks.items[: self.size.height]]
            failures = min(sum(heights[: leading_failures(self.checks.items)]), self.size.height - _LEAST_UNDER)
            self.checks.styles.height = max(1, failures, min(sum(heights), self.size.height // 2 - _BORDER)) + _BORDER
        else:
            self.checks.styles.height = "1fr"


def chosen_call(run: Run, row: Row) -> Call | None:
    """The call of a row. That of a step is the one that tells most."""
    calls = run.calls(row.n)
    index = calls.telling if row.call is None else row.call
    return calls[index] if index < len(calls) else None


def _outputs(run: Run) -> list[tuple[str, Json]]:
    """Each list or object by itself, and the single values together."""
    outputs = run.outputs
    if not run.file.skill.outputs:
        return [(LAST_RESULT, outputs[LAST_RESULT])] if outputs else []
    single = {name: value for name, value in outputs.items() if not isinstance(value, list | dict)}
    whole = [(name, value) for name, value in outputs.items() if name not in single]
    return [*whole, *([(", ".join(single), single)] if single else [])]


def _telling_output(run: Run, outputs: Sequence[tuple[str, Json]]) -> int:
    """The index of the output of the last write that was sent, since what was read before it is out of date."""
    names, skill = [name for name, _ in outputs], run.file.skill
    for now in filter(None, map(run.step_now, reversed(run.writes_sent))):
        bound = {bind.name for bind in skill.step(now).binds}
        for output in skill.outputs:
            if output.source.name in bound and output.name in names:
                return names.index(output.name)
    return 0


def _output_row(output: tuple[str, Json], width: int) -> list[Line]:
    name, value = output
    return [spread([name], [(f"{len(value):,}", "dim")] if isinstance(value, list) else [], width)]


def _absent(run: Run, otherwise: str) -> list[Line]:
    pruned = "Only the receipt of this run is kept. Its requests and results were pruned."
    return [[("Reading…" if run.loading else pruned if run.record and not run.bodies else otherwise, "dim")]]


def _is_same(one: object, other: object) -> bool:
    """Results and logs may be huge, so only what is small is compared by value."""
    return one is other or (isinstance(one, int | Row) and one == other)


def _put(pager: Pager, lines: list[Line]) -> None:
    if lines != pager.items:
        pager.show(lines, 0)
