"""Format 1 of grants, which kept each by its wording.

These sentences are keys and are never shown, so they must not change.
"""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from reelier_tui.base.values import dump_json

_ASKS = (
    ("server", r"(Start|Connect to) the server (.*), as (.*) defines it"),
    ("environment", r"Send the environment variable (\S+) to (?:(?!the server )(.*)|the server (.*))"),
    ("flow", r"Send what (.*) answers to (.*)"),
    ("origin", r"Call (.*), an address taken from a result"),
    ("read", r"Treat (\S+)(?: on (.*))? as a read"),
)
_WHOLE_CLAUSES = {
    "nothing shows what it does": "unknown",
    "its server says it may destroy": "server:destructive",
    "its server says it writes": "server:write",
    "its server says it only reads": "server:read",
}
_SOURCES = {
    "its name says ": "name",
    "its method is ": "method",
    "an argument says ": "argument",
    "a switch says ": "switch",
    "its URL says ": "url",
    "its SQL has ": "sql",
    "its GraphQL has ": "graphql",
    "its pipeline has ": "pipeline",
    "its query calls ": "query_call",
}


def file_stem(project: Path, kind: str, subject: Sequence[str], detail: str) -> str | None:
    """None for a grant that format 1 did not have."""
    match kind, *subject:
        case "server", transport, name, place:
            ask = f"{'Start' if transport == 'stdio' else 'Connect to'} the server {name}, as {place} defines it"
        case "environment", name, origin, server:
            ask = f"Send the environment variable {name} to {origin or f'the server {server}'}"
        case "flow", server, origin:
            ask = f"Send what {server} answers to {origin}"
        case "origin", origin:
            ask = f"Call {origin}, an address taken from a result"
        case "read", tool, server:
            ask = f"Treat {tool}{f' on {server}' if server else ''} as a read"
        case _:
            return None
    return hashlib.sha256(dump_json([str(project), kind, ask, detail]).encode()).hexdigest()[:40]


def read_ask(ask: str) -> tuple[str, tuple[str, ...]] | None:
    """The kind and the subject that a stored sentence names. It does not tell SSE from HTTP."""
    for kind, pattern in _ASKS:
        if match := re.fullmatch(pattern, ask, re.DOTALL):
            first, *rest = match.groups("")
            return kind, (("stdio" if first == "Start" else "http") if kind == "server" else first, *rest)
    return None


def read_signs(despite: str) -> frozenset[str]:
    """The signs that a stored `despite` names, as `Judgement.signs` has them."""
    signs = set()
    for clause in filter(None, despite.split("; ")):
        if start := next(filter(clause.startswith, _SOURCES), None):
            signs |= {f"{_SOURCES[start]}:{keyword}" for keyword in clause.removeprefix(start).split(" and ")}
        else:
            signs.add(_WHOLE_CLAUSES.get(clause, clause))
    return frozenset(signs)
