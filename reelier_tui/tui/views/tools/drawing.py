"""The lines of the Tools view: its rows, and what it says about a server, a tool and a call."""

import time
from collections.abc import Sequence

from reelier_tui.base.text import duration, one_line, plural
from reelier_tui.base.values import brief
from reelier_tui.safety.effects import Judgement
from reelier_tui.skill.model import Effect
from reelier_tui.tui.views.tools.bench import Busy, Desk, Made, Source
from reelier_tui.tui.widgets.lines import Line, Span, cells, fit, middle, spread
from reelier_tui.workspace.calling.call import Called

_EFFECTS = {Effect.READ: ("read", "dim"), Effect.WRITE: ("write", "warn"), Effect.DESTRUCTIVE: ("destroys", "bad")}
EFFECT_WIDTH = 8


def effect_word(judgement: Judgement) -> Span:
    return ("unknown", "warn") if judgement.unknown else _EFFECTS[judgement.effect]


def header(width: int, names: int) -> Line:
    if width - names - EFFECT_WIDTH < 20:
        return spread(["SERVER, TOOL"], ["EFFECT"], width)
    return [*fit(["SERVER, TOOL"], names + 4), *fit(["EFFECT"], EFFECT_WIDTH + 2), "WHAT IT DOES"]


def server_row(source: Source, width: int, *, is_running: bool, spinner: str) -> Line:
    mark, state = ("○", "dim"), ("stopped" if source.was_started else "", "dim")
    if source.busy:
        mark, state = (spinner, "info"), ("starting", "info")
    elif source.problem:
        mark, state = ("✗", "bad"), ("failed", "bad")
    elif is_running:
        mark, state = ("●", "good"), (("+ " if source.is_folded else "") + plural(len(source.tools), "tool"), "dim")
    elif not source.was_started:
        state = ("unusable", "warn") if source.listed.server.problem else (source.listed.agent, "dim")
    return spread([mark, " ", (middle(source.listed.name, width - cells(state[0]) - 3), "bold")], [state], width)


def tool_row(desk: Desk, name: str, width: int, names: int, spinner: str) -> Line:
    """`name` is the tool's, cut to the `names` cells of its column."""
    if desk.tool is None:
        return [(spinner, "info") if desk.busy else ("⇄", "dim"), " ", (desk.name, "bold")]
    mark = (spinner, "info") if desk.busy else _outcome(desk.shown) if desk.shown else (" ", "")
    word = effect_word(desk.judgement) if desk.tool.is_on else ("off", "dim")
    if width - names - EFFECT_WIDTH < 20:
        return spread([mark, " ", name], [word], width)
    about = one_line(desk.tool.description, 300)
    return [mark, " ", *fit([name], names + 2), *fit([word], EFFECT_WIDTH + 2), (about, "dim")]


def call_row(made: Made, calls: Sequence[Made], width: int) -> Line:
    """A call, with the arguments that tell it from the other calls of its tool first."""
    desk, called = made
    sent = called.sent or {}
    others = [one.sent or {} for own, one in calls if own is desk]
    keys = sorted(sent, key=lambda key: all(other.get(key) == sent[key] for other in others))
    name = called.asked.tool if desk.tool else called.asked.tool.removeprefix("http.").upper()
    if desk.tool:
        args = " ".join(f"{key}={brief(sent[key], 60)}" for key in keys[:8])
    else:
        args = middle(str(sent.get("url", "")).partition("://")[2], max(8, width - len(name) - 3 - 9 * (width > 40)))
    at = [(f"{called.record.finished.astimezone():%H:%M:%S}", "dim")] if width > 40 else []
    return spread([_outcome(called), " ", middle(name, width // 2), " ", (args, "dim")], at, width)


def about_server(source: Source) -> list[Line]:
    listed = source.listed
    facts = [("Runs" if listed.server.command else "Address", listed.target), ("From", listed.source)]
    lines: list[Line] = [[(f"{name:<9}", "dim"), text] for name, text in [*facts, ("Agent", listed.agent)] if text]
    if listed.state and not source.was_started:
        lines += [[(f"{'State':<9}", "dim"), (listed.state, "warn")]]
    if source.problem:
        first, *rest = source.problem.split("\n")
        lines += [[], [(f"✗ {first}", "bad")], *([line] for line in rest)]
    return lines


def about_tool(desk: Desk) -> list[Line]:
    if desk.tool is None:
        return [["Any HTTP request. GET and HEAD read, DELETE destroys, and the rest write."]]
    judgement = desk.judgement
    lines: list[Line] = [[line.strip()] for line in desk.tool.description[:20_000].split("\n") if line.strip()]
    if not desk.tool.is_on:
        lines.insert(0, [("Its agent's settings switch it off, so it cannot be called.", "warn")])
    return [*lines, [effect_word(judgement), (f": {judgement.why}", "dim")]]


def result_title(called: Called) -> str:
    result = called.result
    status = str(result.status) if result and not called.asked.server else "failed" if called.problem else "ok"
    return f"{_outcome(called)[0]} {status}  {duration(called.step.ms)}"


def working(busy: Busy, spinner: str) -> Line:
    return [(f"{spinner} ", "info"), busy.doing, (f"  {time.monotonic() - busy.since:.1f} s", "dim")]


def log_lines(log: str) -> list[Line]:
    return [[(line, "dim")] for line in log.split("\n")] if log else []


def _outcome(called: Called) -> Span:
    return ("✗", "bad") if called.problem else ("✓", "good")
