"""The Tools view's actions."""

from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.safety.effects import Overrule
from reelier_tui.skill.model import Effect
from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.views.tools import adding, calling
from reelier_tui.tui.views.tools.bench import Busy, Desk, Source
from reelier_tui.tui.views.tools.view import ToolsView
from reelier_tui.tui.widgets.dialogs import Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.calling.call import Asked
from reelier_tui.workspace.forms.draft import Draft


class ToolsActions(ResultActions[ToolsView]):
    def __init__(self, view: ToolsView) -> None:
        super().__init__(view)
        view.on_submit = partial(calling.send, view)

    @property
    def _desk(self) -> Desk:
        if self.view.desk is None:
            raise ReelierError("no tool is under the cursor", remedy="Start a server, and go to one of its tools.")
        return self.view.desk

    @property
    def _source(self) -> Source:
        if self.view.source is None:
            raise ReelierError("an HTTP request has no server")
        return self.view.source

    @property
    def _busy(self) -> Busy | None:
        """What is under way: under the cursor, or else the last thing that was begun."""
        view = self.view
        rows: list[Source | Desk] = [view.request, *view.sources]
        rows += [desk for source in view.sources for desk in source.desks.values()]
        return view.row.busy or max((row.busy for row in rows if row.busy), key=lambda busy: busy.since, default=None)

    def can_start(self) -> bool:
        row = self.view.row
        return isinstance(row, Source) and not row.busy and not self.view.toolbox.is_running(row.listed.server)

    def do_start(self) -> None:
        calling.start(self.view, self._source)

    def can_choose(self) -> bool:
        return self.view.pane is not self.view.list or not (self.view.row.busy and self.view.desk is None)

    async def do_choose(self) -> None:
        view = self.view
        await view.listed.wait()
        if view.pane is view.list and self.can_start():
            self.do_start()
            return
        if view.pane is view.calls and view.calls.current:
            view.show_call()
            self._refill(view.calls.current[1].asked, "reuse an earlier call's arguments")
        elif view.pane not in (view.list, view.calls):
            await super().do_choose()
            return
        if view.desk is None:
            self.do_fold_server()
        elif view.pane is not view.list or view.list.items:
            view.focus_pane(view.form)
            view.form.start_typing()

    def can_type_again(self) -> bool:
        draft = self._desk.draft
        return bool(draft and (draft.is_json or draft.root.children))

    def do_type_again(self) -> None:
        self.view.form.start_typing()

    def do_fold_server(self) -> None:
        source = self._source
        source.is_folded = not source.is_folded
        self.view.refill(source)

    async def do_back(self) -> None:
        view = self.view
        if view.pane in (view.calls, view.about) and not view.pane.sought and not view.is_zoomed:
            view.focus_pane(view.list)
        else:
            await super().do_back()

    def can_send(self) -> bool:
        return self.view.desk is not None and not self.view.desk.busy

    def do_send(self) -> None:
        if self._desk and not self.view.form.submit():
            self.view.focus_pane(self.view.form)
            self.view.form.start_typing()

    def can_cancel_call(self) -> bool:
        return self._busy is not None

    def do_cancel_call(self) -> None:
        if busy := self._busy:
            busy.cancel()

    def can_add_step(self) -> bool:
        desk = self._desk
        return desk.shown is not None and not (desk.shown.problem or desk.busy or desk.refusal)

    async def do_add_step(self) -> None:
        desk = self._desk
        if desk.shown is None or not self.can_add_step():
            raise ReelierError("only a call that succeeded can be a step", remedy="Send one first.")
        await adding.add_step(self.view, desk.shown)

    def can_probe(self) -> bool:
        source = self._source
        return source.was_started and not (source.busy or any(desk.busy for desk in source.desks.values()))

    def do_probe(self) -> None:
        calling.start(self.view, self._source)

    def can_stop_server(self) -> bool:
        return self._source.was_started

    def do_stop_server(self) -> None:
        calling.stop(self.view, self._source)

    def can_log_in(self) -> bool:
        return bool(self._source.listed.server.url)

    def do_log_in(self) -> None:
        calling.start(self.view, self._source, login=True)

    def can_effect(self) -> bool:
        return self._desk.judgement.effect is not Effect.READ

    def do_effect(self) -> None:
        desk, judgement = self._desk, self._desk.judgement
        if judgement.overrule is Overrule.NOBODY and not desk.as_read:
            raise ReelierError(f"{desk.name} stays destructive: {judgement.why}")
        if judgement.effect is Effect.READ and not desk.as_read:
            raise ReelierError(f"{desk.name} counts as a read already")
        desk.as_read = not desk.as_read
        self.view.draw()
        self.shell.tell(
            "Each call asks for your grant, and goes as a read." if desk.as_read else "It counts as before."
        )

    def can_acknowledge(self) -> bool:
        return bool(self.view.doubt)

    async def do_acknowledge(self) -> None:
        view = self.view
        if not (doubt := view.toolbox.doubt()):
            raise ReelierError("no write is held")
        lines: list[Line] = [[(f"{doubt}.", "warn")], ["Have you looked at what it writes to?"]]
        if await self.shell.ask(Confirm("Let writes go again?", lines, "I have looked", danger=True)):
            view.toolbox.acknowledge()
            view.doubt = ""
            if view.desk:
                view.desk.refusal = ""
            view.draw()

    def do_clear_form(self) -> None:
        self._refill(None, "empty the form")

    def _refill(self, asked: Asked | None, label: str) -> None:
        """Replace what is typed, so that undo brings it back."""
        desk = self._desk

        def put(draft: Draft) -> None:
            desk.draft = draft
            self.view.refill(desk)

        old = desk.form(self.view.known)
        put(new := desk.new_draft(asked, old.holes))
        if new.value() != old.value():
            self.state.undo.push(label, partial(put, old), partial(put, new))
