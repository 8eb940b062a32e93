"""Keeps a step's loops, pages and holes with paths through an update, since a recorded call does not show them."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, dump_json, leaves, same
from reelier_tui.skill.bullets.pages import Style
from reelier_tui.skill.holes import Scope, find_holes, holes_in, sole_hole
from reelier_tui.skill.matching import fits
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.step_calls import call_differences, paging_parameters, paging_places, without_parameters
from reelier_tui.transcripts.recording import Call

Arguments = dict[str, Json]


def item_scopes(step: Step, scope: Scope) -> list[Scope]:
    """A scope for each item that the step's loop takes, or just `scope` where no item is known."""
    scopes = []
    with suppress(ReelierError):
        for item in scope.items(step.each.source) if step.each else ():
            own = scope.with_values({step.each.item: item} if step.each else {})
            with suppress(ReelierError):
                scopes += [own] if all(condition.holds(own) for condition in step.conditions) else []
    return scopes or [scope]


def with_paging(step: Step, args: Arguments) -> Arguments:
    """A first page's arguments, with the step's hole for the page or cursor in their URL's query."""
    url, parameters = args.get("url"), paging_parameters(step)
    if not isinstance(url, str) or not parameters:
        return args
    url = without_parameters(url, parameters)
    query = "&".join(f"{name}={hole}" for name, hole in parameters.items())
    return {**args, "url": url + ("&" if "?" in url else "?") + query}


def with_holes_kept(
    step: Step, args: Arguments, calls: Sequence[Call], scopes: Sequence[Scope], lost: set[str]
) -> Arguments:
    """The merged arguments, with the step's own holes back in place, or under an argument's new name."""
    old, args = step.args, dict(args)
    added = [key for key in dict.fromkeys(key for call in calls for key in call.args) if key not in old]
    for key, template in old.items():
        if not lost.isdisjoint(hole.name for hole in holes_in(template)) or not _elaborate_holes(step, template):
            continue
        if any(key in call.args for call in calls):
            args[key] = _kept(step, template, args.get(key, MISSING))
        elif new := next((one for one in added if _gives(step, key, one, calls, scopes)), None):
            args[new] = template
            args.pop(key, None)
            added.remove(new)
        elif (key,) in paging_places(step):
            args[key] = template
    return {key: args[key] for key in {**old, **args} if args.get(key, MISSING) is not MISSING}


def obstacle(step: Step, args: Arguments, effect: Effect, calls: Sequence[Call], lost: set[str]) -> str:
    """Why the step cannot take these arguments and this effect without losing its meaning, or ""."""
    if (step.pages and effect is not Effect.READ) or (step.each and effect not in (Effect.READ, step.effect)):
        return f"the new call is {effect.label}, and may not be repeated as this step is"
    for key in dict.fromkeys(key for call in calls for key in call.args) if step.each or step.pages else ():
        varies = len({dump_json(call.args.get(key)) for call in calls}) > 1
        paged = any(at[0] == key for at in paging_places(step)) or (key == "url" and step.pages and not step.each)
        if varies and not paged and step.loop_names.isdisjoint(hole.name for hole in holes_in(args.get(key))):
            return f"{key} differs from call to call, and nothing in the step gives it"
    dropped = _elaborate_holes(step, step.args, without=lost) - _elaborate_holes(step, args)
    unused = step.loop_names & {hole.name for hole in holes_in(step.args)} - {hole.name for hole in holes_in(args)}
    if dropped and (unused or args.keys() - step.args.keys()):
        return f"no new argument takes the place of {min(dropped)}"
    for mark in step.open:
        if any(mark.partition(".")[0] == key for key in step.args.keys() - args.keys()):
            return f"its open question is about {mark}, which the new call lacks"
    return ""


def misfits(step: Step, args: Arguments, call: Call) -> list[str]:
    """The arguments that were kept for their holes, though the call's value does not fit them."""
    differing = {at[0] for at, _, _ in call_differences(replace(step, args=args), call.args) if at}
    return [
        key
        for key, template in args.items()
        if key in differing and key in call.args and _elaborate_holes(step, template)
    ]


def _elaborate_holes(step: Step, template: Json, without: Container[str] = ()) -> set[str]:
    """The paths of the holes that the compiler could not write again: those of a loop, or with a path or a filter."""
    holes = (hole for hole in holes_in(template) if hole.name not in without)
    return {hole.path for hole in holes if hole.stages or hole.name in step.loop_names or hole.name == "run.uuid"}


def _kept(step: Step, old: Json, new: Json) -> Json:
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _kept(step, old.get(key, MISSING), value) for key, value in new.items()} | {
            key: value for key, value in old.items() if key not in new and _is_paging(step, value)
        }
    return new if _elaborate_holes(step, old) <= _elaborate_holes(step, new) else old


def _is_paging(step: Step, template: Json) -> bool:
    return step.pages is not None and step.pages.name in (hole.name for hole in holes_in(template))


def _gives(step: Step, key: str, new: str, calls: Sequence[Call], scopes: Sequence[Scope]) -> bool:
    """Whether the template of the argument `key` gives the values that the calls have for the argument `new`."""
    template, values = step.args[key], [call.args[new] for call in calls if new in call.args]
    if (key,) in paging_places(step):
        return _are_pages(step, values, calls)
    texts = [leaf for _, leaf in leaves(template) if isinstance(leaf, str) and find_holes(leaf)]
    if not all(map(sole_hole, texts)):
        return all(fits(template, value) for value in values)
    filled = set()
    for scope in scopes:
        with suppress(ReelierError):
            filled.add(dump_json(scope.fill(template)))
    given = set(map(dump_json, values))
    # A constant that one item happens to have is not the item's.
    return given <= filled and (len(given) > 1 or len(filled) == 1 or len(calls) == 1)


def _are_pages(step: Step, values: Sequence[Json], calls: Sequence[Call]) -> bool:
    """Whether the values count as the step's pages do, or are the cursors of its results."""
    pages = step.pages
    assert pages
    if pages.style is Style.COUNT:
        second = pages.start + pages.by
        return any(same(value, second) or value == str(second) for value in islice(values, 200)) and (
            len(set(map(dump_json, values))) > 1 or len(values) < len(calls)
        )
    given = {
        dump_json(leaf)
        for call in calls
        for _, leaf in leaves([call.result.json, call.result.structured])
        if leaf is not MISSING
    }
    return len(values) < len(calls) and all(dump_json(value) in given for value in values)
