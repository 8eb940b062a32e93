"""What the parser and the editor need to know about one kind of bullet."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

from reelier_tui.skill.language.parser import Syntax

T = TypeVar("T", covariant=True)


class Written(NamedTuple):
    """One bullet's value as the file has it."""

    value: str
    """On one line."""
    raw: str
    """With its line breaks."""
    line: int
    step: int
    keys: frozenset[str]
    """The keys of all the bullets of its step."""
    syntax: Syntax


class Count(Enum):
    """How often a bullet stands in a step."""

    ONE = auto()
    OPTIONAL = auto()
    ANY = auto()


class Lines(Enum):
    """Whether indented lines under a bullet belong to its value."""

    ONE = auto()
    MANY = auto()
    WRAPPED = auto()
    """Only if the value reads well with them, as after a formatter wrapped it."""


@dataclass(frozen=True, eq=False)
class Bullet(Generic[T]):
    key: str
    read: Callable[[Written], T]
    """Raises ReelierError for a bad value. The parser adds the line."""
    count: Count = Count.OPTIONAL
    lines: Lines = Lines.ONE
    rename: Callable[[str, str, str], str] | None = None
    """Takes a value, a variable's old name and its new one, and gives the new value."""
    since: int = 1
    """The first format that has it."""


def text(written: Written) -> str:
    """The reader of a bullet whose value is any text."""
    return written.value
