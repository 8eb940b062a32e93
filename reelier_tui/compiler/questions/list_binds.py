"""Binds that give a whole list: every item, those that pass a test, or the first few."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.values import MISSING, as_text, brief, value_at
from reelier_tui.compiler.analysis.value_index import Sighting
from reelier_tui.compiler.extractors import regex_anchors, regex_choice
from reelier_tui.compiler.extractors.jsonpath_filters import both, by_shared_state, by_states, filters
from reelier_tui.compiler.extractors.scoring import MEANT, NEGATED, RANKED, Choice, Hints
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.origins import list_depths, paths_to, ways_to
from reelier_tui.skill.paths import path_text


class Column(NamedTuple):
    """A bind that gives the values, and no others."""

    expression: str
    meaning: str
    score: float


def column_key(survey: Survey, seen: Sighting) -> Hashable | None:
    """The same for sightings that are one field of the items of one list. None for one that is in no list."""
    n, depths = survey.step_at[seen.position], list_depths(seen.location)
    anchor = seen.span and regex_anchors.anchor_for(survey.text(seen.leaf), seen.span)
    if (seen.span and not anchor) or not (depths or anchor or survey.skill.step(n).each):
        return None
    place = tuple(None if depth in depths else part for depth, part in enumerate(seen.location))
    return n, seen.view.root, place, anchor


def columns_for(survey: Survey, seen: Sequence[Sighting], texts: Sequence[str], hints: Hints) -> list[Column]:
    """The best first. Each was tried on the recording."""
    n = survey.step_at[seen[0].position]
    looped = survey.skill.step(n).each is not None
    results = [
        survey.evidence.recorded[at].call.result for at in (survey.positions[n] if looped else [seen[0].position])
    ]
    found = []
    for way in sorted(
        _one_from_each(survey, seen[0], hints) if looped else _ways(survey, seen, hints), key=lambda way: -way.score
    ):
        expression = survey.with_inputs(way.segment)
        values = [survey.evaluate(expression, result) for result in results]
        given = values if looped else values[0]
        if given is not MISSING and MISSING not in given and sorted(map(as_text, given)) == sorted(texts):
            found.append(Column(expression, way.meaning, way.score))
    return found


def _one_from_each(survey: Survey, seen: Sighting, hints: Hints) -> Iterator[Choice]:
    """A step with `each` makes a list of any bind."""
    for way in ways_to(survey, seen, hints)[:3]:
        yield way._replace(meaning=f"{way.meaning}, for every call")


def _ways(survey: Survey, seen: Sequence[Sighting], hints: Hints) -> Iterator[Choice]:
    first = seen[0]
    root, value, location = first.view.root, first.view.value, first.location
    depths = list_depths(location)
    varying = [depth for depth in depths if len({other.location[depth] for other in seen}) > 1]
    anchor = first.span and regex_anchors.anchor_for(survey.text(first.leaf), first.span)
    if anchor and not varying and (len(seen) > 1 or not depths):
        yield from _in_text(survey, first, anchor, hints)
        return
    varying = varying or depths[-1:]
    pattern = f" match {regex_anchors.slashed(anchor.source)}" if anchor else ""
    head = paths_to(survey, root, value, location[: varying[0]], hints)[0].segment
    tail = "".join(
        "[*]" if depth in varying else path_text("", (part,))
        for depth, part in enumerate(location)
        if depth > varying[0]
    )
    yield Choice(f"all {head}[*]{tail}{pattern}", "every item", 5)
    table = survey.table(value_at(value, location[: varying[0]]))
    taken = frozenset(int(other.location[varying[0]]) for other in seen)
    if len(taken) == len(table.items):
        for test in by_shared_state(table, hints):
            yield Choice(f"all {head}[?{test.test}]{tail}{pattern}", f"every item {test.meaning}", test.score)
        return
    tests = [test for test in filters(table, min(taken), location[varying[0] + 1 :], hints) if taken <= test.matches]
    if len(named := [test for test in tests if test.score >= MEANT]) > 1:
        tests.append(both(named[:3]))
    for test in (*tests, *by_states(table, taken, hints)):
        if test.matches == taken:
            yield Choice(f"all {head}[?{test.test}]{tail}{pattern}", f"every item {test.meaning}", max(test.score, 2.5))
    count = len(taken)
    if max(taken) == count - 1 and count > 1:
        yield Choice(
            f"all {head}[:{count}]{tail}{pattern}", f"the first {count} items", 5.5 if _counts(hints, count) else 2
        )
    elif min(taken) == len(table.items) - count and count > 1 and _counts(hints, count):
        yield Choice(f"all {head}[-{count}:]{tail}{pattern}", f"the last {count} items", 4)


def _in_text(survey: Survey, seen: Sighting, anchor: regex_anchors.Anchor, hints: Hints) -> Iterator[Choice]:
    assert seen.span
    path = paths_to(survey, seen.view.root, seen.view.value, seen.location, hints)[0].segment
    what = f"every {regex_anchors.described(survey.text(seen.leaf), anchor, seen.span)}"
    yield Choice(f"all {path} match {regex_anchors.slashed(anchor.source)}", what, 5)
    line = "\n".join(survey.text(seen.leaf).line(seen.span))
    for phrase in dict.fromkeys([*regex_choice.phrases(line, hints.asked), *regex_choice.phrases(line, hints.said)]):
        pattern = regex_anchors.slashed(regex_choice.on_lines_with(anchor, phrase))
        yield Choice(f"all {path} match {pattern}", f"every line with {brief(phrase, 40)}", 4)
    if hints.say(NEGATED) and (way := regex_choice.on_troubled_lines(survey.text(seen.leaf), anchor, seen.span)):
        yield Choice(f"all {path} match {regex_anchors.slashed(way.segment)}", f"every {way.meaning}", 3)


def _counts(hints: Hints, count: int) -> bool:
    spelled = {2: "two", 3: "three", 4: "four", 5: "five", 10: "ten"}.get(count, count)
    return hints.say(rf"(?:{RANKED}|last) (?:{count}|{spelled})|(?:{count}|{spelled}) (?:{RANKED})")
