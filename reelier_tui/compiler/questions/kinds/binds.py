"""Asks about a doubtful bind: one that goes by position, or whose field had the same value as another."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json, Location, as_text, leaves, same, value_at
from reelier_tui.compiler.analysis.fit import Fit, fit
from reelier_tui.compiler.analysis.literals import Literal, hole_name, key_of
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.extractors.jsonpath_filters import at_field
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Argument,
    Bullet,
    Question,
    QuestionKind,
    deciding,
)
from reelier_tui.compiler.questions.origins import is_shown, sources
from reelier_tui.skill.checks import Bind, read_check
from reelier_tui.skill.holes import Hole, find_holes, replace_holes
from reelier_tui.skill.language.tree import Segment
from reelier_tui.skill.model import Step

_NTH_MATCH = re.compile(r"\)\{\d+\}")


class _Use(NamedTuple):
    """An argument that a bind fills, by itself or through a loop's item."""

    step: Step
    location: Location
    hole: Hole
    origin: Step
    bind: Bind

    @property
    def argument(self) -> str:
        return hole_name(value_at(self.step.args, self.location), self.location, self.hole.start, self.hole.end)


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    asked: set[tuple[int, str]] = set()
    for use in _uses(context, claims):
        name = use.hole.path if use.hole.stages else use.bind.name
        if (use.origin.n, name) in asked or deciding(use.origin.n, name).value in use.origin.keep:
            continue
        if question := _about_position(context, use) or _about_rivals(context, use, name):
            asked.add((use.origin.n, name))
            yield question


def _uses(context: Context, claims: Claims) -> Iterator[_Use]:
    skill = context.skill
    for step in (step for step in skill.steps if step.n in context.positions and not claims.has_step(step.n)):
        for location, leaf in leaves(step.args):
            for hole in find_holes(leaf) if isinstance(leaf, str) else ():
                name = step.each.items if step.each and hole.name == step.each.item else hole.name
                if (n := skill.sources[step.n].get(name)) in context.positions and n:
                    bind = next(bind for bind in reversed(skill.step(n).binds) if bind.name == name)
                    yield _Use(step, location, hole, skill.step(n), bind)


def _about_position(context: Context, use: _Use) -> Question | None:
    step, location, hole, origin, bind = use
    if hole.name != bind.name or hole.stages or bind.every or origin.each:
        return None
    if not (bind.path.is_by_index or (bind.pattern and _NTH_MATCH.search(bind.pattern.source))):
        return None
    try:
        value = context.scope_after(origin.n).value(hole._replace(filters=()))
    except ReelierError:
        return None
    text, expression = as_text(value), bind.expression
    found = sources(context, step, Literal(location, 0, len(text), text, use.argument, True))
    found = [source for source in found if source.step == origin.n]
    converted = "|number" * expression.endswith("|number")
    if any(is_shown(source) and _head(source.expression) == _head(expression) for source in found):
        return None
    better = [source for source in found if is_shown(source)][:3]
    answers = [
        Answer(
            f"Take {one.meaning}",
            AnswerKind.BIND,
            rank,
            rewrites=((bind.line, f"{bind.name} = {one.expression}{converted}"),),
        )
        for rank, one in enumerate(better, 1)
    ]
    keep = Answer("Take what stands in that place", AnswerKind.KEEP, LAST, bullets=(deciding(origin.n, bind.name),))
    said = f"Step {origin.n} takes {bind.name} by its place in a list, where another item may stand on another day."
    return Question(f"{origin.title}/{bind.name}/(place)", origin.n, QuestionKind.BIND, said, answers=(*answers, keep))


def _head(expression: str) -> str:
    """A bind's expression without its last field, with one spelling of an index."""
    path = re.sub(r"\[(\d+)\]", r".\1", expression.removesuffix("|number"))
    return re.sub(r"\.[^\W\d]\w*\Z", "", path)


def _about_rivals(context: Context, use: _Use, name: str) -> Question | None:
    """Two fields of one record held the value, and the argument is named for neither, or for the other."""
    stages = use.hole.stages or use.bind.path.stages
    last = stages[-1] if stages and not use.bind.pattern else None
    if not isinstance(last, Segment) or not last.key or not last.key.isidentifier() or not use.argument:
        return None
    records = _records(context, use)
    if not records or not all(isinstance(record, dict) and record.get(last.key) for record in records):
        return None
    keys = [stage.key for stage in (*use.bind.path.stages, *use.hole.stages)[-2::-1] if isinstance(stage, Segment)]
    owners = [
        *(key for key in keys if key and not key.isdigit()),
        *[use.bind.name] * bool(use.hole.stages),
        subject(use.origin),
    ]
    fits = {
        key: fit(use.argument, subject(use.step), key, owners)
        for key in records[0]
        if key.isidentifier() and all(same(record.get(key), record[last.key]) for record in records)
    }
    own = fits[last.key]
    rivals = sorted((key for key in fits if key != last.key and fits[key] >= own), key=lambda key: -fits[key])[:2]
    if not rivals or (own is Fit.NAMED and fits[rivals[0]] is Fit.NAMED and key_of(use.location) == last.key):
        return None
    return _rivals_question(context, use, name, last.key, rivals, is_misnamed=fits[rivals[0]] > own)


