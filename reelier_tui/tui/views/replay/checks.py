"""What the Checks pane says of a step: its checks, its drift, its calls, or why it was not sent."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from reelier_tui.base.text import plural
from reelier_tui.base.values import Json, brief
from reelier_tui.receipts.record import Outcome, SkipCause, StepRecord
from reelier_tui.receipts.wording import step_remarks
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import Effect
from reelier_tui.tui.views.replay.calls import Call, Calls
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.views.replay.steps import Row
from reelier_tui.tui.widgets.lines import Line, Span, plain

Advice = Callable[..., Line]
"""`View.advice`: a sentence with the keys of commands in it."""

_MOST_CALLS = 200
"""How many calls are listed. The step's own rows have them all."""
_MOST_RECENT = 30
_LONGEST_VALUE = 300


def check_lines(run: Run, row: Row, advice: Advice) -> list[Line]:
    calls, step = run.calls(row.n), run.steps.get(row.n)
    if row.call is not None and row.call < len(calls):
        call = calls[row.call]
        if step and step in run.withheld:
            return [_listed(call), [(f"Skipped: {step.reason}.", "dim")]]
        return [_listed(call), *(_failures(run, step) + _passes(run, step) if step and call.failed else ())]
    if step is None:
        if run.live and run.live.n == row.n:
            recent = [_listed(call) for call in reversed(calls[-_MOST_RECENT:]) if call.label]
            return recent or [[(run.live.doing or "It is running.", "dim")]]
        return _undecided(run, row.n, advice) or [[("It has not run yet.", "dim")]]
    if step in run.withheld:
        return _withheld(run, step, advice)
    if step.outcome is Outcome.SKIPPED:
        calm: list[Line] = [[("  That is no failure, and no drift.", "dim")]] if step.skip == SkipCause.WHEN else []
        return [[("○ ", "dim"), f"Skipped: {step.reason}."], *calm]
    drift: list[Line] = []
    if why := run.drifts.get(row.n):
        drift.append([("≠ ", "warn bold"), (f"{why}  ", "warn"), *advice("", "diff", " shows the drift")])
    if not all(check.ok for check in step.checks):
        drift.append(advice("", "diff", " shows what changed, and any repair. ", "edit", " edits the check."))
    lines = [*_failures(run, step), *drift, *_passes(run, step)]
    if remarks := step_remarks(step):
        opens = advice("  ", "choose", " opens its calls") if calls.are_repeated else []
        lines.append([(", ".join(remarks).capitalize(), "bold"), *opens])
    return lines + (_some(calls, _listed, advice) if step.item_writes else [])


def leading_failures(lines: Sequence[Line]) -> int:
    """How many of the first of those lines say what failed, with the next, which says what to do about it."""
    count = len(list(takewhile(lambda line: plain(line).startswith(("✗ ", "  got ")), lines)))
    return count + 1 if count else 0


def _failures(run: Run, step: StepRecord) -> list[Line]:
    failed = [check for check in step.checks if not check.ok]
    quoted, place = [check.failure for check in failed], run.file.path.name
    lines: list[Line] = [[("✗ " + text, "bad")] for text in step.failures if text not in quoted]
    for check in failed:
        lines.append([("✗ ", "bad bold"), (check.text, "bad")])
        lines.append([f"  got {check.saw}", (f"  {place}:{check.line}", "dim")])
    return lines


def _passes(run: Run, step: StepRecord) -> list[Line]:
    held = "good" if run.verdict and step.n not in run.drifts else "dim"
    lines: list[Line] = [
        [("✓ ", held), check.text, ("" if " == " in check.text else f"  {check.saw}", "dim")]
        for check in step.checks
        if check.ok
    ]
    if step.outcome is Outcome.UNCHECKED:
        lines.append([("• It has no assertion, so it is unchecked.", "info")])
    return lines


def _withheld(run: Run, step: StepRecord, advice: Advice) -> list[Line]:
    calls = run.calls(step.n)
    lines: list[Line] = [[("Not sent: ", "warn bold"), f"{step.reason}."], *_undecided(run, step.n, advice)]
    target = f" to {step.tool}" + (f" on {step.server}" if step.server else "")
    if step.items == 0:
        return [*lines, [("It would make no call, since its list has no items.", "bold")]]
    if not calls:
        now = None if run.loading or step.items is not None else run.step_now(step.n)
        if now is None:
            return lines
        written = _arguments(Redactor().value(run.file.skill.step(now).args))
        heading = f"It would make this call{target}, with its holes filled:"
        if each := run.unlisted_loop(step):
            heading = f"It would make a call{target} for each {each.item} in {each.items}, which is not known yet:"
        return [*lines, [(heading, "bold")], ["○ ", *written]]
    heading = f"It would make {plural(len(calls), 'call')}{target}:"
    if step.effect == Effect.DESTRUCTIVE:
        lines.append([("With writes allowed, it still asks you first.", "dim")])
    shared = calls.shared_arguments

    def own(call: Call) -> Line:
        return ["○ ", *_arguments({name: value for name, value in call.exchange.args.items() if name not in shared})]

    common: list[Line] = [[("  each with ", "dim"), *_arguments(shared)]] if shared else []
    return [*lines, [(heading, "bold")], *common, *_some(calls, own, advice)]


def _undecided(run: Run, n: int, advice: Advice) -> list[Line]:
    hide = Redactor().text
    lines: list[Line] = [
        [("open ", "warn bold"), hide(bullet.value), (f"  line {bullet.line}", "dim")] for bullet in run.undecided(n)
    ]
    said = advice("While that is undecided, no run that would send it starts. ", "show_skills", " shows the question.")
    return [*lines, said] if lines else []


def _some(calls: Calls, draw: Callable[[Call], Line], advice: Advice) -> list[Line]:
    more = advice(f"… and {len(calls) - _MOST_CALLS:,} more: ", "choose", " on the step lists them all.")
    return [*map(draw, calls[:_MOST_CALLS]), *([more] if len(calls) > _MOST_CALLS else [])]


def _listed(call: Call) -> Line:
    return [(f"{call.state.glyph} {call.state.text}  ", call.state.role or "dim"), call.label]


def _arguments(args: dict[str, Json]) -> list[Span]:
    pairs = ([(f"{name} ", "key"), (brief(value, _LONGEST_VALUE), "")] for name, value in args.items())
    return [span for pair in pairs for span in (("  ", ""), *pair)][1:] or [("with no arguments", "dim")]
