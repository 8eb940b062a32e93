"""Finds the earlier results that a value may have come from, and the bind expressions that would fetch it again."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from reelier_tui.base.text import printable
from reelier_tui.base.values import MISSING, Json, Location, as_text, brief, dump_json, value_at
from reelier_tui.compiler.analysis.fit import Fit, fit
from reelier_tui.compiler.analysis.heuristics import (
    is_distinctive,
    is_hard_id,
    is_id_key,
    is_small_number,
    nouns,
)
from reelier_tui.compiler.analysis.literals import Literal, argument_name, key_of
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors import jsonpath_choice, regex_anchors, regex_choice
from reelier_tui.compiler.extractors.choice import Basis, Choice
from reelier_tui.compiler.extractors.hints import Hints
from reelier_tui.compiler.extractors.scoring import (
    ASKED_FOR,
    EXPLAINED,
    PLAUSIBLE,
    SHOWN,
    Affinity,
    Reason,
    Score,
    origin_weight,
    weakest,
)
from reelier_tui.compiler.questions.coincidences import affinity, could_be_origin, field_name, owners_of
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Origin
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import path_text

_DIRECT = Score(Reason.OBJECT_PATH)


class Source(NamedTuple):
    """A bind expression on an earlier step that gives a literal's recorded value."""

    step: int
    expression: str
    meaning: str
    score: Score
    basis: Basis
    affinity: Affinity
    occurrence: Occurrence
    mentioned: bool
    """Whether somebody named the field, as a prompt that asks for the assignee does."""
    fit: Fit

    @property
    def weight(self) -> float:
        small, in_text = is_small_number(as_text(self.occurrence.leaf)), self.occurrence.span is not None
        weight = origin_weight(self.score, self.affinity, small_number=small, mentioned=self.mentioned, in_text=in_text)
        return weight + self.fit / 10


def occurrences_of(context: Context, step: Step, literal: Literal) -> list[Occurrence]:
    """The literal's occurrences in earlier results, the latest first, without echoes and coincidences."""
    if step.n not in context.positions or MASK in literal.text:
        return []
    index, position = context.evidence.index, context.positions[step.n][0]
    if not is_small_number(literal.text):
        position = min(position, index.first_had.get(literal.text, position))
    found = index.occurrences.before(literal.text, position)
    if found and told_by_user(context, step, literal):
        return []
    return [
        seen
        for seen in found
        if context.step_at.get(seen.position, step.n) < step.n and could_be_origin(context, step, literal, seen)
    ]


def told_by_user(context: Context, step: Step, literal: Literal) -> bool:
    """Whether the step's prompt has the literal."""
    text, prompt = literal.text, context.words(context.prompt(step.n))
    if not is_small_number(text):
        return text.lower() in prompt.text and prompt.names(text)
    # A number after a noun or a hash sign names one thing. After "the top" it is a count.
    leads = "|".join(["#", "id ", "number ", *(f"{noun} " for noun in nouns(literal.key) or nouns(subject(step)))])
    return bool(re.search(rf"(?:{leads}){re.escape(text)}\b", prompt.text))


def sources(context: Context, step: Step, literal: Literal) -> list[Source]:
    """The binds that give the literal's value on the recording, best first."""
    found: dict[tuple[int, str], Source] = {}
    seen_at = occurrences_of(context, step, literal)
    whole = {seen.position for seen in seen_at if seen.span is None}
    for seen in seen_at:
        n = context.step_at[seen.position]
        if context.skill.step(n).each or (seen.span and seen.position in whole):
            continue
        kinship, hints = affinity(context, step, literal, seen), context.hints(seen.position, step.n)
        fields = [noun for part in seen.location[-2:] if isinstance(part, str) for noun in nouns(part)]
        mentioned = any(noun in words.stems for words in (hints.asked, hints.said) for noun in fields)
        fitting = fit(argument_name(literal), subject(step), field_name(seen), owners_of(context, seen))
        for way in _ways_to(context, seen, hints)[:3]:
            expression = context.with_inputs(way.expression)
            value = context.evaluate(expression, *context.pages_with(seen))
            if isinstance(value, str) and seen.span is None and value != literal.text:
                expression, value = f"{expression}|urldecode", unquote(value)
            if value is not MISSING and as_text(value) == literal.text:
                source = Source(n, expression, way.meaning, way.score, way.basis, kinship, seen, mentioned, fitting)
                found.setdefault((n, expression), source)
    return sorted(found.values(), key=lambda source: -source.weight)


