"""The pane that shows a result, or any JSON, in every view."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.strip import Strip

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, same, type_name
from reelier_tui.skill.result import Result
from reelier_tui.tui.tasks import Tasks, in_thread
from reelier_tui.tui.viewer.borders import Styled, above, below
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import Rows

# The modes import the compiler, which would slow the first paint.
if TYPE_CHECKING:
    from reelier_tui.compiler.update.result_tree import Node
    from reelier_tui.receipts.bodies import Exchange
    from reelier_tui.tui.viewer.document import Document
    from reelier_tui.workspace.library import SkillFile

_PATIENCE = 0.02
"""How many seconds a search key waits for a large result's text. After that the search goes on by itself."""
_REST = 0.15
"""How many seconds the cursor must rest on a number before its course is read."""


class _Skills(Protocol):
    @property
    def current(self) -> Path | None: ...

    def file(self) -> "SkillFile": ...


class _Host(Protocol):
    """What the viewer needs of the app, which is above it."""

    tasks: Tasks
    state: _Skills

    def update_chrome(self) -> None: ...


class ResultViewer(Rows[int]):
    def __init__(self, id: str) -> None:
        super().__init__(id, self._draw_row)
        self.step_number: int | None = None
        self.request: Mapping[str, Json] | None = None
        self.tool = ""
        self.moved, self.selectable = self._follow, self._is_selectable
        self._document: Document | None = None
        self._value: Json = MISSING
        self._chosen_mode = ""
        """The mode that was last chosen, in which the next result opens."""
        self._chosen_for: Path | None = None
        """The skill that was current then."""
        self._titles = ("", "")
        self._borders: dict[str, Styled] = {}
        self._course: tuple[str, list[float | None]] = ("", [])
        self._runs: list[Sequence[Exchange]] | None = None
        self._resting: asyncio.TimerHandle | None = None

    @property
    def document(self) -> "Document":
        """What is shown, once a search that is under way has found its match."""
        if self._document is None:
            raise ReelierError("there is no result here")
        if self._document.awaited:
            self._document.resume()
            self.update()
        return self._document

    @property
    def glanced(self) -> "Document | None":
        """What is shown, without waiting."""
        return self._document

    def contexts(self) -> Sequence[str]:
        return ("viewer",) if self._document else ()

    def copied(self) -> str:
        return self.document.copied() if self._document else ""

    def titled(self, title: str, subtitle: str = "") -> None:
        self._titles = one_line(title), one_line(subtitle)
        self._draw_borders()

    def show_value(self, value: Json) -> None:
        """Show any JSON, which must be redacted."""
        from reelier_tui.tui.viewer.parts import root_of

        self.step_number, self.request = None, None
        if self._value is MISSING or not (self._value is value or same(self._value, value)):
            self._open(root_of(value), None)
            self._value = value

    def show_result(
        self,
        result: Result | None,
        *,
        step: int | None = None,
        request: Mapping[str, Json] | None = None,
        tool: str = "",
        empty: Sequence[Line] = (),
    ) -> None:
        """Show a redacted result. If it is shown already, the mode, the open nodes and the cursor stay as they are.

        `step` is the current skill's step that gave it. `request` holds the redacted arguments of the HTTP call `tool`.
        """
        shown = self._document and self._document.result
        # A run may have been added since the same result was last shown.
        self._runs = None
        if step != self.step_number or result != shown:
            self._course = ("", [])
        self.step_number, self.request, self.tool = step, request, tool
        if result is None:
            self._document, self._value, self.header, self.sought, self.found = None, MISSING, None, "", ""
            self.show((), 0, empty=empty)
            self._draw_borders()
        elif shown != result or (result.media and result.media != shown.media):
            from reelier_tui.tui.viewer.parts import roots_of

            self._open(roots_of(result), result)
        else:
            self._follow()

    def switch(self, name: str) -> None:
        self.document.switch(name)
        self._chosen_mode, self._chosen_for = name, self._host.state.current
        self._scroll(0)
        self.update()

    def update(self) -> None:
        """Draw the document again, after a change to its mode, its rows or its cursor."""
        if (document := self._document) is None:
            return
        self.header = document.table.header if document.table else None
        # Rows would search every row that it is given.
        sought, self.sought = self.sought, ""
        self.show(range(document.mode.count))
        self.sought, self.found = sought, document.found
        top, height = self.scroll_offset.y, self.rows_in_view
        if not top <= document.row < top + height:
            self._scroll(document.row - height // 2)
        self.place(document.row)
        if document.pictures:
            self.refresh()
        if document.awaited and self.is_attached:
            self._host.tasks.start(partial(self._await_search, document), group=f"search {id(self)}")
        self._follow()

    def search(self, text: str) -> None:
        if self._document:
            if not text and not self.sought:
                self._document.prepare_search()
            self.sought = text
            self._document.search(text, _PATIENCE)
            self.update()

    def next_match(self, by: int) -> None:
        self.document.next_match(by)
        self.update()

    def sideways(self, by: int) -> bool:
        if used := self._document is not None and self.document.sideways(by):
            self.update()
        return used

    def render_line(self, y: int) -> Strip:
        strip, row, document = super().render_line(y), self.scroll_offset.y + y, self._document
        if document and document.pictures and not self._is_selectable(row):
            style = self.rich_style
            return Strip([Segment("  ", style), *document.pictures.pixels(row, style)]).adjust_cell_length(
                self.size.width, style
            )
        return strip

    def on_resize(self) -> None:
        if self._document:
            self._document.fit(*self._room_for_rows)
            self.update()
        self._draw_borders()

    def on_click(self, event: events.Click) -> None:
        if self._document and (table := self._document.table) and (offset := event.get_content_offset(self)):
            table.point_at(offset.x - 2, self.room)
            self._follow()

    def on_rows_chosen(self, message: Rows.Chosen) -> None:
        message.stop()
        if self._document and self.document.toggle():
            self.update()

    def on_unmount(self) -> None:
        if self._resting:
            self._resting.cancel()

    @property
    def _host(self) -> _Host:
        return cast(_Host, self.app)

    @property
    def _room_for_rows(self) -> tuple[int, int]:
        return (self.room, self.size.height) if self.size.width else (80, 20)

    def _open(self, roots: Sequence["Node"], result: Result | None) -> None:
        from reelier_tui.tui.viewer.document import Document

        # A table hides all that is outside its list, which in another skill may be what matters.
        if self._chosen_mode == "Table" and self._chosen_for != self._host.state.current:
            self._chosen_mode = ""
        document = self._document = Document(roots, result, self._room_for_rows, self._chosen_mode)
        self._value, self.sought = MISSING, ""
        self.show(range(document.mode.count), 0)
        self.update()
        if document.pictures:
            self._host.tasks.start(partial(self._decode, document), group=f"pictures {id(self)}")

    def _draw_row(self, row: int, width: int) -> Sequence[Line]:
        assert self._document
        return [self._document.mode.draw(row, width, row == self.index)]

    def _is_selectable(self, row: int) -> bool:
        pictures = self._document and self._document.pictures
        return not (self._document and pictures and self._document.mode is pictures) or pictures.is_caption(row)

    def _follow(self) -> None:
        """Bring the path and the course in the border up to date with the cursor."""
        if self._resting:
            self._resting.cancel()
        if (document := self._document) is None:
            return
        document.row = self.index
        if self.header:
            self.redraw()
        node = document.node
        is_number = node and type_name(node.value) == "number" and self.step_number and self.is_attached
        if node and is_number and (node.path != self._course[0] or self._runs is None):
            start = partial(
                self._host.tasks.start, partial(self._read_course, document, node), group=f"course {id(self)}"
            )
            self._resting = asyncio.get_running_loop().call_later(_REST, start)
        self._draw_borders()

    async def _read_course(self, document: "Document", node: "Node") -> None:
        from reelier_tui.workspace.courses import course, kept_calls

        if (n := self.step_number) is None or (result := document.result) is None:
            return
        with suppress(ReelierError):
            runs = self._runs
            if runs is None:
                runs = await in_thread(partial(kept_calls, self._host.state.file(), n))
            numbers = await in_thread(partial(course, runs, result, node))
            if document is self._document and n == self.step_number:
                self._runs, self._course = runs, (node.path, numbers)
                self._draw_borders()

    async def _await_search(self, document: "Document") -> None:
        if awaited := document.awaited:
            await asyncio.shield(asyncio.wrap_future(awaited))
        if document is self._document and document.awaited:
            document.resume(0)
            self.update()
            self._host.update_chrome()

    async def _decode(self, document: "Document") -> None:
        assert document.pictures
        await in_thread(document.pictures.decode)
        if document is self._document:
            document.fit(*self._room_for_rows)
            self.update()

    def _draw_borders(self) -> None:
        (title, note), room = self._titles, (self.size.width or 80) - 4
        borders = {"border_title": [(title, "")], "border_subtitle": [(note, "")]}
        if document := self._document:
            path = document.path
            borders["border_title"] = above(title, document.names, document.mode.name, room)
            borders["border_subtitle"] = below(note, path, self._course[1] if path == self._course[0] else [], room)
        for name, parts in borders.items():
            if parts != self._borders.get(name):
                self.write_on_border(name, Content.assemble(*parts) if any(text for text, _ in parts) else None)
        self._borders = borders
