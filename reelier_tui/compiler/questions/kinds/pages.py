"""Asks about a list that was read page by page, and about one that may have more pages than were read."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from reelier_tui.base.text import plural
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Bullet,
    Question,
    QuestionKind,
    declining,
    is_declined,
)
from reelier_tui.compiler.questions.paging.extent import Extent, extent
from reelier_tui.compiler.questions.paging.folding import can_fold, folded
from reelier_tui.compiler.questions.paging.last_page import USUAL_SIZES, is_guarded, not_cut, page_checks, why_cut
from reelier_tui.compiler.questions.paging.page import Page, page_of
from reelier_tui.compiler.questions.paging.runs import Run, guessed, has_ended, runs
from reelier_tui.compiler.questions.value_answers import step_list
from reelier_tui.skill.bullets.pages import Style
from reelier_tui.skill.model import Effect

_SAMPLE = 10
"""A call that asks for no more items than this, of a list that the request does not name, only takes a look."""


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    reads = (step for step in context.skill.steps if step.effect is Effect.READ and step.n in context.positions)
    pages = [
        page_of(context, step)
        for step in reads
        if not (step.pages or step.until or is_declined(step, QuestionKind.PAGES))
    ]
    left = dict.fromkeys(pages)
    families: dict[tuple[Hashable, Hashable, bool], list[Run]] = {}
    for run in runs(context, pages):
        wanted, ended = extent(context, run.first), has_ended(context, run, USUAL_SIZES)
        if len(run.pages) == 1 and (wanted is Extent.PART or not (ended or _is_worth_asking(run.first, wanted))):
            continue
        if can_fold(context, run):
            families.setdefault((run.first.kind, run.scheme, ended or wanted is Extent.ALL), []).append(run)
        for page in run.pages if can_fold(context, run) else run.pages[:-1]:
            del left[page]
    for (*_, is_shown), family in families.items():
        yield _about_runs(context, claims, family, is_shown=is_shown)
    yield from _about_single_pages(context, claims, list(left))


def _about_runs(context: Context, claims: Claims, family: Sequence[Run], *, is_shown: bool) -> Question:
    """One question for the lists that are paged in one way. `is_shown` says that the job needs them to their end."""
    first = family[0].first
    steps = sorted(page.step.n for run in family for page in run.pages)
    declined = tuple(declining(n, QuestionKind.PAGES) for n in steps)
    these = "these pages" if steps[1:] else "this page"
    answers = [folded(context, claims, family), Answer(f"Read only {these}", AnswerKind.KEEP, LAST, bullets=declined)]
    count = max(len(run.pages) for run in family)
    text = f"{step_list(steps)} read{'' if steps[1:] else 's'} {plural(count, 'page')} of {first.about or 'a list'}"
    if is_shown:
        text += ". Another day there may be more pages."
        claims.claim_steps(steps)
    else:
        text += ", and stopped before the end of the list. Does the job need all of it?"
        answers.sort(key=lambda answer: answer.kind is AnswerKind.PAGES and extent(context, first) is Extent.PART)
    for run in family:
        # A cursor that waits for an answer is bound meanwhile, as any other value of a result is.
        if (parameter := run.scheme.parameter) and (is_shown or run.scheme.style is Style.COUNT):
            for page in run.pages:
                own = (one for one in context.literals(page.step) if one.location == parameter.location)
                text_of = str(parameter.value(page.call.args))
                claims.claim_literals(page.step.n, (one for one in own if one.text == text_of))
    return _question([page for run in family for page in run.pages], text, answers, needs_person=not is_shown)


def _about_single_pages(context: Context, claims: Claims, pages: Sequence[Page]) -> Iterator[Question]:
    """For lists with no known way to the next page: an assertion that this is the last, or else a question."""
    families: dict[Hashable, list[Page]] = {}
    most: dict[Hashable, int] = {}
    for page in pages:
        most[page.kind] = max(most.get(page.kind, 0), len(page.items))
        if page.may_be_paged and not is_guarded(page.step):
            families.setdefault((page.kind, page.task), []).append(page)
    for family in families.values():
        wanted = {page: extent(context, page) for page in family}
        whole = [page for page in family if wanted[page] is not Extent.PART and not page_checks(page)]
        if cut := [page for page in whole if why_cut(page) and _is_worth_asking(page, wanted[page])]:
            yield _about_cut(cut, most[cut[0].kind], _guess(context, claims, cut))
        if guarded := [page for page in whole if not why_cut(page)]:
            bullets = tuple(Bullet(page.step.n, "assert", not_cut(page, most[page.kind])) for page in guarded)
            steps = [page.step.n for page in guarded]
            text = f"{step_list(steps)} may get only the first page of {guarded[0].about or 'a list'} on another day."
            answer = Answer("Fail the step when the list may be cut", AnswerKind.ASSERT, 1, bullets=bullets)
            yield replace(_question(guarded, text, [answer, _one_page(guarded)]), certain=True)


def _about_cut(pages: Sequence[Page], most: int, guess: Sequence[Answer]) -> Question:
    first = pages[0]
    bullets = tuple(Bullet(page.step.n, "assert", not_cut(page, most)) for page in pages)
    label = "It needs all: fail the step while the list may be cut, until it has pages or a higher limit"
    text = (
        f"{step_list([page.step.n for page in pages])} may have read only a part of {first.about or 'a list'}:"
        f" it got {why_cut(first)}. The recording does not show how to ask for the next page."
    )
    answers = [*guess, Answer(label, AnswerKind.ASSERT, 3, bullets=bullets), _one_page(pages)]
    return _question(pages, text, answers, needs_person=True)


def _guess(context: Context, claims: Claims, pages: Sequence[Page]) -> list[Answer]:
    """The answer that pages in the usual way. A server that ignores the new argument fails the step."""
    family = [run for page in pages if (run := guessed(page)) and can_fold(context, run)]
    if len(family) < len(pages) or not (parameter := family[0].scheme.parameter):
        return []
    answer = folded(context, claims, family)
    return [replace(answer, label=f"{answer.label}, if the server takes {parameter.key} in that way", rank=2)]


def _one_page(pages: Sequence[Page]) -> Answer:
    bullets = tuple(declining(page.step.n, QuestionKind.PAGES) for page in pages)
    return Answer("The first page is enough", AnswerKind.KEEP, LAST, bullets=bullets)


def _is_worth_asking(page: Page, wanted: Extent) -> bool:
    """Whether the job may need more than the full page that the agent was content with."""
    if wanted is not Extent.UNSAID:
        return wanted is not Extent.PART
    return page.size is None or page.size > _SAMPLE


def _question(pages: Sequence[Page], text: str, answers: Sequence[Answer], *, needs_person: bool = False) -> Question:
    step = pages[0].step
    return Question(
        f"{step.title}/(pages)",
        step.n,
        QuestionKind.PAGES,
        text,
        answers=tuple(answers),
        needs_person=needs_person,
        other_steps=tuple(sorted(page.step.n for page in pages[1:])),
    )
