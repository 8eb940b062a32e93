"""A dialog that holds a form."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget

from reelier_tui.base.values import Json
from reelier_tui.tui.forms.form import Form
from reelier_tui.tui.widgets.bar import Bar, hint
from reelier_tui.tui.widgets.dialogs import Dialog
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.forms import editing
from reelier_tui.workspace.forms.draft import Draft


class FormDialog(Dialog[dict[str, Json]]):
    """Returns the draft's arguments. What was typed stays in the draft if it is dismissed."""

    def __init__(self, heading: str, draft: Draft, lines: Sequence[Line] = (), *, verb: str = "ok") -> None:
        super().__init__(heading, lines)
        self._draft = draft
        self.form = Form("fields", verb=verb)
        self.form.submitted = self.dismiss
        self.form.show(draft)
        self.hints = self._hints()

    def body(self) -> Iterable[Widget]:
        return (self.form,)

    def press(self, key: str) -> bool:
        if key in ("escape", "ctrl+c"):
            return super().press(key)
        if not self.form.take_key(key) and key in ("tab", "shift+tab"):
            editing.go_to(self._draft, self._draft.first if key == "tab" else self._draft.stops[-1])
            self.form.redraw_fields()
        self._show_hints()
        return True

    def paste(self, text: str) -> bool:
        used = self.form.paste(text)
        self._show_hints()
        return used

    def _hints(self) -> list[tuple[str, str]]:
        hints = self.form.hints() or [("enter", "ok"), ("esc", "")]
        return [(key, "cancel" if key == "esc" else label) for key, label in hints]

    def _show_hints(self) -> None:
        if self.is_current:
            keys = ((key, label, partial(self.press, key.replace("esc", "escape"))) for key, label in self._hints())
            self.query_one(Bar).show([hint(*key) for key in keys])
