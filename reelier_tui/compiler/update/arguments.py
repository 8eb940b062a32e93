"""Carries a skill's holes and edits over to the arguments of a new recording."""

from collections.abc import Container, Iterable
from contextlib import suppress

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, as_text, map_strings, same
from reelier_tui.compiler.analysis.dates import find_dates
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_small_number, key_words
from reelier_tui.compiler.analysis.literals import Literal, literals, stretches
from reelier_tui.compiler.analysis.quoting import placed
from reelier_tui.skill.holes import Hole, Scope, escape, holes_in, spell
from reelier_tui.skill.language.evaluate import sums_up
from reelier_tui.skill.language.plain_holes import ESCAPES
from reelier_tui.skill.language.tree import Template
from reelier_tui.skill.matching import fits
from reelier_tui.skill.model import Skill

_UNKNOWN = object()


def merged(old: Json, new: Json, recorded: Json, earlier: Json, lost: set[str]) -> Json:
    """A three-way merge of a step's `old` arguments with the `new` ones.

    The old text stays where it still fits the `recorded` value, or where the agent sent the same in the `earlier`
    recording, since a difference is then a person's edit. It goes where it uses a `lost` variable. MISSING stands for
    an absent argument.
    """
    if isinstance(old, dict) and isinstance(new, dict) and isinstance(recorded, dict):
        found = {}
        for key in {**old, **new}:
            was = earlier.get(key, MISSING) if isinstance(earlier, dict) else _UNKNOWN
            found[key] = merged(old.get(key, MISSING), new.get(key, MISSING), recorded.get(key, MISSING), was, lost)
        return {key: value for key, value in found.items() if value is not MISSING}
    still = (same(earlier, recorded) or fits(old, recorded)) and lost.isdisjoint(hole.name for hole in holes_in(old))
    return old if still else new


def with_answers(args: dict[str, Json], http: bool, holes: Iterable[Hole], scope: Scope) -> dict[str, Json]:
    """The new arguments, with each hole that the skill already uses put in place of its value."""
    known: dict[str, Hole] = {}
    for used in holes:
        with suppress(ReelierError):
            # That a number equals a count or a sum says nothing of what it means.
            if used.name and not sums_up(used.stages):
                bare = _without(used, ESCAPES)
                known.setdefault(as_text(scope.value(bare)), bare)
    found = [
        *literals(args, http=http),
        *(m.literal for part in stretches(args, http=http) for m in find_dates(part, scope.clock.now)),
    ]
    spans: dict[object, list[Literal]] = {}
    for literal in found:
        hole = known.get(literal.text) or (known.get(literal.text[:10]) if literal.text[10:11] == "T" else None)
        if hole and literal.text not in known:
            literal = literal._replace(end=literal.start + 10, text=literal.text[:10])
        meant = hole and (
            not is_small_number(literal.text)
            or is_id_key(literal.key)
            or key_words(literal.key) == key_words(hole.path.rpartition(".")[2])
        )
        if meant and not any(map(literal.overlaps, spans.get(literal.location, ()))):
            spans.setdefault(literal.location, []).append(literal)

    def written(value: Json, at: Location) -> Json:
        if isinstance(value, dict):
            return {key: written(item, (*at, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [written(item, (*at, index)) for index, item in enumerate(value)]
        for literal in sorted(spans.get(at, ()), key=lambda literal: -literal.start):
            hole = known[literal.text]
            if literal.number:
                return hole.text if hole.typed else spell(f"{hole.path}|json", angled=hole.angled)
            plain = placed(_without(hole, ["json"]).text, args, at, literal.start, literal.end, http=http)
            value = value[: literal.start] + plain + value[literal.end :]
        return value

    rewritten: dict[str, Json] = written(args, ())
    return rewritten


def as_literal_in(skill: Skill, args: dict[str, Json]) -> dict[str, Json]:
    """Newly compiled arguments, with the text quoted that this skill would read as a hole."""

    def quoted(text: str) -> str:
        for found in reversed(text.lookalikes if isinstance(text, Template) else ()):
            if found.head in skill.names or found.head == "run":
                opener = escape(found.text[:2], angled=bool(skill.angled))
                text = text[: found.start] + opener + text[found.start + 2 :]
        return text

    safe: dict[str, Json] = map_strings(args, quoted) if skill.format > 1 else args
    return safe


def _without(hole: Hole, filters: Container[str]) -> Hole:
    """The hole without these of its last filters."""
    head = hole.text[:-2].rsplit("|", len(hole.filters))[0].rstrip() if hole.filters else hole.text[:-2]
    kept = tuple(name for name in hole.filters if name not in filters)
    return hole if kept == hole.filters else hole._replace(text="|".join([head, *kept]) + hole.text[-2:], filters=kept)
