"""Questions about dates and times."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta, tzinfo
from urllib.parse import unquote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import as_text, value_at
from reelier_tui.compiler.analysis.dates import NEAR, Moment
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.compiler.extractors.date_forms import Form, forms, wall_time, written
from reelier_tui.compiler.extractors.scoring import MEANT
from reelier_tui.compiler.questions.candidates import Place, moments_in
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.kinds.values import bind_answers, input_answer, question, uses_it
from reelier_tui.compiler.questions.model import Answer, Question
from reelier_tui.compiler.questions.origins import is_direct
from reelier_tui.skill.clock import BASES, Clock, zone_named
from reelier_tui.skill.holes import Scope

_SINCE_LAST = r"since (?:the |my |our |your )?(?:last|previous) (?:run|time|check|report|sync)|since (?:i|we|you) last"
_BOUNDS = frozenset({"start", "end", "begin", "from", "to", "since", "until", "last", "starts", "ends"})
_ZONE = re.compile(r"\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)(?:/[A-Z][\w-]+){1,2}")
_SECONDS = {"m": 60, "h": 3600, "d": 86400}


def date_questions(survey: Survey, places: Sequence[Place]) -> Iterator[Question]:
    zone = _zone_to_adopt(survey, places) if places else ""
    groups: dict[object, list[tuple[Place, list[tuple[Form, str]]]]] = {}
    for place in places:
        ways = _ways(survey, place, zone_named(zone) if zone else survey.skill.zone)
        recorded = survey.time_of(place.step.n)
        # One date on one day is worked out one way, whatever else its steps say.
        key = (place.literal.text, recorded and recorded.date(), frozenset(form.expression for form, _ in ways))
        groups.setdefault(key, []).append((place, ways))
    for group in groups.values():
        yield _question(survey, group, zone)


def _question(survey: Survey, ways: list[tuple[Place, list[tuple[Form, str]]]], zone: str) -> Question:
    group = [place for place, _ in ways]
    place, own = ways[0]
    relative = []
    for form, text in own[:3]:
        fills = tuple(next(t for f, t in others if f.expression == form.expression) for _, others in ways)
        label = f"{text}: {form.meaning}" + (f", in {zone}" if zone else "")
        label += ", which has no daylight saving" if zone.startswith("Etc/") else ""
        relative.append(Answer(label, "date", fills=fills, zone=zone))
    binds, given = bind_answers(survey, group, first_rank=0)[:2], [input_answer(survey, group, 0)]
    said = f"{uses_it(group)}{_distance(survey, place)}."
    if binds and _comes_from_result(place, own[0][0] if own else None):
        answers, said = [*binds, *relative, *given], f"{said} Step {place.sources[0].step} gave it."
    elif _is_spelled_out(survey, place):
        answers, said = [*given, *relative], f"{said} Your prompt gave that very date."
    else:
        answers = [*relative, *given]
        if place.moment and place.moment.spelling == "other":
            said += " No hole writes a date in that layout."
    if _asks_since_last_run(survey, place):
        answers.insert(min(1, len(answers)), _last_success(survey, group))
    ranked = [replace(answer, rank=rank) for rank, answer in enumerate(answers, 1)]
    if own and not binds and place.moment and place.moment.bare and own[0][0].is_arbitrary:
        ranked = [replace(answer, rank=1) for answer in ranked]
        said += " It may as well be no date at all."
    if not own and not binds and place.moment and place.moment.spelling == "other":
        # A default would close the question and leave the date as stale as it is.
        ranked = [replace(answer, kind="default") for answer in ranked]
    return question("date", survey, group, said, ranked)


def _ways(survey: Survey, place: Place, zone: tzinfo) -> list[tuple[Form, str]]:
    """Each form with its text, of those that give the recorded value back."""
    moment, now = place.moment, survey.time_of(place.step.n)
    if moment is None or now is None or abs(moment.value.date() - now.date()) > NEAR:
        return []
    clock, literal = Clock(now, zone), place.literal
    as_written = as_text(value_at(place.step.args, literal.location))[literal.start : literal.end]
    companions = [wall_time(other, clock).date() for other in moments_in(survey, place.step)[:8]]
    found = forms(moment, clock, survey.words_for(place.step.n), companions)
    texts = [(form, written(form, moment, clock, angled=survey.angled, as_written=as_written)) for form in found]
    return [(form, text) for form, text in texts if _gives_back(form, text, moment, clock)]


def _gives_back(form: Form, text: str, moment: Moment, clock: Clock) -> bool:
    filled = unquote(Scope(clock).text(text))
    if not moment.has_time:
        return filled == moment.literal.text
    if moment.spelling.startswith("unix"):
        miss = abs(float(filled[:13]) / (1000 if moment.spelling == "unix_ms" else 1) - moment.value.timestamp())
    else:
        try:
            value = datetime.fromisoformat(re.sub(r"^(.{10})\+", r"\1 ", filled))
            miss = abs((value - moment.value).total_seconds())
        except (ValueError, TypeError):
            return False
    if form.from_now:
        return miss <= _SECONDS.get(form.expression[-1], 90)
    return miss <= (1 if moment.spelling.startswith("unix") else 0)


def _comes_from_result(place: Place, best: Form | None) -> bool:
    """A result that merely holds the same day is no origin. A sprint's start, or a time to the second, is."""
    source, moment = place.sources[0], place.moment
    if re.search(r"\d\.0*[1-9]", place.literal.text) and moment and moment.has_time:
        return True
    if moment and moment.has_time and moment.value.time().replace(hour=0, minute=0) != time():
        return moment.value.time() < time(23, 59) and (best is None or best.expression != "now")
    if best and (best.score >= 5 or best.expression == "today"):
        return False
    field = source.sighting.key or source.meaning
    bound = not _BOUNDS.isdisjoint(key_words(field))
    if bound:
        return source.choice >= 2
    return (is_direct(source) or source.choice >= MEANT) and (best is None or best.score < 1.5)


