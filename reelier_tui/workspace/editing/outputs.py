"""A step's result as an output: what there is to show, its columns, and the columns that no row has."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, leaves
from reelier_tui.compiler.analysis.heuristics import nouns
from reelier_tui.compiler.analysis.naming import Namer, subject
from reelier_tui.compiler.analysis.value_index import views
from reelier_tui.compiler.update.result_tree import columns
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Caution, Output, Skill
from reelier_tui.workspace.editing.at_hand import AtHand
from reelier_tui.workspace.outputs import blank_columns, rows_in
from reelier_tui.workspace.step_trial import UnknownYet

_SAMPLE = 50


class Showable(NamedTuple):
    """A value of step `n` that could be an output."""

    n: int
    name: str
    rows: list[Json]
    bind: str = ""
    """The bullet that would give it its name. Empty if it has that name already."""
    is_whole: bool = False
    """Whether it is the result itself, and no list in it."""

    @property
    def columns(self) -> dict[str, Json]:
        """The fields of its rows, then those of the records in them, each with a value that it has."""
        found: dict[str, Json] = {}
        nested: dict[str, Json] = {}
        for key in columns(self.rows):
            values = [row[key] for row in self.rows[:_SAMPLE] if isinstance(row, dict) and row.get(key) is not None]
            found[key] = first = values[0] if values else None
            inner = islice(leaves(first), _SAMPLE) if isinstance(first, dict) else ()
            nested |= {f"{key}.{at[0]}": leaf for at, leaf in inner if len(at) == 1 and str(at[0]).isidentifier()}
        return found | nested

    def declared(self, skill: Skill, fields: Sequence[str]) -> Skill:
        draft = Draft(skill)
        if self.bind:
            draft.add(self.n, "bind", self.bind)
        draft.add_output(self.name, fields)
        return draft.done()


def showables(hand: AtHand, n: int) -> list[Showable]:
    """The lists in step `n`'s result and the result as a whole, the one that the step is about first."""
    step, found = hand.skill.step(n), [Showable(n, one.name, one.items, one.bind) for one in hand.lists_of(n)]
    wholes = [view for pages in hand.results.get(n, ()) for page in pages[:1] for view in islice(views(page), 1)]
    if wholes and not isinstance(wholes[0].value, list):
        root, noun = wholes[0].root, (nouns(subject(step)) or ["result"])[-1]
        bound = next((bind.name for bind in step.binds if bind.text.partition("=")[2].strip() == root), "")
        name = bound or Namer(hand.skill).claim([f"{noun}_details", f"{noun}_result"])
        whole = Showable(n, name, [view.value for view in wholes], "" if bound else f"{name} = {root}", True)
        found = [one for one in found if one.name != name]
        is_record = isinstance(value := wholes[0].value, dict) and not {"id", "key", "name", "title"}.isdisjoint(value)
        found.insert(0 if is_record else len(found), whole)
    return [one for one in found if one.rows] or found


def shown_by(hand: AtHand, output: Output) -> Showable:
    """What a declared output shows, with all its fields. Raises ReelierError if no result of it is at hand."""
    n = max(step.n for step in hand.skill.steps if any(bind.name == output.source.name for bind in step.binds))
    try:
        value = hand.trial(n).rows(hand.skill, output)
    except UnknownYet as unknown:
        raise ReelierError(f"the columns of {output.name} are {unknown}") from None
    name = f"{output.name} = {output.source.text}" if output.source.text != output.name else output.name
    return Showable(n, name, list(rows_in(value)))


def missing_columns(hand: AtHand) -> Iterator[Caution]:
    """A warning for each output with a column that none of its rows has. It would be only blanks."""
    for output in (output for output in hand.skill.outputs if output.fields):
        with suppress(ReelierError):
            if lost := blank_columns(output, shown_by(hand, output).rows):
                yield Caution(output.entry.line, f"no row of {output.name} has {', '.join(lost)}")
