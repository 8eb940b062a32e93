"""Replaying a skill again in one sitting: which inputs are kept, and what a replay on save may do."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reelier_tui.receipts.state import SkillId
from reelier_tui.replay.options import Options, Writes
from reelier_tui.skill.effect import Effect

if TYPE_CHECKING:
    from reelier_tui.replay.replay import Replay
    from reelier_tui.skill.model import Skill
    from reelier_tui.workspace.library import SkillFile
    from reelier_tui.workspace.running import Runner


class KeptInputs:
    """The input values that later replays of each skill use without asking. They are held in memory only."""

    def __init__(self) -> None:
        self._values: dict[str, dict[str, str]] = {}

    def remember(self, skill: "Skill", id: SkillId, answers: Mapping[str, str]) -> None:
        """Keep the answers to a run's prompts for later runs, except those that must be fresh each time."""
        # A write must not repeat with an old answer, and the first passing run gives last_success its value.
        writes = (step for step in skill.steps if step.effect is not Effect.READ)
        fresh = {"last_success", *(name for step in writes for name in skill.inputs_of(step))}
        self._values.setdefault(id.path, {}).update({k: v for k, v in answers.items() if k not in fresh})

    def of(self, file: "SkillFile") -> Mapping[str, str]:
        return self._values.get(file.place.path, {}) if self._values else {}

    def choose(self, file: "SkillFile", values: Mapping[str, str]) -> None:
        """Keep exactly these values, which the person chose for later runs."""
        self._values[file.place.path] = dict(values)

    def applied(self, file: "SkillFile", options: Options) -> Options:
        """The options with the skill's kept values laid over their variables."""
        return replace(options, variables={**options.variables, **self.of(file)})


class ReplayOnSave:
    """Replays one skill each time its text changes. Such a replay sends no write and asks nothing."""

    def __init__(self) -> None:
        self.path: Path | None = None
        """The skill that is replayed on save, if any."""
        self._text = ""

    def toggle(self, file: "SkillFile") -> None:
        """Turn it on for this skill, or off if it is on for it already."""
        self.path, self._text = None if self.path == file.path else file.path, file.skill.text

    def note_replay(self, file: "SkillFile") -> None:
        """Record that this text was replayed by hand, so that its save does not replay it again."""
        self._text = file.skill.text

    def replay(self, runner: "Runner", file: "SkillFile", options: Options) -> "Replay | None":
        """The replay that this save calls for. None for another skill, a broken file or an unchanged text."""
        if file.path != self.path or file.error or file.skill.text == self._text:
            return None
        self.note_replay(file)
        return runner.replay(file, replace(options, writes=Writes(), up_to=None, only=None), unattended=True)
