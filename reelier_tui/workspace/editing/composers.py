"""The composer of each bullet that can be written in the workbench."""

from reelier_tui.workspace.editing.composer import Composer
from reelier_tui.workspace.editing.conditions import AssertComposer, BindComposer, WaitComposer, WhenComposer
from reelier_tui.workspace.editing.each import EachComposer
from reelier_tui.workspace.editing.pages import PagesComposer

COMPOSERS: dict[str, type[Composer]] = {
    one.key: one for one in (EachComposer, PagesComposer, WhenComposer, WaitComposer, AssertComposer, BindComposer)
}
