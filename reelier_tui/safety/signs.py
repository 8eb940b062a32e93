"""Signs of a call's effect, and how they are read from the name of a tool, a field or a function."""

import re
from enum import StrEnum
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from reelier_tui.safety import words
from reelier_tui.skill.model import Effect


class Source(StrEnum):
    """The part of a call in which a sign was found. Its value starts a clause that the sign's keyword ends.

    Stored grants hold its name and the keyword, so a change to either revokes them.
    """

    NAME = "its name says"
    METHOD = "its method is"
    SERVER = "its server says"
    ARGUMENT = "an argument says"
    SWITCH = "a switch says"
    URL = "its URL says"
    SQL = "its SQL has"
    GRAPHQL = "its GraphQL has"
    PIPELINE = "its pipeline has"
    QUERY = "its query has"
    QUERY_CALL = "its query calls"


class Sign(NamedTuple):
    """One piece of evidence that a call reads, writes or destroys."""

    effect: Effect
    keyword: str
    """The word that gave the sign. It comes from a fixed vocabulary, so it is safe to show and to store."""


NOT_PARSED = Sign(Effect.WRITE, "a statement that does not parse")
OWN_FUNCTION = Sign(Effect.WRITE, "a function that is not known to only read")

Found = tuple[Source, Sign]
"""A sign, and where in the call it was found."""

_VERBS = words.DESTROYS | words.DESTROYS_OR_THING | words.WRITES | words.WRITES_OR_THING
_THINGS = words.MOSTLY_THINGS | words.REPORTED_ON
_MOST_WORDS = 64
"""The most words in a name that is parsed, which takes quadratic time. A longer name is never a read."""
_HALF_A_NOUN = r"\b(?:merge|pull) (?=request)(?!requests?$)|\bdrop (?=off\b|down\b)"
_RUN_TOGETHER = r"(bulk|batch|force|auto|get)(\w{3,})|(\w{3,}?)(all|db|many|one|file)"


def name_words(name: str) -> list[str]:
    """The words of a name, with run-together verbs split off: `flushall`, `bulkdelete`, `hset`."""
    # In `merge_request_diffs` and `drop_off_rate` the verb is half of a noun.
    named = re.sub(_HALF_A_NOUN, "", " ".join(words.split_words(name))).replace("force push", "overwrite")
    return [part for word in named.split() for part in _unstuck(word)]


def _unstuck(word: str) -> list[str]:
    """A run-together word split into its verb and the rest. Any other word comes back whole."""
    if word in _VERBS:
        return [word]
    if short := re.fullmatch(r"[hlmrsxz](del|rem|set|add|push|pop)", word):
        return ["remove" if short[1] == "rem" else short[1]]
    if (stuck := re.fullmatch(_RUN_TOGETHER, word)) and (stuck[2] or stuck[3]) in _VERBS:
        return ["get", "and", stuck[2]] if stuck[1] == "get" else [part for part in stuck.groups() if part]
    # To undo or redo a write is a write, though a remark, a replay and a return are things.
    again = word[2:] in words.WRITES or word[2:] in words.WRITES_OR_THING or word[2:] == "request"
    if again and word.startswith(("un", "re")) and word not in ("remark", "replay", "return"):
        return [f"{word[:2]}do"]
    return [word]


@lru_cache(maxsize=4096)
def name_signs(name: str) -> tuple[Sign, ...]:
    """The signs that a name's verbs give. Empty if it has no known verb, or a clause whose effect is unknown."""
    if len(named := name_words(name)) > _MOST_WORDS:
        return tuple(dict.fromkeys(_plain_signs(named)))
    parts = [list(part) for joins, part in groupby(named, words.JOINS.__contains__) if not joins]
    signs: list[Sign] = []
    unknown = False
    for part in parts:
        found = _clause_signs(part)
        found += _irreversible_signs(part, found)
        # `get_labels_and_comments` lists things; `find_and_frobnicate` does something more.
        listed = bool(signs) and len(parts[0]) > 1 and part[-1].endswith("s") and len(part) == 1
        unknown = unknown or not (found or listed)
        signs += found
    writes = [sign for sign in signs if sign.effect is not Effect.READ]
    return tuple(dict.fromkeys(writes or ([] if unknown else signs)))


