"""Finds the earlier results that a value may have come from, and the bind expressions that would fetch it again."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from reelier_tui.base.text import printable
from reelier_tui.base.values import MISSING, Json, Location, as_text, brief, dump_json, leaves, value_at
from reelier_tui.compiler.analysis.fit import Fit, fit
from reelier_tui.compiler.analysis.heuristics import (
    COMMON_VALUES,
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
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Origin
from reelier_tui.safety.secret_names import MASK
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.printed import last_field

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
        if context.step_at.get(seen.position, step.n) < step.n and _could_be_origin(context, step, literal, seen)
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
        for way in ways_to(context, seen, hints)[:3]:
            expression = context.with_inputs(way.expression)
            value = context.evaluate(expression, *context.pages_with(seen))
            if isinstance(value, str) and seen.span is None and value != literal.text:
                expression, value = f"{expression}|urldecode", unquote(value)
            if value is not MISSING and as_text(value) == literal.text:
                source = Source(n, expression, way.meaning, way.score, way.basis, kinship, seen, mentioned, fitting)
                found.setdefault((n, expression), source)
    return sorted(found.values(), key=lambda source: -source.weight)


def ways_to(context: Context, seen: Occurrence, hints: Hints) -> list[Choice]:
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


def affinity(context: Context, step: Step, literal: Literal, seen: Occurrence) -> Affinity:
    """How far the argument and the result's field are about the same thing, judged by their names."""
    key = field_name(seen)
    # `{"name": "failed", "value": 7}` says which field it passes on.
    if nouns(key) and (key_words(key) == key_words(literal.key) or key in step.args.values()):
        return Affinity.SAME_NAME
    wanted = things(literal.key) or things(subject(step))
    offered = next(filter(None, map(things, (key, *owners_of(context, seen)))), frozenset[str]())
    if seen.span is not None and not seen.location and not wanted & offered:
        return Affinity.UNKNOWN
    if not wanted or not offered:
        return Affinity.UNKNOWN
    return Affinity.SAME_THING if wanted & offered else Affinity.DIFFERENT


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


def field_name(seen: Occurrence) -> str:
    """The name of the occurrence's field. A row's cell takes it from the `columns` list beside the rows."""
    if len(seen.location) > 2 and all(isinstance(part, int) for part in seen.location[-2:]):
        table = value_at(seen.view.value, seen.location[:-3])
        columns = table.get("columns") if isinstance(table, dict) else None
        if isinstance(columns, list) and int(seen.location[-1]) < len(columns):
            column = columns[int(seen.location[-1])]
            return str(column.get("name", "") if isinstance(column, dict) else column)
    return seen.key or (last_field(seen.view.root) if seen.view.root.startswith("json|jq(") else "")


def owners_of(context: Context, seen: Occurrence) -> list[str]:
    """Names for what the field belongs to, nearest first: its parent keys, then the SQL table, then the tool."""
    step = context.skill.step(context.step_at[seen.position])
    parents = [part for part in reversed(seen.location) if isinstance(part, str)][1:]
    return [*parents, table_queried(step.args), subject(step)]


def _could_be_origin(context: Context, step: Step, literal: Literal, seen: Occurrence) -> bool:
    text, key, field = literal.text, literal.key, field_name(seen)
    if seen.view.root.endswith("|urldecode") and key:
        # The same parameter of an address that the result gave.
        return is_distinctive(text) and f"{key}={text}&" in f"{seen.leaf}&"
    if not literal.whole and not _may_be_a_part(context, step, literal, seen):
        return False
    if is_option_key(key) and not is_distinctive(text) and not (key == "order" and text.isdigit()):
        return seen.span is None and "next" in key_words(field) and key_words(key)[-1] in key_words(field)
    if is_small_number(text):
        return _is_same_number(context, step, literal, seen)
    if text.lower() in COMMON_VALUES or len(text) < 2:
        return False
    if seen.span is not None:
        if not literal.whole:
            return is_distinctive(text) and ("/" not in text or "." in text.rpartition("/")[2])
        # A plain word counts only where a text gives it as a field or an entry, not in a sentence.
        before, after = context.text(seen.leaf).line(seen.span)
        set_off = re.search(r"(?:^|[^\w ] ?|  )\Z", before) and re.match(r" ?[^\w ]|  | ?\Z", after)
        return is_distinctive(text) or bool(set_off and not seen.in_list and not after.startswith(":"))
    if is_distinctive(text):
        return True
    names_it = is_id_key(field) or is_name_key(field) or affinity(context, step, literal, seen) >= Affinity.SAME_THING
    if literal.whole:
        entry = not seen.location or isinstance(seen.location[-1], int)
        return not is_option_key(field) and (names_it or entry or is_id_key(key) or is_name_key(key))
    return bool(key) and names_it and not is_option_key(field) and not re.fullmatch(r"[a-z_]+s", text)