def _ways_to(context: Context, seen: Occurrence, hints: Hints) -> list[Choice]:
    """Bind expressions that lead to an occurrence, best first."""
    paths = paths_to(context, seen.view.root, seen.view.value, seen.location, hints)
    if seen.span is None:
        return paths
    text = context.text(seen.leaf)
    if not (anchor := regex_anchors.anchor_for(text, seen.span)):
        return []
    path = paths[0]
    return [
        Choice(
            f"{path.expression} match {regex_anchors.slashed(choice.expression)}",
            f"{choice.meaning} in {path.meaning}" if seen.in_list else choice.meaning,
            weakest(choice.score, path.score),
            choice.basis.joined(path.basis) if seen.in_list else choice.basis,
        )
        for choice in regex_choice.choices(text, anchor, seen.span, hints)
    ]


def paths_to(context: Context, root: str, value: Json, location: Location, hints: Hints) -> list[Choice]:
    """Paths to a location, best first. Outer lists use their best selector; the innermost gives the alternatives."""
    lists = list_depths(location)
    if not lists:
        path = path_text(root, location)
        return [Choice(path, path, _DIRECT, Basis(labels=(path,)))]
    path, score, reduced, done = root, _DIRECT, False, 0
    for depth in lists:
        table = context.table(value_at(value, location[:depth]))
        options = jsonpath_choice.choices(table, int(location[depth]), location[depth + 1 :], hints)
        path, done = path_text(path, location[done:depth]), depth + 1
        if depth != lists[-1]:
            path, score = path + options[0].expression, weakest(score, options[0].score)
            reduced = reduced or options[0].basis.reduced
    field = key_of(location[done:])
    return [
        Choice(
            path_text(path + option.expression, location[done:]),
            f"the {brief(field, 30)[1:-1]} of {option.meaning}" if field else option.meaning,
            weakest(score, option.score),
            option.basis.joined(Basis(reduced=reduced)),
        )
        for option in options
    ]


def list_depths(location: Location) -> list[int]:
    """The depths at which a location indexes a list. The columns of a row do not count as a list."""
    return [
        depth
        for depth, part in enumerate(location)
        if isinstance(part, int) and not (depth and isinstance(location[depth - 1], int))
    ]


def is_shown(source: Source) -> bool:
    """Whether the recording shows why the source's item was taken, and a pattern has words to hold on to."""
    seen = source.occurrence
    if seen.span and source.score.reason is Reason.ONLY_MATCH and not any(source.basis.labels):
        # In a longer text, the one value of its shape is the one row that a table happened to have.
        text = seen.leaf.strip()
        return text == seen.leaf[slice(*seen.span)] or (
            is_hard_id(seen.leaf[slice(*seen.span)]) and text.count("\n") < 3
        )
    return source.score.weight >= SHOWN


def is_direct(source: Source) -> bool:
    """Whether the source is a whole value that is reached with no doubtful choice from a list."""
    return source.score.reason is Reason.OBJECT_PATH and source.occurrence.span is None


def is_certain(literal: Literal, found: list[Source]) -> bool:
    """Whether the best source can be bound without asking: an id at one object path, and nowhere else."""
    best = found[0]
    if not is_direct(best) or is_doubtful(literal, best) or any(other.occurrence.span is None for other in found[1:]):
        return False
    if is_small_number(literal.text):
        return best.affinity >= Affinity.SAME_THING and is_id_key(best.occurrence.key) and is_id_key(literal.key)
    id_like = is_id_key(best.occurrence.key) or (literal.whole and is_id_key(literal.key)) or is_hard_id(literal.text)
    return id_like and (is_distinctive(literal.text) or (best.affinity >= Affinity.SAME_THING and literal.whole))


def is_doubtful(literal: Literal, source: Source) -> bool:
    """Whether the literal may as well be a constant that a list happens to hold."""
    if not literal.whole and "://" in literal.text:
        return True
    if source.score.weight >= EXPLAINED and (
        source.affinity is not Affinity.DIFFERENT or not is_small_number(literal.text)
    ):
        return False
    if is_small_number(literal.text):
        asked_for = source.score.weight >= ASKED_FOR and source.score.reason is not Reason.OBJECT_PATH
        return source.affinity is Affinity.DIFFERENT and len(literal.text) < 3 and not asked_for
    return (
        source.score.weight < PLAUSIBLE and not re.search(r"\d", literal.text) and not is_id_key(source.occurrence.key)
    )


def origin_of(context: Context, seen: Occurrence) -> Origin:
    """The occurrence with an excerpt of its result, for showing beside a question."""
    if seen.span is None:
        lead = f"{dump_json(seen.location[-1])}: " if seen.location and seen.key == seen.location[-1] else ""
        before, value, after = lead, brief(seen.leaf, 120), ""
    else:
        before, after = context.text(seen.leaf).line(seen.span)
        before, value, after = before[-60:].lstrip(), seen.leaf[seen.span[0] : seen.span[1]], after[:60]
    before, value, after = (printable(part).replace("\n", " ") for part in (before, value, after))
    return Origin(context.step_at[seen.position], seen.path, before + value + after, len(before), len(before + value))
