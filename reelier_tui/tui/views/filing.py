"""Makes a skill's coming, going or renaming a step of undo, and takes along what the workbench remembers of it."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.tui.shell import Shell
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.workspace.filing import Filed, Move
    from reelier_tui.workspace.review import Review


class Filings:
    """`show` is called after each filing, undo and redo. `queued` gives the skills that are about to run."""

    def __init__(
        self, shell: Shell, show: Callable[["Filed"], None], queued: Callable[[], Container[Path]] = tuple
    ) -> None:
        self._shell, self._state, self._show, self._queued = shell, shell.state, show, queued
        self._left_reviews: dict[Move, Review | None] = {}

    def check_idle(self, files: Sequence[SkillFile]) -> None:
        for file in files:
            if file.path in self._state.unkept:
                raise ReelierError(f"{file.name} has an edit that is not kept", remedy="Keep it or discard it first.")
            if self._shell.activity.of(file.path) or file.path in self._queued():
                raise ReelierError(f"{file.name} is running", remedy="Wait for it, or cancel the run.")

    def note(self, filed: "Filed") -> None:
        """Take in a filing that has just been carried out."""
        self._state.undo.push(filed.label, partial(self._carry_out, filed.opposite), partial(self._carry_out, filed))
        self._follow(filed)

    def _carry_out(self, filed: "Filed") -> None:
        self.check_idle([known.file for move in filed.moves if (known := self._state.skills.get(move.source))])
        filed.carry_out()
        self._follow(filed)

    def _follow(self, filed: "Filed") -> None:
        """Move each skill's kept inputs, and leave nothing of it for the next skill in its place."""
        state = self._state
        for move in filed.moves:
            old, new = state.open(move.source), state.open(move.target)
            kept = state.inputs.of(old)
            state.inputs.choose(old, {})
            state.inputs.choose(new, kept)
            # Its earlier edits can be undone again once this move has been.
            self._left_reviews[move] = state.swap_review(move.source, None)
            state.swap_review(move.target, self._left_reviews.pop(move.back, None))
        self._show(filed)
