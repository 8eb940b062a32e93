"""Makes an idempotency key or a request id that the client made up new for each call.

A server answers a key that it has seen with its first answer, so a replay would pass and do nothing.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.values import MISSING, as_text, leaves, value_at
from reelier_tui.compiler.analysis.heuristics import key_words
from reelier_tui.compiler.analysis.literals import Literal
from reelier_tui.compiler.questions.claims import Claims, keep_mark
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import LAST, Answer, AnswerKind, NewInput, Question, QuestionKind, Undecided
from reelier_tui.compiler.questions.origins import occurrences_of, told_by_user
from reelier_tui.safety.secret_names import looks_random
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import argument_path

_IDEMPOTENCY = re.compile(
    r"(?:idempoten(?:cy|ce|t)|dedup(?:e|lication))(?:key|token|id)?$|client(?:mutation|msg|message|request)id$"
)
_REQUEST_ID = re.compile(r"(?:request|req|correlation|invocation)(?:id|uuid)$")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_HASHED = re.compile(r"\w{8}-\w{4}-[35]\w{3}-\w{4}-\w{12}|[0-9a-f]{40}|[0-9a-f]{64}", re.IGNORECASE)
_IN_FORM = re.compile(r'name="([\w.-]+)"\r?\n\r?\n\Z')


class _Key(NamedTuple):
    step: Step
    literal: Literal
    guards_write: bool
    """Whether a server may refuse to do a second write that has it."""
    is_plain: bool
    """Whether its name and place leave no doubt about what it is for."""


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    """One question for each made-up key. The compiler answers it unless the recording leaves a doubt."""
    groups: dict[str, list[_Key]] = {}
    for step in context.skill.steps:
        for key in _keys(context, claims, step) if context.recorded(step.n) else ():
            groups.setdefault(key.literal.text, []).append(key)
    if not groups:
        return
    uses: dict[str, dict[object, tuple[Step, Literal]]] = {}
    for step in context.skill.steps:
        for literal in context.literals(step):
            if literal.text in groups and claims.is_open(step, literal):
                uses.setdefault(literal.text, {})[literal.use(step.n)] = step, literal
    for text, keys in groups.items():
        yield _question(context, claims, keys, list(uses[text].values()))


def _keys(context: Context, claims: Claims, step: Step) -> Iterator[_Key]:
    taken: list[Literal] = []
    # A UUID comes first, so that `order-<uuid>` keeps its prefix.
    candidates = (one for one in context.literals(step) if _is_random(one.text))
    for literal in sorted(candidates, key=lambda one: not _UUID.fullmatch(one.text)):
        in_header = "headers" in literal.location[:-1]
        name = re.sub(r"[\W_]", "", _name(step, literal)).lower()
        is_write, is_key = step.effect is not Effect.READ, bool(_IDEMPOTENCY.search(name))
        is_id = bool(_REQUEST_ID.search(name)) if in_header else name == "requestid" and _may_name_itself(step)
        if not (is_key or is_id) or any(literal.overlaps(other) for other in taken):
            continue
        taken.append(literal)
        if claims.is_open(step, literal) and _is_made_up(context, step, literal):
            yield _Key(step, literal, is_write and (is_key or not in_header), is_key or in_header)


def _is_random(text: str) -> bool:
    return bool(_UUID.fullmatch(text) or (re.fullmatch(r"[\w-]+", text) and looks_random(text)))


def _name(step: Step, literal: Literal) -> str:
    """What the call names a value: its header or key, or its field in a query or a form."""
    if literal.key:
        return literal.key
    text = as_text(value_at(step.args, literal.location))
    if field := _IN_FORM.search(text[max(0, literal.start - 80) : literal.start]):
        return field[1]
    return str(literal.location[-1]) if re.fullmatch(r"[\w:.-]+", text) else ""


def _may_name_itself(step: Step) -> bool:
    """Whether an argument `request_id` may be the call's own. In `approve_request` it names a thing."""
    action = str(step.args["url"]).partition("?")[0] if step.is_http else " ".join(key_words(step.tool))
    others = sum(1 for location, _ in leaves(step.args) if location[0] not in ("url", "headers"))
    return step.effect is not Effect.READ and "request" not in action.lower() and (step.is_http or others > 1)


def _is_made_up(context: Context, step: Step, literal: Literal) -> bool:
    if literal.text in context.evidence.outside or told_by_user(context, step, literal):
        return False
    return not occurrences_of(context, step, literal)


def _question(context: Context, claims: Claims, keys: Sequence[_Key], uses: Sequence[tuple[Step, Literal]]) -> Question:
    step, literal, *_ = keys[0]
    for user, one in uses:
        claims.claim_report(user.n, one.location, [(one.start, one.end)])
    path, fresh = argument_path(literal.location), context.hole("run.uuid")
    # `run.uuid` differs from call to call, so it cannot tie a retry or a lookup to the first call.
    is_shared = len({user.n for user, _ in uses}) > 1 and (
        len(uses) > len(keys) or any(key.guards_write for key in keys)
    )
    text, in_doubt = f"Step {step.n} has a key in its {path} that the client made up.", True
    if is_shared:
        text += " Another step uses the same one."
    elif len(uses) > len(keys):
        text += " The call also uses it under another name."
    elif _HASHED.fullmatch(literal.text) and keys[0].guards_write:
        text += " It may be a hash, meant to stay the same for the same content."
    elif not all(key.is_plain for key in keys):
        text += " It may name the call itself, or something that exists."
    else:
        in_doubt = False
    answers = [] if is_shared else [Answer(f"New for each call: {fresh}", AnswerKind.FRESH, 1, (fresh,) * len(uses))]
    if in_doubt:
        name = claims.claim_name(("request id", literal.text), ["request_key"])
        hole, inputs = context.hole(name), (NewInput(name, MISSING),)
        answers.append(Answer(f"A required input {hole}", AnswerKind.REQUIRED, 2, (hole,) * len(uses), inputs=inputs))
    places = [(user.n, argument_path(one.location)) for user, one in uses]
    marks = tuple(keep_mark(one.location, one.text, alone=one.whole) for _, one in uses)
    return Question(
        f"{step.title}/{path}/(key)",
        step.n,
        QuestionKind.REQUEST_ID,
        text,
        tuple(one.use(user.n) for user, one in uses),
        answers=(*answers, Answer("Keep it as it is", AnswerKind.KEEP, LAST, marks=marks)),
        certain=not in_doubt,
        needs_person=in_doubt,
        blocks=tuple(Undecided(*place) for place in dict.fromkeys(places)),
    )
