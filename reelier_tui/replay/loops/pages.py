"""`pages`: repeat a read until its list ends, and bind from all its pages as from one result."""

from functools import partial
from http import HTTPStatus

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.caller import Caller
from reelier_tui.replay.checks import Evaluation, failure
from reelier_tui.replay.errors import NoAnswer
from reelier_tui.replay.loops.loop import Body
from reelier_tui.replay.loops.page_request import page_arguments
from reelier_tui.replay.loops.page_walk import PageWalk
from reelier_tui.skill.bullets.pages import Style
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.paging.own_list import Items, own_list
from reelier_tui.skill.result import Result

_PAST_THE_END = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)


async def all_pages(_: Body, caller: Caller, scope: Scope, item: str) -> Evaluation:
    """The innermost loop. It makes its calls itself, since each one's arguments depend on the last result."""
    reader = _Reader(caller, scope, item)
    try:
        last = await reader.read()
    except NoAnswer as error:
        last = failure(error.fault, caller.progress.redactor.text(str(error)))
    if last.failures:
        return last._replace(failures=tuple(f"page {reader.number}: {text}" for text in last.failures))
    return await caller.check_list(reader.kept, scope, last)


class _Reader:
    def __init__(self, caller: Caller, scope: Scope, item: str) -> None:
        assert caller.step.pages
        self.number = 0
        """Of the page that is being read, from 1."""
        self.kept: list[Result] = []
        """The pages that binds read: the first, and the later ones that are not empty."""
        self._caller = caller
        self._pages = pages = caller.step.pages
        self._scope = scope
        self._item = item
        self._walk = PageWalk(pages, scope)
        self._own_list: Items | None = None
        if pages.style is Style.CURSOR and pages.name in caller.inputs:
            self._walk.position = caller.inputs[pages.name]

    async def read(self) -> Evaluation:
        """Returns the evaluation of the page that failed, or else of the last that had items."""
        caller, walk, pages = self._caller, self._walk, self._pages
        good = Evaluation(None)
        while True:
            self.number += 1
            caller.progress.report(f"{self._item}  page {self.number}".lstrip())
            try:
                arguments = partial(page_arguments, caller.step, pages, walk.position)
                request = caller.fill(self._scope, self._item, arguments, self.number)
            except ReelierError as error:
                return failure(Fault.BAD_REQUEST, caller.progress.redactor.text(error.message))
            result = await caller.fetch(request, await caller.admit(request))
            items = self._items_of(result)
            if walk.may_have_ended and (walk.repeats(items) or result.status in _PAST_THE_END):
                caller.lane.exchanges.pop()
                return good
            is_kept = not self.kept or items != []
            scope = request.scope.with_values({pages.name: walk.position}) if pages.name else request.scope
            last = await caller.check_page(request, result, scope, only_status=not is_kept)
            if last.failures:
                return last
            if is_kept:
                self.kept.append(result)
                good = last
            try:
                if not self._goes_on(result, items, str(request.args.get("url", ""))):
                    return good
            except ReelierError as error:
                caller.lane.exchanges[-1] = caller.lane.exchanges[-1]._replace(ok=False)
                return failure(Fault.PAGES, caller.progress.redactor.text(error.message))

    def _items_of(self, result: Result) -> list[Json] | None:
        if self.number == 1:
            self._own_list = own_list(self._caller.step.binds, result, self._scope)
        return self._own_list(result) if self._own_list else None

    def _goes_on(self, result: Result, items: list[Json] | None, url: str) -> bool:
        pages = self._pages
        if not 200 <= (result.status or 0) < 300:
            raise ReelierError(f"it was answered with status {result.status}")
        if items is None and self._own_list:
            raise ReelierError("the list that page 1 has is missing")
        if items is None and pages.style is Style.COUNT:
            raise ReelierError("it has no list, so its end cannot be told. Bind the items with all")
        # Only an empty page can show that a list of exactly `max` pages has ended.
        too_many = self.number > pages.limit and items != []
        if not too_many and not self._walk.take(result, items, url):
            return False
        if self.number > pages.limit or (self.number == pages.limit and pages.style is not Style.COUNT):
            raise ReelierError(f"the list goes on past max {pages.limit:,}. Raise that, or ask for fewer items")
        return True
