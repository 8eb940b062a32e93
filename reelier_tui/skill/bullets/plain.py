"""The bullets whose value is a word or a text."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Count, Lines, Written, text
from reelier_tui.skill.effect import Effect


def _read_effect(written: Written) -> Effect:
    try:
        return Effect(written.value.lower())
    except ValueError:
        remedy = f"Use one of {', '.join(Effect)}."
        raise ReelierError(f"{written.value[:40]!r} is not an effect", remedy=remedy) from None


INTENT = Bullet("intent", text, Count.ONE, Lines.MANY)
SERVER = Bullet("server", text)
KEEP = Bullet("keep", text, Count.ANY)
OPEN = Bullet("open", text, Count.ANY, since=2)
"""Something undecided that would make a write wrong: an argument's path, or a bullet's key in parentheses."""
EFFECT = Bullet("effect", _read_effect, Count.ONE)
APPROVE = Bullet("approve", text)
EXPOSURE = Bullet("exposure", text)
GUARDS = tuple(Bullet(key, text) for key in ("attest", "expect", "emit"))
"""The npm package's guards on a write. They are kept, but not evaluated."""