def _records(context: Context, use: _Use) -> list[Json]:
    """The recorded objects that the used field belongs to."""
    scope, each, hole = context.scope_after(use.step.n - 1), use.step.each, use.hole
    with suppress(ReelierError):
        if not hole.stages:
            path = use.bind.path._replace(stages=use.bind.path.stages[:-1])
            return [match for pages in context.results[use.origin.n] for match in path.find(pages, scope).matches]
        scopes = [scope.with_values({each.item: item}) for item in scope.items(each.source)] if each else [scope]
        return [match for own in scopes for match in own.matches(hole._replace(stages=hole.stages[:-1])).matches]
    return []


def _rivals_question(
    context: Context, use: _Use, name: str, own: str, rivals: list[str], *, is_misnamed: bool
) -> Question:
    origin = use.origin
    checks = [check for rival in rivals if (check := _agreement(context, use, own, rival))]
    standing = tuple(check.line for check in origin.checks if check.text in checks)
    same_field = Answer(f"It is {own}", AnswerKind.KEEP, bullets=(deciding(origin.n, name),), removes=standing)
    others = [replace(_with_field(context, use, own, rival), removes=standing) for rival in rivals]
    answers = [*others, same_field] if is_misnamed else [same_field, *others]
    if standing:
        answers.append(Answer("Fail on a day when they differ", AnswerKind.KEEP, bullets=(deciding(origin.n, name),)))
    bullets = tuple(Bullet(origin.n, "assert", check) for check in checks)
    interim = Answer("Assert that they agree", AnswerKind.ASSERT, bullets=bullets) if checks and not standing else None
    said = f"Step {use.step.n} sends the {own} that step {origin.n} gave as {use.argument}"
    said += f", and {' and '.join(rivals)} held the same."
    return Question(
        f"{origin.title}/{name}/(field)",
        origin.n,
        QuestionKind.BIND,
        one_line(said + (" A run fails if they differ." if standing else ""), 400),
        answers=tuple(replace(answer, rank=rank) for rank, answer in enumerate(answers, 1)),
        needs_person=not is_misnamed,
        interim=interim,
    )


def _agreement(context: Context, use: _Use, own: str, rival: str) -> str | None:
    """An assertion for the origin's step that the two fields still agree. None if the recording does not meet one."""
    bind, parents = use.bind, tuple(stage.key or "" for stage in use.hole.stages[:-1] if isinstance(stage, Segment))
    texts = [bind.path.root, *(stage.text for stage in bind.path.stages)]
    if not use.hole.stages and not bind.every and not (use.origin.each or use.origin.pages):
        check = f"{''.join(texts[:-1])}.{rival} == {context.hole(bind.name)}"
    else:
        texts = texts if use.hole.stages else texts[:-1]
        lists = [at for at, text in enumerate(texts) if text.startswith(("[*", "[?"))]
        if not lists:
            record, held = "".join([*texts, *(f".{key}" for key in parents)]), ".".join([bind.name, *parents, own])
            check = f"{record}.{rival} == {context.hole(held)}"
        else:
            inner = (*(text[1:] for text in texts[lists[-1] + 1 :] if text[0] == "."), *parents)
            check = (
                f"{''.join(texts[: lists[-1]])}[?{at_field((*inner, own))} != {at_field((*inner, rival))}]|count == 0"
            )
    with suppress(ReelierError):
        scope, pages = context.scope_after(use.origin.n), context.results[use.origin.n][0]
        scope = scope.with_values({bind.name: bind.value_of_pages(pages, scope)})
        return check if read_check(check).evaluate_pages(pages, scope, lambda value: value).ok else None
    return None


def _with_field(context: Context, use: _Use, own: str, rival: str) -> Answer:
    label, origin, hole = f"It is {rival}", use.origin, use.hole
    if not hole.stages:
        rewritten = re.sub(rf"\.{own}\Z", f".{rival}", use.bind.text)
        decided = (deciding(origin.n, use.bind.name),)
        return Answer(label, AnswerKind.BIND, rewrites=((use.bind.line, rewritten),), bullets=decided)
    path = hole.path.removesuffix(own) + rival
    arguments = (
        Argument(
            step.n,
            at,
            replace_holes(leaf, lambda one: one.text.replace(hole.path, path) if one.path == hole.path else one.text),
        )
        for step in context.skill.steps
        if context.skill.sources[step.n].get(use.bind.name) == origin.n
        for at, leaf in leaves(step.args)
        if isinstance(leaf, str) and any(one.path == hole.path for one in find_holes(leaf))
    )
    return Answer(label, AnswerKind.BIND, arguments=tuple(arguments), bullets=(deciding(origin.n, path),))
