"""The colours of a skill's states."""

from reelier_tui.tui.widgets.lines import Span
from reelier_tui.workspace.health import Condition

_ROLES = {
    Condition.BROKEN: "bad",
    Condition.IN_DOUBT: "bad",
    Condition.FAILED: "bad",
    Condition.ABORTED: "bad",
    Condition.DRIFTED: "warn",
    Condition.BLOCKED: "warn",
    Condition.READS_ONLY: "warn",
    Condition.PASSED: "good",
    Condition.SAME: "good",
}


def glyph(condition: Condition) -> Span:
    return condition.glyph, _ROLES.get(condition, "dim")


def badge(condition: Condition) -> Span:
    """The symbol and the name of a state."""
    text, role = glyph(condition)
    return f"{text} {condition.label}", f"{role} bold" if role in ("bad", "warn") else role
