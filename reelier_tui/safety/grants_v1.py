"""The file names of format 1 of grants, which were digests of each grant's wording.

These sentences are keys and are never shown, so they must not change.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from reelier_tui.base.values import dump_json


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
