"""The dialogs that belong to no one view: writes, the clock, opening a file, and the servers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from textual.widget import Widget

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay.options import Writes
from reelier_tui.skill.clock import read_time
from reelier_tui.tui.messages import ReviewSkill, ShowTranscript, ViewRequest
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.widgets.dialogs import Ask, Choose, Dialog
from reelier_tui.tui.widgets.lines import Line, spread, wrap
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.running import write_targets
from reelier_tui.workspace.servers import Listed, list_servers
from reelier_tui.workspace.typed_paths import file_named, is_skill, paths_from


async def choose_writes(app: Shell) -> None:
    """Turn writes off if they are on, or else ask which ones to allow."""
    state = app.state
    if state.options.writes:
        state.options = replace(state.options, writes=Writes())
        # A run keeps the permissions that it began with.
        cancelled = [work.name for work in app.activity.works if work.stop_writing()]
        app.tell(f"Writes are off, so {' and '.join(cancelled)} is cancelled." if cancelled else "Writes are off.")
        return
    file = state.file() if state.current else None
    targets = write_targets(file.skill) if file and not file.error else []
    tools = [target for target in targets if not any(other.startswith(f"{target}:") for other in targets)]
    choices: list[tuple[Line, list[str]]] = [
        (["Only on ", (target, "bold")], [target]) for target in dict.fromkeys([*state.write_targets, *targets])
    ]
    if len(tools) > 1:
        # It comes before the single tools, one of which alone would leave the job half done.
        together: Line = ["The ", (f"{len(tools)} tools", "bold"), " that this skill writes with"]
        choices.insert(len(state.write_targets), (together, tools))
    options = [*(line for line, _ in choices), [("Everywhere", "warn")]]
    if ticked := await app.ask(_WritesDialog(options)):
        on = dict.fromkeys(target for index in ticked if index < len(choices) for target in choices[index][1])
        state.options = replace(state.options, writes=Writes(len(choices) in ticked, tuple(on)))


class _WritesDialog(Choose):
    """With nothing ticked, Enter takes the option under the cursor. The last, everywhere, it only ticks."""

    def __init__(self, options: Sequence[Line]) -> None:
        lines = [["Replays will send these writes until you turn them off or quit."]]
        super().__init__("Allow writes", options, [*lines, ["A destructive step still asks you each time."]], ticked=())
        self.hints = [("enter", "allow"), ("space", "tick several"), ("esc", "cancel")]

    def press(self, key: str) -> bool:
        if key == "enter" and not self._ticked:
            super().press("space")
            if self._list.current == len(self._options) - 1:
                return True
        return super().press(key)


async def set_clock(app: Shell) -> None:
    def check(text: str) -> list[Line]:
        return [[(f"{read_time(text):%A %d %B %Y, %H:%M}" if text.strip() else "The real time.", "dim")]]

    lines = [["The date or time that holes such as {{today}} read. Leave it empty for the real time."]]
    if (
        text := await app.ask(Ask("Replay as of", lines, value=app.state.options.as_of or "", check=check))
    ) is not None:
        app.state.options = replace(app.state.options, as_of=text.strip() or None)


async def choose_file(app: Shell) -> ViewRequest | None:
    """Ask for the path of a skill or a transcript, and return the request that shows it."""
    project = app.state.project

    def check(text: str) -> list[Line]:
        return [[(f"Opens the {'skill' if is_skill(file_named(project, text)) else 'transcript'}.", "dim")]]

    lines = [["A skill, a transcript, a trace or a HAR file."]]
    if not (text := await app.ask(Ask("Open a file", lines, check=check, complete=partial(paths_from, project)))):
        return None
    if not is_skill(path := file_named(project, text)):
        return ShowTranscript(path)
    app.state.current = path
    app.skill_watcher.put(app.state.file())
    return ReviewSkill()


async def show_servers(app: Shell) -> None:
    servers, problems = await in_thread(lambda: list_servers(app.state.project))
    lines: list[Line] = [[(str(problem), "warn")] for problem in problems]
    if not servers:
        lines.append(
            ["No agent's config defines an MCP server. Start reelier with --wrap or --mcp-config to give one."]
        )
    await app.ask(_Servers(app, servers, lines))


class _Servers(Dialog[None]):
    hints = (("enter", "see if it answers"), ("l", "log in"), ("esc", "close"))

    def __init__(self, app: Shell, servers: list[Listed], lines: list[Line]) -> None:
        super().__init__("MCP servers", lines)
        self._app = app
        self._states = {id(server): (server.state, "warn") for server in servers}
        self.scrolled = self._list = Rows[Listed]("options", self._row, tall=True)
        self._list.show(servers)

    def body(self) -> Iterable[Widget]:
        return (self._list,)

    def press(self, key: str) -> bool:
        if key in ("enter", "l") and self._list.current:
            self._app.tasks.start(partial(self._reach, self._list.current, login=key == "l"))
        else:
            super().press({"j": "down", "k": "up", "q": "escape"}.get(key, key))
        return True

    async def _reach(self, listed: Listed, *, login: bool) -> None:
        import webbrowser

        def visit(url: str) -> None:
            self._app.call_from_thread(self._set, listed, f"log in with your browser: {url}", "info")
            webbrowser.open(url)

        runner, trust = self._app.runner, self._app.state.options.trust
        self._set(listed, "asking…", "dim")
        try:
            server = listed.server
            self._set(
                listed,
                "✓ " + await (runner.log_in(server, visit, trust=trust) if login else runner.ping(server, trust=trust)),
                "good",
            )
        except ReelierError as error:
            self._set(listed, f"✗ {error}", "bad")

    def _set(self, listed: Listed, state: str, role: str) -> None:
        self._states[id(listed)] = (" ".join(state.split()), role)
        if self.is_attached:
            self._list.show(self._list.items)

    def _row(self, listed: Listed, width: int) -> list[Line]:
        head = spread([(listed.name, "bold"), (f"  {listed.target}", "dim")], [(listed.source, "info")], width)
        state = self._states[id(listed)]
        return [head, *(wrap(["  ", state], width, 2) if state[0] else [])]
