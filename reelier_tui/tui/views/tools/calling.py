"""The work of the Tools view that waits for a server. It runs in the background, so that no key waits with it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.replay.errors import NeedsLogin
from reelier_tui.replay.events import Connecting, Event, Progress, Sending
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.views.tools.bench import Busy, Desk, Row, Source
from reelier_tui.tui.views.tools.view import ToolsView
from reelier_tui.tui.widgets.dialogs import Confirm
from reelier_tui.workspace.calling.call import Asked
from reelier_tui.workspace.calling.toolbox import WritesHeld, WritesOff

_KEPT_CALLS = 100


def start(view: ToolsView, source: Source, *, login: bool = False) -> None:
    _check_idle(view, source)
    source.problem, source.log = "", ""
    _begin(view, source, f"start {source.listed.name}", "Starting", partial(_start, view, source, login))


def stop(view: ToolsView, source: Source) -> None:
    _check_idle(view, source)
    _begin(view, source, f"stop {source.listed.name}", "Stopping", lambda _: view.toolbox.stop(source.listed.server))


def send(view: ToolsView, desk: Desk, args: dict[str, Json]) -> None:
    _check_idle(view, desk.source or desk)
    asked = desk.asking(args, view.known, view.state.options.writes)
    desk.refusal = ""
    begin = partial(_begin, view, desk, desk.name, "Not sent yet", partial(_send, view, desk, asked))
    view.second_press.guard(desk, desk.name, begin)


def _check_idle(view: ToolsView, row: Row) -> None:
    """A server takes one thing at a time, since it is started anew after a call that was cancelled."""
    if row.busy or (isinstance(row, Source) and any(desk.busy for desk in row.desks.values())):
        name = row.listed.name if isinstance(row, Source) else "the request"
        raise ReelierError(
            f"{name} is still at work", remedy=f"Wait, or cancel it with {view.shell.keymap.key('back')}."
        )


def _begin(view: ToolsView, row: Row, name: str, doing: str, work: Callable[[Busy], Awaitable[None]]) -> None:
    busy = row.busy = Busy(doing)
    is_cancelled = False

    async def run() -> None:
        try:
            if not is_cancelled and (task := asyncio.current_task()):
                busy.cancel = partial(_cancel_once, busy, task)
                with view.shell.activity.track(name):
                    await work(busy)
        finally:
            row.busy = None
            if not view.shell.is_leaving:
                view.refill(view.row)

    def cancel_early() -> None:
        nonlocal is_cancelled
        is_cancelled = True

    busy.cancel = cancel_early
    view.shell.tasks.start(run)
    view.draw()


def _cancel_once(busy: Busy, task: asyncio.Task[object]) -> None:
    """A second cancel would cut the clean-up short."""
    busy.doing, busy.cancel = "Cancelling", lambda: None
    task.cancel()


async def _start(view: ToolsView, source: Source, login: bool, busy: Busy) -> None:
    name, server = source.listed.name, source.listed.server
    try:
        try:
            if login:
                await _log_in(view, source, busy)
            tools = await view.toolbox.start(server, view.state.options)
        except NeedsLogin as error:
            lines = [[f"{error.message[:1].upper()}{error.message[1:]}."], ["Your browser opens its login page."]]
            if login or not await view.shell.ask(Confirm(f"Log in to {name}?", lines, "log in")):
                raise
            await _log_in(view, source, busy)
            tools = await view.toolbox.start(server, view.state.options)
    except ReelierError as error:
        source.problem = Redactor().text(str(error))
        if view.row is not source or not view.display:
            view.shell.report(ReelierError(source.problem.partition("\n")[0]))
        return
    is_first, source.was_started, source.is_folded = not source.was_started, True, False
    source.offer(tools)
    if is_first and view.row is source and tools:
        view.row = source.offered[0]


async def _log_in(view: ToolsView, source: Source, busy: Busy) -> None:
    import webbrowser

    def visit(url: str) -> None:
        busy.doing = f"Log in with your browser: {url}"
        webbrowser.open(url)

    await view.shell.runner.log_in(source.listed.server, visit, trust=view.state.options.trust)


async def _send(view: ToolsView, desk: Desk, asked: Asked, busy: Busy) -> None:
    def report(event: Event) -> None:
        if isinstance(event, Connecting | Sending):
            busy.doing = "Starting the server" if isinstance(event, Connecting) else "Waiting for the answer"
        elif isinstance(event, Progress):
            busy.doing = event.text

    toolbox, source = view.toolbox, desk.source
    if source:
        view.read_log(source)
    try:
        sending = await toolbox.prepare(asked, view.state.options)
        busy.cancel = sending.cancel
        called = await sending.finish(report)
    except WritesOff as error:
        presses = view.shell.keymap.key("writes") + (" twice" if view.state.options.writes else "")
        desk.refusal = f"{error.message}.\nPress {presses} to allow it."
    except WritesHeld:
        desk.refusal = "not sent"
    except ReelierError as error:
        error.line = None
        desk.refusal = f"not sent: {asked.redactor().text(str(error))}"
    else:
        if called.was_refused:
            desk.refusal = called.problem
        else:
            desk.shown = called
            if called.step.write:
                view.second_press.note_write(desk)
            view.calls.show([(desk, called), *view.calls.items][:_KEPT_CALLS], 0)
    view.doubt = toolbox.doubt()
    if source and toolbox.is_running(source.listed.server):
        source.problem = ""
        source.offer(toolbox.tools(source.listed.server))
    if view.row is not desk or not view.display:
        if problem := desk.refusal or (desk.shown.problem if desk.shown else ""):
            view.shell.report(ReelierError(f"{desk.name}: {problem}"))
        else:
            view.shell.tell(f"{desk.name} has answered.")
