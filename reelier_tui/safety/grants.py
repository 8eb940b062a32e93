"""What the user has allowed in a project. It is kept outside the project, so a clone brings none."""

import hashlib
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path, PurePath
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic
from reelier_tui.base.values import Json, dump_json, parse_json
from reelier_tui.safety import grants_env, grants_v1
from reelier_tui.safety.secrets import Redactor

FORMAT = 2


class Kind(StrEnum):
    SERVER = "server"
    ENV = "environment"
    FLOW = "flow"
    ORIGIN = "origin"
    READ = "read"
    WRITE = "write"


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
    Kind.WRITE: lambda tool, server: f"Treat {tool}{_on(server)} as an ordinary write",
}
"""How each kind is asked for, from its subject. No key depends on these words."""
_ENVIRONMENTS = {
    "environment:short": "a short list of your environment variables",
    "environment:no-secrets": "your environment variables, except those that look secret",
    "environment:all": "all your environment variables, secrets included",
}


class Grant(NamedTuple):
    kind: Kind
    subject: tuple[str, ...]
    """What it is about, such as a variable and its destination. `_WORDING` names the parts for each kind."""
    detail: str = ""
    """The definition or the call that it is tied to."""
    despite: str = ""
    """The `signs` in words. They are shown, and never compared."""
    personal: bool = False
    """Whether only a person may give it, and never `--trust`."""
    signs: frozenset[str] = frozenset()
    """For a read or a write, the signs that it overrules. For a local server, the environment that it gets."""
    definition: str = ""
    """For a write, the definition of the server that gets it. For a server, the variables that a project sets."""

    @property
    def ask(self) -> str:
        """What is asked, with its destination."""
        return _WORDING[self.kind](*self.subject)

    @property
    def text(self) -> str:
        if self.kind is Kind.SERVER and self.subject[0] == "stdio":
            sign = min(self.signs & _ENVIRONMENTS.keys(), default="environment:short")
            return f"{self.ask}, with {_ENVIRONMENTS[sign]}"
        return self.ask + (f", though {self.despite}" if self.despite else "")

    @property
    def key(self) -> str:
        """A digest of what it is about, which is the same in every clone and on every machine."""
        subject = self.subject
        if self.kind is Kind.SERVER:
            _, name, place = subject
            subject = (name, PurePath(place).name if PurePath(place).is_absolute() else place)
        return _digest([self.kind, subject, self.detail])

    @property
    def terms(self) -> str:
        """A digest of what must stay as it was for the grant to hold."""
        return _digest([sorted(self.signs), self.definition])

    def masked(self, hide: Callable[[str], str]) -> "Grant":
        subject = tuple(map(hide, self.subject))
        return self._replace(subject=subject, detail=hide(self.detail), definition=hide(self.definition))


class Stored(NamedTuple):
    """A grant as it is kept."""

    shown: Grant
    """With its secrets masked, so it is not to be compared."""
    key: str
    """Empty if format 1 masked a part that the key needs."""
    terms: str
    path: Path


def described(grants: Iterable[Grant]) -> dict[str, list[str]]:
    """What to show of these grants: each sentence once, with all the calls and definitions that it is tied to."""
    groups: dict[str, list[Grant]] = {}
    for grant in grants:
        groups.setdefault(grant.text, []).append(grant)
    return {
        text: [
            *dict.fromkeys(grant.detail for grant in group if grant.detail),
            *dict.fromkeys(
                f"{'and with' if grant.kind is Kind.SERVER else 'sent to'} {grant.definition}"
                for grant in group
                if grant.definition
            ),
        ]
        for text, group in groups.items()
    }


