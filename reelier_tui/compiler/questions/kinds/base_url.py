"""Offers to make the base URL an input, where a recording was made against a host that is not the real one."""

import ipaddress
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from reelier_tui.base.values import leaves
from reelier_tui.compiler.analysis.literals import Use
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import (
    Answer,
    AnswerKind,
    NewInput,
    Question,
    QuestionKind,
    is_declined,
    keep_step,
)
from reelier_tui.compiler.questions.value_answers import step_list
from reelier_tui.skill.model import Step

_BASE = re.compile(r"https?://(?:[\w.-]+|\[[0-9A-Fa-f:]+\])(?::\d+)?(?=[/?#]|\Z)")
_STAGES = re.compile(r"(?:staging|stage|stg|dev|develop|development|test|testing|qa|uat|sandbox|preview|preprod)\d*")


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    """At most one question, for the base that most recorded steps share. "Accept all" leaves it: nothing is amiss."""
    steps = [step for step in context.skill.steps if step.is_http]
    if any(is_declined(step, QuestionKind.BASE_URL) for step in steps):
        return
    by_base: dict[str, list[Step]] = {}
    for step in steps:
        if (found := _BASE.match(step.args["url"])) and _is_rehearsal(found[0]):
            by_base.setdefault(found[0], []).append(step)
    base, sharing = max(by_base.items(), key=lambda pair: len(pair[1]), default=("", []))
    if sum(len(context.positions.get(step.n, ())) for step in sharing) < 2:
        return
    uses = tuple(use for step in sharing for use in _uses(step, base))
    known = context.input_with(base)
    name = known or claims.claim_name("base URL", ["base_url"])
    inputs = () if known else (NewInput(name, base),)
    hole, first = context.hole(name), sharing[0]
    answers = (
        Answer(f"An input {hole}, with this as its default", AnswerKind.INPUT, 1, (hole,) * len(uses), inputs=inputs),
        keep_step(first.n, QuestionKind.BASE_URL, "Always this host"),
    )
    text = (
        f"{step_list([step.n for step in sharing])}: {base} looks like a test host. Should the skill run elsewhere too?"
    )
    yield Question("(base URL)", first.n, QuestionKind.BASE_URL, text, uses, answers=answers, needs_person=True)


def _is_rehearsal(base: str) -> bool:
    """Whether a host is this machine, on a private network, or named for a stage before production."""
    try:
        host = urlsplit(base).hostname or ""
    except ValueError:
        return False
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        # The last two labels are the owner's name, as in dev.to.
        words = re.split(r"[.-]", ".".join(host.split(".")[:-2]))
        return host.rpartition(".")[2] in ("localhost", "local") or any(map(_STAGES.fullmatch, words))


def _uses(step: Step, base: str) -> Iterator[Use]:
    """The base in the URL, and in headers such as Origin and Referer, which a server compares with its own."""
    for location, leaf in leaves(step.args):
        found = _BASE.match(leaf) if isinstance(leaf, str) and location[0] in ("url", "headers") else None
        if found and found[0] == base:
            yield Use(step.n, location, *found.span())
