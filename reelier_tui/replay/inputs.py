"""The values that a run starts with: inputs, environment variables and the clock."""

import os
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from uuid import uuid4

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, as_text, leaves, map_strings, parse_json, value_at
from reelier_tui.receipts.history import History
from reelier_tui.replay.github_token import under_second_name
from reelier_tui.replay.options import Options, Wanted
from reelier_tui.safety import grants_env
from reelier_tui.safety.secret_names import is_weak
from reelier_tui.safety.secrets import find_secrets
from reelier_tui.skill.clock import Clock, read_time
from reelier_tui.skill.holes import Hole, Scope, holes_in, replace_holes
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.urls import fill_arguments

LAST_SUCCESS = "last_success"


def starting_scope(skill: Skill, options: Options, history: History, given: Mapping[str, str], root: Path) -> Scope:
    now = read_time(options.as_of, skill.zone) if options.as_of else datetime.now(UTC)
    holes = [hole for step in skill.steps for hole in step.holes]
    last_success = None
    if LAST_SUCCESS in given:
        last_success = read_time(given[LAST_SUCCESS], skill.zone)
    elif any(hole.name == LAST_SUCCESS for hole in holes):
        default = skill.inputs[LAST_SUCCESS].default if LAST_SUCCESS in skill.inputs else None
        first = read_time(default, skill.zone) if isinstance(default, str) else None
        earlier = partial(history.last_success, now, backfill=bool(options.as_of))
        # A preview or a drift check wrote nothing, so what it read is still to be written about.
        writes = options.writes and any(step.effect is Effect.WRITE for step in skill.steps)
        last_success = (earlier(wrote=True) or first or earlier()) if writes else (earlier() or first)
    values = skill.defaults | given_values(skill, given)
    values.pop(LAST_SUCCESS, None)
    env = under_second_name(skill.steps, os.environ)
    env |= {hole.env: os.environ[hole.env] for hole in holes if hole.env and os.environ.get(hole.env)}
    env.pop(grants_env.VARIABLE, None)
    return for_one_call(Scope(Clock(now, skill.zone, last_success), values, env, {"run.project": str(root)}))


def read_as_json(skill: Skill) -> set[str]:
    """The names whose given text is read as JSON: by their default, or else by how they are used."""
    typed = {hole.name for step in skill.steps for hole in step.holes if hole.typed or hole.stages}
    typed |= {step.each.items for step in skill.steps if step.each}
    defaults = skill.defaults
    return (typed - defaults.keys()) | {name for name, default in defaults.items() if not isinstance(default, str)}


def given_values(skill: Skill, given: Mapping[str, str]) -> dict[str, Json]:
    typed = read_as_json(skill) if given else set()
    parsed = {name: parse_json(text) for name, text in given.items() if name in typed}
    return {**given, **{name: value for name, value in parsed.items() if value is not MISSING}}


def for_one_call(scope: Scope) -> Scope:
    """The scope with a new `run.uuid`."""
    return Scope(scope.clock, scope.values, scope.env, {**scope.run, "run.uuid": str(uuid4())})


def missing_inputs(skill: Skill, steps: Iterable[Step], scope: Scope, secrets: frozenset[str]) -> list[Wanted]:
    wanted = {}
    for step in steps:
        for name in skill.inputs_of(step):
            if name not in scope.values:
                wanted[name] = Wanted(name, skill.inputs[name].note, name in secrets)
        if scope.clock.last_success is None and any(hole.name == LAST_SUCCESS for hole in step.holes):
            wanted[LAST_SUCCESS] = Wanted(LAST_SUCCESS, "no earlier run has passed, so give a date or time", False)
    return list(wanted.values())


def missing_env(steps: Iterable[Step], scope: Scope) -> list[str]:
    return sorted({hole.env for step in steps for hole in step.holes if hole.env and hole.env not in scope.env})


def weak_secrets(step: Step, scope: Scope) -> dict[Location, list[str]]:
    """By argument, the values from the environment that are too weak for the redactor to know anywhere else."""
    weak = {name: value for name, value in scope.env.items() if is_weak(value.strip())}
    found: dict[Location, list[str]] = {}
    for at, leaf in leaves(step.args) if weak else ():
        if values := [weak[hole.env] for hole in holes_in(leaf) if hole.env in weak]:
            found[at] = values
    return found


def secret_holes(step: Step) -> list[Hole]:
    """The holes that fill a secret's place, such as an Authorization header, and whose values are so secrets."""
    holes = {hole.text: hole for hole in holes_in(step.args) if hole.name}
    if not holes:
        return []
    marks = {text: f"value{index}word" for index, text in enumerate(holes)}
    marked = map_strings(step.args, lambda text: replace_holes(text, lambda hole: marks.get(hole.text, "x")))
    places = [value_at(marked, secret.location)[secret.start : secret.end] for secret in find_secrets(marked)]
    return [hole for text, hole in holes.items() if any(marks[text] in place for place in places)]


def secret_variables(skill: Skill) -> frozenset[str]:
    """The variables that are secrets, or that hold one."""
    return frozenset(_source(step, hole) for step in skill.steps for hole in secret_holes(step)) - {""}


def secret_values(step: Step, holes: Iterable[Hole], scope: Scope, names: Container[str]) -> Iterator[str]:
    """The values that these variables will give to a step's secret holes."""
    for hole in holes:
        if _source(step, hole) not in names:
            continue
        with suppress(ReelierError):
            scopes = [scope]
            if step.each and hole.name == step.each.item:
                scopes = [scope.with_values({hole.name: item}) for item in scope.items(step.each.source)]
            yield from (as_text(own.collected(hole)) for own in scopes)


def _source(step: Step, hole: Hole) -> str:
    """The variable that a hole's value comes from: for an item, its list."""
    if step.each and hole.name == step.each.item:
        return step.each.items
    return hole.name if hole.name in step.reads else ""


def known_later(skill: Skill, step: Step) -> set[str]:
    """The names that get their values only as the run goes."""
    return {*skill.sources[step.n], *step.loop_names}


def foreseen_arguments(skill: Skill, step: Step, scope: Scope) -> dict[str, Json]:
    """The arguments as far as they are known before the run. What a result will give stays a hole."""
    if not step.holes:
        return step.args
    later = known_later(skill, step)
    try:
        if not later:
            return fill_arguments(step.tool, step.args, scope)
    except ReelierError:
        pass

    def known(hole: Hole) -> str:
        try:
            is_later = any(inner.name in later for inner in hole.with_inner())
            return hole.text if is_later else as_text(scope.value(hole))
        except ReelierError:
            return hole.text

    args: dict[str, Json] = map_strings(step.args, lambda text: replace_holes(text, known))
    return args
