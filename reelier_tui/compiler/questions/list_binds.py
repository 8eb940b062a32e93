"""Proposes binds that give a whole list: every item, those that pass a filter, or the first few."""

from collections.abc import Hashable, Iterator, Sequence

from reelier_tui.base.values import MISSING, as_text, brief, value_at
from reelier_tui.compiler.analysis.heuristics import key_words, nouns, synonyms
from reelier_tui.compiler.analysis.literals import Literal
from reelier_tui.compiler.analysis.naming import plural_name, subject
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors import regex_anchors, regex_choice
from reelier_tui.compiler.extractors.choice import Choice, best_first
from reelier_tui.compiler.extractors.hints import NEGATED, RANKED, Hints
from reelier_tui.compiler.extractors.jsonpath_filters import both, by_shared_state, by_states, filters
from reelier_tui.compiler.extractors.scoring import EXPLAINED, Reason, Score, strongest
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Bullet
from reelier_tui.compiler.questions.origins import list_depths, paths_to, sources, ways_to
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import path_text

ORIGINS_SHOWN = 5
"""How many of a list's items a question shows in their results."""


def column_key(context: Context, seen: Occurrence) -> Hashable | None:
    """A key shared by the occurrences that are one field of one list's items. None outside a list."""
    n, depths = context.step_at[seen.position], list_depths(seen.location)
    anchor = seen.span and regex_anchors.anchor_for(context.text(seen.leaf), seen.span)
    if (seen.span and not anchor) or not (depths or anchor or context.skill.step(n).each):
        return None
    place = tuple(None if depth in depths else part for depth, part in enumerate(seen.location))
    return n, seen.view.root, place, anchor


def columns_for(context: Context, seen: Sequence[Occurrence], texts: Sequence[str], hints: Hints) -> list[Choice]:
    """The binds that give exactly `texts` on the recording, best first."""
    n = context.step_at[seen[0].position]
    looped = context.skill.step(n).each is not None
    lists = context.results[n] if looped else [context.pages_with(seen[0])]
    found = []
    for way in best_first(_one_from_each(context, seen[0], hints) if looped else _ways(context, seen, hints)):
        expression = context.with_inputs(way.expression)
        values = [context.evaluate(expression, *pages) for pages in lists]
        given = values if looped else values[0]
        if given is not MISSING and MISSING not in given and sorted(map(as_text, given)) == sorted(texts):
            found.append(way._replace(expression=expression))
    return found


def _one_from_each(context: Context, seen: Occurrence, hints: Hints) -> Iterator[Choice]:
    """Binds for a step with `each`, which collects one value from each of its calls into a list."""
    for way in ways_to(context, seen, hints)[:3]:
        yield way._replace(meaning=f"{way.meaning}, for every call")


def _ways(context: Context, seen: Sequence[Occurrence], hints: Hints) -> Iterator[Choice]:
    first = seen[0]
    root, value, location = first.view.root, first.view.value, first.location
    depths = list_depths(location)
    varying = [depth for depth in depths if len({other.location[depth] for other in seen}) > 1]
    anchor = first.span and regex_anchors.anchor_for(context.text(first.leaf), first.span)
    if anchor and not varying and (len(seen) > 1 or not depths):
        yield from _in_text(context, first, anchor, hints)
        return
    varying = varying or depths[-1:]
    pattern = f" match {regex_anchors.slashed(anchor.source)}" if anchor else ""
    head = paths_to(context, root, value, location[: varying[0]], hints)[0].expression
    tail = "".join(
        "[*]" if depth in varying else path_text("", (part,))
        for depth, part in enumerate(location)
        if depth > varying[0]
    )
    yield Choice(f"all {head}[*]{tail}{pattern}", "every item", Score(Reason.EVERY_ITEM))
    table = context.table(value_at(value, location[: varying[0]]))
    taken = frozenset(int(other.location[varying[0]]) for other in seen if other.position == first.position)
    if len(taken) == len(table.items):
        for test in by_shared_state(table, hints):
            yield Choice(f"all {head}[?{test.test}]{tail}{pattern}", f"every item {test.meaning}", test.score)
        return
    tests = [test for test in filters(table, min(taken), location[varying[0] + 1 :], hints) if taken <= test.matches]
    if len(named := [test for test in tests if test.score.weight >= EXPLAINED]) > 1:
        tests.append(both(named[:3]))
    for test in (*tests, *by_states(table, taken, hints)):
        if test.matches == taken:
            score = strongest(test.score, Score(Reason.EXACT_SUBSET))
            yield Choice(f"all {head}[?{test.test}]{tail}{pattern}", f"every item {test.meaning}", score)
    count = len(taken)
    if max(taken) == count - 1 and count > 1:
        score = Score(Reason.FIRST_FEW_ASKED if _counts(hints, count) else Reason.FIRST_FEW)
        yield Choice(f"all {head}[:{count}]{tail}{pattern}", f"the first {count} items", score)
    elif min(taken) == len(table.items) - count and count > 1 and _counts(hints, count):
        yield Choice(f"all {head}[-{count}:]{tail}{pattern}", f"the last {count} items", Score(Reason.LAST_FEW_ASKED))


