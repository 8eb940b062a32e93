"""What every view has: panes to move among, a filter, and the commands that work everywhere."""

import importlib
import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.containers import Horizontal

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import Rows

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench

SETTLE = 0.06
"""How long the cursor must rest before costly panes follow it."""
_FAR = 10**9


def make_view(name: str, workbench: "Workbench") -> "View":
    """A view's module is loaded when it is first shown."""
    module = importlib.import_module(f"reelier_tui.tui.views.{name}.view")
    view: View = getattr(module, f"{name.capitalize()}View")(workbench)
    return view


class View(Horizontal):
    def __init__(self, workbench: "Workbench", name: str) -> None:
        super().__init__(id=name)
        self.workbench = workbench
        self.bench = workbench.bench
        self.filter = ""
        self.actions: Any = None
        """Holds more of its `do_` commands."""
        self._pane: Rows[Any] | None = None

    def panes(self) -> Sequence[Rows[Any]]:
        raise NotImplementedError

    def refill(self) -> None:
        """Fill the list that the filter narrows."""
        raise NotImplementedError

    def copied(self) -> str:
        raise NotImplementedError

    def settle(self) -> None:
        """Let the panes catch up with the cursor, so that a command acts on what it points at."""

    def skills_changed(self, paths: set[Path]) -> None:
        """These skills, their runs or their baselines changed."""

    @property
    def pane(self) -> Rows[Any]:
        panes = self.panes()
        return self._pane if self._pane is not None and self._pane in panes else panes[0]

    @property
    def in_view(self) -> bool:
        return self.workbench.view is self

    def contexts(self) -> list[str]:
        return [f"{self.id}.{self.pane.id}", str(self.id)]

    def entered(self) -> None:
        self.focus_pane(self.pane)

    def on_mount(self) -> None:
        for rows in self.query(Rows):
            rows.chosen = lambda: self.workbench.perform("choose")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(rows := event.widget, Rows) and rows is self.screen.focused and rows is not self._pane:
            self.focus_pane(rows)

    def focus_pane(self, pane: Rows[Any]) -> None:
        self._pane = pane
        self.set_class(pane is not self.panes()[0], "-deep")
        if self.in_view:
            self.workbench.main.set_focus(pane, scroll_visible=False)

    def set_filter(self, text: str) -> None:
        if text != self.filter:
            self.filter = text
            self.refill()

    def matches(self, text: str) -> bool:
        return all(word in text.lower() for word in self.filter.lower().split())

    def advice(self, *parts: str) -> Line:
        """A sentence in which every second part is a command, shown as its key."""
        key = self.workbench.keymap.key
        return [(key(part), "accent bold") if index % 2 else (part, "dim") for index, part in enumerate(parts)]

    def edit(self, path: Path, line: int | None) -> None:
        from textual.app import SuspendNotSupported

        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
        try:
            command = shlex.split(editor, posix=os.name != "nt")
            with self.workbench.suspend():
                # Raising inside would leave the terminal suspended.
                problem = _run([*command, *_at_line(Path(command[0]).stem, path, line or 1)])
        except (ValueError, IndexError, SuspendNotSupported) as error:
            problem = str(error)
        if problem:
            raise ReelierError(f"cannot run the editor {editor}: {problem}", remedy="Set $EDITOR.")

    async def do_choose(self) -> None:
        self.do_next_pane()

    def do_down(self) -> None:
        self.pane.step(1)

    def do_up(self) -> None:
        self.pane.step(-1)

    def do_page_down(self) -> None:
        self.pane.page(1)

    def do_page_up(self) -> None:
        self.pane.page(-1)

    def do_top(self) -> None:
        self.pane.leap(-_FAR)

    def do_bottom(self) -> None:
        self.pane.leap(_FAR)

    def do_next_pane(self, by: int = 1) -> None:
        panes = self.panes()
        self.focus_pane(panes[(panes.index(self.pane) + by) % len(panes)])

    def do_previous_pane(self) -> None:
        self.do_next_pane(-1)

    async def do_back(self) -> None:
        if self.pane is not self.panes()[0]:
            self.do_previous_pane()
        elif self.filter:
            self.set_filter("")
        else:
            await self.workbench.go_back()

    def do_copy(self) -> None:
        if not (text := self.copied()):
            raise ReelierError("there is nothing here to copy")
        self.workbench.copy_to_clipboard(text.encode(errors="replace").decode())
        self.workbench.tell(f"Copied {plural(len(text), 'character')}.")

    async def do_show_sessions(self) -> None:
        await self.workbench.switch("sessions")

    async def do_show_skills(self) -> None:
        await self.workbench.switch("skills")

    async def do_show_replay(self) -> None:
        await self.workbench.switch("replay")

    async def do_show_diff(self) -> None:
        await self.workbench.switch("diff")

    async def do_replay(self, up_to: int | None = None) -> None:
        file = self.bench.file()
        if file.error:
            raise file.error
        (await self.workbench.go("replay")).begin(file, up_to=up_to)

    async def do_writes(self) -> None:
        from reelier_tui.tui.dialogs import choose_writes

        await choose_writes(self.workbench)

    async def do_clock(self) -> None:
        from reelier_tui.tui.dialogs import set_clock

        await set_clock(self.workbench)
        self.entered()

    async def do_servers(self) -> None:
        from reelier_tui.tui.dialogs import show_servers

        await show_servers(self.workbench)

    async def do_help(self) -> None:
        from reelier_tui.tui.dialogs import show_keys

        await show_keys(self.workbench, str(self.id))


def _at_line(program: str, path: Path, line: int) -> list[str]:
    if program in ("code", "codium", "cursor", "windsurf"):
        return ["--goto", f"{path}:{line}"]
    if program in ("subl", "zed", "hx"):
        return [f"{path}:{line}"]
    return [f"+{line}", str(path)] if program in ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak") else [str(path)]


def _run(command: list[str]) -> str:
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        return error.strerror or str(error)
    return ""