def _may_be_a_part(context: Context, step: Step, literal: Literal, seen: Occurrence) -> bool:
    """Whether a part of an argument may be a value. A word, a host or a path that a result also has is none."""
    text, is_field = literal.text, seen.span is None
    is_id = is_hard_id(text) or bool(re.fullmatch(r"[\w.:-]*\d[\w.:-]*", text) and (text.isdigit() or is_field))
    is_named = is_field and bool(literal.key) and affinity(context, step, literal, seen) >= Affinity.SAME_THING
    argument = context.cached(("texts", step.n), lambda: {at: as_text(leaf) for at, leaf in leaves(step.args)}).get(
        literal.location, ""
    )
    if "://" in text or re.search(r"\w://[^/\s]*\Z", argument[max(0, literal.start - 100) : literal.start]):
        return is_field and not seen.in_list and literal.start == 0 and "://" in text and " " not in argument
    if literal.location == ("url",) or not re.search(r"\s", argument):
        return is_id or is_named or (is_field and is_distinctive(text))
    # In prose, code or a query: an id field, or a value that stands after its name or is an argument elsewhere.
    is_issued = is_field and is_hard_id(text) and is_id_key(field_name(seen))
    return is_issued or ((is_id or is_named) and (bool(literal.key) or text in context.whole_keys))


def _is_same_number(context: Context, step: Step, literal: Literal, seen: Occurrence) -> bool:
    """Whether a small number in a result is the argument's own: both must call it an id, or by one name."""
    if _was_passed(context, literal, seen.position):
        return False
    kinship, field = affinity(context, step, literal, seen), field_name(seen)
    starts_line = not (seen.span and seen.span[0])
    if context.result(seen).printed and not seen.key and starts_line and literal.location == ("url",):
        # jq printed it without its field's name, and the agent chose what to print.
        return True
    if seen.span is not None:
        before, after = context.text(seen.leaf).line(seen.span)
        named = {"id", "number", *nouns(literal.key), *nouns(subject(step))}
        label = re.search(r"([A-Za-z_]+)\W{1,4}\Z", before)
        marked = before.endswith("#") or (label and not named.isdisjoint(key_words(label[1])[-1:]))
        first_cell = not re.search(r"\w", before) and re.match(r" *[|\t,\]]|  |: ", after) and not seen.in_list
        return bool(marked or first_cell) and (is_id_key(literal.key) or kinship >= Affinity.SAME_THING)
    if kinship is Affinity.SAME_NAME:
        return True
    if is_id_key(field) or (not field and seen.in_list):
        other_thing = kinship is Affinity.DIFFERENT and bool(nouns(field))
        return not other_thing and (
            is_id_key(literal.key) or (kinship is Affinity.SAME_THING and bool(nouns(literal.key)))
        )
    return (
        kinship is Affinity.SAME_THING
        and is_id_key(literal.key)
        and bool(nouns(field))
        and things(field) <= things(literal.key)
    )


def _was_passed(context: Context, literal: Literal, position: int) -> bool:
    """Whether the call that gave the number had itself been given it, as an id of the same thing."""
    step = context.skill.step(context.step_at[position])
    return any(
        given.text == literal.text
        and not is_option_key(given.key)
        and given.key
        and (not things(literal.key) or (things(given.key) or things(subject(step))) & things(literal.key))
        for given in context.recorded_literals(position)
    )
