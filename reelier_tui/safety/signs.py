"""Signs of a write, and what a name shows."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from reelier_tui.safety import words
from reelier_tui.skill.model import Effect


class Sign(NamedTuple):
    effect: Effect
    keyword: str
    """From our own vocabulary, so that it can be shown and stored."""


@lru_cache(maxsize=4096)
def name_signs(name: str) -> tuple[Sign, ...]:
    """What the verbs in a name say. Empty if it has none that we know, or if one of its parts could do anything."""
    parts = [list(part) for joins, part in groupby(words.split_words(name), words.JOINS.__contains__) if not joins]
    signs: list[Sign] = []
    unknown = False
    for part in parts:
        found = _clause_signs(part)
        # `get_labels_and_comments` lists things; `find_and_frobnicate` does something more.
        listed = bool(signs) and len(parts[0]) > 1 and part[-1].endswith("s") and len(part) == 1
        unknown = unknown or not (found or listed)
        signs += found
    writes = [sign for sign in signs if sign.effect is not Effect.READ]
    return tuple(dict.fromkeys(writes or ([] if unknown else signs)))


def _clause_signs(clause: list[str]) -> list[Sign]:
    plain = [Sign(Effect.DESTRUCTIVE, word) for word in clause if word in words.DESTROYS]
    plain += [Sign(Effect.WRITE, word) for word in clause if word in words.WRITES]
    for position, word in enumerate(clause):
        rest = clause[position + 1 :]
        if word in words.DESTROYS or word in words.WRITES:
            return plain
        if word == "check" and rest[:1] in (["in"], ["out"], ["off"]):
            return [*plain, Sign(Effect.WRITE, f"check {rest[0]}")]
        if word in words.READS or word in words.READS_OR_THING:
            return plain + _verb_last(word, rest) or _read(word, clause[:position], rest)
        if _is_namespace(word, rest):
            continue
        if word in words.CARRIES:
            return plain + _closing_write(rest)
        if word in words.DESTROYS_OR_THING:
            return [*plain, Sign(Effect.DESTRUCTIVE, word)]
        if word in words.WRITES_OR_THING and (rest or word not in words.REPORTS):
            return [
                *plain,
                Sign(Effect.WRITE, word),
                *(s for s in _closing_write(rest) if s.effect is not Effect.WRITE),
            ]
    if clause and clause[-1] in words.REPORTS and words.PREPOSITIONS.isdisjoint(clause):
        return [Sign(Effect.READ, clause[-1])]
    return []


def _read(verb: str, before: list[str], rest: list[str]) -> list[Sign]:
    if verb in words.READS:
        return [Sign(Effect.READ, verb)]
    # In `subtract_from_list` and `query_execute` the word is a thing, and the verb is one that shows nothing.
    is_object = bool(before) and before[-1] in words.PREPOSITIONS
    carried = bool(rest) and rest[-1] in words.CARRIES and (rest[-1] != "run" or verb == "query") and rest[-1] != "call"
    return [] if is_object or carried else [Sign(Effect.READ, verb)]


def _verb_last(word: str, rest: list[str]) -> list[Sign]:
    """`list_item_update` and `search_index_clear` end in their verb; `get_status_update` does not."""
    if word in words.READS or not rest:
        return []
    return _closing_write(rest) if rest[-1] in words.CLOSING_VERBS else []


def _closing_write(rest: list[str]) -> list[Sign]:
    if rest and rest[-1] in words.DESTROYS_OR_THING:
        return [Sign(Effect.DESTRUCTIVE, rest[-1])]
    return [Sign(Effect.WRITE, rest[-1])] if rest and rest[-1] in words.CLOSING_VERBS else []


def _is_namespace(word: str, rest: list[str]) -> bool:
    """Whether a word that could be the verb only says what a later verb acts on, as in `merge_request_get`."""
    if not words.READS.isdisjoint(rest):
        return True
    closes_with_read = bool(rest) and rest[-1] in ("list", "read", "search", "view", "show")
    compound = rest[:1] == ["request"] or rest[:1] == ["requests"]
    return closes_with_read and words.PREPOSITIONS.isdisjoint(rest) and (word in words.MOSTLY_THINGS or compound)
