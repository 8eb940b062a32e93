"""The lists that only a value's place in a result reveals: the matches of a pattern, and a chosen item's own list."""

from collections.abc import Iterator

from reelier_tui.base.values import brief
from reelier_tui.compiler.analysis.heuristics import nouns
from reelier_tui.compiler.analysis.literals import Literal, key_of
from reelier_tui.compiler.analysis.value_index import Occurrence
from reelier_tui.compiler.extractors import regex_anchors, regex_choice
from reelier_tui.compiler.extractors.hints import NEGATED, Hints
from reelier_tui.compiler.extractors.scoring import SHOWN
from reelier_tui.compiler.questions.bind_answers import bind_names
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing, listings
from reelier_tui.compiler.questions.origins import list_depths, paths_to
from reelier_tui.skill.paths import path_text


def lists_holding(context: Context, seen: Occurrence, literal: Literal, hints: Hints) -> Iterator[Listing]:
    """Every list of the occurrence's step that it may be a part of."""
    n = context.step_at[seen.position]
    looped = context.skill.step(n).each is not None
    if seen.span is None:
        yield from listings(context, n)
    for expression, noun, meaning in _expressions(context, seen, literal, hints):
        expression = context.with_inputs(expression)

        def listing(expression: str = expression, noun: str = noun, meaning: str = meaning) -> Listing | None:
            values = [context.evaluate(expression, *pages) for pages in context.results[n]]
            if not all(isinstance(value, list) for value in values):
                return None
            return Listing(n, expression, [item for value in values for item in value], noun, looped, meaning)

        if found := context.cached(("revealed list", n, expression), listing):
            yield found


def _expressions(context: Context, seen: Occurrence, literal: Literal, hints: Hints) -> Iterator[tuple[str, str, str]]:
    """Each with the name of one item, and what it holds in words."""
    root, value, location = seen.view.root, seen.view.value, seen.location
    depths = list_depths(location)
    if seen.span is None:
        outer = paths_to(context, root, value, location[: depths[-1]], hints)[0] if depths[1:] else None
        if outer and outer.score.weight >= SHOWN:
            noun = (nouns(key_of(location[: depths[-1]])) or ["item"])[-1]
            yield f"all {outer.expression}[*]", noun, f"every item in {outer.meaning}"
        return
    text = context.text(seen.leaf)
    if not (anchor := regex_anchors.anchor_for(text, seen.span)):
        return
    name = next(filter(None, bind_names(context, seen, literal)), "item")
    path = root + "".join("[*]" if depth in depths else path_text("", (part,)) for depth, part in enumerate(location))
    patterns = {anchor.source: f"every {regex_anchors.described(text, anchor, seen.span)}"}
    for phrase in regex_choice.phrases("\n".join(text.line(seen.span)), hints.asked)[:3]:
        patterns[regex_choice.on_lines_with(anchor, phrase)] = f"every line with {brief(phrase, 40)}"
    if hints.asked.say(NEGATED) and (way := regex_choice.on_troubled_lines(text, anchor, seen.span)):
        patterns[way.expression] = f"every {way.meaning}"
    for source, meaning in patterns.items():
        yield f"all {path} match {regex_anchors.slashed(source)}", name, meaning
