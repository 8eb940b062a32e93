"""Scopes that fill holes at compile time, when a check is tried on a recorded result."""

from datetime import UTC, datetime

from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Skill

_NO_TIME = datetime(2000, 1, 1, tzinfo=UTC)
EMPTY_SCOPE = Scope(Clock(_NO_TIME))


def resting_scope(skill: Skill, now: datetime | None = None) -> Scope:
    """The scope before any step has run: the inputs' defaults, and a clock in the skill's zone."""
    return Scope(Clock(now or _NO_TIME, skill.zone), skill.defaults)
