"""What the user has allowed in a project. It is kept outside the project, so a clone brings none."""

import hashlib
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic
from reelier_tui.base.values import dump_json, parse_json
from reelier_tui.safety.secrets import Redactor

FORMAT = 1


class Kind(StrEnum):
    SERVER = "server"
    ENV = "environment"
    FLOW = "flow"
    ORIGIN = "origin"
    READ = "read"


class Grant(NamedTuple):
    kind: Kind
    ask: str
    """What is asked, with its destination."""
    detail: str = ""
    """The definition or the call that it is tied to."""
    despite: str = ""
    """For a read, the signs that it is not one."""
    personal: bool = False
    """Whether only a person may give it, and never `--trust`."""

    @property
    def text(self) -> str:
        return self.ask + (f", though {self.despite}" if self.despite else "")


class Grants:
    """One small file a grant: adding needs no lock, and deleting the file takes the grant back."""

    def __init__(self, project: Path) -> None:
        self._project = project

    def holds(self, grant: Grant) -> bool:
        return grant.despite in self._accepted(grant)

    def knows(self, grant: Grant) -> bool:
        """Whether this was granted despite any signs, maybe others than today's."""
        return bool(self._accepted(grant))

    def give(self, grant: Grant) -> None:
        hide = Redactor().text
        entry = {
            "format": FORMAT,
            "project": str(self._project),
            "ask": hide(grant.ask),
            "detail": hide(grant.detail),
            "despite": sorted({*self._accepted(grant), grant.despite}),
        }
        write_atomic(self._file(grant), dump_json(entry, indent=2) + "\n", private=True)

    def carry(self, old: Grant, new: Grant) -> None:
        """Keep a grant through an edit that the user made."""
        for despite in self._accepted(old):
            self.give(new._replace(despite=despite))

    def _accepted(self, grant: Grant) -> list[str]:
        try:
            entry = parse_json(read_text(self._file(grant), limit=64 << 20))
        except ReelierError:
            return []
        accepted = entry.get("despite") if isinstance(entry, dict) and entry.get("format") == FORMAT else None
        return accepted if isinstance(accepted, list) else []

    def _file(self, grant: Grant) -> Path:
        subject = dump_json([str(self._project), grant.kind, grant.ask, grant.detail])
        return config_dir() / "grants" / f"{hashlib.sha256(subject.encode()).hexdigest()[:40]}.json"
