"""How a step ended, as receipts and baselines both store it."""

from enum import StrEnum


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNCHECKED = "unchecked"
    SKIPPED = "skipped"
