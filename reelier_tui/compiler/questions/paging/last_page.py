"""The assertion that a page is its list's last, for a step that cannot go on to the next."""

import re

from reelier_tui.compiler.questions.paging.page import Page
from reelier_tui.compiler.questions.paging.parameters import is_sql
from reelier_tui.skill.checks import Check
from reelier_tui.skill.model import Step
from reelier_tui.skill.paging.not_cut import NotCut

USUAL_SIZES = (10, 20, 25, 30, 50, 100, 200, 250, 500, 1000)
"""The page sizes that servers choose when a call names none."""
_LOWEST_CAP = 50
"""From this size on, a server may send fewer items than it was asked for."""


def not_cut(page: Page, most: int) -> str:
    """The assertion for a page. `most` is the longest page of its kind, so the server's own size is no smaller."""
    sizes = ", ".join(map(str, _full_sizes(page, most)))
    return f"{page.whole_path} is not cut" + f" at {sizes}" * bool(sizes)


def why_cut(page: Page) -> str:
    """Why the recorded page may not be the last, or "" if it is."""
    return NotCut(_full_sizes(page, len(page.items))).doubt(page.call.result, page.items)


def _full_sizes(page: Page, most: int) -> tuple[int, ...]:
    """The lengths at which the page would be full. None are needed where the result says whether more follow."""
    signs = page.signs
    if signs.more or signs.next_page or (signs.total and not page.limit and not signs.total.path.endswith(".count")):
        return ()
    if page.limit:
        caps = () if is_sql(page.call.args) else USUAL_SIZES
        return *(size for size in caps if max(most, _LOWEST_CAP) <= size < page.limit), page.limit
    return tuple(size for size in USUAL_SIZES if size >= most)


def is_guarded(step: Step) -> bool:
    return any(isinstance(check.test, NotCut) for check in step.checks)


def page_checks(page: Page) -> list[Check]:
    """The step's assertions that hold only of one page: of what it says about the rest, or of its length."""
    signs = page.signs
    about_rest = {sign.path for sign in (signs.more, signs.next_page, signs.next_cursor) if sign}
    counts = "|".join(re.escape(sign.path) for sign in (signs.total, signs.page_count) if sign)
    bounded = rf"(?:{re.escape(page.path)}(?:\s+length|\|count|\.length){'|' * bool(counts)}{counts})\s*(?:<|==|!=)"
    return [
        check
        for check in page.step.checks
        if isinstance(check.test, NotCut)
        or (check.path.text in about_rest and not check.text.endswith(" is boolean"))
        or re.match(bounded, check.text)
    ]
