"""Tells a value that was passed on from one that a result has by chance, by its form and the names on both sides."""

import re

from reelier_tui.base.values import as_text, leaves, value_at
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
from reelier_tui.compiler.analysis.literals import Literal
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors.scoring import (
    Affinity,
)
from reelier_tui.compiler.questions.context import Context
from reelier_tui.skill.model import Step
from reelier_tui.skill.printed import last_field


def could_be_origin(context: Context, step: Step, literal: Literal, seen: Occurrence) -> bool:
    """Whether the agent may have taken the literal from this place. A common word or a small number needs more."""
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


def _may_be_a_part(context: Context, step: Step, literal: Literal, seen: Occurrence) -> bool:
    """Whether a part of an argument may have come from the result. Sharing a word, a host or a path is not enough."""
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
