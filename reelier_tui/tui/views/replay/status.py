"""The lines under a run: its badge, and what to do next."""

import re

from reelier_tui.base.text import one_line, plural
from reelier_tui.receipts.record import RunRecord, SkipCause, StepRecord
from reelier_tui.receipts.wording import counts, remarks, status_text
from reelier_tui.replay.options import Writes
from reelier_tui.replay.required_grants import foreseen_origin
from reelier_tui.skill.urls import HTTP_TOOLS
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.views.replay.checks import Advice
from reelier_tui.tui.views.replay.run import Run
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.lines import Line, Span, cells, plain


def badge(run: Run, record: RunRecord) -> Span:
    """The worst that is known of a run. One that passed is not called so before it has been compared."""
    text, role = status_text(record).upper(), ROLES[record.status]
    if record.passed and run.drifts:
        text, role = text.replace("PASSED", "≠ DRIFTED"), ROLES["drifted"]
    elif record.passed and run.verdict is None:
        text, role = (f"{text}, NOT COMPARED", "warn") if run.uncompared else ("COMPARING", "info")
    elif record.passed and run.unsent:
        text, role = text.replace("PASSED", "PASSED IN PART"), "warn"
    return f" {text} ", f"{role} bold reverse"


def live_lines(run: Run) -> list[Line]:
    state = (" PAUSED ", "warn bold reverse") if run.paused_before else (" RUNNING ", "info bold reverse")
    place = f"step {run.at} of {len(run.names)}" if run.at else f"starting {run.starting}" if run.starting else ""
    # A loop reports the item that it has begun, and its row counts those that have finished.
    doing = re.sub(rf"^\d+/{run.live.total} ", "", run.live.doing) if run.live else ""
    return [[state, f" {place}  ", (one_line(doing, 50), "dim")]]


def nothing_here(view: View, run: Run | None) -> Line:
    """What stands in place of the steps when there are none to list."""
    if run:
        return view.advice("No step has those words. ", "back", " clears the filter.")
    if view.state.current:
        return view.advice("The skill's file has an error. ", "show_skills", " shows it.")
    place = view.state.project.root.name
    return view.advice(f"There is no skill in {place}. ", "show_sessions", " compiles one from an agent's session.")


def lines_at_rest(view: View, run: Run, doubt: str) -> list[Line]:
    """The lines while nothing is running. `doubt` is why the skill's writes are held, if they are."""
    lines = _ending(run, view.state.options.writes, view.advice, view.app.size.width - 2)
    known = view.state.skills.get(run.file.path)
    lines += _open_questions(run, known.questions if known else 0, view.advice)
    held = [(f"Writes are held: {doubt}. ", "bad"), *view.advice("Look, then press ", "acknowledge", ".")]
    return [*lines, held] if doubt else lines


def _ending(run: Run, writes: Writes, advice: Advice, width: int) -> list[Line]:
    if run.problem:
        # That refusal's remedy names a command and flags, and the view gives its keys instead.
        said = run.problem.message if run.refused_at else str(run.problem)
        keys = advice("", "show_skills", " shows the question. ", "writes", " turns writes off.")
        return [[(" NOT RUN ", "warn bold reverse"), f" {one_line(said, 300)}"], *([keys] if run.refused_at else [])]
    if (record := run.record) is None:
        mode = "and sends the writes that you allowed" if writes else "and shows its writes without sending them"
        return [advice("", "replay", f" replays it, {mode}. Nothing is called before that.")]
    same = record.passed and run.verdict and run.verdict.compared and not run.drifts
    first: Line = [badge(run, record), f" {counts(record)}  ", ("= SAME  " if same else "", "good bold")]
    lines: list[Line] = []
    if run.verdict and run.drifts:
        lines.append(
            [(f"Step {one_line(run.verdict.why, width - 30)}  ", "warn"), *advice("", "diff", " shows the drift")]
        )
    lines += [[(one_line(text, 600), "warn")] for text in (record.reason, run.uncompared) if text]
    lines += [[(" ".join(remarks(record)), "dim")]] if remarks(record) else []
    lines += _sent(run, advice)
    lines += _unsent(run, writes, advice) if record.passed or record.reason == "no step ran" else []
    if cells(plain(first) + record.cost) <= width:
        return [[*first, (record.cost, "dim")], *lines]
    # On a small screen the cost gives way to what needs attention. The receipt has it too.
    return [first, *(lines or [[(record.cost, "dim")]])]


def _open_questions(run: Run, questions: int, advice: Advice) -> list[Line]:
    """A run passes whatever was left undecided, such as whether a list has more pages."""
    is_told = any(run.undecided(step.n) for step in run.unsent)
    if not (questions and run.record and run.record.passed) or is_told:
        return []
    said = (f"The skill has {plural(questions, 'open question')}. ", "warn")
    return [[said, *advice("", "show_skills", f" shows {'them' if questions > 1 else 'it'}.")]]


def _sent(run: Run, advice: Advice) -> list[Line]:
    if not (count := sum(run.writes_sent.values())):
        return []
    keys = advice("", "show_receipt", " shows the receipt, and there ", "copy", " copies it.")
    return [[(f"{plural(count, 'write')} sent. ", "bold"), *keys]]


def _unsent(run: Run, writes: Writes, advice: Advice) -> list[Line]:
    if not (steps := run.unsent):
        return []
    uncounted = [step.n for step in steps if run.unlisted_loop(step)]
    count = sum(step.items or 1 for step in steps if step.n not in uncounted)
    unsent = [plural(count, "write")] if count else []
    if uncounted:
        unsent.append(f"step {uncounted[0]}" if len(uncounted) == 1 else plural(len(uncounted), "loop"))
    said = (f"{' and '.join(unsent).capitalize()} not sent. ", "warn bold")
    them = "it" if count + len(uncounted) == 1 else "them"
    if any(run.undecided(step.n) for step in steps):
        return [[said, *advice("A question is open: ", "show_skills", " shows it.")]]
    if all(step.skip == SkipCause.UNCONFIRMED for step in steps):
        return [[said, (f"You did not confirm {them}.", "dim")]]
    if all(writes.cover(_target(run, step), step.tool) for step in steps):
        return [[said, *advice("Writes are on now: ", "replay", f" replays, and sends {them}.")]]
    if writes:
        return [[said, *advice("", "replay", " sends those that are allowed. ", "writes", " twice chooses again.")]]
    return [[said, *advice("", "writes", " allows writes, and then ", "replay", f" sends {them}.")]]


def _target(run: Run, step: StepRecord) -> str:
    """The server or the host by which a write is allowed. Empty if the run does not show it."""
    if step.tool in HTTP_TOOLS and (calls := run.calls(step.n)):
        return (foreseen_origin(calls[0].exchange.args) or "").partition("://")[2]
    return step.server or ""
