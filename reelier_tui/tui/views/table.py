"""The table of views. A view's tab, key, help line and palette entry all follow from its row."""

from pkgutil import resolve_name
from typing import NamedTuple

from reelier_tui.tui.keymap import Command, Contexts
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.viewer import commands as viewer
from reelier_tui.tui.views import commands as common
from reelier_tui.tui.views.actions import Actions
from reelier_tui.tui.views.diff import commands as diff
from reelier_tui.tui.views.replay import commands as replay
from reelier_tui.tui.views.sessions import commands as sessions
from reelier_tui.tui.views.skills import commands as skills
from reelier_tui.tui.views.tools import commands as tools
from reelier_tui.tui.views.view import View


class ViewRow(NamedTuple):
    name: str
    key: str
    commands: Contexts
    view: str
    """The view's class, as `module:Class` under `views`. It is imported when first shown, for a quick start."""
    actions: str
    """The class of its actions, named in the same way."""

    @property
    def command(self) -> Command:
        """The command that switches to the view."""
        return Command(f"show_{self.name}", (self.key,), "", f"Show the {self.name}")

    def load(self, shell: Shell) -> Actions[View]:
        """Make the view and its actions."""
        view_class: type[View] = resolve_name(f"{__package__}.{self.view}")
        actions_class: type[Actions[View]] = resolve_name(f"{__package__}.{self.actions}")
        return actions_class(view_class(shell, self.name))


VIEWS = (
    ViewRow("sessions", "1", sessions.COMMANDS, "sessions.view:SessionsView", "sessions.actions:SessionsActions"),
    ViewRow("skills", "2", skills.COMMANDS, "skills.view:SkillsView", "skills.actions:SkillsActions"),
    ViewRow("replay", "3", replay.COMMANDS, "replay.view:ReplayView", "replay.actions:ReplayActions"),
    ViewRow("diff", "4", diff.COMMANDS, "diff.view:DiffView", "diff.actions:DiffActions"),
    ViewRow("tools", "5", tools.COMMANDS, "tools.view:ToolsView", "tools.actions:ToolsActions"),
)

CONTEXTS: Contexts = {
    **{context: table for row in VIEWS for context, table in row.commands.items()},
    **viewer.COMMANDS,
    **common.COMMANDS,
    "app": (*(row.command for row in VIEWS), *common.COMMANDS["app"]),
}
"""Every command of the workbench."""