def _is_spelled_out(survey: Survey, place: Place) -> bool:
    moment = place.moment
    if moment is None or moment.spelling.startswith("unix"):
        return False
    prompt = survey.words(survey.prompt(place.step.n))
    day = re.escape(place.literal.text[:10])
    return prompt.say(day + r"(?:t\S*)?") and not prompt.say(rf"(?:today|now)\W+(?:is |it is )?{day}")


def _asks_since_last_run(survey: Survey, place: Place) -> bool:
    now, moment = survey.time_of(place.step.n), place.moment
    if now is None or moment is None or moment.spelling == "other" or moment.value.date() > now.date():
        return False
    return survey.words_for(place.step.n).say(_SINCE_LAST)


def _last_success(survey: Survey, group: Sequence[Place]) -> Answer:
    def fill(place: Place) -> str:
        assert place.moment
        spelling = {"time": ""}.get(place.moment.spelling, f"|{place.moment.spelling}")
        as_string = "unix" in spelling and place.literal.whole and not place.literal.number
        return survey.hole(f"last_success{spelling}{'|text' * as_string}")

    fills = tuple(map(fill, group))
    return Answer(f"{fills[0]}: the start of the last passing run", "date", fills=fills)


def _distance(survey: Survey, place: Place) -> str:
    now, moment = survey.time_of(place.step.n), place.moment
    if now is None or moment is None:
        return ", a fixed date"
    clock = Clock(now, survey.skill.zone)
    value = wall_time(moment, clock)
    if value.tzinfo and value.time() != time() and abs(gap := value - now) < timedelta(hours=36):
        minutes = round(abs(gap.total_seconds()) / 60)
        amount = plural(minutes, "minute") if minutes < 55 else plural(round(minutes / 60), "hour")
        return (
            f", {amount} {'after' if value > now else 'before'} it was recorded"
            if minutes
            else ", the time it was recorded"
        )
    days = (value.date() - now.astimezone(value.tzinfo or clock.zone).date()).days
    return (
        f", {plural(abs(days), 'day')} {'after' if days > 0 else 'before'} it was recorded"
        if days
        else ", the day it was recorded"
    )


def _zone_to_adopt(survey: Survey, places: Sequence[Place]) -> str:
    """The zone that the recording's times are in, where the skill has none and no date hole counts on UTC."""
    skill = survey.skill
    if skill.meta("timezone") or any(hole.name in BASES for step in skill.steps for hole in step.holes):
        return ""
    moments = [place.moment for place in places if place.moment]
    zoned = [moment.value for moment in moments if moment.spelling == "time" and moment.value.tzinfo]
    texts = {survey.prompt(place.step.n) for place in places} | {as_text(place.step.args) for place in places}
    names: list[str] = sorted({name for text in texts for name in _ZONE.findall(text)})
    hours = (zoned[0].utcoffset() or timedelta()) / timedelta(hours=1) if zoned else 0
    if hours and hours == int(hours):
        names.append(f"Etc/GMT{-int(hours):+d}")
    for name in names:
        try:
            zone = zone_named(name)
            if all(value.astimezone(zone).utcoffset() == value.utcoffset() for value in zoned):
                return name
        except (ReelierError, OverflowError):
            continue
    return ""
