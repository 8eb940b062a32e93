"""Asks when a write is sent, where the prompt made it conditional. The recording shows only a day when it was."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from reelier_tui.base.values import as_text, leaves
from reelier_tui.compiler.analysis.heuristics import FILLER, key_words, shown, stems, synonyms
from reelier_tui.compiler.analysis.naming import subject
from reelier_tui.compiler.extractors.clauses import Clause, clauses, denies
from reelier_tui.compiler.extractors.item_tests import names_field
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.condition_readings import item_conditions, only_if_told, readings
from reelier_tui.compiler.questions.condition_tests import Test
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.facts import earlier_steps, hints_from, written
from reelier_tui.compiler.questions.item_choice import picks
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Argument,
    Bullet,
    Question,
    QuestionKind,
    Undecided,
    declining,
    is_declined,
)
from reelier_tui.safety.words import word_set
from reelier_tui.skill.holes import Hole, holes_in, replace_holes
from reelier_tui.skill.model import Effect, Step

_MOVES = word_set("navigate goto back forward reload scroll hover resize tab snapshot screenshot wait close install")
_BROWSERS = word_set("browser page puppeteer playwright")
_VERBS = {
    "create": "open file raise add make",
    "add": "post leave",
    "send": "post tell notify ping",
    "post": "send tell notify ping",
}
"""The words that people use for what a tool's name says."""


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    groups: dict[tuple[int, tuple[Clause, ...]], list[Step]] = {}
    for step in context.skill.steps:
        if (recorded := context.recorded(step.n)) and _may_ask(claims, step):
            prompt = context.prompt(step.n)
            found = context.cached(("clauses", prompt), lambda: clauses(prompt))  # noqa: B023
            own = tuple(one for one in found if _governs(context, one, step) and not _is_the_loops(context, one, step))
            if own:
                groups.setdefault((recorded.task, own), []).append(step)
    for (_, own), steps in groups.items():
        yield _question(context, claims, own, steps)


def _may_ask(claims: Claims, step: Step) -> bool:
    if step.effect is Effect.READ or has_unknown_effect(step) or claims.waits_for_a_loop(step.n):
        return False
    words = {*key_words(step.tool)}
    only_moves = not _BROWSERS.isdisjoint(words) and not _MOVES.isdisjoint(words)
    has_one = any(one.subject.name not in step.loop_names for one in step.conditions) and "(when)" not in step.open
    return not (only_moves or has_one or is_declined(step, QuestionKind.WHEN))


def _governs(context: Context, clause: Clause, step: Step) -> bool:
    """Whether a condition applies to this write. It does, unless another part of the prompt describes it better."""
    recorded = context.recorded(step.n)
    tool = {*key_words(subject(step))}
    verbs = {word for own in tool for word in _VERBS.get(own, "").split()}
    values = (as_text(leaf) for _, leaf in leaves(recorded.call.args if recorded else {}))
    given = {word for value in values if len(value) <= 60 for word in stems(value)}

    def fit(part: str) -> float:
        said = {*stems(part)} - FILLER
        return 2 * len(said & tool) + len(said & verbs) + min(2, len(said & given) / 2)

    own = max(fit(clause.governs), fit(clause.otherwise))
    others = (part for part in re.split(r"[.!?;]\s|\bthen\b|, and\b", clause.rest) if not _only_reads(part))
    is_only_write = (
        context.cached("writes", lambda: sum(one.effect is not Effect.READ for one in context.skill.steps)) == 1
    )
    return not clause.governs or is_only_write or own >= max(map(fit, others), default=0)


def _only_reads(part: str) -> bool:
    return bool(re.match(r"\W*(?:please )?(?:list|check|look|get|fetch|find|search|read|count|query|see|show)\b", part))


def _is_the_loops(context: Context, clause: Clause, step: Step) -> bool:
    """Whether a loop already does what the clause says: it tests each item, or there is nothing to do without one."""
    if not step.each:
        return False
    words = context.words(clause.test)
    source = context.skill.sources[step.n].get(step.each.items)
    binds = [bind.text for bind in context.skill.step(source).binds if bind.name == step.each.items] if source else []
    if not _is_about_each(context, clause):
        # "If there are any", of the very items that it goes over.
        is_any = clause.inverted == denies(clause.test) and not words.say(r"\d+|than|least|most|all")
        return is_any and (
            words.say(f"(?:any|some)$|them|{'|'.join(synonyms(step.each.item))}") or step.each.item in words.stems
        )
    written_tests = " ".join([step.each.source.text, *binds, *(one.text for one in step.conditions)])
    tested = " ".join(re.findall(r"\[\?.*", written_tests) + [one.text for one in step.conditions])
    hints = hints_from(context, step.n, clause.test)
    is_by_age = bool(hints.cutoffs or hints.days) and bool(re.search(r"\{\{|<<", tested))
    return is_by_age or any(names_field(hints, (word,)) for word in {*stems(tested)} - {step.each.item, "name"})


