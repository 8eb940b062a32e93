"""How a step and its checks ended, as receipts and baselines store it."""

from enum import StrEnum
from typing import NamedTuple

_QUOTED = 200
"""How much of a failed check is quoted before what it got, which a printer would otherwise cut off."""


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNCHECKED = "unchecked"
    SKIPPED = "skipped"


class Checked(NamedTuple):
    """One assertion or bind, evaluated."""

    text: str
    line: int
    ok: bool
    saw: str

    @property
    def failure(self) -> str:
        """The sentence that reports it as failed."""
        text = self.text if len(self.text) <= _QUOTED else self.text[: _QUOTED - 1] + "…"
        return f"{text}, got {self.saw}"
