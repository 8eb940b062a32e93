"""The ways to write a recorded date or time relative to the clock, the likeliest first."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from reelier_tui.base.text import plural
from reelier_tui.compiler.analysis.dates import Moment
from reelier_tui.compiler.analysis.heuristics import Words
from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import DATE_LAYOUTS, spell

_USUAL_DAYS = (0, 1, 2, 3, 7, 14, 28, 30, 60, 90, 180, 365)
_NUMBERS = ("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MONTHS = "january|february|march|april|june|july|august|september|october|november|december"
_UNITS = (("d", "day", 86400), ("h", "hour", 3600), ("m", "minute", 60))
_PERIODS = (
    ("quarter", 3, r"quarter(?:ly|'s|s)?|qtd|q[1-4]", 4.8),
    ("year", 12, r"year(?:ly|'s)?|annual|ytd", 4.7),
)
_ONLY_WAY = 10
"""Added to the score of a form that has no real rival."""
_LAG = 300
"""Seconds that may pass between the agent's look at the clock and its call."""


class Form(NamedTuple):
    expression: str
    meaning: str
    score: float
    """From 4 up, somebody's words call for it."""
    from_now: bool = False

    @property
    def is_arbitrary(self) -> bool:
        """Whether it is neither a round distance nor one that was spoken of."""
        return self.score % _ONLY_WAY <= 1


def forms(moment: Moment, clock: Clock, words: Words, companions: Sequence[date]) -> list[Form]:
    """`companions` are the other dates of its step: the ends of one range are worked out alike."""
    if moment.spelling == "other":
        return []
    today, local = clock.now.astimezone(clock.zone).date(), wall_time(moment, clock)
    found = list(_day_forms(local.date(), today, words, companions))
    if moment.spelling == "month":
        return [form for form in found if form.expression.startswith(("month_", "quarter_", "year_"))]
    if moment.has_time:
        instant = local if local.tzinfo else local.replace(tzinfo=clock.zone)
        rolling = _rolling((instant - clock.now).total_seconds(), words)
        if local.time() == time() or local.time() >= time(23, 59):
            rolling = rolling._replace(score=0) if rolling.score < 4 or local.time() == time() else rolling
            found += [rolling] if rolling.score else []
        elif local.second == 0 and local.minute % 15 == 0 and (rolling.score < 3 or instant > clock.now):
            found.append(rolling._replace(score=0.1))
        else:
            found = [rolling._replace(score=_ONLY_WAY + rolling.score), *(form._replace(score=0) for form in found[:1])]
    return sorted(found, key=lambda form: -form.score)


def wall_time(moment: Moment, clock: Clock) -> datetime:
    return moment.value.astimezone(clock.zone) if moment.spelling.startswith("unix") else moment.value


