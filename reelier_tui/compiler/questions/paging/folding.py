"""The edit that turns a run of pages into one step with `pages`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import bound
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Argument, Bullet, NewOutput
from reelier_tui.compiler.questions.paging.last_page import page_checks
from reelier_tui.compiler.questions.paging.page import Page, items_of
from reelier_tui.compiler.questions.paging.parameters import Arguments, Form, Role
from reelier_tui.compiler.questions.paging.runs import Run
from reelier_tui.skill.bullets.pages import MAX_PAGES, Style
from reelier_tui.skill.checks import Bind, read_bind
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.step_calls import makes

_GROWTH = 4


def can_fold(context: Context, run: Run) -> bool:
    """Whether one step can stand for the run, with every later step still getting the values that it got."""
    first, parameter = run.first.step, run.scheme.parameter
    if parameter and not run.pages[1:] and any(holes_in(parameter.value(first.args) or "")):
        return False
    # An edit to a later page would be lost.
    if any(page.step.conditions != first.conditions or not makes(page.step, page.call.args) for page in run.pages[1:]):
        return False
    return all(_for_all_pages(context, run, page, bind) for page, bind in _needed(context, run))


def folded(context: Context, claims: Claims, family: Sequence[Run]) -> Answer:
    """The answer that folds each run. All get the same bullet and template, so that a loop can fold them in turn."""
    scheme = family[0].scheme
    name = _name(context, claims, family[0])
    # Room to grow, for a list that is already near the usual limit.
    room = _GROWTH * max(len(run.pages) for run in family)
    paging = scheme.bullet(name) + f", max {room}" * (room > MAX_PAGES)
    bullets: list[Bullet] = []
    arguments, outputs, removes = [], [], []
    for run in family:
        step = run.first.step
        bullets.append(Bullet(step.n, "pages", paging))
        if scheme.parameter:
            arguments.append(Argument(step.n, (), _template(context, run, name)))
        items, binding = bound(context, claims, replace(run.listing, step=step.n))
        bullets += binding
        moved = (_for_all_pages(context, run, *one) for one in _needed(context, run) if one[0] is not run.first)
        bullets += [Bullet(step.n, "bind", text) for text in moved if text]
        outputs += _moved_output(context, run, items)
        removes += _outdated(context, run, items)
    return Answer(
        f"Read every page: {paging}",
        AnswerKind.PAGES,
        1,
        bullets=tuple(bullets),
        arguments=tuple(arguments),
        outputs=tuple(outputs),
        removes=tuple(removes),
        drops=tuple(page.step.n for run in family for page in run.pages[1:]),
    )


def _name(context: Context, claims: Claims, run: Run) -> str:
    """The name of the page's number or cursor. It holds within its step, so all steps share it."""
    style, parameter = run.scheme.style, run.scheme.parameter
    if not parameter:
        return ""
    name = "cursor" if style is Style.CURSOR else "page" if parameter.role is Role.PAGE else "offset"
    if any(step.pages and step.pages.name == name for step in context.skill.steps):
        return name
    return claims.claim_name(("pages", name), [name, f"{name}_at"])


def _template(context: Context, run: Run, name: str) -> Arguments:
    parameter, args = run.scheme.parameter, run.first.step.args
    assert parameter
    in_form = parameter.form is Form.PAIR and not (run.first.step.is_http and parameter.location == ("url",))
    is_encoded = in_form and run.scheme.style is Style.CURSOR
    return parameter.filled(args, context.hole(name + "|url" * is_encoded, typed=run.scheme.typed))


def _readers(context: Context) -> dict[tuple[int, str], set[int]]:
    """For each step's bind, the steps that read it."""
    found: dict[tuple[int, str], set[int]] = {}
    for reader, sources in context.skill.sources.items():
        for name, n in sources.items():
            found.setdefault((n, name), set()).add(reader)
    return found


def _needed(context: Context, run: Run) -> Iterator[tuple[Page, Bind]]:
    """The binds of a run's steps that a step outside it reads."""
    readers, own = context.cached("bind readers", lambda: _readers(context)), {page.step.n for page in run.pages}
    for page in run.pages:
        yield from ((page, bind) for bind in page.step.binds if readers.get((page.step.n, bind.name), set()) - own)


def _for_all_pages(context: Context, run: Run, page: Page, bind: Bind) -> str | None:
    """The bind that gives from all the pages what this one gave from its own. None if there is none."""
    if not run.pages[1:]:
        return bind.text
    scope = context.scope_after(page.step.n)
    items = [items_of(context, run.listing, one.call) or [] for one in run.pages]
    results = [one.call.result for one, own in zip(run.pages, items, strict=True) if own]
    # A position on a later page counts on from the pages before it.
    before = sum(map(len, items[: run.pages.index(page)]))
    position = rf"(= *{re.escape(run.first.path)})(?:\.([0-9]+)|\[([0-9]+)\])"
    text = re.sub(position, lambda at: f"{at[1]}.{before + int(at[2] or at[3])}", bind.text, count=1)
    try:
        together = read_bind(text).value_of_pages(results, scope)
    except ReelierError:
        return None
    return text if together == scope.values.get(bind.name, MISSING) else None


def _moved_output(context: Context, run: Run, name: str) -> list[NewOutput]:
    """The whole list as an output, where only a later page was one."""
    shown = [
        (page, output)
        for page in run.pages
        for output in context.skill.outputs
        if any(bind.name == output.source.name and bind.every for bind in page.step.binds)
    ]
    if not shown or shown[0][0] is run.first:
        return []
    return [NewOutput(name, max((output.fields for _, output in shown), key=len))]


def _outdated(context: Context, run: Run, items: str) -> list[int]:
    """The lines of the first step that hold only of one page, or that only led to the next."""
    step, scope = run.first.step, context.scope_after(run.first.step.n)
    later = [page.call.result for page in run.pages[1:] if items_of(context, run.listing, page.call)]
    lines = [check.line for check in page_checks(run.first)]
    lines += [check.line for check in step.checks if check.path.text == run.scheme.path]
    # A command's output seldom shows a status.
    of_data = (check for check in step.checks if check.path.root != "status" or any(page.status for page in later))
    lines += [check.line for check in of_data if not all(check.evaluate(page, scope).ok for page in later)]
    readers = context.cached("bind readers", lambda: _readers(context))
    kept = {items, *(bind.name for _, bind in _needed(context, run)), *(o.source.name for o in context.skill.outputs)}
    lines += [bind.line for bind in step.binds if (step.n, bind.name) in readers and bind.name not in kept]
    return sorted(set(lines))
