"""Sessions: the machine's transcripts, their calls, and compiling the picked ones."""

import asyncio
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.reactive import var
from textual.worker import Worker

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import dump_json
from reelier_tui.transcripts.index import Progress, Session, summarise
from reelier_tui.tui.messages import ShowTranscript
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import ended, in_thread, is_busy
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.sessions.calls import Calls
from reelier_tui.tui.views.sessions.empty import nothing_found
from reelier_tui.tui.views.sessions.result import CallResult
from reelier_tui.tui.views.sessions.transcripts import Transcripts
from reelier_tui.tui.views.view import SETTLE, View
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.tui.widgets.rows import Pager
from reelier_tui.workspace.picking import OpenTranscript, open_transcript
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sessions import is_here, newest_first, reads_shell, scan

if TYPE_CHECKING:
    from reelier_tui.workspace.call_labels import CallLabels
    from reelier_tui.workspace.watching import SessionChange

_QUICK = 0.15
"""How many seconds the previous transcript stays on screen, before a slow read shows a notice."""


@dataclass
class SessionsFound(Message, bubble=False):
    """Progress of the scan for transcripts, or a change that the watcher saw."""

    news: "Progress | SessionChange"
    from_shell: bool | None = None
    """How a scan counted, so that one from before the switch can be ignored."""


