"""The table of the project's skills."""

import os
from pathlib import Path

from reelier_tui.base.text import one_line
from reelier_tui.receipts.wording import GLYPHS
from reelier_tui.skill.model import SUFFIX
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.lines import Line, spread
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.summaries import SkillStatus


class SkillTable(Rows[SkillStatus]):
    def __init__(self, view: View) -> None:
        super().__init__("list", _row)
        self._view = view

    def refill(self) -> None:
        view, state = self._view, self._view.state
        shown = [found for _, found in sorted(state.skills.items(), key=lambda item: _order(item[0]))]
        for word in view.filter.lower().split():
            shown = [found for found in shown if word in found.file.words]
        index = next((index for index, found in enumerate(shown) if found.file.path == state.current), None)
        empty = view.advice("None yet. Compile one from a transcript: press ", "show_sessions", ".")
        if view.filter or not state.loaded:
            empty = view.advice("Nothing matches. ", "back", " clears the filter.") if view.filter else ["Reading…"]
        self.show(shown, None if index == self.index else index or 0, empty=[empty])
        self.titled("Skills", f"{len(shown):,}" if shown else "")
        if index is None and shown and view.filter:
            self.moved()


def _order(path: Path) -> list[str]:
    return str(path).lower().removesuffix(SUFFIX).rsplit(os.sep, 1)


def _row(found: SkillStatus, width: int) -> list[Line]:
    file = found.file
    if file.error:
        return [
            spread(
                [(one_line(file.name), "bad")],
                [(f"line {file.error.line}" if file.error.line else "broken", "bad")],
                width,
            )
        ]
    asked = [(f"?{found.questions} ", "warn bold")] if found.questions else []
    runs = [(GLYPHS[status], ROLES[status]) for status in found.recent]
    folder = file.id.path.rpartition("/")[0]
    place = f"  {folder}" if folder not in ("", "skills") else ""
    return [spread([one_line(file.name), (place, "dim")], [*asked, *runs], width)]
