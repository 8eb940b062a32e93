"""Grants passed in an environment variable, which is how a person's word reaches CI.

Each is a token of two digests: of what it is about, and of its terms. Neither depends on the project's path.
"""

import hashlib
import os
import re

from reelier_tui.base.errors import ReelierError

VARIABLE = "REELIER_GRANTS"
_TOKEN = re.compile(r"g1-[0-9a-f]{32}-[0-9a-f]{32}")


def prefix(key: str) -> str:
    """How each token of a grant starts, whatever its terms."""
    return f"g1-{key[:32]}-"


def token(key: str, terms: str) -> str:
    return prefix(key) + hashlib.sha256(f"{key} {terms}".encode()).hexdigest()[:32]


def tokens() -> list[str]:
    """The tokens in the variable. The error quotes none, in case a secret was put there by mistake."""
    found = os.environ.get(VARIABLE, "").replace(",", " ").split()
    for position, text in enumerate(found, 1):
        if not _TOKEN.fullmatch(text):
            raise ReelierError(
                f"{VARIABLE} is malformed: its entry {position} of {len(found)} is not a grant",
                remedy="Set it to just what reelier grant --export prints, or unset it.",
            )
    return found
