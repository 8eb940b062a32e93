"""What a run is handed by its caller."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from reelier_tui.base.values import Json
from reelier_tui.receipts.history import History
from reelier_tui.receipts.journal import Journal
from reelier_tui.replay.options import Person
from reelier_tui.replay.routes import Sources
from reelier_tui.replay.transport.connections import Connections


@dataclass(frozen=True)
class Trial:
    """Marks a run of one step that is being edited. It leaves a record only if it may write."""

    binds: Mapping[str, Json] | None = None
    """The values of earlier steps' binds. With None they come from the stored runs."""


@dataclass(frozen=True)
class RunContext:
    """The project, stores, servers and person that a run works with."""

    root: Path
    history: History
    journal: Journal
    sources: Sources
    connections: Connections
    person: Person | None = None
    question_behind: Callable[[int, str], str] = lambda n, subject: ""
    """The text of the question that an `open` bullet of step `n` stands for, or "" if it is not known."""
    trial: Trial | None = None
