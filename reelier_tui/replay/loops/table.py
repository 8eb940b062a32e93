"""The loop that carries out each repeating bullet, outermost first."""

from reelier_tui.replay.loops.each import for_each
from reelier_tui.replay.loops.loop import Loop
from reelier_tui.replay.loops.pages import all_pages
from reelier_tui.replay.loops.until import until_it_holds
from reelier_tui.skill.bullets.bullet import Bullet
from reelier_tui.skill.bullets.each import EACH
from reelier_tui.skill.bullets.pages import PAGES
from reelier_tui.skill.bullets.until import UNTIL

LOOPS: tuple[tuple[Bullet[object], Loop], ...] = (
    (EACH, for_each),
    (UNTIL, until_it_holds),
    (PAGES, all_pages),
)
