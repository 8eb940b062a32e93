"""The actions on the table of skills."""

from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.views.skills.view import SkillsView


class ListActions(ResultActions[SkillsView]):
    async def choose_skill(self) -> None:
        """What the choose command does while the table has the focus."""
        view = self.view
        view.focus_pane(view.asking if view.review.questions and view.asking.display else view.steps)
