"""Finds the binds that do not give what a new recording's calls sent, and mends those that read the wrong field."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, Location, as_text, leaves, value_at
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.update.hand_written import item_scopes
from reelier_tui.skill.checks import Bind
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import Hole, Scope, find_holes, sole_hole
from reelier_tui.skill.language.evaluate import sums_up
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paths import argument_path

_LAST_FIELD = re.compile(r"\.[^\W\d]\w*\Z")


class Miss(NamedTuple):
    step: Step
    location: Location
    origin: Step
    bind: Bind


def misses(skill: Skill, evidence: Evidence) -> list[Miss]:
    """The arguments for which a recorded call sent something else than the bind gives on that same recording."""
    context = Context(skill, evidence)
    return [miss for step in skill.steps if step.n in context.positions for miss in _of_step(context, step)]


def gives_its_calls(skill: Skill, evidence: Evidence) -> bool:
    """Whether no bind misses, and each loop takes as many items as the recording has calls for."""
    context = Context(skill, evidence)
    for step in skill.steps:
        with suppress(ReelierError):
            items = context.scope_after(step.n - 1).items(step.each.source) if step.each else None
            if items is not None and not step.conditions and len(items) != len(context.results.get(step.n, ())):
                return False
    return not misses(skill, evidence)


def with_fields_mended(skill: Skill, evidence: Evidence, changes: list[str]) -> Skill:
    """Points each bind that misses at the one other field of its record that gives every value sent."""
    for n, name in dict.fromkeys((miss.origin.n, miss.bind.name) for miss in misses(skill, evidence)):
        bind = next(bind for bind in reversed(skill.step(n).binds) if bind.name == name)
        tried = ((key, _with_field(skill, n, bind, key)) for key in _fields_like(skill, evidence, n, bind))
        fitting = [(key, one) for key, one in tried if all(miss.bind.name != name for miss in misses(one, evidence))]
        if len(fitting) == 1:
            ((key, skill),) = fitting
            changes.append(f"Step {n}: {name} now takes {key}, which is what the new calls sent.")
    return skill


def with_misses_marked(skill: Skill, evidence: Evidence, changes: list[str]) -> Skill:
    """Reports each miss. One in a write is left open, so that it is not sent until a person has looked."""
    draft = Draft(skill)
    for step, location, _, bind in misses(skill, evidence):
        path = argument_path(location)
        changes.append(f"Step {step.n}: {bind.name} does not give the {path} that the new call sent. Look at its bind.")
        if step.effect is not Effect.READ and path not in step.keep:
            draft.add(step.n, "open", path)
    return draft.done()


def _of_step(context: Context, step: Step) -> Iterator[Miss]:
    skill = context.skill
    scopes = item_scopes(step, context.scope_after(step.n - 1))
    for location, leaf in leaves(step.args):
        for hole in find_holes(leaf) if isinstance(leaf, str) else ():
            name = step.each.items if step.each and hole.name == step.each.item else hole.name
            # The wording of a text is the agent's, so only a whole value or a part of an address can be compared.
            is_whole = sole_hole(leaf) is not None
            if name not in skill.sources[step.n] or sums_up(hole.stages) or not (is_whole or location == ("url",)):
                continue
            given, sent = _given(hole, scopes), _sent(context, step, location)
            if given and not all(given & {text} or (not is_whole and given & _parts(text)) for text in sent):
                origin = skill.step(skill.sources[step.n][name])
                yield Miss(step, location, origin, next(b for b in reversed(origin.binds) if b.name == name))
                break


def _given(hole: Hole, scopes: Sequence[Scope]) -> set[str]:
    """The hole's values that are one word each: an id, a number or a name."""
    found = set()
    for scope in scopes:
        with suppress(ReelierError):
            found.add(as_text(scope.value(hole._replace(filters=()))))
    return found if all(re.fullmatch(r"[\w.-]+", text) for text in found) else set()


def _sent(context: Context, step: Step, location: Location) -> set[str]:
    sent = set()
    for position in context.positions[step.n]:
        with suppress(LookupError, TypeError):
            sent.add(as_text(value_at(context.evidence.recorded[position].call.args, location)))
    return sent


def _parts(url: str) -> set[str]:
    """The stretches of an address between its separators, each also up to a dot or from one."""
    words = re.findall(r"[\w.-]+", unquote(url))
    cuts = ((word, match.start()) for word in words for match in re.finditer(r"[._-]", word))
    return {*words, *(part for word, at in cuts for part in (word[:at], word[at + 1 :]))}


def _fields_like(skill: Skill, evidence: Evidence, n: int, bind: Bind) -> list[str]:
    """The fields beside the bind's own whose value some later call sent."""
    if bind.pattern or not _LAST_FIELD.search(bind.text):
        return []
    context = Context(skill, evidence)
    path, records = bind.path._replace(stages=bind.path.stages[:-1]), list[Json]()
    with suppress(ReelierError):
        records = [one for pages in context.results[n] for one in path.find(pages, context.scope_after(n)).matches]
    later = evidence.recorded[context.positions[n][0] + 1 :]
    texts = [as_text(leaf) for one in later for _, leaf in leaves(one.call.args)]
    sent = {*texts, *(part for text in texts if "://" in text for part in _parts(text))}
    fields = (pair for record in records if isinstance(record, dict) for pair in record.items())
    keys = (key for key, value in fields if isinstance(value, str | int) and as_text(value) in sent)
    return list(islice((key for key in dict.fromkeys(keys) if key.isidentifier()), 10))


def _with_field(skill: Skill, n: int, bind: Bind, key: str) -> Skill:
    draft = Draft(skill)
    entry = next(bullet for bullet in skill.step(n).section.bullets if bullet.line == bind.line)
    draft.replace(entry, _LAST_FIELD.sub(f".{key}", bind.text))
    return draft.done()
