"""Open questions and their answers. An answer is data: the edit that it would make to the skill."""

from dataclasses import dataclass
from typing import NamedTuple

from reelier_tui.base.values import Json
from reelier_tui.compiler.analysis.literals import Use


class Origin(NamedTuple):
    """Where a recorded result holds the value. `start` and `end` mark it in the excerpt."""

    step: int
    path: str
    excerpt: str
    start: int
    end: int


class Bullet(NamedTuple):
    step: int
    key: str
    value: str


class NewInput(NamedTuple):
    name: str
    default: Json


@dataclass(frozen=True)
class Answer:
    label: str
    kind: str
    """bind, date, input, default, required, each, list, until, needs, effect, probe, env, typed or keep."""
    rank: int = 0
    """Lower is better. Answers of one rank are rivals: the recording cannot choose between them."""
    fills: tuple[str, ...] = ()
    """What takes the place of each of the question's uses."""
    marks: tuple[str, ...] = ()
    """The `keep` bullet for each of the question's uses."""
    bullets: tuple[Bullet, ...] = ()
    inputs: tuple[NewInput, ...] = ()
    drops: tuple[int, ...] = ()
    zone: str = ""
    dismisses: int = 0
    """The line of a note to remove."""


_ACCEPTABLE = frozenset({"bind", "date", "input", "each", "list", "until", "needs"})


@dataclass(frozen=True)
class Question:
    id: str
    step: int
    kind: str
    """origin, date, input, each, list, until, prose, secret, effect, needs, note or argument."""
    text: str
    uses: tuple[Use, ...] = ()
    origins: tuple[Origin, ...] = ()
    answers: tuple[Answer, ...] = ()
    certain: bool = False
    """Whether the first answer is so sure that the compiler applies it without asking."""

    @property
    def suggestion(self) -> Answer | None:
        """The answer that "accept all" takes: it gives back the recorded value and has no rival."""
        first, *others = self.answers
        return first if first.kind in _ACCEPTABLE and all(other.rank > first.rank for other in others) else None


LAST = 99
"""The rank of keeping things as they are."""


def keep_step(n: int, topic: str, label: str) -> Answer:
    """Turning down something that concerns a whole step. No argument path has parentheses, so the two never clash."""
    return Answer(label, "keep", LAST, bullets=(Bullet(n, "keep", f"({topic})"),))
