"""The actions of the result viewer, which every view has. What they need is imported late, for a quick start."""

from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.actions import Actions, V_co
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.rows import code

if TYPE_CHECKING:
    from reelier_tui.compiler.update.result_tree import Node
    from reelier_tui.skill.model import Skill
    from reelier_tui.tui.viewer.picking import Picking
    from reelier_tui.workspace.review import Review

_MOST_READ = 200_000
"""How much of one value its dialog shows."""


class ResultActions(Actions[V_co]):
    @property
    def _review(self) -> "Review":
        return self.state.review(self.state.file())

    @property
    def _focused_viewer(self) -> ResultViewer:
        if not isinstance(pane := self.view.pane, ResultViewer):
            raise ReelierError("the focus is on no result")
        return pane

    def do_result_mode(self) -> None:
        document = self._focused_viewer.document
        names = document.names
        self._focused_viewer.switch(names[(names.index(document.mode.name) + 1) % len(names)])

    def can_open_node(self) -> bool:
        return self._shows("Tree") or self._shows("Table")

    async def do_open_node(self) -> None:
        """Open or fold a branch. A table's cell that holds more opens in the tree, and a scalar in a dialog."""
        from reelier_tui.tui.widgets.dialogs import Confirm

        viewer = self._focused_viewer
        if (node := viewer.document.node) is None:
            return
        if viewer.document.toggle():
            viewer.update()
        elif isinstance(node.value, dict | list) and node.value:
            viewer.switch("Tree")
            if not viewer.document.tree.is_open(viewer.document.row):
                viewer.document.toggle()
                viewer.update()
        else:
            text = as_text(node.value)
            cut: list[Line] = [[("… Copy it, or see it in the raw text, for the rest.", "dim")]]
            lines = [*code(text[:_MOST_READ]), *(cut if len(text) > _MOST_READ else [])]
            await self.shell.ask(Confirm(node.path.removeprefix(".") or node.label, lines))

    def can_fold_all(self) -> bool:
        return self._shows("Tree")

    def do_fold_all(self, folded: bool | None = None) -> None:
        viewer = self._focused_viewer
        if not self._shows("Tree"):
            viewer.switch("Tree")
        document = viewer.document
        document.row = document.tree.fold_all(
            document.row, folded=not document.tree.is_folded if folded is None else folded
        )
        viewer.update()

    def do_open_all(self) -> None:
        self.do_fold_all(folded=False)

    def can_sort_table(self) -> bool:
        return self._shows("Table")

    def do_sort_table(self) -> None:
        if not self._shows("Table"):
            raise ReelierError("only a table sorts", remedy=f"{self.shell.keymap.key('result_mode')} changes the view.")
        self.shell.tell(self._focused_viewer.document.sort())
        self._focused_viewer.update()

    def can_copy_path(self) -> bool:
        return bool((document := self._focused_viewer.glanced) and document.path)

    def do_copy_path(self) -> None:
        self.copy(path := self._focused_viewer.document.path, path)

    def do_copy_json(self) -> None:
        self.copy(self._focused_viewer.document.as_json(), "it as JSON")

    def can_copy_curl(self) -> bool:
        return "url" in (self._focused_viewer.request or ()) and bool(self._http_call()[0])

    def do_copy_curl(self) -> None:
        from reelier_tui.workspace.curl import as_curl

        if not self.can_copy_curl():
            raise ReelierError("no HTTP request is at hand for this result")
        tool, written = self._http_call()
        command, variables = as_curl(tool, self._focused_viewer.request or {}, written)
        self.copy(command, "it as curl" + (f". Set {', '.join(variables)} in your shell first" if variables else ""))

    def can_save_image(self) -> bool:
        return bool((document := self._focused_viewer.glanced) and document.pictures)

    async def do_save_image(self) -> None:
        from reelier_tui.tui.widgets.dialogs import Ask
        from reelier_tui.workspace.media_files import free_name, save_media
        from reelier_tui.workspace.typed_paths import new_file

        document, project = self._focused_viewer.document, self.state.project
        if not (pictures := document.pictures):
            raise ReelierError("there is no image here", remedy="Only a live call has its images: they are not kept.")
        media = pictures.at(document.row) if document.mode is pictures else pictures.media[0]

        def check(name: str) -> list[Line]:
            return [[(f"Saves {project.shown(new_file(project, name))}", "dim")]]

        if name := await self.shell.ask(Ask("Save it as", value=free_name(project, media), check=check)):
            path = await in_thread(lambda: save_media(project, media, name))
            self.shell.tell(f"Saved {project.shown(path)}.")

    def can_bind(self) -> bool:
        return self._focused_viewer.step_number is not None and self.can_copy_path()

    can_assertion = can_output = can_bind

    async def do_bind(self) -> None:
        picking, node = self._picked()
        self._picking_did(await picking.bind(node))

    async def do_assertion(self) -> None:
        picking, node = self._picked()
        self._picking_did(await picking.assertion(node))

    async def do_output(self) -> None:
        picking, node = self._picked()
        table = self._focused_viewer.document.table
        self._picking_did(await picking.output(table.records if table else node))

    def _http_call(self) -> tuple[str, dict[str, Json]]:
        """The result's tool if it is one of HTTP's, and the arguments as its step has them."""
        from reelier_tui.skill.urls import HTTP_TOOLS

        viewer, known = self._focused_viewer, self.state.skills.get(self.state.current) if self.state.current else None
        steps = known.file.skill.steps if known and not known.file.error else ()
        if step := next((step for step in steps if step.n == viewer.step_number), None):
            return (viewer.tool or step.tool) if step.is_http else "", step.args
        return viewer.tool if viewer.tool in HTTP_TOOLS else "", {}

    def _shows(self, mode: str) -> bool:
        return bool((document := self._focused_viewer.glanced) and document.mode.name == mode)

    def _picked(self) -> tuple["Picking", "Node"]:
        from reelier_tui.tui.viewer.picking import Picking

        viewer = self._focused_viewer
        document, n = viewer.document, viewer.step_number
        if n is None or document.result is None or n > len(self._review.skill.steps):
            raise ReelierError("this is no result of a step", remedy="Make its call a step of a skill first.")
        if not (document.path and (node := document.node)):
            key = self.shell.keymap.key("result_mode")
            raise ReelierError("the cursor is on no value that a skill can name", remedy=f"{key} changes the view.")
        return Picking(self._review, self.shell.ask, n, document.result, self.shell.size.width), node

    def _picking_did(self, said: str) -> None:
        if said:
            self.saved()
            self.shell.tell(said)

    def _unchanged(self, skill: "Skill") -> bool:
        """`Review.check_unchanged` as a condition: it is True, or raises."""
        self._review.check_unchanged(skill)
        return True
