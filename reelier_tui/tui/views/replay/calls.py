"""A step's calls, each with its state and the arguments that tell it from the others."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from typing import NamedTuple

from reelier_tui.base.values import MISSING, Json, brief, leaves
from reelier_tui.receipts.bodies import Exchange
from reelier_tui.receipts.record import ItemWrite, Outcome, StepRecord, Write
from reelier_tui.receipts.wording import WRITE_GLYPHS
from reelier_tui.tui.views.replay.live import LiveStep
from reelier_tui.tui.widgets.lines import Line

_SAMPLE = 30
"""How many calls from each end are compared, so that a row costs the same in a loop of any length."""
_LONG_PREFIX = 12


class CallState(NamedTuple):
    glyph: str
    text: str
    role: str


WAITING = CallState("…", "waiting", "info")
NOT_SENT = CallState("○", "not sent", "dim")
_UNANSWERED = CallState("…", "sent, and cut short", "dim")
_ANSWERED = CallState("✓", "answered", "")
_FAILED = CallState("✗", "failed", "bad")
_SENT_AND_FAILED = CallState("✗", "sent, and failed", "bad")
_WRITE_ROLES: dict[Write | None, str] = {Write.SENT: "warn", Write.MAY_HAVE_HAPPENED: "bad bold", None: "dim"}


class Call(NamedTuple):
    exchange: Exchange
    state: CallState

    @property
    def label(self) -> str:
        item, page = self.exchange.item, self.exchange.page
        return ", ".join(filter(None, (item, f"page {page:,}" if page else "")))

    @property
    def failed(self) -> bool:
        return self.state.role.startswith("bad")


class Calls(list[Call]):
    @classmethod
    def of_live(cls, step: LiveStep) -> "Calls":
        in_order = sorted(step.calls.items())
        return cls(Call(call, WAITING if at in step.waiting else _state(call)) for at, call in in_order)

    @classmethod
    def of_ended(cls, step: StepRecord, exchanges: Sequence[Exchange]) -> "Calls":
        """A looped write has all its items, also those that were not sent."""
        if not step.item_writes and step.outcome is Outcome.SKIPPED:
            # The items that were sent come first, and the gate refuses only a step's last call.
            ordinals = accumulate(one.page <= 1 for one in exchanges)
            sent = (0 if step.skip else step.items_sent) or 0
            return cls(
                Call(one, _state(one) if one.result else _UNANSWERED if ordinal <= sent else NOT_SENT)
                for one, ordinal in zip(exchanges, ordinals, strict=True)
            )
        if not step.item_writes:
            return cls(Call(exchange, _state(exchange)) for exchange in exchanges)
        made = dict(enumerate(exchanges))
        return cls(_written(write, made.get(index)) for index, write in enumerate(step.item_writes))

    @property
    def are_repeated(self) -> bool:
        return bool(self and self[0].label)

    @property
    def telling(self) -> int:
        """The index of the call that stands for the step: the first that failed, or else the last answered.

        Of pages it is the first, since the last is often empty.
        """
        failed = next((index for index, call in enumerate(self) if call.failed), None)
        exchanges = ((index, self[index].exchange) for index in reversed(range(len(self))))
        answered = (index for index, exchange in exchanges if exchange.result and exchange.page <= 1)
        return next(answered, 0) if failed is None else failed

    @cached_property
    def shared_arguments(self) -> dict[str, Json]:
        """The arguments that all the calls have alike. Empty where a call would be left with none of its own."""
        every = [call.exchange.args for call in self]
        first = every[0] if every else {}
        # Compared as text, since 1, 1.0 and true are equal in Python.
        shared = {k: v for k, v in first.items() if all(repr(args.get(k, MISSING)) == repr(v) for args in every)}
        return shared if all(len(args) > len(shared) for args in every) else {}

    def difference(self, index: int) -> Line:
        """The arguments in which a call differs from the others. Where none does, its item."""
        line: list[tuple[str, str]] = []
        for at, value in leaves(self[index].exchange.args):
            others = [other.get(at, MISSING) for other in self._sample]
            if any(other != value for other in others):
                name = next((part for part in reversed(at) if isinstance(part, str)), "")
                line += [(f"{name} ", "key"), (f"{_own_part(value, others)}  ", "")]
        return line or [self[index].exchange.item]

    @cached_property
    def _sample(self) -> list[dict[object, Json]]:
        return [dict(leaves(call.exchange.args)) for call in (*self[:_SAMPLE], *self[_SAMPLE:][-_SAMPLE:])]


def _state(exchange: Exchange) -> CallState:
    return _ANSWERED if exchange.ok else _FAILED


def _written(write: ItemWrite, exchange: Exchange | None) -> Call:
    state = CallState(WRITE_GLYPHS[write.state], write.state, _WRITE_ROLES[write.write])
    if exchange and not exchange.ok and write.write is Write.SENT:
        state = _SENT_AND_FAILED
    return Call(exchange or Exchange(write.args, None, write.item), state)


def _own_part(value: Json, others: Sequence[Json]) -> str:
    """A value without the long start that it shares with the others, as URLs do."""
    if not isinstance(value, str):
        return brief(value, 80)
    texts = {value, *(other for other in others if isinstance(other, str))}
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    shared = value[: len(list(alike))] if len(texts) > 1 else ""
    start = max((found.start() for found in re.finditer(r"[/?& ]", shared)), default=0)
    return f"…{value[start : start + 80]}" if start > _LONG_PREFIX else brief(value, 80)
