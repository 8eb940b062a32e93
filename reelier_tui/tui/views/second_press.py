"""Keeps a doubled or held key from sending a write twice. A warm server answers sooner than a key repeats."""

from collections.abc import Callable

from reelier_tui.tui.shell import Shell
from reelier_tui.tui.widgets.dialogs import Confirm


class SecondPress:
    """Asks before a write is sent again, if no other key has been pressed since it ended."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._written: tuple[object, int] | None = None

    def note_write(self, source: object) -> None:
        """Note that a skill, a step or a tool has just written."""
        self._written = source, self._shell.key_streak

    def guard(self, source: object, name: str, send: Callable[[], object]) -> None:
        """Call `send`, at once or after a yes."""

        async def ask_first() -> None:
            lines = [[f"{name} has just written, and the same key was pressed again."]]
            if await self._shell.ask(Confirm("Write again?", lines, "send it again", danger=True)):
                send()

        if self._written == (source, self._shell.key_streak):
            self._shell.attempt(ask_first)
        else:
            send()