def _clause_signs(clause: list[str]) -> list[Sign]:
    """The signs of one clause of a name, decided by the first word that acts as its verb."""
    plain = _plain_signs(clause)
    for position, word in enumerate(clause):
        before, rest = clause[:position], clause[position + 1 :]
        if word in words.DESTROYS or word in words.WRITES:
            return plain
        if word == "check" and rest[:1] in (["in"], ["out"], ["off"]):
            return [*plain, Sign(Effect.WRITE, f"check {rest[0]}")]
        if word in words.READS or word in words.READS_OR_THING:
            return _from_read_verb(word, before, rest)
        if _is_namespace(word, rest):
            continue
        if word in words.CARRIES:
            return plain + _closing_write(rest)
        if word in words.DESTROYS_OR_THING:
            return [*plain, Sign(Effect.DESTRUCTIVE, word)]
        if _waits(word, before, rest) or _looks_up(word, before, rest):
            return plain or ([] if any(map(_may_be_verb, before)) else [Sign(Effect.READ, word)])
        if word in words.WRITES_OR_THING and (rest or word not in words.REPORTS):
            destroys = (sign for sign in _closing_write(rest) if sign.effect is Effect.DESTRUCTIVE)
            return [*plain, Sign(Effect.WRITE, word), *destroys]
    return _without_verb(clause)


def _waits(word: str, before: list[str], rest: list[str]) -> bool:
    """Whether the word says that the call only waits. `wait_for_lock` takes it, and `sleep_host` does more."""
    if word == "sleep":
        return not before and not rest
    only_waits = not rest or rest[0] in ("for", "until", "seconds", "ms")
    return word == "wait" and only_waits and {"lock", "lease"}.isdisjoint(rest)


def _looks_up(word: str, before: list[str], rest: list[str]) -> bool:
    """Whether the word is a `resolve` that only looks. A name is resolved by looking, and a thread by writing."""
    named = rest or before
    if word != "resolve" or not named or named[-1] not in words.NAMES:
        return False
    troubles = (one.removesuffix("s") for one in (*before, *rest))
    return words.TROUBLES.isdisjoint(troubles) and words.PREPOSITIONS.isdisjoint(rest)


def _irreversible_signs(clause: list[str], found: list[Sign]) -> list[Sign]:
    """The sign of a write that cannot be taken back: it moves money, or closes an account."""
    if any(sign.effect is Effect.READ for sign in found):
        return []
    verbs = {sign.keyword for sign in found}
    head = list(takewhile(lambda word: word not in words.PREPOSITIONS, clause)) or clause
    # The verb stands before its object, or closes the name: `create_refund`, `refunds_create`.
    pairs = [(word, head[-1]) for word in head[:-1]]
    pairs += [(head[-1], thing) for thing in head[-2:-1] if head[-1] in verbs]
    if any(verb in ("close", "cancel") and verb in verbs and thing in ("account", "accounts") for verb, thing in pairs):
        return [Sign(Effect.DESTRUCTIVE, "close an account")]
    moves = any(verb in words.MOVES_MONEY and thing in words.MONEY for verb, thing in pairs)
    is_thing = head[-1] in words.REPORTS or head[-1] in words.CLOSING_VERBS
    pays = bool(verbs) and verbs <= words.PAYS and not is_thing
    is_bare = head in (["transfer"], ["withdraw"], ["payout"])
    only_moves = verbs <= words.MOVES_MONEY | words.PAYS
    return [Sign(Effect.DESTRUCTIVE, "move money")] if (moves and only_moves) or pays or is_bare else []


def _plain_signs(named: list[str]) -> list[Sign]:
    """A sign for each word that writes or destroys wherever it stands."""
    destroys = [Sign(Effect.DESTRUCTIVE, word) for word in named if word in words.DESTROYS]
    return destroys + [Sign(Effect.WRITE, word) for word in named if word in words.WRITES]


