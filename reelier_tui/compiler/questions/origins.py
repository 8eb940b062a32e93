"""Which earlier result a value came from, and the binds that would fetch it again."""

import re
from typing import NamedTuple

from reelier_tui.base.text import printable
from reelier_tui.base.values import MISSING, Json, Location, as_text, brief, dump_json, parse_json, value_at
from reelier_tui.compiler.analysis.heuristics import (
    COMMON_VALUES,
    ID_WORDS,
    is_distinctive,
    is_hard_id,
    is_id_key,
    is_name_key,
    is_option_key,
    is_small_number,
    key_words,
    nouns,
    table_queried,
    things,
)
from reelier_tui.compiler.analysis.literals import Literal, key_of
from reelier_tui.compiler.analysis.naming import names_for, snake, subject
from reelier_tui.compiler.analysis.value_index import Sighting
from reelier_tui.compiler.extractors import jsonpath_choice, regex_anchors, regex_choice
from reelier_tui.compiler.extractors.scoring import MEANT, Choice, Hints
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.model import Answer, Bullet, Origin
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import path_text

_DIRECT = 7.0
"""The score of a value at an object path, which takes no choosing."""


class Source(NamedTuple):
    step: int
    expression: str
    meaning: str
    choice: float
    """How well the way to it is explained: see `hints.MEANT`."""
    affinity: int
    sighting: Sighting
    mentioned: bool
    """Whether somebody named the field, as a prompt that asks for the assignee does."""

    @property
    def score(self) -> float:
        weight = 2 if is_small_number(as_text(self.sighting.leaf)) else 0.5
        return self.choice + weight * self.affinity + self.mentioned / 4 - 3 * (self.sighting.span is not None)


def sightings_of(survey: Survey, step: Step, literal: Literal) -> list[Sighting]:
    """Where earlier results hold the value, other than by chance or as an echo. The latest first."""
    if step.n not in survey.positions or MASK in literal.text:
        return []
    index, position = survey.evidence.index, survey.positions[step.n][0]
    if not is_small_number(literal.text):
        position = min(position, index.first_had.get(literal.text, position))
    found = index.sightings.before(literal.text, position)
    if found and told_by_user(survey, step, literal):
        return []
    return [
        seen
        for seen in found
        if survey.step_at.get(seen.position, step.n) < step.n and _could_be_origin(survey, step, literal, seen)
    ]


def told_by_user(survey: Survey, step: Step, literal: Literal) -> bool:
    text, prompt = literal.text, survey.words(survey.prompt(step.n))
    if not is_small_number(text):
        return text.lower() in prompt.text and prompt.names(text)
    # A number after a noun or a hash sign names one thing. After "the top" it is a count.
    leads = "|".join(["#", "id ", "number ", *(f"{noun} " for noun in nouns(literal.key) or nouns(subject(step)))])
    return bool(re.search(rf"(?:{leads}){re.escape(text)}\b", prompt.text))


def sources(survey: Survey, step: Step, literal: Literal) -> list[Source]:
    """The best first. Each was tried on the recorded result, and gave the value back."""
    found: dict[tuple[int, str], Source] = {}
    seen_at = sightings_of(survey, step, literal)
    whole = {seen.position for seen in seen_at if seen.span is None}
    for seen in seen_at:
        n = survey.step_at[seen.position]
        if survey.skill.step(n).each or (seen.span and seen.position in whole):
            continue
        kinship, hints = affinity(survey, step, literal, seen), survey.hints(seen.position, step.n)
        fields = [noun for part in seen.location[-2:] if isinstance(part, str) for noun in nouns(part)]
        mentioned = any(noun in words.stems for words in (hints.asked, hints.said) for noun in fields)
        for way in ways_to(survey, seen, hints)[:3]:
            expression = survey.with_inputs(way.segment)
            value = survey.evaluate(expression, survey.result(seen))
            if value is not MISSING and as_text(value) == literal.text:
                source = Source(n, expression, way.meaning, way.score, kinship, seen, mentioned)
                found.setdefault((n, expression), source)
    return sorted(found.values(), key=lambda source: -source.score)


def ways_to(survey: Survey, seen: Sighting, hints: Hints) -> list[Choice]:
    """Whole bind expressions for a sighting, the best first."""
    paths = paths_to(survey, seen.view.root, seen.view.value, seen.location, hints)
    if seen.span is None:
        return paths
    text = survey.text(seen.leaf)
    if not (anchor := regex_anchors.anchor_for(text, seen.span)):
        return []
    path = paths[0]
    return [
        Choice(
            f"{path.segment} match {regex_anchors.slashed(choice.segment)}",
            f"{choice.meaning} in {path.meaning}" if seen.in_list else choice.meaning,
            min(choice.score, path.score),
        )
        for choice in regex_choice.choices(text, anchor, seen.span, hints)
    ]


