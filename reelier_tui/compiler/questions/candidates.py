"""Finding what is worth a question in each argument. The longest reading of a stretch wins."""

from collections import Counter
from typing import NamedTuple

from reelier_tui.compiler.analysis.dates import Moment, find_moments
from reelier_tui.compiler.analysis.heuristics import (
    COMMON_VALUES,
    is_distinctive,
    is_hard_id,
    is_id_key,
    is_option_key,
    is_small_number,
    key_words,
)
from reelier_tui.compiler.analysis.literals import Literal, key_of, stretches
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.origins import Source, sources, told_by_user
from reelier_tui.skill.model import Step

_LONGEST_INPUT = 200
_CODE_KEYS = frozenset({"sql", "jql", "script", "function", "code", "expression", "selector", "pattern", "element"})


class Place(NamedTuple):
    """A literal in a step, and what is known about it."""

    step: Step
    literal: Literal
    sources: list[Source]
    moment: Moment | None = None
    why: str = ""
    """For one with no origin, why it may be an input: prompt, outside, id or repeated."""


def find_places(survey: Survey) -> list[Place]:
    """In the order of the file."""
    steps = [step for step in survey.skill.steps if step.n not in survey.looped]
    reasons = _input_reasons(survey)
    places = []
    for step in steps:
        own = _places_in(survey, step, reasons)
        order = {literal.location: index for index, literal in enumerate(survey.literals(step))}
        places += sorted(own, key=lambda place: (order.get(place.literal.location, 0), place.literal.start))
    survey.asked.update((place.step.n, place.literal.location) for place in places)
    return [place for place in places if survey.is_open(place.step, place.literal)]


def moments_in(survey: Survey, step: Step) -> list[Moment]:
    recorded = survey.time_of(step.n)
    return [moment for part in stretches(step.args, http=step.is_http) for moment in find_moments(part, recorded)]


def _places_in(survey: Survey, step: Step, reasons: dict[str, str]) -> list[Place]:
    moments = moments_in(survey, step)
    taken: dict[object, list[Place]] = {}
    dates: dict[object, list[Literal]] = {}
    for moment in moments:
        dates.setdefault(moment.literal.location, []).append(moment.literal)

    def is_free(literal: Literal) -> bool:
        return not any(literal.overlaps(place.literal) for place in taken.get(literal.location, ()))

    def take(place: Place) -> None:
        taken.setdefault(place.literal.location, []).append(place)

    for literal in survey.literals(step) if step.n in survey.positions else ():
        # A file's name may hold a date. A part of a date is never a value.
        cuts_date = any(
            literal.overlaps(date) and not (literal.start <= date.start and len(literal.text) > len(date.text))
            for date in dates.get(literal.location, ())
        )
        if not cuts_date and is_free(literal) and (found := sources(survey, step, literal)):
            take(Place(step, literal, found))
    for moment in moments:
        if is_free(moment.literal):
            take(Place(step, moment.literal, sources(survey, step, moment.literal), moment))
    for literal in survey.literals(step):
        if is_free(literal) and (why := _why_input(survey, step, literal, reasons)):
            take(Place(step, literal, [], why=why))
    return [place for places in taken.values() for place in places]


def _input_reasons(survey: Survey) -> dict[str, str]:
    """The whole arguments that may be inputs. Wherever else they stand by themselves, they are the same input."""
    reasons = {text: "repeated" for text in survey.defaults.values() if isinstance(text, str)}
    uses: Counter[str] = Counter()
    for step in survey.skill.steps:
        whole = [literal for literal in survey.literals(step) if literal.whole and _could_be_input(step, literal)]
        if step.n not in survey.looped:
            uses.update({literal.text for literal in whole if not literal.number and not _is_url(step, literal)})
        reasons.update((literal.text, why) for literal in whole if (why := _own_reason(survey, step, literal)))
    repeated = {text: "repeated" for text, count in uses.items() if count > 1 and len(text) > 2 and " " not in text}
    return {text: why for text, why in (repeated | reasons).items() if not is_small_number(text)}


def _why_input(survey: Survey, step: Step, literal: Literal, reasons: dict[str, str]) -> str:
    if not _could_be_input(step, literal):
        return ""
    if literal.text in reasons and (literal.whole or literal.key or is_distinctive(literal.text)):
        return reasons[literal.text]
    if not literal.whole and "/" in literal.text and all(part in reasons for part in literal.text.split("/")):
        return ""
    return _own_reason(survey, step, literal)


def _could_be_input(step: Step, literal: Literal) -> bool:
    text = literal.text
    if len(text) > _LONGEST_INPUT or "\n" in text or text.lower() in COMMON_VALUES:
        return False
    if step.is_http and literal.location[0] == "headers":
        return literal.whole and is_id_key(literal.key)
    option = is_option_key(literal.key) or is_option_key(key_of(literal.location))
    return (is_hard_id(text) or not option) and _CODE_KEYS.isdisjoint(key_words(literal.key)[-1:])


def _own_reason(survey: Survey, step: Step, literal: Literal) -> str:
    text = literal.text
    if literal.whole:
        is_id = (is_id_key(literal.key) and " " not in text) or is_hard_id(text)
    else:
        numbered = text.isdigit() and is_id_key(literal.key) and (len(text) > 1 or literal.location == ("url",))
        is_id = is_hard_id(text) or numbered
    # In a URL or a query, a plain word of the prompt is mostly the API's own: /issues, is:open.
    stands_out = literal.whole or is_id or (literal.key and (not text.islower() or is_distinctive(text)))
    if stands_out and (len(text) > 1 or is_id) and told_by_user(survey, step, literal):
        return "prompt"
    if text in survey.evidence.outside and (is_id or (literal.whole and is_distinctive(text))):
        return "outside"
    return "id" if is_id else ""


def _is_url(step: Step, literal: Literal) -> bool:
    return step.is_http and literal.location == ("url",)
