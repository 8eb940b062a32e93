"""What was done in the workbench, in any view, and how to take it back."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class _Act(NamedTuple):
    label: str
    undo: Callable[[], object]
    redo: Callable[[], object]
    path: Path | None


class UndoStack:
    """An act on one skill is undone only while that skill is the current one, so undo changes nothing out of sight."""

    def __init__(self, current: Callable[[], Path | None]) -> None:
        self._current = current
        self._done: list[_Act] = []
        self._undone: list[_Act] = []

    def push(
        self, label: str, undo: Callable[[], object], redo: Callable[[], object], path: Path | None = None
    ) -> None:
        """Note an act that is done. Without `path`, it can be undone whichever skill is current."""
        self._done.append(_Act(label, undo, redo, path))
        self._undone = [act for act in self._undone if path and act.path not in (path, None)]

    @property
    def can_undo(self) -> bool:
        return self._last(self._done) is not None

    @property
    def can_redo(self) -> bool:
        return self._last(self._undone) is not None

    def undo(self) -> str | None:
        """Undo the last act and return its label, or None if there is none. An act that raises stays."""
        if act := self._last(self._done):
            act.undo()
            self._done = [other for other in self._done if other is not act]
            self._undone.append(act)
        return act.label if act else None

    def redo(self) -> str | None:
        if act := self._last(self._undone):
            act.redo()
            self._undone = [other for other in self._undone if other is not act]
            self._done.append(act)
        return act.label if act else None

    def _last(self, acts: list[_Act]) -> _Act | None:
        return next((act for act in reversed(acts) if act.path in (None, self._current())), None)
