"""`assert` and `bind`: what a step checks in its result, and what it takes from it."""

from reelier_tui.skill.bullets.bullet import Bullet, Count, Lines
from reelier_tui.skill.checks import read_bind, read_check
from reelier_tui.skill.holes import rename_in_holes, rename_with_head

ASSERT = Bullet("assert", lambda w: read_check(w.value, w.line, w.syntax), Count.ANY, Lines.WRAPPED, rename_in_holes)
BIND = Bullet("bind", lambda w: read_bind(w.value, w.line, w.syntax), Count.ANY, Lines.WRAPPED, rename_with_head)
