"""What the user has allowed in a project. It is kept outside the project, so a clone brings none."""

import hashlib
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic
from reelier_tui.base.values import dump_json, parse_json
from reelier_tui.safety import grants_v1
from reelier_tui.safety.secrets import Redactor

FORMAT = 2


class Kind(StrEnum):
    SERVER = "server"
    ENV = "environment"
    FLOW = "flow"
    ORIGIN = "origin"
    READ = "read"


def _on(server: str) -> str:
    return f" on {server}" if server else ""


_WORDING: dict[Kind, Callable[..., str]] = {
    Kind.SERVER: lambda transport, name, place: (
        f"{'Start' if transport == 'stdio' else 'Connect to'} the server {name}, as {place} defines it"
    ),
    Kind.ENV: lambda name, origin, server: (
        f"Send the environment variable {name} to {origin or f'the server {server}'}"
    ),
    Kind.FLOW: lambda server, origin: f"Send what {server} answers to {origin}",
    Kind.ORIGIN: lambda origin: f"Call {origin}, an address taken from a result",
    Kind.READ: lambda tool, server: f"Treat {tool}{_on(server)} as a read",
}
"""How each kind is asked for, from its subject. No key depends on these words."""


class Grant(NamedTuple):
    kind: Kind
    subject: tuple[str, ...]
    """What it is about, such as a variable and its destination. `_WORDING` names the parts for each kind."""
    detail: str = ""
    """The definition or the call that it is tied to."""
    despite: str = ""
    """For a read, the signs that it is not one."""
    personal: bool = False
    """Whether only a person may give it, and never `--trust`."""

    @property
    def ask(self) -> str:
        """What is asked, with its destination."""
        return _WORDING[self.kind](*self.subject)

    @property
    def text(self) -> str:
        return self.ask + (f", though {self.despite}" if self.despite else "")


class Grants:
    """A project's grants. Each is one small file, so adding needs no lock, and deleting the file revokes it."""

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
        """Give `new` wherever `old` was given, so that a user's own edit loses no grant."""
        for despite in self._accepted(old):
            self.give(new._replace(despite=despite))

    def _accepted(self, grant: Grant) -> list[str]:
        """Each `despite` with which the grant was given."""
        accepted = _read(self._file(grant), FORMAT)
        if stem := grants_v1.file_stem(self._project, grant.kind, grant.subject, grant.detail):
            accepted += _read(config_dir() / "grants" / f"{stem}.json", 1)
        return accepted

    def _file(self, grant: Grant) -> Path:
        key = dump_json([str(self._project), grant.kind, grant.subject, grant.detail])
        return config_dir() / "grants" / f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.json"


def _read(path: Path, version: int) -> list[str]:
    try:
        entry = parse_json(read_text(path, limit=64 << 20))
    except ReelierError:
        return []
    accepted = entry.get("despite") if isinstance(entry, dict) and entry.get("format") == version else None
    return accepted if isinstance(accepted, list) else []
