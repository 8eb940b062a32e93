"""The lines of the Tools view: its rows, and what it says about a server, a tool and a call."""

import re
import time
from collections.abc import Sequence

from reelier_tui.base.text import duration, one_line, plural
from reelier_tui.base.values import brief
from reelier_tui.safety.effects import Judgement
from reelier_tui.skill.model import Effect
from reelier_tui.tui.views.tools.bench import Busy, Desk, Made, Source
from reelier_tui.tui.widgets.lines import Line, Span, cells, middle, spread
from reelier_tui.workspace.calling.call import Called

_EFFECTS = {Effect.READ: ("read", "dim"), Effect.WRITE: ("write", "warn"), Effect.DESTRUCTIVE: ("destroys", "bad")}
_ROOMY = 40
"""A list that is wider than this says more about each row."""
_NAMES = 20
_HARD_WRAP = re.compile(r"(?<=[^\n]{50})(?<![.:!?|])\n[ \t]*(?=[^\W\d]|[`'\"(])(?!\w+(?: \(.*\))?:\s|```)")
"""A line's end in the middle of a sentence, as a docstring has. Items of lists, tables and parameters keep theirs."""


def effect_word(judgement: Judgement) -> Span:
    return ("unknown", "warn") if judgement.unknown else _EFFECTS[judgement.effect]


def header(width: int) -> Line:
    return spread(["SERVERS AND TOOLS"], ["EFFECT"], width)


def server_row(source: Source, width: int, *, is_running: bool, has_namesake: bool, spinner: str) -> Line:
    listed = source.listed
    mark, state = ("○", "dim"), ("stopped" if source.was_started else "", "dim")
    if source.busy:
        mark, state = (spinner, "info"), ("", "")
    elif source.problem:
        mark, state = ("✗", "bad"), ("failed", "bad")
    elif is_running:
        mark, state = ("●", "good"), (("+ " if source.is_folded else "") + plural(len(source.tools), "tool"), "dim")
    elif listed.server.problem:
        state = ("unusable", "warn")
    name = middle(listed.name, width - cells(state[0]) - 3)
    told = listed.agent if has_namesake else listed.target if width > _ROOMY else ""
    return spread([mark, " ", (name, "bold"), (f"  {told}".rstrip(), "dim")], [state], width)


def name_room(width: int) -> int:
    """The cells for a tool's name, beside its mark and a short effect."""
    return width - len("  ✓ ") - len(" write") + (width <= _ROOMY)


def tool_row(desk: Desk, name: str, width: int, spinner: str) -> Line:
    """`name` is the tool's, cut to `name_room`."""
    if desk.tool is None:
        return [(spinner, "info") if desk.busy else ("⇄", "dim"), " ", (desk.name, "bold")]
    mark = (spinner, "info") if desk.busy else _outcome(desk.shown) if desk.shown else (" ", "")
    word = effect_word(desk.judgement) if desk.tool.is_on else ("off", "dim")
    name = middle(name, name_room(width) + len("write") - len(word[0]))
    if width <= _ROOMY:
        return spread([" ", mark, " ", name], [word], width)
    about = one_line(desk.tool.description, 300) if cells(name) + 10 < name_room(width) else ""
    padded = name + " " * max(2, _NAMES - cells(name)) if about else name
    return spread(["  ", mark, " ", padded, (about, "dim")], [(f"{word[0]:>5}", word[1])], width)


def call_row(made: Made, calls: Sequence[Made], width: int) -> Line:
    """A call, with the arguments that tell it from the other calls of its tool first."""
    desk, called = made
    sent, is_roomy = called.sent or {}, width > _ROOMY
    at = [(f"{called.record.finished.astimezone():%H:%M:%S}", "dim")] if is_roomy else []
    if desk.tool:
        others = [one.sent or {} for own, one in calls if own is desk]
        keys = sorted(sent, key=lambda key: all(other.get(key) == sent[key] for other in others))
        name = middle(desk.name, width // 2)
        args = " ".join(f"{key}=" * is_roomy + middle(brief(sent[key], 400), width // 2) for key in keys[:8])
    else:
        name = called.asked.tool.removeprefix("http.").upper()
        args = middle(str(sent.get("url", "")).partition("://")[2], width - len(name) - 3 - 9 * is_roomy)
    return spread([_outcome(called), " ", name, " ", (args, "dim")], at, width)


def about_server(source: Source) -> list[Line]:
    listed = source.listed
    facts = [("From", listed.source), ("Agent", listed.agent)]
    lines: list[Line] = [[(f"{name:<7}", "dim"), text] for name, text in facts if text]
    if listed.state and not source.was_started:
        lines += [[(f"{'State':<7}", "dim"), (listed.state, "warn")]]
    lines += [[], [(listed.target, "dim")]]
    if source.problem:
        first, *rest = source.problem.split("\n")
        lines += [[], [(f"✗ {first}", "bad")], *([line] for line in rest)]
    return lines


def about_tool(desk: Desk) -> list[Line]:
    if desk.tool is None:
        return [["Any HTTP request. GET and HEAD read, DELETE destroys, and the rest write."]]
    judgement = desk.judgement
    lines: list[Line] = [[line] for line in paragraphs(desk.tool.description[:20_000])]
    if not desk.tool.is_on:
        lines.insert(0, [("Its agent's settings switch it off, so it cannot be called.", "warn")])
    return [*lines, [effect_word(judgement), (f": {judgement.why}", "dim")]]


def paragraphs(description: str) -> list[str]:
    """A description's lines, joined where its author only wrapped them, so that the pane can wrap them anew."""
    return [line.strip() for line in _HARD_WRAP.sub(" ", description).split("\n") if line.strip()]


def result_title(called: Called) -> str:
    result = called.result
    word = "cancelled" if called.record.reason == "cancelled" else "failed" if called.problem else "ok"
    status = str(result.status) if result and not called.asked.server else word
    return f"{_outcome(called)[0]} {status} · {duration(called.step.ms)}"


def working(busy: Busy, spinner: str) -> Line:
    return [(f"{spinner} ", "info"), busy.doing, (f"  {time.monotonic() - busy.since:.1f} s", "dim")]


def log_lines(log: str) -> list[Line]:
    return [[(line, "dim")] for line in log.split("\n")] if log else []


def _outcome(called: Called) -> Span:
    return ("✗", "bad") if called.problem else ("✓", "good")
