"""Works out the `when` that a condition of the prompt means: the best named tests that held on the recorded day."""

import re
from collections.abc import Sequence

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json
from reelier_tui.compiler.extractors.clauses import Clause, denies
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.condition_tests import Test, tests_for, tests_for_items
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.listings import Listing
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Bullet, NewInput
from reelier_tui.skill.bullets.when import read_condition
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.model import Step


def only_if_told(context: Context, claims: Claims, steps: Sequence[Step], rank: int) -> Answer:
    """The answer that leaves the decision to whoever starts each run."""
    name = claims.claim_name(("when", steps[0].n), ["send"])
    bullets = tuple(Bullet(step.n, "when", f'{name} == "yes"') for step in steps)
    label = f"Only when a required input {context.hole(name)} is yes"
    return Answer(label, AnswerKind.REQUIRED, rank, bullets=bullets, inputs=(NewInput(name, MISSING),))


def readings(context: Context, steps: Sequence[int], write: Step, clause: Clause) -> list[tuple[Test, ...]]:
    """What a clause may mean, best first, each as tests that must all hold. All of them hold on the recording."""
    if re.search(r"\bor\b(?! (?:more|less|fewer|above|below|over|under|higher|lower|greater|not)\b)", clause.test):
        return []
    parts = clause.test.split(" and ")
    # To fail two tests together, it is enough to fail one, which `when` cannot say.
    if len(parts) > 1 and clause.inverted:
        return []
    found = [_holding(context, steps, write, part, clause) for part in parts]
    return [(first, *(others[0] for others in found[1:])) for first in found[0][:3]] if all(found) else []


def item_conditions(context: Context, write: Step, clause: Clause) -> list[str]:
    """The `when`s on a loop's item that a clause may mean. Every recorded item passes them."""
    scope, words = context.scope_after(write.n - 1), clause.test
    try:
        items = scope.items(write.each.source) if write.each else []
    except ReelierError:
        return []
    if not (items and write.each) or re.search(r"\b(?:and|or)\b", words):
        return []
    name, found = write.each.item, tests_for_items(context, write, items, words)
    meant = (
        test.opposite if denies(words) != clause.inverted else test
        for test in sorted(found, key=lambda test: -test.weight)
    )
    return [name + test.text for test in meant if all(_passes(test, item, scope) for item in items)][:3]


def _passes(test: Test, value: Json, scope: Scope) -> bool:
    try:
        return read_condition(f"_value{test.text}").holds(scope.with_values({"_value": value}))
    except ReelierError:
        return False


def _holding(context: Context, steps: Sequence[int], write: Step, words: str, clause: Clause) -> list[Test]:
    tests = sorted(tests_for(context, steps, write, words), key=lambda test: -test.weight)
    # A value that the words name less well is not meant just because the test happens to hold for it.
    meant = [test.opposite if clause.inverted else test for test in tests if test.weight >= tests[0].weight - 0.5]
    holding = [test for test in meant if _holds(context, test)]
    if clause.otherwise and meant and meant[0] not in holding:
        return [test.opposite for test in meant if _holds(context, test.opposite)]
    # Where the words fit two results equally well, either would be a guess.
    rivals = {test.source for test in holding if test.weight == holding[0].weight}
    return holding if len(rivals) < 2 else []


def _holds(context: Context, test: Test) -> bool:
    source = test.source
    value = (
        source.items
        if isinstance(source, Listing)
        else context.evaluate(source.expression, *context.results[source.step][0])
    )
    return _passes(test, value, context.scope_after(source.step))