def _in_text(context: Context, seen: Occurrence, anchor: regex_anchors.Anchor, hints: Hints) -> Iterator[Choice]:
    assert seen.span
    path = paths_to(context, seen.view.root, seen.view.value, seen.location, hints)[0].expression
    what = f"every {regex_anchors.described(context.text(seen.leaf), anchor, seen.span)}"
    yield Choice(f"all {path} match {regex_anchors.slashed(anchor.source)}", what, Score(Reason.EVERY_ITEM))
    line = "\n".join(context.text(seen.leaf).line(seen.span))
    for phrase in dict.fromkeys([*regex_choice.phrases(line, hints.asked), *regex_choice.phrases(line, hints.said)]):
        pattern = regex_anchors.slashed(regex_choice.on_lines_with(anchor, phrase))
        yield Choice(
            f"all {path} match {pattern}", f"every line with {brief(phrase, 40)}", Score(Reason.EVERY_LINE_WITH)
        )
    if hints.say(NEGATED) and (way := regex_choice.on_troubled_lines(context.text(seen.leaf), anchor, seen.span)):
        pattern = regex_anchors.slashed(way.expression)
        yield Choice(f"all {path} match {pattern}", f"every {way.meaning}", Score(Reason.EVERY_LINE_NOT_GOOD))


def _counts(hints: Hints, count: int) -> bool:
    spelled = {2: "two", 3: "three", 4: "four", 5: "five", 10: "ten"}.get(count, count)
    return hints.say(rf"(?:{RANKED}|last) (?:{count}|{spelled})|(?:{count}|{spelled}) (?:{RANKED})")


def bound_list(
    context: Context,
    claims: Claims,
    origin: int,
    column: Choice,
    seen: Occurrence,
    literals: Sequence[Literal],
    wanted: str,
) -> tuple[str, tuple[Bullet, ...]]:
    """The name of a list's bind, and the bullet that adds it unless the step already has it."""
    expression = column.expression
    if isinstance(seen.leaf, str) and any(literal.number for literal in literals):
        expression += "|number"
    if name := context.bound_as(origin, expression):
        return name, ()
    name = claims.claim_name(("list", origin, expression), [wanted])
    return name, (Bullet(origin, "bind", f"{name} = {expression}"),)


def is_named(context: Context, step: Step, literal: Literal) -> bool:
    """Whether the prompt asked for this very item. "Platform and Mobile" is not "every team"."""
    best = next(iter(sources(context, step, literal)), None)
    if best is None or best.basis.reduced or best.occurrence.view.decoded:
        return False
    return best.score == Score(Reason.NAMED)


def stands_for_many(context: Context, step: Step, literal: Literal, seen: Occurrence) -> bool:
    """Whether a single call is really a loop over a list of one: the words speak of many, and single none out."""
    hints, origin = context.hints(seen.position, step.n), context.skill.step(context.step_at[seen.position])
    listed = seen.in_list or not {"list", "search", "find"}.isdisjoint(key_words(origin.tool))
    if not listed or hints.said.say(RANKED) or is_named(context, step, literal):
        return False
    keys = [part for part in seen.location if isinstance(part, str)]
    names = (literal.key, *keys[:-1], subject(origin))
    about = [word for name in names for noun in nouns(name)[-1:] for word in synonyms(noun)]
    if not about:
        return False
    one = rf"(?: \w+){{0,2}} (?:{'|'.join(about)})"
    every = hints.say(f"(?:each|every){one}") or hints.said.say("each|every")
    # "Look through the jobs and open the failed one" speaks of many, and wants one.
    prompt = context.words(context.prompt(step.n))
    single = hints.say(RANKED) or prompt.say(rf"(?:the|which|whichever)(?:{one}|(?: \w+){{0,2}} one)(?!['’]s| \w+s\b)")
    many = hints.asked.say("|".join(map(plural_name, about))) and not single
    return (every or many) and context.positions[step.n][0] not in context.feeding_writes
