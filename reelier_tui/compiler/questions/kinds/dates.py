"""Asks whether a date moves with the clock, came from a result, or is an input."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta, tzinfo
from urllib.parse import unquote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import as_text, value_at
from reelier_tui.compiler.analysis.dates import NEAR, DateLiteral, Layout
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.extractors.date_forms import Form, forms, wall_time, written
from reelier_tui.compiler.extractors.scoring import ASKED_FOR, EXPLAINED, PLAUSIBLE, ROUND_DATE
from reelier_tui.compiler.questions.candidates import Candidate, dates_in
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Question, QuestionKind
from reelier_tui.compiler.questions.origins import Source, is_direct, is_shown
from reelier_tui.compiler.questions.value_answers import bind_answers, input_answer, question, uses_it
from reelier_tui.skill.clock import BASES, Clock, zone_named
from reelier_tui.skill.holes import Scope

_SINCE_LAST = r"since (?:the |my |our |your )?(?:last|previous) (?:run|time|check|report|sync)|since (?:i|we|you) last"
_BOUNDS = frozenset({"start", "end", "begin", "from", "to", "since", "until", "last", "starts", "ends"})
_PATH_KEYS = frozenset({"path", "file", "filename", "filepath", "folder", "directory", "dir"})
_ZONE = re.compile(r"\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)(?:/[A-Z][\w-]+){1,2}")


def date_questions(context: Context, claims: Claims, candidates: Sequence[Candidate]) -> Iterator[Question]:
    zone = _zone_to_adopt(context, candidates) if candidates else ""
    groups: dict[object, list[tuple[Candidate, list[tuple[Form, str]]]]] = {}
    for candidate in candidates:
        ways = _ways(context, candidate, zone_named(zone) if zone else context.skill.zone)
        recorded = context.time_of(candidate.step.n)
        # One date on one day is worked out one way, whatever else its steps say.
        expressions = frozenset(form.expression for form, _ in ways)
        key = (candidate.literal.text, recorded and recorded.date(), expressions, _is_in_a_file_path(candidate))
        groups.setdefault(key, []).append((candidate, ways))
    for group in groups.values():
        yield _question(context, claims, group, zone)


def _question(
    context: Context, claims: Claims, ways: list[tuple[Candidate, list[tuple[Form, str]]]], zone: str
) -> Question:
    group = [candidate for candidate, _ in ways]
    candidate, own = ways[0]
    relative = []
    for form, text in own[:3]:
        fills = tuple(next(t for f, t in others if f.expression == form.expression) for _, others in ways)
        label = f"{text}: {form.meaning}" + (f", in {zone}" if zone else "")
        label += ", which has no daylight saving" if zone.startswith("Etc/") else ""
        relative.append(Answer(label, AnswerKind.DATE, fills=fills, zone=zone))
    binds, given = bind_answers(context, claims, group, first_rank=0)[:2], [input_answer(context, claims, group, 0)]
    said = f"{uses_it(group)}{_distance(context, candidate)}."
    asks = False
    if binds and _comes_from_result(candidate, own[0][0] if own else None):
        asks = not is_shown(candidate.sources[0])
        answers, said = [*binds, *relative, *given], f"{said} Step {candidate.sources[0].step} gave it."
    elif _is_spelled_out(context, candidate):
        answers, said = [*given, *relative], f"{said} Your prompt gave that very date."
    elif own and (_is_in_a_file_path(candidate) or own[0][0].weight < ROUND_DATE):
        is_spoken = own[0][0].weight >= ASKED_FOR
        answers, asks = [*relative, *given] if is_spoken else [*given, *relative], True
        said += " It is in a file's path." if _is_in_a_file_path(candidate) else " It may name a fixed event."
    else:
        answers = [*relative, *given]
        if candidate.moment and candidate.moment.layout is Layout.OTHER:
            said += " No hole writes a date in that layout."
    if _asks_since_last_run(context, candidate):
        answers.insert(min(1, len(answers)), _last_success(context, group))
    ranked = [replace(answer, rank=rank) for rank, answer in enumerate(answers, 1)]
    if own and not binds and candidate.moment and candidate.moment.bare and own[0][0].is_arbitrary:
        ranked = [replace(answer, rank=1) for answer in ranked]
        said += " It may as well be no date at all."
    if not own and not binds and candidate.moment and candidate.moment.layout is Layout.OTHER:
        # A default would close the question and leave the date as stale as it is.
        ranked = [replace(answer, kind=AnswerKind.DEFAULT) for answer in ranked]
    return question(QuestionKind.DATE, context, claims, group, said, ranked, needs_person=asks)


def _is_in_a_file_path(candidate: Candidate) -> bool:
    """Whether the date is a part of a file's or a folder's name, which stays what it is."""
    literal = candidate.literal
    text = as_text(value_at(candidate.step.args, literal.location))
    word = (
        re.split(r"""[\s"'`(]""", text[: literal.start])[-1] + "\0" + re.split(r"""[\s"'`)]""", text[literal.end :])[0]
    )
    if re.search(r"[?&=][^/]*\0", word):
        return False
    is_path = not _PATH_KEYS.isdisjoint(key_words(key_of(literal.location))) and word != "\0"
    return is_path or bool(re.search(r"\0.*\.[A-Za-z][A-Za-z0-9]{1,4}\W?\Z", word))


