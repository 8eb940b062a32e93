"""The effect of a call, from its name, its arguments and its server's annotations. Any sign of a write wins."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from reelier_tui.base.values import Json
from reelier_tui.safety import words
from reelier_tui.safety.arguments import argument_signs
from reelier_tui.safety.signs import Found, Sign, Source, name_signs
from reelier_tui.skill.model import Effect, stricter
from reelier_tui.skill.urls import HTTP_TOOLS

_METHODS = {"GET": Effect.READ, "HEAD": Effect.READ, "DELETE": Effect.DESTRUCTIVE}
_POST = (Source.METHOD, Sign(Effect.WRITE, "POST"))
MAY_DESTROY = "server:destructive"
"""Among a judgement's `signs`, the server's `destructiveHint`."""
UNKNOWN = "unknown"
"""A judgement's one sign when nothing shows what the call does."""
_QUERIES = words.word_set("sql query graphql gql cypher statement select")


class Overrule(Enum):
    """Who may have a call treated as a read despite its judgement: any grant, only a person, or nobody."""

    GRANT = "grant"
    PERSON = "person"
    NOBODY = "nobody"


class Judgement(NamedTuple):
    """A call's effect, with the evidence for it."""

    effect: Effect
    why: str
    """The signs in words. It quotes keywords and never a value."""
    unknown: bool
    """Whether there was no sign at all, in which case the effect is destructive."""
    overrule: Overrule
    signs: frozenset[str]
    """The signs as data, such as `name:add`. A grant holds only for the very signs that it was given despite."""


def judge(tool: str, args: Mapping[str, Json], annotations: Mapping[str, Json] = {}) -> Judgement:
    """Judge a call's effect. `annotations` are the server's hints under MCP's wire names; an absent one is no sign."""
    own, given = _tool_signs(tool), list(argument_signs(tool, args))
    declared = _declared_signs(annotations)
    found = [*own, *given, *declared]
    if writes := [(source, sign) for source, sign in found if sign.effect is not Effect.READ]:
        effect = stricter(*(sign.effect for _, sign in writes))
        return Judgement(effect, _why(writes), False, _overrule(writes), _as_data(writes))
    # A harmless argument vouches only for a tool that does nothing but run it.
    queries = [(source, sign) for source, sign in given if source in (Source.SQL, Source.GRAPHQL)]
    if reads := [*own, *(queries if queries and _runs_queries(tool) else ()), *declared]:
        return Judgement(Effect.READ, _why(reads), False, Overrule.GRANT, _as_data(reads))
    return Judgement(Effect.DESTRUCTIVE, "nothing shows what it does", True, Overrule.GRANT, frozenset({UNKNOWN}))


def effect_to_file(tool: str, args: Mapping[str, Json], annotations: Mapping[str, Json]) -> Effect:
    """The effect that a skill holds for a call.

    A `destructiveHint` is left out where the name or the arguments show the effect: each run weighs it, by a grant.
    """
    declared = judge(tool, args, annotations)
    return judge(tool, args).effect if MAY_DESTROY in declared.signs else declared.effect


def _tool_signs(tool: str) -> list[Found]:
    if tool in HTTP_TOOLS:
        method = tool.removeprefix("http.").upper()
        return [(Source.METHOD, Sign(_METHODS.get(method, Effect.WRITE), method))]
    return [(Source.NAME, sign) for sign in name_signs(tool)]


def _declared_signs(annotations: Mapping[str, Json]) -> list[Found]:
    # MCP gives `destructiveHint` no meaning on a tool that only reads, and some SDKs send it as true by default.
    if annotations.get("destructiveHint") is True and annotations.get("readOnlyHint") is not True:
        return [(Source.SERVER, Sign(Effect.DESTRUCTIVE, "it may destroy"))]
    if annotations.get("readOnlyHint") is False:
        return [(Source.SERVER, Sign(Effect.WRITE, "it writes"))]
    return [(Source.SERVER, Sign(Effect.READ, "it only reads"))] if annotations.get("readOnlyHint") is True else []


def _runs_queries(tool: str) -> bool:
    """Whether the tool's name says that it only runs the query it is given: `sql`, `execute_query`."""
    named = words.split_words(tool)
    return bool(named) and named[-1] in _QUERIES and (len(named) == 1 or not words.CARRIES.isdisjoint(named))


def _overrule(writes: list[Found]) -> Overrule:
    if any(sign.effect is Effect.DESTRUCTIVE and source is not Source.SERVER for source, sign in writes):
        return Overrule.NOBODY
    return Overrule.GRANT if writes == [_POST] else Overrule.PERSON


def _as_data(found: list[Found]) -> frozenset[str]:
    return frozenset(
        f"{source.name.lower()}:{sign.effect.name.lower() if source is Source.SERVER else sign.keyword}"
        for source, sign in found
    )


def _why(found: list[Found]) -> str:
    sources: dict[Source, set[str]] = {}
    for source, sign in found:
        sources.setdefault(source, set()).add(sign.keyword)
    return "; ".join(f"{source} {' and '.join(sorted(keywords))}" for source, keywords in sources.items())
