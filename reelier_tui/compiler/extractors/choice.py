"""A candidate way to pick a value out of a result, as every extractor returns it."""

from collections.abc import Iterable
from typing import NamedTuple

from reelier_tui.compiler.extractors.scoring import Score


class Basis(NamedTuple):
    """What a choice selects by, as data, so that no code has to read its expression or its wording."""

    values: tuple[str, ...] = ()
    """The texts that the chosen item must have, such as a team's name."""
    labels: tuple[str, ...] = ()
    """The other recorded words that the choice relies on: field names, headings and labels."""
    from_end: bool = False
    """Whether it takes the last item or match."""
    reduced: bool = False
    """Whether it narrows several items to one, with `|first`, `|min` or `|max`."""

    def joined(self, other: "Basis") -> "Basis":
        return Basis(
            self.values + other.values,
            self.labels + other.labels,
            self.from_end or other.from_end,
            self.reduced or other.reduced,
        )


class Choice(NamedTuple):
    expression: str
    """A path, a pattern, a whole bind expression, or a path's segment."""
    meaning: str
    """The same in words, for a person."""
    score: Score
    basis: Basis = Basis()


def best_first(choices: Iterable[Choice]) -> list[Choice]:
    return sorted(choices, key=lambda choice: -choice.score.weight)
