"""The answer that binds a value from an earlier result, and the name of its variable."""

import re

from reelier_tui.base.values import MISSING, parse_json
from reelier_tui.compiler.analysis.heuristics import ID_WORDS, is_hard_id, is_id_key, nouns
from reelier_tui.compiler.analysis.literals import Literal, key_of
from reelier_tui.compiler.analysis.naming import names_for, snake
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors import regex_anchors
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.coincidences import field_name, owners_of
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Bullet, deciding
from reelier_tui.compiler.questions.origins import Source, is_direct, is_shown
from reelier_tui.skill.model import Effect

_CODE_KEYS = ("code", "script", "command", "cmd", "function", "expression")


def bind_answer(
    context: Context,
    claims: Claims,
    source: Source,
    literal: Literal,
    numbers: list[bool],
    rank: int,
    named_after: Source | None = None,
    *,
    is_chosen: bool = False,
) -> Answer:
    """The answer that binds the value from `source`.

    `numbers` says for each use whether it is a JSON number. Alternatives share the name of `named_after`.
    One that `is_chosen` over a better one, or that the recording does not show, is marked as a person's decision.
    """
    expression, seen = source.expression, source.occurrence
    if any(numbers) and isinstance(seen.leaf, str) and parse_json(literal.text) is not MISSING:
        expression += "|number"
    bullets = []
    if not (name := context.bound_as(source.step, expression)):
        name = new_name(context, claims, named_after or source, literal, numbers)
        bullets.append(Bullet(source.step, "bind", f"{name} = {expression}"))
        if is_chosen or not is_shown(source):
            bullets.append(deciding(source.step, name))
        is_in_code = not literal.whole and key_of(literal.location) in _CODE_KEYS and is_hard_id(literal.text)
        if (
            is_in_code
            and isinstance(seen.leaf, str)
            and seen.span is None
            and not context.skill.step(source.step).pages
        ):
            # It goes into code as it is, so it must stay as harmless as an id.
            bullets.append(Bullet(source.step, "assert", f"{source.expression} matches /^[\\w.:-]+$/"))
        asserted = any(check.path.text == source.expression for check in context.skill.step(source.step).checks)
        if is_direct(source) and not asserted and not is_in_code:
            # A bind takes null without complaint, and the next call would be sent with it.
            bullets.append(Bullet(source.step, "assert", f"{source.expression} is set"))
    fills = tuple(context.hole(name, typed=number) for number in numbers)
    label = f"{context.hole(name)} from step {source.step}: {source.meaning}"
    return Answer(label, AnswerKind.BIND, rank, fills, bullets=tuple(bullets))


def new_name(context: Context, claims: Claims, source: Source, literal: Literal, numbers: list[bool]) -> str:
    """Claims a name for a new bind. Where the plain name is taken or vague, the selecting value is put before it."""
    seen = source.occurrence
    names = bind_names(context, seen, literal)
    chosen_by = next((value for value in source.basis.values if re.fullmatch(r"[A-Za-z][A-Za-z _-]{1,24}", value)), "")
    if names and chosen_by:
        names.insert(0 if names[0] in ID_WORDS else 1, f"{snake(chosen_by)}_{names[0]}")
    return claims.claim_name(("bind", source.step, seen.path, seen.span, any(numbers)), names)


def bind_names(context: Context, seen: Occurrence, literal: Literal) -> list[str]:
    """Candidate names for a variable that holds the occurrence, best first."""
    field = field_name(seen) if seen.span is None else ""
    anchor = seen.span and regex_anchors.anchor_for(context.text(seen.leaf), seen.span)
    owners = [anchor.label if anchor else "", *owners_of(context, seen)]
    telling = is_id_key(literal.key) and nouns(literal.key) and literal.whole
    names = [*names_for(literal.key or "id", *owners)] if telling or not field else []
    names += names_for(field, *owners) if field else []
    if not literal.whole and re.fullmatch(r"[^/@]+\.[a-z]{2,4}", literal.text) and literal.key.endswith("_id"):
        names.insert(0, "file_name")
    created = context.skill.step(context.step_at[seen.position]).effect is not Effect.READ
    return [*names[:1], *(f"new_{name}" for name in names[:1] if created), *names[1:]]