def _ways(context: Context, candidate: Candidate, zone: tzinfo) -> list[tuple[Form, str]]:
    """The forms that give the recorded date back, each with its text."""
    moment, now = candidate.moment, context.time_of(candidate.step.n)
    if moment is None or now is None or abs(moment.value.date() - now.date()) > NEAR:
        return []
    clock, literal = Clock(now, zone), candidate.literal
    as_written = as_text(value_at(candidate.step.args, literal.location))[literal.start : literal.end]
    companions = [wall_time(other, clock).date() for other in dates_in(context, candidate.step)[:8]]
    found = forms(moment, clock, context.words_for(candidate.step.n), companions)
    texts = [(form, context.spelling.respell(written(form, moment, clock, as_written))) for form in found]
    return [(form, text) for form, text in texts if _gives_back(form, text, moment, clock)]


def _gives_back(form: Form, text: str, moment: DateLiteral, clock: Clock) -> bool:
    filled = unquote(Scope(clock).text(text))
    if not moment.has_time:
        return filled == moment.literal.text
    if moment.is_epoch:
        miss = abs(float(filled[:13]) / (1000 if moment.layout is Layout.UNIX_MS else 1) - moment.value.timestamp())
    else:
        try:
            value = datetime.fromisoformat(re.sub(r"^(.{10})\+", r"\1 ", filled))
            miss = abs((value - moment.value).total_seconds())
        except (ValueError, TypeError):
            return False
    if form.from_now:
        return miss <= form.slack
    return miss <= (1 if moment.is_epoch else 0)


def _comes_from_result(candidate: Candidate, best: Form | None) -> bool:
    """Whether a result is the date's likeliest origin.

    It is for a sprint's start, or for a time to the second. It is not where it merely holds the same day.
    """
    source, moment = candidate.sources[0], candidate.moment
    if re.search(r"\d\.0*[1-9]", candidate.literal.text) and moment and moment.has_time:
        return True
    if moment and moment.has_time and moment.value.time().replace(hour=0, minute=0) != time():
        return moment.value.time() < time(23, 59) and (best is None or best.expression != "now")
    if best and (best.weight >= ASKED_FOR or best.expression == "today"):
        return False
    if _is_bound_of_period(source):
        return source.score.weight >= PLAUSIBLE
    return (is_direct(source) or source.score.weight >= EXPLAINED) and (best is None or best.weight < ROUND_DATE)


def _is_bound_of_period(source: Source) -> bool:
    """Whether the result calls the date a start or an end: by its key, or else by what selects it."""
    if key := source.occurrence.key:
        return not _BOUNDS.isdisjoint(key_words(key))
    basis = source.basis
    return basis.from_end or any(not _BOUNDS.isdisjoint(key_words(text)) for text in (*basis.values, *basis.labels))


def _is_spelled_out(context: Context, candidate: Candidate) -> bool:
    moment = candidate.moment
    if moment is None or moment.is_epoch:
        return False
    prompt = context.words(context.prompt(candidate.step.n))
    day = re.escape(candidate.literal.text[:10])
    return prompt.say(day + r"(?:t\S*)?") and not prompt.say(rf"(?:today|now)\W+(?:is |it is )?{day}")


def _asks_since_last_run(context: Context, candidate: Candidate) -> bool:
    now, moment = context.time_of(candidate.step.n), candidate.moment
    if now is None or moment is None or moment.layout is Layout.OTHER or moment.value.date() > now.date():
        return False
    return context.words_for(candidate.step.n).say(_SINCE_LAST)


def _last_success(context: Context, group: Sequence[Candidate]) -> Answer:
    def fill(candidate: Candidate) -> str:
        assert candidate.moment
        layout = "" if candidate.moment.layout is Layout.TIME else f"|{candidate.moment.layout}"
        as_string = candidate.moment.is_epoch and candidate.literal.whole and not candidate.literal.number
        return context.hole(f"last_success{layout}{'|text' * as_string}")

    fills = tuple(map(fill, group))
    return Answer(f"{fills[0]}: the start of the last passing run", AnswerKind.DATE, fills=fills)


def _distance(context: Context, candidate: Candidate) -> str:
    now, moment = context.time_of(candidate.step.n), candidate.moment
    if now is None or moment is None:
        return ", a fixed date"
    clock = Clock(now, context.skill.zone)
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


def _zone_to_adopt(context: Context, candidates: Sequence[Candidate]) -> str:
    """The zone that the recording's times are in, where the skill has none and no date hole counts on UTC."""
    skill = context.skill
    if skill.meta("timezone") or any(hole.name in BASES for step in skill.steps for hole in step.holes):
        return ""
    moments = [candidate.moment for candidate in candidates if candidate.moment]
    zoned = [moment.value for moment in moments if moment.layout is Layout.TIME and moment.value.tzinfo]
    texts = {context.prompt(candidate.step.n) for candidate in candidates} | {
        as_text(candidate.step.args) for candidate in candidates
    }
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
