"""Commands and their keys. The footer, the help and the command palette are all drawn from the keymap."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError


class Command(NamedTuple):
    name: str
    """The name under `[keys]` in the settings. The method `do_NAME` carries the command out."""
    keys: tuple[str, ...]
    label: str
    """The footer's word for the command. If it is empty, the footer leaves the command out."""
    help: str


Contexts = Mapping[str, tuple[Command, ...]]
"""Commands by where they work: `VIEW`, `VIEW.PANE`, or `app` and `moving` for all views."""

# Rows that several tables share.
REPLAY = "replay | r | replay | Replay the skill"
FILTER = "filter | / | filter | Narrow the list, or search the pane"
EDIT = "edit | e | edit | Open the skill in $EDITOR, at this line"

_HEADINGS = {
    "app": "Everywhere",
    "moving": "Moving about",
    "searching": "After a search",
    "viewer": "In a result",
    "replay.running": "While it runs",
    "skills.edit": "While an edit is not kept",
    "skills.question": "In a question",
    "skills.result": "In a step's result",
    "skills.step": "Beside a step",
}


def heading(context: str) -> str:
    """Where a context's commands work, in words."""
    view, _, pane = context.partition(".")
    return _HEADINGS.get(context, f"In the {pane}" if pane else view.capitalize())


def commands(table: str) -> tuple[Command, ...]:
    """Parse rows of `name | keys | footer label | help`."""
    rows = ([cell.strip() for cell in line.split("|")] for line in table.strip().splitlines())
    return tuple(Command(name, tuple(keys.split()), label, text) for name, keys, label, text in rows)


class Keymap:
    """All commands, with the keys that the settings rebind."""

    def __init__(self, contexts: Contexts, rebound: Mapping[str, str]) -> None:
        self.contexts = contexts
        known = {command.name for table in contexts.values() for command in table}
        if unknown := sorted(rebound.keys() - known):
            remedy = f"The commands are {', '.join(sorted(known))}."
            raise ReelierError(f"the settings bind {unknown[0]}, which is no command", remedy=remedy)
        self._rebound = {name: tuple(keys.split()) for name, keys in rebound.items()}
        self._taken = {key for keys in self._rebound.values() for key in keys}
        self._known: dict[tuple[str, ...], list[Command]] = {}

    def commands(self, contexts: Sequence[str]) -> list[Command]:
        """The commands of these contexts, with their current keys. If two share a name, the earlier one wins."""
        if (known := self._known.get(tuple(contexts))) is not None:
            return known
        found: dict[str, Command] = {}
        for command in (command for context in contexts for command in self.contexts.get(context, ())):
            left = tuple(key for key in command.keys if key not in self._taken)
            found.setdefault(command.name, command._replace(keys=self._rebound.get(command.name, left)))
        return self._known.setdefault(tuple(contexts), list(found.values()))

    def key(self, name: str) -> str:
        """A command's first key, for use in a sentence."""
        keys = next(command.keys for command in self.commands(list(self.contexts)) if command.name == name)
        return keys[0].replace("escape", "esc") if keys else "the palette"
