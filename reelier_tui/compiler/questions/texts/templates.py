"""Turns a recorded text into a template, with holes for what it reports from earlier results."""

from collections.abc import Sequence
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Location, as_text
from reelier_tui.compiler.analysis.arguments import Argument
from reelier_tui.compiler.analysis.dates import find_dates
from reelier_tui.compiler.analysis.literals import Stretch
from reelier_tui.compiler.analysis.quoting import placed
from reelier_tui.compiler.extractors.repeat_paths import Medium
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.facts import earlier_steps, written
from reelier_tui.compiler.questions.item_choice import looped_over
from reelier_tui.compiler.questions.model import Bullet
from reelier_tui.compiler.questions.texts.figures import read_figures
from reelier_tui.compiler.questions.texts.lists import doubt_rows_left, read_lists
from reelier_tui.compiler.questions.texts.reading import UNKNOWN, Reading
from reelier_tui.compiler.questions.texts.standing_values import standing_values
from reelier_tui.compiler.questions.texts.words import read_words
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.model import Step

LONGEST = 20_000
"""A longer text is not searched: it is taken for the agent's own work."""


class Template(NamedTuple):
    text: str
    bullets: tuple[Bullet, ...] = ()
    reported: tuple[str, ...] = ()
    """The parts of the recorded text that became holes."""
    unexplained: tuple[str, ...] = ()
    """The numbers, rows and values of that day which stay in it."""
    covered: tuple[tuple[int, int], ...] = ()
    """The spans of the argument that became holes."""
    standing: tuple[str, ...] = ()
    """The plain words in it that are values of that day's results."""


def template_for(context: Context, claims: Claims, step: Step, passed: Argument, medium: Medium) -> Template:
    """The template of an argument. It may have holes already, and keeps those outside its lists."""
    location, key, argument, base = passed
    steps = earlier_steps(context, claims, step.n)
    text, offsets, holes = _as_sent(context, step, argument if isinstance(argument, str) else as_text(argument))
    reading = Reading(context, step, text, medium, steps, "" if " " in text else key)
    _read(reading, holes, location)
    result, bullets, at = "", list[Bullet](), 0
    for edit in sorted(reading.edits, key=lambda edit: edit.start):
        path, needed = written(context, claims, edit.source, edit.path)
        start, end = offsets[edit.start], offsets[edit.end]
        hole = context.hole(path, typed=not isinstance(argument, str))
        if not isinstance(argument, str):
            return Template(hole, needed, (text,), covered=((start, end),))
        if not edit.is_list:
            hole = placed(hole, step.args, location, base + start, base + end, http=step.is_http)
        elif medium is Medium.SQL:
            needed += (Bullet(step.n, "when", f"{path.partition('|jq(')[0]} length > 0"),)
        result, at = result + argument[at:start] + hole, end
        bullets += needed
    return Template(
        result + as_text(argument)[at:],
        tuple(dict.fromkeys(bullets)),
        tuple(dict.fromkeys(text[edit.start : edit.end] for edit in reading.edits)),
        tuple(dict.fromkeys(reading.unexplained)),
        tuple((base + offsets[edit.start], base + offsets[edit.end]) for edit in reading.edits),
        tuple(standing_values(reading)),
    )


def _read(reading: Reading, holes: Sequence[tuple[int, int]], location: Location) -> None:
    """Explains a text's lists first, then its names and ids, then its numbers."""
    context, n = reading.context, reading.step.n
    read_lists(reading, holes)
    whole = Stretch(location, reading.text, range(len(reading.text) + 1), False, False)
    # A date has a question of its own.
    for start, end in (*holes, *(one.literal[1:3] for one in find_dates(whole, context.time_of(n)))):
        reading.take(start, end)
    reading.shown += looped_over(context, reading.steps, n, reading.lists)
    read_words(reading)
    read_figures(reading)
    # A number shows which record a plain word beside it came from.
    read_words(reading)
    doubt_rows_left(reading)


def _as_sent(context: Context, step: Step, template: str) -> tuple[str, list[int], list[tuple[int, int]]]:
    """The text with its holes filled, where each character stands in the template, and the spans of the holes."""
    scope, text, offsets, spans, at = context.scope_after(step.n - 1), "", list[int](), [], 0
    for hole in find_holes(template):
        try:
            value = as_text(scope.value(hole)) or UNKNOWN
        except ReelierError:
            value = UNKNOWN
        text += template[at : hole.start] + value
        offsets += [*range(at, hole.start), *[hole.start] * len(value)]
        spans.append((len(text) - len(value), len(text)))
        at = hole.end
    return text + template[at:], [*offsets, *range(at, len(template) + 1)], spans
