"""The Tools view's actions."""

from reelier_tui.tui.views.result_actions import ResultActions
from reelier_tui.tui.views.tools.view import ToolsView


class ToolsActions(ResultActions[ToolsView]):
    pass
