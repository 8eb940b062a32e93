"""The ways to write a recorded date or time relative to the clock, the likeliest first."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from reelier_tui.base.text import plural
from reelier_tui.compiler.analysis.dates import DateLiteral, Layout
from reelier_tui.compiler.analysis.heuristics import Words
from reelier_tui.compiler.extractors.scoring import ONLY_FORM_BONUS, DateReason
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import spell
from reelier_tui.skill.language.plain_holes import DATE_LAYOUTS

_USUAL_DAYS = (0, 1, 2, 3, 7, 14, 28, 30, 60, 90, 180, 365)
_NUMBERS = ("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MONTHS = "january|february|march|april|june|july|august|september|october|november|december"
_UNITS = (("d", "day", 86400), ("h", "hour", 3600), ("m", "minute", 60))
_PERIODS = (
    ("quarter", 3, r"quarter(?:ly|'s|s)?|qtd|q[1-4]", DateReason.QUARTER_SPOKEN),
    ("year", 12, r"year(?:ly|'s)?|annual|ytd", DateReason.YEAR_SPOKEN),
)
_NOW_SLACK = 90
"""Seconds by which a time may miss the time of its call and still be `now`."""
_LAG = 300
"""Seconds that may pass between the agent's look at the clock and its call."""


class Form(NamedTuple):
    """A clock expression that gives a recorded date, such as `today-7d`."""

    base: str
    offset: str
    meaning: str
    reason: DateReason
    slack: int = 0
    """For a form that counts from `now`, the seconds by which it may miss the recorded time."""
    unrivalled: bool = False

    @property
    def expression(self) -> str:
        return self.base + self.offset

    @property
    def from_now(self) -> bool:
        return self.base == "now"

    @property
    def weight(self) -> float:
        return self.reason.weight + ONLY_FORM_BONUS * self.unrivalled

    @property
    def is_arbitrary(self) -> bool:
        """Whether its distance is neither round nor spoken of."""
        return self.reason in (DateReason.ARBITRARY, DateReason.DURATION_TO_SET_TIME, DateReason.DAY_OF_ODD_TIME)


def forms(moment: DateLiteral, clock: Clock, words: Words, companions: Sequence[date]) -> list[Form]:
    """The forms that could give the date, best first.

    `companions` are the other dates of its step, since both ends of a range are computed in the same way.
    """
    if moment.layout is Layout.OTHER:
        return []
    today, local = clock.now.astimezone(clock.zone).date(), wall_time(moment, clock)
    found = list(_day_forms(local.date(), today, words, companions))
    if moment.layout is Layout.MONTH:
        return [form for form in found if form.base in ("month_start", "quarter_start", "year_start")]
    if moment.has_time:
        instant = local if local.tzinfo else local.replace(tzinfo=clock.zone)
        rolling = _rolling((instant - clock.now).total_seconds(), words)
        on_quarter_hour = local.second == 0 and local.minute % 15 == 0
        if local.time() == time() or local.time() >= time(23, 59):
            if rolling.reason is DateReason.DURATION_SPOKEN and local.time() != time():
                found.append(rolling)
        elif on_quarter_hour and (rolling.reason is DateReason.ARBITRARY or instant > clock.now):
            found.append(rolling._replace(reason=DateReason.DURATION_TO_SET_TIME))
        else:
            found = [rolling._replace(unrivalled=True), found[0]._replace(reason=DateReason.DAY_OF_ODD_TIME)]
    return sorted(found, key=lambda form: -form.weight)


def wall_time(moment: DateLiteral, clock: Clock) -> datetime:
    return moment.value.astimezone(clock.zone) if moment.is_epoch else moment.value