def _is_about_each(context: Context, clause: Clause) -> bool:
    """Whether a clause beside a loop tests each item, and not the list or something else."""
    of_the_list = re.match(r"(?:more|fewer|less|over|at least|all|any|no|none)\b", clause.test)
    return not (of_the_list or context.words(clause.test).say("there|total|count|number of"))


def _question(context: Context, claims: Claims, own: Sequence[Clause], steps: Sequence[Step]) -> Question:
    first = steps[0]
    before = [n for n in earlier_steps(context, claims, first.n) if context.skill.step(n).effect is Effect.READ]
    meant = product(*(readings(context, before, first, clause) for clause in own))
    answers = [
        _when(context, claims, [test for tests in reading for test in tests], steps, rank)
        for rank, reading in enumerate(islice(meant, 3), 1)
    ]
    if first.each and any(_is_about_each(context, clause) for clause in own):
        tests = item_conditions(context, first, own[0]) if len(own) == len(steps) == 1 else []
        said_of_it = context.words(own[0].test).say("it|its|they|their|each")
        answers = [*(_for_items(first, test, rank) for rank, test in enumerate(tests, 1))] or (
            [] if said_of_it else answers
        )
    which = f"step {first.n}" if len(steps) == 1 else f"steps {', '.join(str(step.n) for step in steps)}"
    said = " and ".join(shown(one.said, 90) for one in own)
    text = f"Your prompt says {said}, and a replay would send {which} either way."
    if not answers:
        text += " No earlier result shows how to test that: you can write a `when` by hand."
    if any(one.otherwise for one in own):
        text += " The other case was not recorded, so the skill does nothing then."
    always = tuple(declining(step.n, QuestionKind.WHEN) for step in steps)
    answers += [
        only_if_told(context, claims, steps, len(answers) + 1),
        Answer("Send it on every run", AnswerKind.KEEP, LAST, bullets=always),
    ]
    return Question(
        f"{first.title}/(when)",
        first.n,
        QuestionKind.WHEN,
        text,
        answers=tuple(answers),
        needs_person=True,
        blocks=tuple(Undecided(step.n, "(when)") for step in steps),
        other_steps=tuple(step.n for step in steps[1:]),
    )


def _for_items(step: Step, condition: str, rank: int) -> Answer:
    bullets = Bullet(step.n, "when", condition), declining(step.n, QuestionKind.WHEN)
    return Answer(f"Only for the items where {condition}", AnswerKind.WHEN, rank, bullets=bullets)


def _when(context: Context, claims: Claims, tests: Sequence[Test], steps: Sequence[Step], rank: int) -> Answer:
    conditions, bullets, moved = [], list[Bullet](), dict[str, str]()
    for test in tests:
        condition, needed = written(context, claims, test.source, test.text)
        conditions.append(condition)
        bullets += needed
        if isinstance(test.source, Listing) and test.sign in (">", ">="):
            names = (pick for pick in picks(context, test.source) if _is_only_sent(context, pick[0], tests))
            moved |= {name: written(context, claims, test.source, rest)[0] for name, rest in names}

    def from_the_list(hole: Hole) -> str:
        return hole.text.replace(hole.name, moved[hole.name], 1) if hole.name in moved else hole.text

    # A bind that picks an item would fail its step on a day with none, so the steps that use it pick for themselves.
    users = [step for step in context.skill.steps if not moved.keys().isdisjoint(step.reads)]
    arguments = tuple(
        Argument(step.n, location, changed)
        for step in users
        for location, leaf in leaves(step.args)
        if isinstance(leaf, str) and (changed := replace_holes(leaf, from_the_list)) != leaf
    )
    removes = tuple(bind.line for step in context.skill.steps for bind in step.binds if bind.name in moved)
    bullets += [Bullet(step.n, "when", condition) for step in (*steps, *users) for condition in conditions]
    label = "Only when " + " and ".join(conditions)
    return Answer(
        label, AnswerKind.WHEN, rank, bullets=tuple(dict.fromkeys(bullets)), arguments=arguments, removes=removes
    )


def _is_only_sent(context: Context, name: str, tests: Sequence[Test]) -> bool:
    """Whether a bind is used only in the arguments of steps that come after all that the tests read."""
    users = [step for step in context.skill.steps if any(hole.name == name for hole in step.holes)]
    is_output = any(re.search(rf"\b{name}\b", output.entry.value) for output in context.skill.outputs)
    return (
        not is_output
        and bool(users)
        and all(
            step.n > max(test.source.step for test in tests)
            and sum(hole.name == name for hole in step.holes) == sum(hole.name == name for hole in holes_in(step.args))
            for step in users
        )
    )