def paths_to(survey: Survey, root: str, value: Json, location: Location, hints: Hints) -> list[Choice]:
    """Outer lists are entered by their best selector; the innermost gives the alternatives."""
    lists = list_depths(location)
    if not lists:
        return [Choice(path_text(root, location), path_text(root, location), _DIRECT)]
    path, score, done = root, _DIRECT, 0
    for depth in lists:
        table = survey.table(value_at(value, location[:depth]))
        options = jsonpath_choice.choices(table, int(location[depth]), location[depth + 1 :], hints)
        path, done = path_text(path, location[done:depth]), depth + 1
        if depth != lists[-1]:
            path, score = path + options[0].segment, min(score, options[0].score)
    field = key_of(location[done:])
    return [
        Choice(
            path_text(path + option.segment, location[done:]),
            f"the {brief(field, 30)[1:-1]} of {option.meaning}" if field else option.meaning,
            min(score, option.score),
        )
        for option in options
    ]


def list_depths(location: Location) -> list[int]:
    """Where a location enters a list. The columns of a row that is itself in a list are not one."""
    return [
        depth
        for depth, part in enumerate(location)
        if isinstance(part, int) and not (depth and isinstance(location[depth - 1], int))
    ]


def affinity(survey: Survey, step: Step, literal: Literal, seen: Sighting) -> int:
    """Whether the argument and the field are about the same thing: 0 no, 1 nothing shows, 2 yes, 3 by one name."""
    key = _field_name(seen)
    # `{"name": "failed", "value": 7}` says which field it passes on.
    if nouns(key) and (key_words(key) == key_words(literal.key) or key in step.args.values()):
        return 3
    wanted = things(literal.key) or things(subject(step))
    offered = next(filter(None, map(things, (key, *_owners(survey, seen)))), frozenset[str]())
    if seen.span is not None and not seen.location and not wanted & offered:
        return 1
    return 1 if not wanted or not offered else 2 if wanted & offered else 0


def new_name(survey: Survey, source: Source, literal: Literal, numbers: list[bool]) -> str:
    """Where the plain name is taken or says too little, what the item was chosen by tells it from the others."""
    seen = source.sighting
    names = bind_names(survey, seen, literal)
    if names and (chosen_by := re.search(r' (?:with|is|contains) "([A-Za-z][A-Za-z _-]{1,24})"', source.meaning)):
        names.insert(0 if names[0] in ID_WORDS else 1, f"{snake(chosen_by[1])}_{names[0]}")
    return survey.name(("bind", source.step, seen.path, seen.span, any(numbers)), names)


def bind_answer(
    survey: Survey, source: Source, literal: Literal, numbers: list[bool], rank: int, named_after: Source | None = None
) -> Answer:
    """`numbers` says for each use whether it is a JSON number. Answers that exclude one another share a name."""
    expression, seen = source.expression, source.sighting
    if any(numbers) and isinstance(seen.leaf, str) and parse_json(literal.text) is not MISSING:
        expression += "|number"
    bullets = []
    if not (name := survey.bound_as(source.step, expression)):
        name = new_name(survey, named_after or source, literal, numbers)
        bullets.append(Bullet(source.step, "bind", f"{name} = {expression}"))
        asserted = any(check.path.text == source.expression for check in survey.skill.step(source.step).checks)
        if is_direct(source) and not asserted:
            # A bind takes null without complaint, and the next call would be sent with it.
            bullets.append(Bullet(source.step, "assert", f"{source.expression} is set"))
    fills = tuple(survey.hole(name, typed=number) for number in numbers)
    label = f"{survey.hole(name)} from step {source.step}: {source.meaning}"
    return Answer(label, "bind", rank, fills, bullets=tuple(bullets))


def bind_names(survey: Survey, seen: Sighting, literal: Literal) -> list[str]:
    field = _field_name(seen) if seen.span is None else ""
    anchor = seen.span and regex_anchors.anchor_for(survey.text(seen.leaf), seen.span)
    owners = [anchor.label if anchor else "", *_owners(survey, seen)]
    telling = is_id_key(literal.key) and nouns(literal.key) and literal.whole
    names = [*names_for(literal.key or "id", *owners)] if telling or not field else []
    names += names_for(field, *owners) if field else []
    if not literal.whole and re.fullmatch(r"[^/@]+\.[a-z]{2,4}", literal.text) and literal.key.endswith("_id"):
        names.insert(0, "file_name")
    created = survey.skill.step(survey.step_at[seen.position]).effect is not Effect.READ
    return [*names[:1], *(f"new_{name}" for name in names[:1] if created), *names[1:]]


def is_direct(source: Source) -> bool:
    return source.choice == _DIRECT and source.sighting.span is None


def is_certain(literal: Literal, found: list[Source]) -> bool:
    """An id at one object path, and nowhere else."""
    best = found[0]
    if not is_direct(best) or any(other.sighting.span is None for other in found[1:]):
        return False
    if is_small_number(literal.text):
        return best.affinity >= 2 and is_id_key(best.sighting.key) and is_id_key(literal.key)
    id_like = is_id_key(best.sighting.key) or (literal.whole and is_id_key(literal.key)) or is_hard_id(literal.text)
    return id_like and (is_distinctive(literal.text) or (best.affinity >= 2 and literal.whole))


