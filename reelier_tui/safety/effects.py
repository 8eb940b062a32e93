"""The effect of a call, from its name, its arguments and its server's annotations. Any sign of a write wins."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from reelier_tui.base.values import Json
from reelier_tui.safety import words
from reelier_tui.safety.arguments import GRAPHQL, SQL, Found, argument_signs
from reelier_tui.safety.signs import Sign, name_signs
from reelier_tui.skill.model import Effect, stricter
from reelier_tui.skill.urls import HTTP_TOOLS

_METHODS = {"GET": Effect.READ, "HEAD": Effect.READ, "DELETE": Effect.DESTRUCTIVE}
_POST = ("its method is", Sign(Effect.WRITE, "POST"))
_SERVER = "its server says"
_QUERIES = words.word_set("sql query graphql gql cypher statement select")


class Overrule(Enum):
    """Who may still have a call treated as a read."""

    GRANT = "grant"
    PERSON = "person"
    NOBODY = "nobody"


class Judgement(NamedTuple):
    effect: Effect
    why: str
    """Every sign found, quoting nothing but keywords. Grants are tied to it."""
    unknown: bool
    overrule: Overrule


def judge(tool: str, args: Mapping[str, Json], annotations: Mapping[str, Json] = {}) -> Judgement:
    """`annotations` have MCP's wire names. Absent ones show nothing."""
    own, given = _tool_signs(tool), list(argument_signs(tool, args))
    declared = _declared_signs(annotations)
    found = [*own, *given, *declared]
    if writes := [(place, sign) for place, sign in found if sign.effect is not Effect.READ]:
        return Judgement(stricter(*(sign.effect for _, sign in writes)), _why(writes), False, _overrule(writes))
    # A harmless argument vouches only for a tool that does nothing but run it.
    queries = [(place, sign) for place, sign in given if place in (SQL, GRAPHQL)]
    if reads := [*own, *(queries if queries and _runs_queries(tool) else ()), *declared]:
        return Judgement(Effect.READ, _why(reads), False, Overrule.GRANT)
    return Judgement(Effect.DESTRUCTIVE, "nothing shows what it does", True, Overrule.GRANT)


def _tool_signs(tool: str) -> list[Found]:
    if tool in HTTP_TOOLS:
        method = tool.removeprefix("http.").upper()
        return [("its method is", Sign(_METHODS.get(method, Effect.WRITE), method))]
    return [("its name says", sign) for sign in name_signs(tool)]


def _declared_signs(annotations: Mapping[str, Json]) -> list[Found]:
    if annotations.get("destructiveHint") is True:
        return [(_SERVER, Sign(Effect.DESTRUCTIVE, "it may destroy"))]
    if annotations.get("readOnlyHint") is False:
        return [(_SERVER, Sign(Effect.WRITE, "it writes"))]
    return [(_SERVER, Sign(Effect.READ, "it only reads"))] if annotations.get("readOnlyHint") is True else []


def _runs_queries(tool: str) -> bool:
    named = words.split_words(tool)
    return bool(named) and named[-1] in _QUERIES and (len(named) == 1 or not words.CARRIES.isdisjoint(named))


def _overrule(writes: list[Found]) -> Overrule:
    if any(sign.effect is Effect.DESTRUCTIVE and place != _SERVER for place, sign in writes):
        return Overrule.NOBODY
    return Overrule.GRANT if writes == [_POST] else Overrule.PERSON


def _why(found: list[Found]) -> str:
    places: dict[str, set[str]] = {}
    for place, sign in found:
        places.setdefault(place, set()).add(sign.keyword)
    return "; ".join(f"{place} {' and '.join(sorted(keywords))}" for place, keywords in places.items())
