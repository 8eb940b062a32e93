"""The state that the views share: the project, its skills, and the options for the next run."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.replay.options import Options
from reelier_tui.tui.undo import UndoStack
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.repeats import KeptInputs

# These import the skill language, which would slow the first paint.
if TYPE_CHECKING:
    from reelier_tui.workspace.library import SkillFile
    from reelier_tui.workspace.review import Review
    from reelier_tui.workspace.summaries import SkillStatus


class State:
    def __init__(self, project: Project, options: Options, skill: Path | None, transcript: str | None) -> None:
        self.project = project
        self.options = options
        self.opened_on_skill = skill is not None
        self.transcript = transcript
        """The transcript that was named on the command line."""
        self.skills: dict[Path, SkillStatus] = {}
        self.loaded = False
        """Whether `skills` holds all of the project's skills yet."""
        self.current = skill
        """The skill that the views show."""
        self.inputs = KeptInputs()
        self.undo = UndoStack(lambda: self.current)
        self.unkept: set[Path] = set()
        """The skills that have an edit which is not kept yet."""
        self.write_targets: list[str] = []
        """More `SERVER:TOOL`s for the writes dialog to offer, such as the tool that is open in Tools."""
        self._reviews: dict[Path, Review] = {}

    def file(self) -> "SkillFile":
        """The current skill as it is on disk now."""
        if self.current is None:
            raise ReelierError("there is no skill yet", remedy="Compile a skill from a transcript, in Sessions.")
        return self.open(self.current)

    def open(self, path: Path) -> "SkillFile":
        """Read a skill from disk. It is parsed only if its text differs from that in `skills`."""
        from reelier_tui.skill.parse import MAX_BYTES
        from reelier_tui.workspace.library import open_skill

        with suppress(KeyError, ReelierError):
            if (known := self.skills[path].file).skill.text == read_text(path, limit=MAX_BYTES):
                return known
        return open_skill(self.project, path)

    def review(self, file: "SkillFile") -> "Review":
        """The skill's review. Each file keeps the same one, so that undo lasts until the workbench closes."""
        from reelier_tui.workspace.review import Review

        if file.path in self._reviews:
            self._reviews[file.path].follow(file)
        else:
            review = self._reviews[file.path] = Review(file)
            review.on_edit = lambda label: self.undo.push(label, review.undo, review.redo, file.path)
        return self._reviews[file.path]

    def swap_review(self, path: Path, review: "Review | None") -> "Review | None":
        """Replace the review that is kept for a path, as when another skill comes to lie there. Returns the old one."""
        old = self._reviews.pop(path, None)
        if review:
            self._reviews[path] = review
        return old

    def options_for(self, file: "SkillFile") -> Options:
        """The options for a replay of this skill, with the inputs that were kept for it."""
        return self.inputs.applied(file, self.options)
