"""The kinds of difference that a comparison reports."""

from enum import StrEnum


class RowKind(StrEnum):
    """What one row of a diff shows."""

    SAME = "same"
    DATA = "data"
    """A value changed, and the shape did not."""
    DRIFT = "drift"
    """The shape changed."""
    IGNORED = "ignored"
    """A change at a path that the baseline ignores."""
    FOLD = "fold"
    """A placeholder for hidden rows."""


class CallChange(StrEnum):
    """How a transcript's call differs from a skill's step."""

    SAME = "same"
    ADDED = "added"
    MISSING = "missing"
    REORDERED = "reordered"
    ARGUMENTS = "arguments"
    REPLACED = "replaced"
    """A missing step and an added call, which an update takes for one step with another tool."""