def written(form: Form, moment: DateLiteral, clock: Clock, as_written: str) -> str:
    """The form as text with holes, in the date's own layout. `as_written` is the date with its URL escapes."""
    expression, local, text = form.expression, wall_time(moment, clock), moment.literal.text

    def hole(filters: str = "") -> str:
        return spell(expression + filters)

    if moment.is_epoch:
        seconds = 0 if form.from_now else local.hour * 3600 + local.minute * 60 + local.second
        minutes = round(seconds / 60)
        expression += "+1d" if minutes == 1440 else _offset(minutes // 60, "h") + _offset(minutes % 60, "m")
        fraction = re.sub(r"\d", "0", text[text.index(".") :]) if "." in text and not moment.literal.number else ""
        fraction += "000000" * (len(text) == 19)  # nanoseconds
        as_text = moment.literal.whole and not moment.literal.number and not fraction
        return hole(f"|{moment.layout}" + "|text" * as_text) + fraction
    if moment.layout in DATE_LAYOUTS:
        return hole(f"|{moment.layout}")
    own_offset = local.utcoffset() == local.astimezone(clock.zone).utcoffset() if local.tzinfo else None
    plain = bool(re.fullmatch(r".{10}T.{8}(?:Z|(?!\+00:00)[+-]\d\d:\d\d)", text))
    if form.from_now:
        if own_offset is False or plain:
            return hole()
        tail = re.sub(
            r"^\.\d+", lambda digits: "." + "0" * (len(digits[0]) - 1), text[19:] if text[16:17] == ":" else ""
        )
        separator = as_written[10:13] if as_written[10] == "%" else as_written[10]
        zone = text[16:] if text[16:17] != ":" else ""
        return (
            hole("|date") + separator + hole("|time") + (tail + zone).replace("+", "%2B" if "%" in as_written else "+")
        )
    # A time of day keeps to the zone's offset when the clocks change.
    if plain and own_offset and local.utcoffset():
        of_day = _offset(local.hour, "h") + _offset(local.minute, "m") + _offset(local.second, "s")
        return hole(("+1d-1s" if local.time() == time(23, 59, 59) else of_day) + "|iso")
    return hole() + as_written[10:]


def _day_forms(day: date, today: date, words: Words, companions: Sequence[date]) -> Iterator[Form]:
    days = (day - today).days
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get(days)
    spans = [_span(abs(days), "day"), _span(abs(days) + 1, "day"), near or "", "past week" * (days == -7)]
    spans += [_span(abs(days) // 7, "week"), "fortnight" * (abs(days) == 14)] if days % 7 == 0 else []
    spans += ["24 ?h(?:ours)?"] * (days == -1)
    said = words.say("|".join(filter(None, spans)))
    meaning = near or f"{plural(abs(days), 'day')} {'ago' if days < 0 else 'from now'}"
    unspoken = DateReason.USUAL_DAYS if abs(days) in _USUAL_DAYS else DateReason.ARBITRARY
    yield Form("today", _offset(days, "d"), meaning, DateReason.DAYS_SPOKEN if said else unspoken)

    weekly = words.say(r"week(?:ly|'s|s)?|monday|wtd")
    weeks = (day - timedelta(day.weekday()) - (today - timedelta(today.weekday()))).days // 7
    which = _which(weeks, "week")
    in_week = f"{_offset(weeks, 'w')}+{day.weekday()}d"
    closes_week = any(other.weekday() == 0 and 0 < (day - other).days < 7 for other in companions)
    if day.weekday() == 0 and (weekly or abs(weeks) <= 2):
        reason = DateReason.WEEK_SPOKEN if weekly else DateReason.MONDAY
        yield Form("week_start", _offset(weeks, "w"), f"the Monday of {which}", reason)
    elif closes_week and day.weekday() in (4, 6):
        reason = DateReason.PERIOD_END_BY_CHANCE if not weekly or days == 0 else DateReason.WEEK_SPOKEN
        yield Form("week_start", in_week, f"the {day:%A} of {which}", reason)
    elif weekly and days and today.weekday() != 6 and _bounds_a_sunday_week(day, companions):
        yield Form("week_start", in_week, f"the {day:%A} of {which}", DateReason.WEEK_SPOKEN)

    yield from _long_periods(day, today, words)
    monthly = words.say(rf"month(?:ly|'s|s)?|mtd|{_MONTHS}")
    months = (day.year - today.year) * 12 + day.month - today.month
    which = _which(months, "month")
    opened = day.replace(day=1) in companions
    if day.day == 1:
        reason = DateReason.MONTH_EDGE if monthly else DateReason.FIRST_OF_MONTH
        yield Form("month_start", _offset(months, "mo"), f"the first of {which}", reason)
    elif (day + timedelta(1)).day == 1 and (monthly or opened):
        to_date = not days and words.say("so far|to date|mtd")
        reason = DateReason.PERIOD_END_BY_CHANCE if to_date else DateReason.MONTH_EDGE
        yield Form("month_start", f"{_offset(months + 1, 'mo')}-1d", f"the last day of {which}", reason)
    elif day.day == today.day and months and monthly:
        yield Form("today", _offset(months, "mo"), f"this day of {which}", DateReason.MONTHS_SPOKEN)


def _bounds_a_sunday_week(day: date, companions: Sequence[date]) -> bool:
    return any(min(day, other).weekday() == 6 and abs((day - other).days) in (6, 7) for other in companions)


def _long_periods(day: date, today: date, words: Words) -> Iterator[Form]:
    """Forms for the first or last day of a quarter or a year, if the words speak of that period."""
    first = day if day.day == 1 else day + timedelta(1)
    for name, size, cue, reason in _PERIODS:
        if first.day == 1 and (first.month - 1) % size == 0 and (day != today or day == first) and words.say(cue):
            away = (first.year * 12 + first.month - 1) // size - (today.year * 12 + today.month - 1) // size
            which = _which(away - (day != first), name)
            offset = _offset(away * size, "mo") + "-1d" * (day != first)
            yield Form(f"{name}_start", offset, f"the {'first' if day == first else 'last'} day of {which}", reason)


def _rolling(seconds: float, words: Words) -> Form:
    """The roundest form that counts from `now` and gives a time so many seconds away."""
    if abs(seconds) <= _NOW_SLACK:
        return Form("now", "", "the time of the run", DateReason.ROUND_DURATION, _NOW_SLACK)
    for said in (True, False):
        for unit, name, size in _UNITS:
            amount = round(seconds / size) if unit != "m" or said else round(seconds / 300) * 5
            miss = abs(seconds - amount * size)
            spoken = words.say(_span(abs(amount), name) + f"|(?:last|past) {name}" * (amount == -1))
            if amount and (spoken and miss < min(size, 3600) if said else miss <= (_LAG if unit != "m" else 59)):
                unspoken = DateReason.ROUND_DURATION if unit != "m" or abs(amount) < 60 else DateReason.ARBITRARY
                return _from_now(amount, unit, name, size, DateReason.DURATION_SPOKEN if said else unspoken)
    return _from_now(round(seconds / 60), "m", "minute", 60, DateReason.ARBITRARY)


def _from_now(amount: int, unit: str, name: str, size: int, reason: DateReason) -> Form:
    meaning = f"{plural(abs(amount), name)} {'before' if amount < 0 else 'after'} the run"
    return Form("now", _offset(amount, unit), meaning, reason, slack=size)


def _span(count: int, unit: str) -> str:
    spelled = f"|{_NUMBERS[count]}" if 0 < count < len(_NUMBERS) else ""
    return rf"(?:{count}{spelled})[ -]?(?:{unit}s?|{unit[:3]}s?|{unit[0]})"


def _offset(amount: int, unit: str) -> str:
    return f"{amount:+d}{unit}" if amount else ""


def _which(amount: int, unit: str) -> str:
    if near := {-1: "last", 0: "this", 1: "next"}.get(amount):
        return f"{near} {unit}"
    return f"the {unit} {plural(abs(amount), unit)} {'ago' if amount < 0 else 'from now'}"
