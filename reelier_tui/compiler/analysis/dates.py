"""Finds the dates and times in arguments, in the layouts that tools take."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from reelier_tui.compiler.analysis.heuristics import is_id_key, key_words
from reelier_tui.compiler.analysis.literals import Literal, Stretch, key_of
from reelier_tui.safety.words import word_set
from reelier_tui.skill.language.plain_holes import DATE_LAYOUTS

_MOMENT = re.compile(
    r"(?<![^\W_])(?:(?P<date>\d{4}-\d\d-\d\d)"
    r"(?:[T ](?P<time>\d\d:\d\d(?::\d\d)?)(?P<fraction>\.\d{1,9})?(?P<offset>Z|[+-]\d\d:?\d\d)?)?(?!\d)"
    r"|(?<![.-])(?P<epoch>[12]\d{9}(?:\d{3})?)(?:\.\d{1,6}|(?<=\d{13})\d{6})?(?![\w-])"
    r"|(?P<other>20\d\d(?:/\d\d?/\d\d?|[01]\d[0-3]\d|-[01]\d|\.\d\d\.\d\d)|\d\d?[/.]\d\d?[/.]20\d\d)(?![^\W_]|-\d))",
    re.ASCII,
)
_OTHER_LAYOUTS = ("%Y/%m/%d", "%Y%m%d", "%Y-%m", "%Y.%m.%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y")
_TIME_WORDS = word_set("""
    time timestamp ts date day month since until from to start end after before oldest latest at created updated
    modified gte lte gt lt epoch begin due expire m ms period
""")
NEAR = timedelta(days=400)
"""A date further than this from its recording was not worked out from the clock."""


class Layout(StrEnum):
    """How a date is written. Apart from DATE, TIME and OTHER, the value is the hole filter that writes it."""

    DATE = "date"
    TIME = "time"
    UNIX = "unix"
    UNIX_MS = "unix_ms"
    SLASHED = "slashed"
    COMPACT = "compact"
    MONTH = "month"
    OTHER = "other"
    """A layout that no hole can write."""


class DateLiteral(NamedTuple):
    """A literal that reads as a date or a time."""

    literal: Literal
    layout: Layout
    value: datetime
    """Naive if the text has no zone."""
    bare: bool = False
    """Whether it is only digits, under a key that says nothing of time: it may as well be an account's number."""

    @property
    def has_time(self) -> bool:
        return self.layout is Layout.TIME or self.is_epoch

    @property
    def is_epoch(self) -> bool:
        return self.layout in (Layout.UNIX, Layout.UNIX_MS)


def find_dates(stretch: Stretch, recorded: datetime | None) -> Iterator[DateLiteral]:
    """The dates in a stretch of text. Digits alone count only near the `recorded` time, or under a key of time."""
    if "2" not in stretch.text and "1" not in stretch.text:
        return
    for match in _MOMENT.finditer(stretch.text):
        literal = stretch.literal(*match.span())
        words = key_words(literal.key or key_of(literal.location))
        if "version" in words:
            continue
        named = not _TIME_WORDS.isdisjoint(words)
        try:
            if match["date"]:
                yield DateLiteral(
                    literal, Layout.TIME if match["time"] else Layout.DATE, datetime.fromisoformat(match[0])
                )
            elif match["epoch"]:
                in_ms = len(match["epoch"]) == 13
                value = datetime.fromtimestamp(int(match["epoch"]) / (1000 if in_ms else 1), UTC)
                near = recorded is not None and abs(value - recorded) < NEAR
                if literal.number and len(match[0]) > 18:
                    continue
                if (near and not is_id_key(literal.key)) or (named and 2010 < value.year < 2040):
                    yield DateLiteral(
                        literal, Layout.UNIX_MS if in_ms else Layout.UNIX, value, literal.whole and not named
                    )
            elif other := _other(match[0]):
                near = abs(other.replace(tzinfo=UTC) - recorded) < NEAR if recorded else named
                if near and (named or not is_id_key(literal.key)):
                    layouts = (name for name, layout in DATE_LAYOUTS.items() if other.strftime(layout) == match[0])
                    layout = Layout.OTHER if literal.number else Layout(next(layouts, Layout.OTHER))
                    yield DateLiteral(literal, layout, other, match[0].isdigit() and literal.whole and not named)
        except ValueError:
            continue


def _other(text: str) -> datetime | None:
    for layout in _OTHER_LAYOUTS:
        try:
            return datetime.strptime(text, layout)
        except ValueError:
            continue
    return None
