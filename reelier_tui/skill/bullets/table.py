"""Every bullet that a step may have, in the order in which they are written."""

from reelier_tui.skill.bullets.action import ACTION
from reelier_tui.skill.bullets.bullet import Bullet
from reelier_tui.skill.bullets.checks import ASSERT, BIND
from reelier_tui.skill.bullets.each import EACH
from reelier_tui.skill.bullets.needs import NEEDS
from reelier_tui.skill.bullets.pages import PAGES
from reelier_tui.skill.bullets.plain import APPROVE, EFFECT, EXPOSURE, GUARDS, INTENT, KEEP, OPEN, SERVER
from reelier_tui.skill.bullets.timeout import TIMEOUT
from reelier_tui.skill.bullets.until import UNTIL
from reelier_tui.skill.bullets.when import WHEN

_ROWS: tuple[Bullet[object], ...] = (
    INTENT,
    SERVER,
    WHEN,
    ACTION,
    EACH,
    PAGES,
    UNTIL,
    TIMEOUT,
    NEEDS,
    KEEP,
    OPEN,
    ASSERT,
    BIND,
    EFFECT,
    APPROVE,
    EXPOSURE,
    *GUARDS,
)
BULLETS = {bullet.key: bullet for bullet in _ROWS}
KEYS = tuple(BULLETS)
