"""Changing an argument in place, sending its step, and keeping or dropping the edit."""

import asyncio
from collections.abc import Mapping
from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location
from reelier_tui.skill.model import Effect
from reelier_tui.tui.tasks import is_busy
from reelier_tui.tui.views.second_press import SecondPress
from reelier_tui.tui.views.skills.list_actions import ListActions
from reelier_tui.tui.views.skills.view import SkillsView
from reelier_tui.tui.widgets.dialogs import Confirm
from reelier_tui.workspace.editing.at_hand import AtHand
from reelier_tui.workspace.editing.editor import Change, Editor
from reelier_tui.workspace.editing.sending import call_of, send


class TrialActions(ListActions):
    def __init__(self, view: SkillsView) -> None:
        super().__init__(view)
        self._second_press = SecondPress(self.shell)

    @property
    def _editor(self) -> Editor:
        return self.view.editor

    @property
    def _hand(self) -> AtHand:
        return self._editor.at_hand(self.state.options_for(self._editor.review.file))

    def type_argument(
        self, location: Location, *, replace: bool = False, fields: Mapping[str, Json] | None = None
    ) -> None:
        """Start typing an argument of the step under the cursor. With `fields`, it is a new one in that object."""
        from reelier_tui.tui.views.skills.argument_entry import ArgumentEntry
        from reelier_tui.workspace.editing.arguments import Argument

        view, editor, step = self.view, self._editor, self.view.step

        def done(change: Change | None) -> None:
            if change:
                if call_of(step) not in map(call_of, editor.skill.steps[step.n - 1 : step.n]):
                    raise ReelierError("the step changed meanwhile, so this cannot be applied")
                editor.try_out(change)
            view.steps.type_in(None)
            view.open_current()
            if change:
                view.steps.go_to(step.n, entry.argument.location)
                view.pose(None)

        entry = ArgumentEntry(Argument(self._hand, step.n, location), done, replace=replace)
        if fields is not None:
            entry.ask_name(fields, "".join(f"{key}." for key in location))
        view.focus_pane(view.steps)
        view.steps.type_in(entry, is_new=fields is not None or entry.argument.value is MISSING)

    def remove_argument(self, location: Location) -> None:
        from reelier_tui.workspace.editing.arguments import Argument

        argument = Argument(self._hand, self.view.step.n, location)
        self._editor.try_out(Change(f"remove {argument.name}", argument.n, partial(argument.edited, value=MISSING)))
        self.view.open_current()

    def can_send(self) -> bool:
        return bool(self.view.step) and not self.can_cancel_send()

    def do_send(self) -> None:
        n, file = self.view.step.n, self._editor.review.file
        if self.can_cancel_send() or self.shell.activity.of(file.path):
            raise ReelierError("a step or a run is under way", remedy="Wait for it, or cancel it.")
        send_step = partial(self._send, self._editor, self._hand, n)

        def begin() -> None:
            self.view.pose(None)
            self.view.sending = self.shell.tasks.start(send_step)

        self._second_press.guard((file.path, n), f"Step {n}", begin)

    def can_cancel_send(self) -> bool:
        return self.view.sending is not None and is_busy(self.view.sending)

    def do_cancel_send(self) -> None:
        if self.view.sending:
            self.view.sending.cancel()

    def keep_edit(self) -> None:
        label = self._editor.keep()
        self.saved()
        self.shell.tell(f"Kept: {label}. {self.shell.keymap.key('undo')} undoes it.")

    def can_discard(self) -> bool:
        view = self.view
        return view.has_edit and view.pane is view.steps and not (view.is_zoomed or view.steps.sought)

    def do_discard(self) -> None:
        if not self.view.has_edit:
            raise ReelierError("no edit is waiting to be kept")
        self._take_back(everything=True)

    def can_undo(self) -> bool:
        return self.view.has_edit or super().can_undo()

    def do_undo(self) -> None:
        if self.view.has_edit:
            self._take_back(everything=False)
        else:
            super().do_undo()

    def can_redo(self) -> bool:
        return super().can_redo() or self._editor.can_restore

    def do_redo(self) -> None:
        if self.view.is_open and self._editor.can_restore:
            label = self._editor.restore()
            self.view.open_current()
            self.shell.tell(f"Brought back: {label}")
        else:
            super().do_redo()

    async def do_replay(self, up_to: int | None = None) -> None:
        if self.view.has_edit:
            lines = [["A replay runs the skill as it is saved, and your edit is not saved yet."]]
            if not await self.shell.ask(Confirm("Keep the edit first?", lines, "keep it and replay", also=("K",))):
                return
            self.keep_edit()
        await super().do_replay(up_to)

    async def do_rename_skill(self) -> None:
        self.check_no_edit()
        await super().do_rename_skill()

    def check_no_edit(self) -> None:
        """Raise ReelierError while an edit is pending, for a change that would move or rewrite its step."""
        if self.view.has_edit:
            key = self.shell.keymap.key
            remedy = f"In its steps, {key('keep')} keeps it and {key('discard')} drops it."
            raise ReelierError("an edit is not kept yet", remedy=remedy)

    def _take_back(self, *, everything: bool) -> None:
        label = self._editor.take_back(everything=everything)
        self.view.open_current()
        self.shell.tell(f"Dropped: {label}. {self.shell.keymap.key('redo')} brings it back.")

    async def _send(self, editor: Editor, hand: AtHand, n: int) -> None:
        view, file = self.view, editor.review.file
        options = self.state.options_for(file)
        try:
            with self.shell.activity.track(f"{file.name}, step {n}", file.path) as work:
                if options.writes and hand.skill.step(n).effect is not Effect.READ:
                    work.cancel_when_writes_go_off()
                view.show_sending(work, n, "")
                sent = await send(self.shell.runner, file, hand, n, options, partial(view.show_sending, work, n))
                editor.note(sent)
                if sent.step.write or any(item.write for item in sent.step.item_writes):
                    self._second_press.note_write((file.path, n))
                view.results.prefer("sent")
        except asyncio.CancelledError:
            if not self.shell.is_leaving:
                self.shell.tell(f"Cancelled step {n}. A write that was on its way has its receipt.")
            raise
        finally:
            view.sending = None
            if not self.shell.is_leaving:
                with self.shell.reporting():
                    view.show_sent()