class Grants:
    """A project's grants. Each is one small file, so adding needs no lock, and deleting the file revokes it."""

    def __init__(self, project: Path) -> None:
        self.project = project

    def holds(self, grant: Grant) -> bool:
        passed = grants_env.token(grant.key, grant.terms) in grants_env.tokens()
        return passed or any(stored.terms == grant.terms for stored in self.find(grant))

    def knows(self, grant: Grant) -> bool:
        """Whether this was granted on any terms, maybe others than today's."""
        prefix = grants_env.prefix(grant.key)
        return any(token.startswith(prefix) for token in grants_env.tokens()) or bool(self.find(grant))

    def give(self, grant: Grant, hide: Callable[[str], str] = str) -> None:
        """`hide` masks the secrets that no pattern gives away."""
        shown = grant.masked(hide).masked(Redactor().text)
        given = {stored.terms: stored.shown for stored in self.find(grant)} | {grant.terms: shown}
        entry = {
            "format": FORMAT,
            "project": str(self.project),
            "key": grant.key,
            "kind": grant.kind.value,
            "subject": list(shown.subject),
            "detail": shown.detail,
            "given": [
                {"terms": terms, "signs": sorted(one.signs), "despite": one.despite, "definition": one.definition}
                for terms, one in given.items()
            ],
        }
        write_atomic(self._file(grant), dump_json(entry, indent=2) + "\n", private=True)

    def carry(self, old: Grant, new: Grant) -> None:
        """Give `new` wherever `old` was given, so that a user's own edit loses no grant."""
        for stored in self.find(old):
            self.give(new._replace(despite=stored.shown.despite, signs=stored.shown.signs))

    def find(self, grant: Grant) -> list[Stored]:
        """What is stored about the grant's subject and detail, on any terms."""
        paths = [self._file(grant)]
        if stem := grants_v1.file_stem(self.project, grant.kind, grant.subject, grant.detail):
            paths.append(_folder() / f"{stem}.json")
        return [stored._replace(key=grant.key) for path in paths for stored in self._read(path)]

    def all(self) -> list[Stored]:
        return [stored for path in sorted(_folder().glob("*.json")) for stored in self._read(path)]

    def revoke(self, stored: Stored) -> None:
        stored.path.unlink(missing_ok=True)

    def _file(self, grant: Grant) -> Path:
        return _folder() / f"{_digest([str(self.project), grant.kind, grant.subject, grant.detail])[:40]}.json"

    def _read(self, path: Path) -> list[Stored]:
        """The grants in a file. One that is damaged, newer or another project's has none."""
        try:
            entry = parse_json(read_text(path, limit=64 << 20))
            if entry["project"] != str(self.project):
                return []
            if entry["format"] == 1:
                return self._of_format_1(entry, path)
            return _of_format_2(entry, path) if entry["format"] == FORMAT else []
        except (ReelierError, LookupError, TypeError, ValueError, AttributeError):
            return []

    def _of_format_1(self, entry: dict[str, Json], path: Path) -> list[Stored]:
        if not (asked := grants_v1.read_ask(entry["ask"])) or not isinstance(entry["despite"], list):
            return []
        grant = Grant(Kind(asked[0]), asked[1], str(entry["detail"]))
        whole = path.stem == grants_v1.file_stem(self.project, *asked, grant.detail)
        given = [grant._replace(despite=text, signs=grants_v1.read_signs(text)) for text in entry["despite"]]
        return [Stored(one, grant.key if whole else "", one.terms, path) for one in given]


def _of_format_2(entry: dict[str, Json], path: Path) -> list[Stored]:
    grant = Grant(Kind(entry["kind"]), tuple(map(str, entry["subject"])), str(entry["detail"]))
    # Raises TypeError unless the subject has its kind's parts.
    _WORDING[grant.kind](*grant.subject)
    found = []
    for given in entry["given"]:
        signs = frozenset(map(str, given["signs"]))
        shown = grant._replace(despite=str(given["despite"]), signs=signs, definition=str(given["definition"]))
        found.append(Stored(shown, str(entry["key"]), str(given["terms"]), path))
    return found


def _folder() -> Path:
    return config_dir() / "grants"


def _digest(parts: Json) -> str:
    return hashlib.sha256(dump_json(parts).encode()).hexdigest()
