"""Finds the literals that deserve a question. Where several overlap, the longest wins."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from reelier_tui.base.values import as_text, value_at
from reelier_tui.compiler.analysis.dates import DateLiteral, find_dates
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
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.origins import Source, sources, told_by_user
from reelier_tui.skill.model import Step

_LONGEST_INPUT = 200
_CODE_KEYS = frozenset({"sql", "jql", "script", "function", "code", "expression", "selector", "pattern", "element"})


class InputReason(Enum):
    """Why a literal that no earlier step gave may be an input."""

    PROMPT = auto()
    LEFT_OUT_CALL = auto()
    ID = auto()
    REPEATED = auto()


class Candidate(NamedTuple):
    """A literal that deserves a question: it has an origin, is a date, or may be an input."""

    step: Step
    literal: Literal
    sources: list[Source]
    moment: DateLiteral | None = None
    why: InputReason | None = None


def find_candidates(context: Context, claims: Claims) -> list[Candidate]:
    """The candidates that are neither claimed nor kept, in the order of the file, and then their further uses."""
    steps = [step for step in context.skill.steps if not claims.has_step(step.n)]
    reasons = _input_reasons(context, claims)
    candidates = []
    for step in steps:
        own = _candidates_in(context, claims, step, reasons)
        order = {literal.location: index for index, literal in enumerate(context.literals(step))}
        candidates += sorted(
            own, key=lambda candidate: (order.get(candidate.literal.location, 0), candidate.literal.start)
        )
    candidates += _in_folding_steps(context, claims, candidates)
    for candidate in candidates:
        claims.count_question(candidate.step.n, candidate.literal.location)
    return [candidate for candidate in candidates if claims.is_open(candidate.step, candidate.literal)]


def _in_folding_steps(context: Context, claims: Claims, found: Sequence[Candidate]) -> list[Candidate]:
    """The further uses of an input, where all the steps that may fold into one have it. One answer then settles it."""
    inputs = {
        (one.literal.key, one.literal.text): one.why
        for one in found
        if one.why not in (None, InputReason.LEFT_OUT_CALL) and claims.is_open(one.step, one.literal)
    }
    alike: dict[object, list[Step]] = {}
    for step in context.skill.steps if inputs else ():
        if claims.has_step(step.n):
            alike.setdefault((step.server, step.tool), []).append(step)
    more = []
    for steps in alike.values():
        uses = [(step, one) for step in steps for one in context.literals(step) if one.whole]
        counts = Counter((one.location, one.text) for _, one in uses)
        for step, one in uses:
            is_shared = counts[one.location, one.text] == len(steps) > 1 and not is_small_number(one.text)
            if is_shared and (why := inputs.get((one.key, one.text))) and not sources(context, step, one):
                more.append(Candidate(step, one, [], why=why))
    return sorted(more, key=lambda candidate: candidate.step.n)


def dates_in(context: Context, step: Step) -> list[DateLiteral]:
    recorded = context.time_of(step.n)
    return [moment for part in stretches(step.args, http=step.is_http) for moment in find_dates(part, recorded)]


def _candidates_in(context: Context, claims: Claims, step: Step, reasons: dict[str, InputReason]) -> list[Candidate]:
    moments = dates_in(context, step)
    taken: dict[object, list[Candidate]] = {}
    dates: dict[object, list[Literal]] = {}
    for moment in moments:
        dates.setdefault(moment.literal.location, []).append(moment.literal)

    def is_free(literal: Literal) -> bool:
        return not any(literal.overlaps(candidate.literal) for candidate in taken.get(literal.location, ()))

    def take(candidate: Candidate) -> None:
        taken.setdefault(candidate.literal.location, []).append(candidate)

    for literal in context.literals(step) if step.n in context.positions else ():
        if claims.is_reported(step.n, literal):
            continue
        # A file's name may hold a date. A part of a date is never a value.
        cuts_date = any(
            literal.overlaps(date) and not (literal.start <= date.start and len(literal.text) > len(date.text))
            for date in dates.get(literal.location, ())
        )
        if not cuts_date and is_free(literal) and (found := sources(context, step, literal)):
            take(Candidate(step, literal, found))
    for moment in moments:
        if is_free(moment.literal):
            take(Candidate(step, moment.literal, sources(context, step, moment.literal), moment))
    for literal in context.literals(step):
        if is_free(literal) and (why := _why_input(context, step, literal, reasons)):
            take(Candidate(step, literal, [], why=why))
    return [candidate for candidates in taken.values() for candidate in candidates]


def _input_reasons(context: Context, claims: Claims) -> dict[str, InputReason]:
    """For each whole argument that may be an input, why. The same value elsewhere is the same input."""
    reasons = {text: InputReason.REPEATED for text in context.defaults.values() if isinstance(text, str)}
    uses: Counter[str] = Counter()
    for step in context.skill.steps:
        whole = [literal for literal in context.literals(step) if literal.whole and _could_be_input(step, literal)]
        if not claims.has_step(step.n):
            uses.update({literal.text for literal in whole if not literal.number and not _is_url(step, literal)})
        reasons.update((literal.text, why) for literal in whole if (why := _own_reason(context, step, literal)))
    repeated = {
        text: InputReason.REPEATED for text, count in uses.items() if count > 1 and len(text) > 2 and " " not in text
    }
    return {text: why for text, why in (repeated | reasons).items() if not is_small_number(text)}


def _why_input(context: Context, step: Step, literal: Literal, reasons: dict[str, InputReason]) -> InputReason | None:
    if not _could_be_input(step, literal):
        return None
    if not (literal.whole or literal.key) and _has_spaces(step, literal):
        # Running text gets a hole only for a whole id that is an input anyway.
        return reasons.get(literal.text) if is_hard_id(literal.text) else None
    if literal.text in reasons and (literal.whole or literal.key or is_distinctive(literal.text)):
        return reasons[literal.text]
    if not literal.whole and "/" in literal.text and all(part in reasons for part in literal.text.split("/")):
        return None
    return _own_reason(context, step, literal)


def _could_be_input(step: Step, literal: Literal) -> bool:
    text = literal.text
    if len(text) > _LONGEST_INPUT or "\n" in text or text.lower() in COMMON_VALUES:
        return False
    if step.is_http and literal.location[0] == "headers":
        return literal.whole and is_id_key(literal.key)
    option = is_option_key(literal.key) or is_option_key(key_of(literal.location))
    return (is_hard_id(text) or not option) and _CODE_KEYS.isdisjoint(key_words(literal.key)[-1:])


def _own_reason(context: Context, step: Step, literal: Literal) -> InputReason | None:
    text = literal.text
    if literal.whole:
        is_id = (is_id_key(literal.key) and " " not in text) or is_hard_id(text)
    else:
        numbered = text.isdigit() and is_id_key(literal.key) and (len(text) > 1 or literal.location == ("url",))
        is_id = is_hard_id(text) or numbered
    # In a URL or a query, a plain word of the prompt is mostly the API's own: /issues, is:open.
    stands_out = literal.whole or is_id or (literal.key and (not text.islower() or is_distinctive(text)))
    if stands_out and (len(text) > 1 or is_id) and told_by_user(context, step, literal):
        return InputReason.PROMPT
    if text in context.evidence.outside and (is_id or (literal.whole and is_distinctive(text))):
        return InputReason.LEFT_OUT_CALL
    return InputReason.ID if is_id else None


def _has_spaces(step: Step, literal: Literal) -> bool:
    return " " in as_text(value_at(step.args, literal.location))


def _is_url(step: Step, literal: Literal) -> bool:
    return step.is_http and literal.location == ("url",)
