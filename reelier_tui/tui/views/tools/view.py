"""Tools: the servers, their tools, and calling one by hand."""

from collections.abc import Sequence

from textual.app import ComposeResult

from reelier_tui.tui.shell import Shell
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.pane import Pane


class ToolsView(View):
    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.result = ResultViewer("result")

    def compose(self) -> ComposeResult:
        yield self.result

    def panes(self) -> Sequence[Pane]:
        return (self.result,)

    def refill(self) -> None:
        pass
