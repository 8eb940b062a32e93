"""A step's calls as lines of the detail pane: listed by item and page, or each in full."""

from collections.abc import Callable, Sequence

from reelier_tui.base.text import plural, size
from reelier_tui.base.values import dump_json
from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import ItemWrite, Write
from reelier_tui.receipts.wording import WRITE_GLYPHS
from reelier_tui.tui.formatting.results import heading, result_lines, value_lines
from reelier_tui.tui.widgets.lines import Line

_MOST_LINES = 10_000
"""Past this many lines, a tab shows only failed calls and the last. More would stall the screen at each visit."""
_LONGEST_ARGUMENTS = 200
_STATE_ROLES: dict[Write | None, str] = {Write.SENT: "good", Write.MAY_HAVE_HAPPENED: "bad bold", None: "dim"}


def label(exchange: Exchange) -> str:
    return ", ".join(filter(None, (exchange.item, f"page {exchange.page:,}" if exchange.page else "")))


def listed(exchanges: Sequence[Exchange]) -> list[Line]:
    """A line for each call of a loop."""
    return [[("✓ ", "good") if e.ok else ("✗ ", "bad"), label(e)] for e in exchanges if e.item or e.page]


def listed_writes(writes: Sequence[ItemWrite], exchanges: Sequence[Exchange]) -> list[Line]:
    """A line for each item of a looped write, with its state. One that was not sent has its arguments."""
    failed = {index for index, exchange in enumerate(exchanges) if not exchange.ok}
    lines: list[Line] = []
    for index, write in enumerate(writes):
        state = (f"{WRITE_GLYPHS[write.state]} {write.state}  ", _STATE_ROLES[write.write])
        if write.write is Write.SENT and index in failed:
            state = ("✗ sent, and failed  ", "bad")
        lines.append([state, write.item])
        if write.write is not Write.SENT:
            text = dump_json(write.args, spaced=True)
            lines.append([(f"  {text[:_LONGEST_ARGUMENTS]}{'…' * (len(text) > _LONGEST_ARGUMENTS)}", "dim")])
    return lines


def request(tool: str, exchange: Exchange) -> list[Line]:
    return [heading(tool, label(exchange)), *value_lines(exchange.args)]


def response(exchange: Exchange) -> list[Line]:
    if (result := exchange.result) is None:
        return [[(f"No answer.  {label(exchange)}", "dim")]]
    note = f"{size(len(result.body or ''))}  {label(exchange)}"
    return [heading(f"Status {result.status}", note), *result_lines(result)]


def in_full(exchanges: Sequence[Exchange], draw: Callable[[Exchange], list[Line]]) -> list[Line]:
    """Each call as `draw` gives it. Where they are too many, a line says how many are left out."""
    lines: list[Line] = []
    left_out = 0
    for number, exchange in enumerate(exchanges, 1):
        failed = not exchange.ok and exchange.result is not None
        if len(lines) >= _MOST_LINES and number < len(exchanges) and not failed:
            left_out += 1
            continue
        if left_out:
            lines += [[], [(f"… {plural(left_out, 'more call')}, which the Checks tab lists", "dim")]]
        lines += [*([[]] if lines else []), *draw(exchange)]
        left_out = 0
    return lines
