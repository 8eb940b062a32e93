"""`when: stale length > 0`: a condition without which the step is skipped."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.bullets.bullet import Bullet, Count, Lines, Written
from reelier_tui.skill.holes import Hole, Scope, holes_in, rename_with_head
from reelier_tui.skill.language.evaluate import Found, MissingField
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.tree import Shape, shape_after
from reelier_tui.skill.predicates import Compares, Finds, IsKind, Test, read_test

_JOINED = re.compile(r"""(?>"(?:[^"\\]|\\.)*+"|/(?:[^/\\]|\\.)*+/|[^"/\[])*?\s(and|or|&&|\|\|)\s""")
"""A test that a word such as `and` follows, outside its text, its pattern and any selector."""


class Condition(NamedTuple):
    text: str
    line: int
    subject: Hole
    test: Test
    operand: str
    """The text of the test."""

    @property
    def holes(self) -> Iterator[Hole]:
        yield from self.subject.with_inner()
        yield from holes_in(self.operand)

    def holds(self, scope: Scope) -> bool:
        """Raises ReelierError where it is neither true nor false: a field is missing, or has the wrong type."""
        try:
            found, shape = Found([scope.value(self.subject)]) if self.subject.filters else scope.matches(self.subject)
            if self._counts_matches:
                found = [found]
            if not found:
                # Only a denial holds of an empty list: `labels[*].name != "keep"` is true with no labels.
                return shape is Shape.MANY and self._denies
            return all(self.test.decide(value, scope) for value in found)
        except ReelierError as error:
            if isinstance(error, MissingField) and self.test == IsKind("set"):
                return False
            raise ReelierError(f"when {self.text} cannot be decided: {error.message}") from None

    @property
    def _denies(self) -> bool:
        """Whether its test is `!=` or `not contains`."""
        if isinstance(self.test, Compares):
            return self.test.sign == "!="
        return isinstance(self.test, Finds) and not self.test.wanted

    @property
    def _counts_matches(self) -> bool:
        """Whether `length` follows a selector, as in `issues[?@.stale == true] length > 0`."""
        ends_in_selector = any(shape_after(Shape.ONE, stage).plural for stage in self.subject.stages[-1:])
        return ends_in_selector and not self.subject.filters and isinstance(self.test, Compares) and self.test.of_length


def read_condition(text: str, line: int = 0, syntax: Syntax = Syntax()) -> Condition:
    subject = syntax.reference(text)
    operand = text[subject.end :].lstrip()
    if joined := _JOINED.match(operand):
        remedy = "Give each its own when: all must hold. For one or the other, use a selector with ||."
        raise ReelierError("a when has one condition", remedy=remedy).pointing(
            text, len(text) - len(operand) + joined.start(1)
        )
    try:
        test = read_test(operand, syntax, dates=True)
    except ReelierError as error:
        raise error.pointing(text, len(text) - len(operand), unless_it_does=True) from None
    return Condition(text, line, subject, test, syntax.template(operand))


def _read(written: Written) -> Condition:
    return read_condition(written.value, written.line, written.syntax)


WHEN = Bullet("when", _read, Count.ANY, Lines.WRAPPED, rename_with_head, since=2)
