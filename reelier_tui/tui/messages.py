"""The messages that pass between views, so that no view needs to import another."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.message import Message

if TYPE_CHECKING:
    from reelier_tui.receipts.record import RunRecord
    from reelier_tui.workspace.comparing import Report
    from reelier_tui.workspace.library import SkillFile


@dataclass
class ViewRequest(Message, bubble=False):
    """Something that one view asks of another. `View.send` shows that view, and then delivers the request."""

    view: ClassVar[str]


@dataclass
class ReviewSkill(ViewRequest):
    """Go to the current skill's first open question, or else to its steps. With `step`, go to that step."""

    view = "skills"
    step: int | None = None


@dataclass
class StartReplay(ViewRequest):
    """Replay a skill, or its steps up to one."""

    view = "replay"
    file: "SkillFile"
    up_to: int | None = None


@dataclass
class CompareRun(ViewRequest):
    """Compare a run of the current skill with its baseline."""

    view = "diff"
    run: "RunRecord"


@dataclass
class ShowReport(ViewRequest):
    """Show a finished comparison, which is not made again when the skill's files change."""

    view = "diff"
    report: "Report"


@dataclass
class ShowDrift(ViewRequest):
    """Compare the current skill's latest run with its baseline."""

    view = "diff"


@dataclass
class ShowRun(ViewRequest):
    """Show the current skill's latest run."""

    view = "replay"


@dataclass
class OpenTools(ViewRequest):
    """Show the servers and their tools."""

    view = "tools"


@dataclass
class ShowTranscript(ViewRequest):
    """Open a transcript by its path, wherever it lies."""

    view = "sessions"
    path: Path


@dataclass
class Navigate(Message):
    """Asks the stage to deliver a request or, without one, to go back to the previous view."""

    request: ViewRequest | None
    done: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class SkillsChanged(Message, bubble=False):
    """Tells each view that these skills, their runs or their baselines changed."""

    paths: set[Path]