class SessionsView(View):
    show_all = var(False, init=False)
    """Whether transcripts with nothing to replay are listed too."""
    only_here = var(False, init=False)
    """Whether only this project's transcripts are listed."""

    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.list, self.calls = Transcripts(), Calls()
        self.detail, self.viewer = Pager("detail"), ResultViewer("result")
        self.result = CallResult(self.viewer, shell.tasks)
        self.picked = 0
        """How many calls of the open transcript are picked."""
        self.list.moved, self.calls.moved = self._follow_list, self._follow_calls
        self.sessions: list[Session] = []
        self.has_unreplayable = False
        """Whether any transcript has nothing to replay. The footer asks at each key, so it is not counted then."""
        self._progress: Progress | None = None
        self._touched = False
        self._asked = [shell.state.transcript] if shell.state.transcript else []
        """The transcripts that were opened by their paths. They are listed wherever they lie and whatever they hold."""
        self.from_shell = reads_shell(shell.state.project)
        """Whether requests in shell commands count as calls."""
        self._reading: tuple[Session, Worker[None]] | None = None

    def compose(self) -> ComposeResult:
        yield Vertical(self.list, self.calls, id="lists")
        yield Vertical(self.detail, self.viewer, id="call")

    def on_mount(self) -> None:
        self.refill()
        self.call_after_refresh(self.shell.tasks.follow, self._news, self)

    def watch_show_all(self) -> None:
        self.refill()

    def watch_only_here(self) -> None:
        self.refill()

    def read_shell(self, on: bool) -> None:
        """Count the calls again, with or without the requests in shell commands."""
        if self._reading:
            self._reading[1].cancel()
        self.from_shell, self._reading = on, None
        self.shell.tasks.follow(self._scan, self)
        self.refill()

    def panes(self) -> Sequence[Pane]:
        return self.list, self.calls, self.detail, *([self.viewer] if self.has_class("-with-result") else [])

    def refill(self) -> None:
        project, asked = self.state.project, self._asked
        self.has_unreplayable = not all(s.replayable for s in self.sessions)
        shown = [s for s in self.sessions if self.show_all or s.replayable or s.path in asked]
        if self.only_here:
            places = {s.cwd or s.path: s for s in shown}
            here = {place for place, session in places.items() if is_here(project, session)}
            shown = [s for s in shown if (s.cwd or s.path) in here]
        for word in self.filter.lower().split():
            shown = [s for s in shown if word in s.words or word in s.agent or word in s.title.lower()]
        # Until the user has moved, the cursor stays on the newest and not on the first one found.
        current = self.list.current if self._touched or self.pane is not self.list else None
        path = current.path if current else next(reversed(asked), None)
        index = next((index for index, session in enumerate(shown) if session.path == path), 0)
        self.list.show(shown, None if index == self.list.index else index, empty=() if shown else self._when_empty())
        self.set_class(not shown, "-empty")
        progress, total = self._progress, len(self.sessions)
        reading = progress and progress.done < progress.total and f"reading {progress.done:,} of {progress.total:,}"
        title = ("Sessions here" if self.only_here else "Sessions") + (" + shell" if self.from_shell else "")
        self.list.titled(title, reading or (f"{len(shown):,} of {total:,}" if total else ""))
        self._open_current()

    def skills_changed(self, paths: set[Path]) -> None:
        if self.state.loaded:
            self.shell.tasks.start(self._mark_covered)
            if not self.list.items:
                self.list.show([], empty=self._when_empty())

    def copied(self) -> str:
        if self.pane is self.list:
            return self.list.current.path if self.list.current else ""
        if (call := self.calls.call) and self.calls.opened:
            return dump_json(self.calls.opened.redactor.call_arguments(call), indent=2)
        return self.detail.text

    async def opened(self) -> OpenTranscript:
        """The transcript under the cursor, once it has been read."""
        while self._reading and is_busy(self._reading[1]):
            await ended(self._reading[1])
        if self.calls.opened is None:
            raise ReelierError("no transcript is open")
        return self.calls.opened

    def show_picks(self) -> None:
        self.calls.redraw()
        self._count_picks()
        self._follow_calls(keep_place=True)

    def _project(self) -> Project:
        return replace(self.state.project, from_shell=self.from_shell)

    def _scan(self) -> Iterator[SessionsFound]:
        project = self._project()
        for asked in list(self._asked):
            file = asked if Path(asked).exists() else asked.rpartition("#")[0]
            found = summarise(Path(file), from_shell=reads_shell(project))
            yield SessionsFound(Progress(0, 1, tuple(found)), project.from_shell)
        yield from (SessionsFound(progress, project.from_shell) for progress in scan(project))

    def _news(self) -> Iterator[SessionsFound]:
        yield from self._scan()
        from reelier_tui.workspace.watching import watch_sessions

        for change in watch_sessions(self.state.project, self.shell.tasks.closing, lambda: self.from_shell):
            yield from self._scan() if change.rescan else [SessionsFound(change)]

    @on(ShowTranscript)
    async def _show_transcript(self, message: ShowTranscript) -> None:
        with self.shell.reporting():
            found = await in_thread(lambda: summarise(message.path, from_shell=self.from_shell))
            if not found or found[0].problem:
                why = found[0].problem if found else "this is not a transcript that Reelier can read"
                raise ReelierError(why, path=self.state.project.shown(message.path))
            self.sessions = newest_first([*self.sessions, *found])
            self._asked.append(newest_first(list(found))[0].path)
            self.set_reactive(SessionsView.filter, "")
            self.set_reactive(SessionsView.only_here, False)
            self._touched = False
            self.focus_pane(self.list)
            self.refill()
            self._touched = True

    @on(SessionsFound)
    def _take(self, message: SessionsFound) -> None:
        if message.from_shell not in (None, self.from_shell):
            return
        news = message.news
        kept: Iterable[Session] = self.sessions
        if isinstance(news, Progress):
            self._progress = news
        elif news.gone:
            kept = (session for session in kept if session.path not in news.gone)
        self.sessions = newest_first([*kept, *news.sessions])
        with self.shell.reporting():
            self.refill()

    def _follow_list(self) -> None:
        self._touched = True
        self._open_current()

    def _open_current(self, *, after_read: bool = False) -> None:
        """Start reading the transcript under the cursor. One that grew while it is read waits for that read."""
        session, (last, worker) = self.list.current, self._reading or (None, None)
        grew = bool(session and last and session.path == last.path)
        reading = worker if worker and is_busy(worker) and not after_read else None
        if session == last or (grew and reading):
            return
        if reading:
            reading.cancel()
        if session is None:
            self._show_nothing([])
        self._reading = (
            (session, self.shell.tasks.start(partial(self._read_latest, session, grew))) if session else None
        )

    async def _read_latest(self, session: Session, grew: bool) -> None:
        with self.shell.reporting():
            await self._read(session, grew)
        # It may have grown again meanwhile.
        self._open_current(after_read=True)

    async def _read(self, session: Session, grew: bool) -> None:
        await asyncio.sleep(SETTLE)
        slow = asyncio.get_running_loop().call_later(_QUICK, self._show_nothing, [("Reading…", "dim")])
        if grew:
            slow.cancel()
        try:
            opened, labels = await in_thread(lambda: _opened(self._project(), session.path))
        except ReelierError as error:
            self._show_nothing([(error.without_place, "warn")])
            return
        finally:
            slow.cancel()
        self.calls.opened, self.calls.labels = opened, labels
        self.calls.show(opened.rows, None if grew else 0, empty=[[("It holds no prompt and no call.", "dim")]])
        self._count_picks()
        self._follow_calls(keep_place=grew)

    def _show_nothing(self, why: Line) -> None:
        self.calls.opened = None
        self.calls.show([], 0, empty=[why])
        self.calls.titled(self.list.current.title if self.list.current else "")
        self.picked = 0
        self._follow_calls()

    def _count_picks(self) -> None:
        self.picked = len(self.calls.picked)
        if (opened := self.calls.opened) and (session := self.list.current):
            unread = f", {plural(opened.recording.unread, 'line')} unread" if opened.recording.unread else ""
            self.calls.titled(session.title, f"{self.picked} picked{unread}")

    def _follow_calls(self, keep_place: bool = False) -> None:
        title, lines = self.calls.detail()
        self.detail.titled(title)
        self.detail.show(lines, None if keep_place else 0)
        # A narrow terminal has no room for a result beside a prompt.
        call = self.calls.call or (None if self.screen.has_class("-narrow") else self.calls.last_of_task())
        if call is None and self.pane is self.viewer:
            self.focus_pane(self.calls)
        self.set_class(call is not None, "-with-result")
        self.result.follow(self.calls.opened, call, is_last=self.calls.call is None)

    async def _mark_covered(self) -> None:
        files = [found.file for found in self.state.skills.values()]

        def covered() -> dict[Hashable, str]:
            from reelier_tui.workspace.compiling import signatures

            return signatures(files)

        self.calls.covered = await in_thread(covered) if files else {}
        self.calls.redraw()

    def _when_empty(self) -> list[Line]:
        if self._progress is None or self._progress.done < self._progress.total:
            return [[("Looking for transcripts…", "dim")]]
        if self.filter:
            return [self.advice("Nothing matches. ", "back", " clears the filter.")]
        if self.sessions and self.only_here:
            return [self.advice("None belongs to this project. ", "only_here", " lists the others.")]
        return nothing_found(self, len(self.sessions), from_shell=self.from_shell)


def _opened(project: Project, path: str) -> "tuple[OpenTranscript, CallLabels]":
    from reelier_tui.workspace.call_labels import CallLabels

    opened = open_transcript(project, path)
    return opened, CallLabels(opened.recording.calls, opened.redactor)
