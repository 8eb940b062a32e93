"""What the parser and the evaluator need to know about one filter."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json

Arguments = tuple[str, ...]
Apply = Callable[[Json], Json]


class Takes(Enum):
    MATCH = auto()
    """It is applied to each match by itself."""
    LIST = auto()
    """It is applied once: to the matches of a path that can have several, or else to the one list."""


class Gives(Enum):
    VALUE = auto()
    """One value, or MISSING."""
    LIST = auto()
    """One list, which `all` binds as it is."""
    MATCHES = auto()
    """A list of any number of matches."""


@dataclass(frozen=True, eq=False)
class Filter:
    name: str
    takes: Takes
    gives: Gives
    build: Callable[[Arguments], Apply]
    """Makes the function for these arguments. Both raise ReelierError: this one when the skill is read."""
    usage: str
    """An example, shown with an error in its arguments."""
    slow: bool = False
    """Whether it may take long enough to hold up a screen."""


def without_arguments(apply: Apply) -> Callable[[Arguments], Apply]:
    def build(arguments: Arguments) -> Apply:
        count_arguments(arguments, 0, 0)
        return apply

    return build


def count_arguments(arguments: Arguments, least: int, most: int) -> None:
    if not least <= len(arguments) <= most:
        count = "no" if not most else str(most) if least == most else f"{least} or {most}"
        raise ReelierError(f"it takes {count} argument{'' if least == most == 1 else 's'}")
