"""Asks about a read that relies on an earlier write, with no bind between them."""

from collections.abc import Iterator

from reelier_tui.base.values import leaves
from reelier_tui.compiler.analysis.heuristics import (
    COMMON_VALUES,
    is_distinctive,
    is_id_key,
    is_name_key,
    is_option_key,
    key_words,
    shown,
)
from reelier_tui.compiler.analysis.literals import key_of
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.model import (
    Answer,
    AnswerKind,
    Bullet,
    Question,
    QuestionKind,
    is_declined,
    keep_step,
)
from reelier_tui.safety.words import word_set
from reelier_tui.skill.holes import sole_hole
from reelier_tui.skill.model import Effect, Step

_MOVES_PAGE = word_set("navigate goto click type fill press select hover drag scroll submit tap")
_READS_PAGE = word_set("browser page snapshot screenshot console dom tab playwright puppeteer")


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    skill = context.skill
    if all(step.effect is Effect.READ for step in skill.steps):
        return
    written: dict[tuple[str | None, str], int] = {}
    read_before: set[tuple[str | None, str]] = set()
    moved: dict[str | None, int] = {}
    behind: dict[int, int] = {}
    for step in skill.steps:
        # The latest write that it already waits for, directly or through others.
        behind[step.n] = max(
            (behind[n] if skill.step(n).effect is Effect.READ else n for n in skill.dependencies(step)), default=0
        )
        subjects = _subjects(claims, step)
        words = key_words(step.tool)
        if step.effect is not Effect.READ:
            if not has_unknown_effect(step):
                # What every step shares, such as the repository, is the setting and not the thing written.
                written.update(
                    {key: step.n for key, specific in subjects.items() if specific or key not in read_before}
                )
                if not _MOVES_PAGE.isdisjoint(words) and (not _READS_PAGE.isdisjoint(words) or "navigate" in words):
                    moved[step.server] = step.n
            continue
        read_before.update(subjects)
        # One that is bound to a write already waits for writes to be allowed.
        found = [(written[key], key[1]) for key in subjects if key in written and not behind[step.n]]
        shared = max(found, default=(0, ""))
        if step.server in moved and not _READS_PAGE.isdisjoint(words):
            write, text = moved[step.server], f"Step {step.n} reads the page as step {moved[step.server]} left it."
        else:
            write, text = shared[0], f"Step {step.n} reads {shown(shared[1])} after step {shared[0]} wrote to it."
        if write > behind[step.n] and not is_declined(step, QuestionKind.NEEDS) and not claims.has_step(step.n):
            needs = Answer(
                f"Skip it whenever step {write} is skipped",
                AnswerKind.NEEDS,
                1,
                bullets=(Bullet(step.n, "needs", str(write)),),
            )
            answers = (needs, keep_step(step.n, QuestionKind.NEEDS, "Run it either way"))
            yield Question(
                f"{step.title}/(needs)",
                step.n,
                QuestionKind.NEEDS,
                f"{text} Writes are skipped unless allowed.",
                answers=answers,
            )


def _subjects(claims: Claims, step: Step) -> dict[tuple[str | None, str], bool]:
    """The values that a step is about, by server. Each maps to whether it names one thing, such as a path or id."""
    found = {}
    for location, leaf in leaves(step.args):
        key = key_of(location)
        if not isinstance(leaf, str) or is_option_key(key) or leaf.lower() in COMMON_VALUES or location[0] == "headers":
            continue
        if claims.has_secret(step.n, location):
            continue
        if len(leaf) > 2 and (is_id_key(key) or is_name_key(key) or is_distinctive(leaf) or sole_hole(leaf)):
            found[step.server, leaf.partition("?")[0] if step.is_http else leaf] = key in ("path", "key", "url", "id")
    return found