def is_doubtful(literal: Literal, source: Source) -> bool:
    """Whether the literal may as well be a constant that a list happens to hold."""
    if source.choice >= MEANT and (source.affinity or not is_small_number(literal.text)):
        return False
    if is_small_number(literal.text):
        return source.affinity == 0 and len(literal.text) < 3 and not 5 <= source.choice < _DIRECT
    return source.choice < 2 and not re.search(r"\d", literal.text) and not is_id_key(source.sighting.key)


def origin_of(survey: Survey, seen: Sighting) -> Origin:
    if seen.span is None:
        lead = f"{dump_json(seen.location[-1])}: " if seen.location and seen.key == seen.location[-1] else ""
        before, value, after = lead, brief(seen.leaf, 120), ""
    else:
        before, after = survey.text(seen.leaf).line(seen.span)
        before, value, after = before[-60:].lstrip(), seen.leaf[seen.span[0] : seen.span[1]], after[:60]
    before, value, after = (printable(part).replace("\n", " ") for part in (before, value, after))
    return Origin(survey.step_at[seen.position], seen.path, before + value + after, len(before), len(before + value))


def _field_name(seen: Sighting) -> str:
    """A row's cell is named by the list of columns beside the rows."""
    if len(seen.location) > 2 and all(isinstance(part, int) for part in seen.location[-2:]):
        table = value_at(seen.view.value, seen.location[:-3])
        columns = table.get("columns") if isinstance(table, dict) else None
        if isinstance(columns, list) and int(seen.location[-1]) < len(columns):
            column = columns[int(seen.location[-1])]
            return str(column.get("name", "") if isinstance(column, dict) else column)
    return seen.key


def _owners(survey: Survey, seen: Sighting) -> list[str]:
    """What the field belongs to, from the nearest: its parents, then the table or the tool that gave it."""
    step = survey.skill.step(survey.step_at[seen.position])
    parents = [part for part in reversed(seen.location) if isinstance(part, str)][1:]
    return [*parents, table_queried(step.args), subject(step)]


def _could_be_origin(survey: Survey, step: Step, literal: Literal, seen: Sighting) -> bool:
    text, key, field = literal.text, literal.key, _field_name(seen)
    if is_option_key(key) and not is_distinctive(text) and not (key == "order" and text.isdigit()):
        return seen.span is None and "next" in key_words(field) and key_words(key)[-1] in key_words(field)
    if is_small_number(text):
        return _is_same_number(survey, step, literal, seen)
    if text.lower() in COMMON_VALUES or len(text) < 2:
        return False
    if seen.span is not None:
        if not literal.whole:
            return is_distinctive(text) and ("/" not in text or "." in text.rpartition("/")[2])
        # A plain word counts only where a text gives it as a field or an entry, not in a sentence.
        before, after = survey.text(seen.leaf).line(seen.span)
        set_off = re.search(r"(?:^|[^\w ] ?|  )\Z", before) and re.match(r" ?[^\w ]|  | ?\Z", after)
        return is_distinctive(text) or bool(set_off and not seen.in_list and not after.startswith(":"))
    if is_distinctive(text):
        return True
    names_it = is_id_key(field) or is_name_key(field) or affinity(survey, step, literal, seen) >= 2
    if literal.whole:
        entry = not seen.location or isinstance(seen.location[-1], int)
        return not is_option_key(field) and (names_it or entry or is_id_key(key) or is_name_key(key))
    return bool(key) and names_it and not is_option_key(field) and not re.fullmatch(r"[a-z_]+s", text)


def _is_same_number(survey: Survey, step: Step, literal: Literal, seen: Sighting) -> bool:
    """Small numbers are everywhere, so both ends must call this one an id, or call it by one name."""
    if _was_passed(survey, literal, seen.position):
        return False
    kinship, field = affinity(survey, step, literal, seen), _field_name(seen)
    if seen.span is not None:
        before, after = survey.text(seen.leaf).line(seen.span)
        named = {"id", "number", *nouns(literal.key), *nouns(subject(step))}
        label = re.search(r"([A-Za-z_]+)\W{1,4}\Z", before)
        marked = before.endswith("#") or (label and not named.isdisjoint(key_words(label[1])[-1:]))
        first_cell = not re.search(r"\w", before) and re.match(r" *[|\t,\]]|  |: ", after) and not seen.in_list
        return bool(marked or first_cell) and (is_id_key(literal.key) or kinship >= 2)
    if kinship == 3:
        return True
    if is_id_key(field) or (not field and seen.in_list):
        other_thing = kinship == 0 and bool(nouns(field))
        return not other_thing and (is_id_key(literal.key) or (kinship == 2 and bool(nouns(literal.key))))
    return kinship == 2 and is_id_key(literal.key) and bool(nouns(field)) and things(field) <= things(literal.key)


def _was_passed(survey: Survey, literal: Literal, position: int) -> bool:
    """Whether the call that gave the number had itself been given it, as an id of the same thing."""
    step = survey.skill.step(survey.step_at[position])
    return any(
        given.text == literal.text
        and not is_option_key(given.key)
        and given.key
        and (not things(literal.key) or (things(given.key) or things(subject(step))) & things(literal.key))
        for given in survey.recorded_literals(position)
    )
