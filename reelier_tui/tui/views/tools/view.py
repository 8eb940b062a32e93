"""Tools: the servers and their tools, the form of the one under the cursor, and what its call answered."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.skill.model import Effect
from reelier_tui.tui.forms.form import Form
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.second_press import SecondPress
from reelier_tui.tui.views.tools import drawing
from reelier_tui.tui.views.tools.bench import Desk, Made, Row, Source
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.lines import Line, distinct
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.tui.widgets.rows import Pager, Rows
from reelier_tui.workspace.calling.holes import Known, known_in
from reelier_tui.workspace.calling.offers import identity, servers_once

_LOG_LENGTH = 32_000
_TALL = 32
_NO_SERVER = "No agent's config defines an MCP server. Start reelier with --wrap or --mcp-config to give one."


class ToolsView(View):
    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.toolbox = shell.runner.toolbox
        self.list = Rows[Row]("list", self._row, header=drawing.header)
        self.calls = Rows[Made]("calls", lambda made, width: [drawing.call_row(made, self.calls.items, width)])
        self.about, self.log_pane = Pager("about"), Pager("log")
        self.form, self.result = Form("form"), ResultViewer("result")
        self.sources: list[Source] = []
        self.request = Desk()
        self.row: Row = self.request
        """The server or the tool that the other panes show."""
        self.doubt = ""
        self.second_press = SecondPress(shell)
        self.known = known_in(self.state.project, None, self.state.options)
        self._is_stale = True
        self.listed = asyncio.Event()
        """Set once the configs have been read."""
        self._unread: list[ReelierError] = []
        self._names: dict[tuple[Source, int], dict[Desk, str]] = {}
        self.list.moved = lambda: self.show(self.list.current)
        self.calls.moved = self.show_call
        self.form.changed = self._edited
        self.form.left = lambda: self.row.busy and self.row.busy.cancel()
        self.on_submit: Callable[[Desk, dict[str, Json]], object] = lambda desk, args: None
        self.form.submitted = self._submitted

    def compose(self) -> ComposeResult:
        yield Vertical(self.list, self.calls, id="left")
        asking, answer = Vertical(self.about, self.form, id="asking"), Vertical(self.result, self.log_pane, id="answer")
        yield Container(asking, answer, id="desk")

    def panes(self) -> Sequence[Pane]:
        panes = (self.list, self.form, self.result, self.log_pane, self.calls, self.about)
        return [pane for pane in panes if pane.display]

    @property
    def desk(self) -> Desk | None:
        return self.row if isinstance(self.row, Desk) else None

    @property
    def source(self) -> Source | None:
        return self.row if isinstance(self.row, Source) else self.row.source

    def entered(self) -> None:
        # The form would take the very keys that move on to another view.
        self.focus_pane(self.list if self.pane is self.form else self.pane)
        self._is_stale = True
        self.shell.tasks.start(self._read_servers, group="tools.servers")
        self.shell.tasks.start(self._read_known, group="tools.known")
        self.draw()

    def focus_pane(self, pane: Pane) -> None:
        was_listing = self.pane is self.list
        super().focus_pane(pane)
        if was_listing != (pane is self.list):
            self.draw()

    def skills_changed(self, paths: set[Path]) -> None:
        if self.display and (self.state.current in paths or (self.known.file and self.known.file.path in paths)):
            self._is_stale = True
            self.shell.tasks.start(self._read_known, group="tools.known")

    def refill(self, row: Row | None = None) -> None:
        rows: list[Row] = []
        for source in self.sources:
            name, folded = source.listed.name, source.is_folded and not self.filter
            desks = [d for d in source.offered if d.tool and self.matches(f"{name} {d.name} {d.tool.description}")]
            rows += [source, *([] if folded else desks)] if desks or self.matches(name) else []
        rows += [self.request] if self.matches(self.request.name) else []
        self._names.clear()
        if row is None and self.filter and self.filtering:
            named = (one for one in rows if self.matches(one.name if isinstance(one, Desk) else one.listed.name))
            row = next(named, None) or next((one for one in rows if isinstance(one, Desk)), None)
        row = row or self.row
        empty = [[("No tool matches. Only servers that were started are searched.", "dim")]]
        self.list.show(rows, rows.index(row) if row in rows else 0, empty=empty)
        self.show(row if row in rows or self.pane is not self.list else self.list.current)

    def show(self, row: Row | None) -> None:
        if row is not None and row is not self.row:
            self.row = row
            self.about.show((), 0)
        self.draw()

    def show_call(self) -> None:
        if made := self.calls.current:
            desk, called = made
            desk.shown, desk.refusal = called, ""
            if desk in self.list.items:
                self.list.place(self.list.items.index(desk))
            self.show(desk)

    def draw(self) -> None:
        desk = self.desk
        self.set_class(desk is None, "-server")
        self.form.display = self.result.display = desk is not None
        # On a small screen, an answer needs the room more than a description that has been read.
        is_answered = desk is not None and (desk.shown or desk.refusal) and self.pane is not self.list
        self.set_class(bool(is_answered), "-answered")
        self.about.display = not is_answered or self.app.size.height >= _TALL or self.pane is self.about
        self.calls.display = bool(self.calls.items)
        self.list.titled("Tools")
        self.calls.titled("Calls")
        self.list.redraw()
        if isinstance(self.row, Source):
            self._draw_server(self.row)
        else:
            self._draw_desk(self.row)
        self._offer_writes()
        if self._pane is not None and self._pane not in self.panes():
            self.focus_pane(self.list)
        self.shell.update_chrome()

    def tick(self) -> None:
        self.list.redraw()
        if self.row.busy:
            self.draw()

    def copied(self) -> str:
        if self.pane is self.log_pane or self.pane is self.about:
            return self.pane.text
        return self.row.name if isinstance(self.row, Desk) else self.row.listed.target

    def read_log(self, source: Source) -> None:
        """Move what the server has logged since its last call to its own page, so that a call shows only its own."""
        source.log = "\n".join(filter(None, (source.log, self.toolbox.take_log(source.listed.server))))[-_LOG_LENGTH:]

    def _draw_server(self, source: Source) -> None:
        lines = drawing.about_server(source)
        is_running = self.toolbox.is_running(source.listed.server)
        if source.busy:
            advice = [drawing.working(source.busy, self.shell.activity.spinner), self.advice("", "back", " cancels.")]
        elif is_running:
            count = plural(len(source.tools), "tool")
            advice = [self.advice(f"It is running, with {count}. ", "probe", " restarts it.")]
        else:
            advice = [self.advice("", "choose", " starts it, and lists its tools. No tool is called.")]
        self.read_log(source)
        log = [[], [("Its log", "bold")], *drawing.log_lines(source.log)] if source.log else []
        self.about.titled(source.listed.name)
        self.about.show([*lines, [], *advice, *self._unread_lines(), *log])
        self.log_pane.display = False

    def _draw_desk(self, desk: Desk) -> None:
        none = [] if self.sources or not self.listed.is_set() else [[(_NO_SERVER, "warn")]]
        self.about.titled(desk.source.listed.name if desk.source else "HTTP")
        self.about.show([*none, *drawing.about_tool(desk), *([] if desk.source else self._unread_lines())])
        if (draft := desk.form(self.known)) is not self.form.draft:
            self.form.show(draft)
        self._title_form(desk)
        called = None if desk.busy or desk.refusal else desk.shown
        problem = desk.refusal or (called.problem if called else "")
        notes: list[Line] = [[(line, "" if at else "bad")] for at, line in enumerate(problem.split("\n")) if line]
        if self.doubt and (desk.judgement.effect is not Effect.READ or problem):
            notes += [[(f"Writes are held: {self.doubt}.", "warn")]]
            notes += [self.advice("Look at what it writes to. Then ", "acknowledge", " lets writes go again.")]
        if desk.busy:
            empty = [drawing.working(desk.busy, self.shell.activity.spinner), self.advice("", "back", " cancels.")]
        else:
            empty = notes or self._before_a_call()
        result = called.result if called else None
        is_http = called is not None and called.asked.server is None
        request, tool = (called.sent, called.asked.tool) if called and is_http else (None, "")
        self.result.show_result(result, request=request, tool=tool, empty=empty)
        self.result.titled(drawing.result_title(called) if called else "Result")
        log = drawing.log_lines(called.bodies.log if called else "")
        below = [*(notes if result else ()), *log]
        self.log_pane.display = bool(below)
        self.log_pane.titled("Server's log" if len(below) == len(log) else "Why" if problem else "Note")
        self.log_pane.set_class(bool(problem), "-failed")
        self.log_pane.show(below)

    def _before_a_call(self) -> list[Line]:
        lines = [self.advice("Nothing is sent until you press enter in the form, or ", "send", ".")]
        if self.known.file:
            lines += [
                self.advice("For a loop, send it for one item. Then ", "add_step", " adds it, and ", "each", " loops.")
            ]
        return lines

    def _title_form(self, desk: Desk) -> None:
        word = "read, on your word" if desk.as_read else drawing.effect_word(desk.judgement)[0]
        file = self.known.file
        self.form.titled(f"{desk.name} · {word}", f"{{{{ for names in {file.name}" if file and file.skill.names else "")

    def _unread_lines(self) -> list[Line]:
        return [[(f"Not read: {problem}", "warn")] for problem in self._unread]

    def _edited(self) -> None:
        if self.desk is self.request:
            self._title_form(self.request)
            self._offer_writes()

    def _offer_writes(self) -> None:
        """Have the writes dialog offer what is under the cursor."""
        targets, source = [], self.source
        if source:
            targets = [*([f"{source.listed.name}:{self.desk.name}"] if self.desk else []), source.listed.name]
        elif draft := self.request.draft:
            with suppress(ReelierError):
                asked = self.request.asking(draft.arguments(), self.known, self.state.options.writes)
                # A host that comes from the environment is not shown.
                if asked.place and asked.redactor().text(asked.origin) == asked.origin:
                    targets = [f"{asked.place}:{asked.tool}", asked.place]
        self.state.write_targets = targets

    def _submitted(self, args: dict[str, Json]) -> None:
        if self._is_stale:
            # Until the skill's names are known, a hole would be sent as text.
            self._take_known(self._known_now())
            self.form.submit()
        elif self.desk:
            self.on_submit(self.desk, args)

    def _known_now(self) -> Known:
        file = self.state.file() if self.state.current else None
        options = self.state.options_for(file) if file and not file.error else self.state.options
        return known_in(self.state.project, file, options)

    def _take_known(self, known: Known) -> None:
        self.known, self._is_stale = known, False
        self.draw()
        self.form.redraw_fields()

    async def _read_known(self) -> None:
        self._take_known(await in_thread(self._known_now))

    async def _read_servers(self) -> None:
        try:
            listed, self._unread = await in_thread(lambda: servers_once(self.state.project))
            self.doubt = self.toolbox.doubt()
        except ReelierError as error:
            listed, self._unread = [source.listed for source in self.sources], [error]
        had = {(source.listed.name, identity(source.listed.server)): source for source in self.sources}
        self.sources = [had.get((one.name, identity(one.server))) or Source(one) for one in listed]
        for source, one in zip(self.sources, listed, strict=True):
            source.listed = one
        is_first = not self.listed.is_set()
        self.listed.set()
        is_gone = self.source is not None and self.source not in self.sources
        starts_anew = is_gone or (is_first and self.pane is self.list)
        self.refill(next(iter(self.sources), self.request) if starts_anew else self.row)

    def _row(self, row: Row, width: int) -> list[Line]:
        spinner = self.shell.activity.spinner
        if isinstance(row, Source):
            runs = self.toolbox.is_running(row.listed.server)
            shared = sum(source.listed.name == row.listed.name for source in self.sources) > 1
            return [drawing.server_row(row, width, is_running=runs, has_namesake=shared, spinner=spinner)]
        if row.source and (row.source, width) not in self._names:
            desks = row.source.offered
            names = distinct([desk.name for desk in desks], drawing.name_room(width))
            self._names[row.source, width] = dict(zip(desks, names, strict=True))
        name = self._names[row.source, width].get(row, row.name) if row.source else row.name
        return [drawing.tool_row(row, name, width, spinner)]