def _from_read_verb(verb: str, before: list[str], rest: list[str]) -> list[Sign]:
    plain = _plain_signs([word for word in rest[:-1] if word not in words.NAME_A_KIND] + rest[-1:])
    if verb == "get" and plain and not _plain_signs(rest[-1:]) and words.DESTROYS.isdisjoint(rest):
        # `get_create_fields` is most likely a read, but that is for its server to say.
        return []
    if plain or verb in words.READS:
        return plain or [Sign(Effect.READ, verb)]
    # `list_item_update` and `search_index_clear` end in their verb; `get_status_update` does not.
    if rest and rest[-1] in words.CLOSING_VERBS:
        return _closing_write(rest)
    return [] if _is_thing(verb, before, rest) else [Sign(Effect.READ, verb)]


def _is_thing(word: str, before: list[str], rest: list[str]) -> bool:
    """Whether a word such as `list` or `query` may be the object of some other verb in the name."""
    last = rest[-1] if rest else ""
    if before and before[-1] in words.PREPOSITIONS:
        return True
    # `prepare_query_tuning` and `sort_list`, but not `email_list_folders` or `email_search`.
    has_object = last.endswith("s") or (not rest and word in ("search", "read", "show"))
    if not has_object and any(map(_may_be_verb, before)) and before[-1] not in _THINGS:
        return True
    if last in words.CARRIES:
        return last != "call" and (last != "run" or word == "query")
    if word == "show":
        return last in ("notification", "dialog", "toast", "popup", "alert")
    # What is listed is plural, so `list_archive` archives a list; and `search_index_build` has a verb to spare.
    closes_with_verb = last in words.WRITES_OR_THING or last in words.OTHER_VERBS
    if word == "list":
        return closes_with_verb and last not in words.REPORTS and last not in _THINGS
    return closes_with_verb and len(rest) > 1 and rest[0] in ("index", "alert", "cache")


def _may_be_verb(word: str) -> bool:
    return word in words.OTHER_VERBS or (word.endswith("ize") and len(word) > 6)


def _without_verb(clause: list[str]) -> list[Sign]:
    *before, last = clause
    if clause[0] in words.QUESTIONS and before:
        return [Sign(Effect.READ, clause[0])]
    if not words.PREPOSITIONS.isdisjoint(clause):
        return []
    if last == "snapshot" and before and before[-1] in words.SCREENS:
        return [Sign(Effect.READ, last)]
    if last in words.WATCHED_THINGS and before and before[-1] in words.WATCHED and set(before[:-1]) <= words.WATCHERS:
        return [Sign(Effect.READ, before[-1])]
    verbs = [word for word in before if _may_be_verb(word) and not _asks_about(word, last)]
    only_looks = not verbs or (*verbs, last) == ("take", "screenshot")
    return [Sign(Effect.READ, last)] if last in words.REPORTS and only_looks else []


def _asks_about(word: str, report: str) -> bool:
    """Whether a possible verb is only the subject of a report, as in `order_status` and `commit_history`."""
    return word in words.REPORTED_ON and report in words.REPORTS and report not in ("log", "docs", "documentation")


def _closing_write(rest: list[str]) -> list[Sign]:
    """The sign of a writing verb that ends a name, as in `cache_clear`."""
    if rest and rest[-1] in words.DESTROYS_OR_THING:
        return [Sign(Effect.DESTRUCTIVE, rest[-1])]
    return [Sign(Effect.WRITE, rest[-1])] if rest and rest[-1] in words.CLOSING_VERBS else []


def _is_namespace(word: str, rest: list[str]) -> bool:
    """Whether a word that could be the verb only says what a later verb acts on, as in `merge_request_get`."""
    if not words.READS.isdisjoint(rest):
        return True
    if len(rest) == 1 and _asks_about(word, rest[0]):
        return True
    closes_with_read = bool(rest) and rest[-1] in ("list", "read", "search", "view", "show")
    compound = rest[:1] == ["request"] or rest[:1] == ["requests"]
    return closes_with_read and words.PREPOSITIONS.isdisjoint(rest) and (word in words.MOSTLY_THINGS or compound)