def written(form: Form, moment: Moment, clock: Clock, *, angled: bool, as_written: str) -> str:
    """The form in the moment's own spelling. `as_written` is its text in the skill, with a URL's escapes."""
    expression, local, text = form.expression, wall_time(moment, clock), moment.literal.text

    def hole(filters: str = "") -> str:
        return spell(expression + filters, angled=angled)

    if moment.spelling.startswith("unix"):
        seconds = 0 if form.from_now else local.hour * 3600 + local.minute * 60 + local.second
        minutes = round(seconds / 60)
        expression += "+1d" if minutes == 1440 else _offset(minutes // 60, "h") + _offset(minutes % 60, "m")
        fraction = re.sub(r"\d", "0", text[text.index(".") :]) if "." in text and not moment.literal.number else ""
        fraction += "000000" * (len(text) == 19)  # nanoseconds
        as_text = moment.literal.whole and not moment.literal.number and not fraction
        return hole(f"|{moment.spelling}" + "|text" * as_text) + fraction
    if moment.spelling in DATE_LAYOUTS:
        return hole(f"|{moment.spelling}")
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
    yield Form("today" + _offset(days, "d"), meaning, 5 if said else 2 if abs(days) in _USUAL_DAYS else 1)

    weekly = words.say(r"week(?:ly|'s|s)?|monday|wtd")
    weeks = (day - timedelta(day.weekday()) - (today - timedelta(today.weekday()))).days // 7
    which = _which(weeks, "week")
    closes_week = any(other.weekday() == 0 and 0 < (day - other).days < 7 for other in companions)
    if day.weekday() == 0 and (weekly or abs(weeks) <= 2):
        yield Form("week_start" + _offset(weeks, "w"), f"the Monday of {which}", 4 if weekly else 1.5)
    elif closes_week and day.weekday() in (4, 6):
        score = 1.2 if not weekly or days == 0 else 4
        yield Form(f"week_start{_offset(weeks, 'w')}+{day.weekday()}d", f"the {day:%A} of {which}", score)
    elif weekly and days and today.weekday() != 6 and _bounds_a_sunday_week(day, companions):
        yield Form(f"week_start{_offset(weeks, 'w')}+{day.weekday()}d", f"the {day:%A} of {which}", 4)

    yield from _long_periods(day, today, words)
    monthly = words.say(rf"month(?:ly|'s|s)?|mtd|{_MONTHS}")
    months = (day.year - today.year) * 12 + day.month - today.month
    which = _which(months, "month")
    opened = day.replace(day=1) in companions
    if day.day == 1:
        yield Form("month_start" + _offset(months, "mo"), f"the first of {which}", 4.5 if monthly else 1.6)
    elif (day + timedelta(1)).day == 1 and (monthly or opened):
        score = 4.5 if days or not words.say("so far|to date|mtd") else 1.2
        yield Form(f"month_start{_offset(months + 1, 'mo')}-1d", f"the last day of {which}", score)
    elif day.day == today.day and months and monthly:
        yield Form("today" + _offset(months, "mo"), f"this day of {which}", 4)


def _bounds_a_sunday_week(day: date, companions: Sequence[date]) -> bool:
    return any(min(day, other).weekday() == 6 and abs((day - other).days) in (6, 7) for other in companions)


def _long_periods(day: date, today: date, words: Words) -> Iterator[Form]:
    """The first or last day of a quarter or a year that somebody spoke of."""
    first = day if day.day == 1 else day + timedelta(1)
    for name, size, cue, score in _PERIODS:
        if first.day == 1 and (first.month - 1) % size == 0 and (day != today or day == first) and words.say(cue):
            away = (first.year * 12 + first.month - 1) // size - (today.year * 12 + today.month - 1) // size
            which = _which(away - (day != first), name)
            expression = f"{name}_start{_offset(away * size, 'mo')}" + "-1d" * (day != first)
            yield Form(expression, f"the {'first' if day == first else 'last'} day of {which}", score)


def _rolling(seconds: float, words: Words) -> Form:
    """The roundest distance from now that gives the time back."""
    if abs(seconds) <= 90:
        return Form("now", "the time of the run", 3, from_now=True)
    for said in (True, False):
        for unit, name, size in _UNITS:
            amount = round(seconds / size) if unit != "m" or said else round(seconds / 300) * 5
            miss = abs(seconds - amount * size)
            spoken = words.say(_span(abs(amount), name) + f"|(?:last|past) {name}" * (amount == -1))
            if amount and (spoken and miss < min(size, 3600) if said else miss <= (_LAG if unit != "m" else 59)):
                return _from_now(amount, unit, name, 4 if said else 3 if unit != "m" or abs(amount) < 60 else 1)
    return _from_now(round(seconds / 60), "m", "minute", 1)


def _from_now(amount: int, unit: str, name: str, score: float) -> Form:
    meaning = f"{plural(abs(amount), name)} {'before' if amount < 0 else 'after'} the run"
    return Form("now" + _offset(amount, unit), meaning, score, from_now=True)


def _span(count: int, unit: str) -> str:
    spelled = f"|{_NUMBERS[count]}" if 0 < count < len(_NUMBERS) else ""
    return rf"(?:{count}{spelled})[ -]?(?:{unit}s?|{unit[:3]}s?|{unit[0]})"


def _offset(amount: int, unit: str) -> str:
    return f"{amount:+d}{unit}" if amount else ""


def _which(amount: int, unit: str) -> str:
    if near := {-1: "last", 0: "this", 1: "next"}.get(amount):
        return f"{near} {unit}"
    return f"the {unit} {plural(abs(amount), unit)} {'ago' if amount < 0 else 'from now'}"
