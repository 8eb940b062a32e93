"""Takes the assertion that no page follows out of the steps whose job wants only the first few items."""

from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.paging.extent import Extent, extent
from reelier_tui.compiler.questions.paging.last_page import page_checks
from reelier_tui.compiler.questions.paging.page import page_of
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Effect, Skill


def without_needless_page_checks(context: Context) -> Skill:
    """For a skill that was just compiled: an assertion that a person wrote is theirs to keep."""
    reads = (step for step in context.skill.steps if step.effect is Effect.READ and step.n in context.positions)
    needless = []
    for page in (page_of(context, step) for step in reads):
        if (checks := {check.text for check in page_checks(page)}) and extent(context, page) is Extent.PART:
            needless += [one for one in page.step.section.bullets if one.key == "assert" and one.value in checks]
    draft = Draft(context.skill)
    for bullet in needless:
        draft.remove(bullet)
    return draft.done() if needless else context.skill
