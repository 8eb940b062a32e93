"""Open questions and their answers. An answer is data: the edit that it would make to the skill."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from reelier_tui.base.values import Json, Location
from reelier_tui.compiler.analysis.literals import Use
from reelier_tui.skill.model import Step


class QuestionKind(StrEnum):
    """What a question is about. `check --json` prints the value."""

    ORIGIN = "origin"
    DATE = "date"
    INPUT = "input"
    EACH = "each"
    LIST = "list"
    PAGES = "pages"
    WHEN = "when"
    OUTPUT = "output"
    BIND = "bind"
    ELEMENT = "element"
    UNTIL = "until"
    PROSE = "prose"
    SECRET = "secret"
    EFFECT = "effect"
    NEEDS = "needs"
    NOTE = "note"
    OPEN = "open"
    ARGUMENT = "argument"
    REQUEST_ID = "request-id"
    BASE_URL = "base-url"


class AnswerKind(StrEnum):
    """What an answer does."""

    BIND = "bind"
    DATE = "date"
    INPUT = "input"
    DEFAULT = "default"
    """An input whose default is a stale date, and so is never suggested."""
    REQUIRED = "required"
    EACH = "each"
    LIST = "list"
    PAGES = "pages"
    ASSERT = "assert"
    OUTPUT = "output"
    WHEN = "when"
    TEMPLATE = "template"
    """A text with holes for the values that it reports."""
    UNTIL = "until"
    NEEDS = "needs"
    EFFECT = "effect"
    PROBE = "probe"
    ENV = "env"
    FRESH = "fresh"
    """A value that is new for each call."""
    TYPED = "typed"
    KEEP = "keep"


ACCEPT_STAGES = {
    AnswerKind.PAGES: 0,
    AnswerKind.EACH: 1,
    AnswerKind.BIND: 2,
    AnswerKind.DATE: 2,
    AnswerKind.INPUT: 2,
    AnswerKind.LIST: 2,
    AnswerKind.UNTIL: 2,
    AnswerKind.FRESH: 2,
    AnswerKind.NEEDS: 3,
    AnswerKind.ASSERT: 3,
    AnswerKind.OUTPUT: 3,
}
"""The kinds of answer that "accept all" may take, lowest stage first.

Pages and loops come first because they drop steps, and `needs` last because a bind can make it needless.
"""


class Origin(NamedTuple):
    """A place where a recorded result holds the value. `start` and `end` mark it in the excerpt."""

    step: int
    path: str
    excerpt: str
    start: int
    end: int


class Bullet(NamedTuple):
    """A bullet that an answer adds to a step."""

    step: int
    key: str
    value: str


class Argument(NamedTuple):
    """A value that an answer puts at a place in a step's arguments. The empty location is all of them."""

    step: int
    location: Location
    value: Json


class Undecided(NamedTuple):
    """What an `open` bullet of a write names: an argument's path, or `(when)`."""

    step: int
    subject: str


class NewOutput(NamedTuple):
    name: str
    """A bind's name, or `name = path`."""
    fields: tuple[str, ...] = ()


class NewInput(NamedTuple):
    name: str
    default: Json


@dataclass(frozen=True)
class Answer:
    label: str
    kind: AnswerKind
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
    arguments: tuple[Argument, ...] = ()
    outputs: tuple[NewOutput, ...] = ()
    removes: tuple[int, ...] = ()
    """The lines of the bullets, outputs and notes to take out."""
    rewrites: tuple[tuple[int, str], ...] = ()
    """The lines of the bullets and outputs to change, each with its new value."""


@dataclass(frozen=True)
class Question:
    id: str
    step: int
    kind: QuestionKind
    text: str
    uses: tuple[Use, ...] = ()
    origins: tuple[Origin, ...] = ()
    answers: tuple[Answer, ...] = ()
    certain: bool = False
    """Whether the first answer is so sure that the compiler applies it without asking."""
    needs_person: bool = False
    """Whether the recording does not show the first answer to be right, so that "accept all" leaves it."""
    interim: Answer | None = None
    """What "accept all" does in place of answering: an edit that works while an assumption holds, and asserts it."""
    blocks: tuple[Undecided, ...] = ()
    """The `open` bullets that stand for it. Those of steps that only read are never written."""
    other_steps: tuple[int, ...] = ()
    """The further steps that a question about a whole tool covers."""

    @property
    def suggestion(self) -> Answer | None:
        """The answer that "accept all" takes: it gives back the recorded value and has no rival."""
        first, *others = self.answers
        is_clear = first.kind in ACCEPT_STAGES and all(other.rank > first.rank for other in others)
        return first if is_clear and not self.needs_person else self.interim


LAST = 99
"""The rank of keeping things as they are."""


def declining(n: int, kind: QuestionKind) -> Bullet:
    """The `keep` bullet that declines a question about a whole step. No argument's path has its parentheses."""
    return Bullet(n, "keep", f"({kind})")


def deciding(n: int, name: str) -> Bullet:
    """The `keep` bullet which says that a person chose how step `n` gives this name or path."""
    return Bullet(n, "keep", f"(bind {name})")


def is_declined(step: Step, kind: QuestionKind) -> bool:
    return declining(step.n, kind).value in step.keep


def keep_step(n: int, kind: QuestionKind, label: str) -> Answer:
    """The answer that declines a question about a whole step."""
    return Answer(label, AnswerKind.KEEP, LAST, bullets=(declining(n, kind),))
