"""Matching recorded arguments against a step's, in which a hole matches any value."""

from collections.abc import Iterator

from reelier_tui.base.values import MISSING, Json, Location, same
from reelier_tui.skill.holes import find_holes


def fits(template: Json, given: Json) -> bool:
    """Whether some filling of the template's holes gives the value."""
    return next(differences(template, given), None) is None


def differences(template: Json, given: Json, at: Location = ()) -> Iterator[tuple[Location, Json, Json]]:
    """Each place where they differ, with what the template has there and what was given."""
    if isinstance(template, dict) and isinstance(given, dict):
        for key in {**template, **given}:
            yield from differences(template.get(key, MISSING), given.get(key, MISSING), (*at, key))
    elif isinstance(template, list) and isinstance(given, list) and len(template) == len(given):
        for index, (one, other) in enumerate(zip(template, given, strict=True)):
            yield from differences(one, other, (*at, index))
    elif (
        template is MISSING
        or given is MISSING
        or not (_could_fill(template, given) if isinstance(template, str) else same(template, given))
    ):
        yield at, template, given


def _could_fill(template: str, given: Json) -> bool:
    pieces, end = [""], 0
    for hole in find_holes(template):
        pieces[-1] += template[end : hole.start] + hole.literal
        pieces += [""] if hole.name else []
        end = hole.end
    pieces[-1] += template[end:]
    if pieces == ["", ""]:
        return True
    if not isinstance(given, str) or len(pieces) == 1:
        return bool(given == pieces[0])
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        if (found := given.find(piece, at)) < 0:
            return False
        at = found + len(piece)
    return given.startswith(pieces[0]) and given[at:].endswith(pieces[-1])
