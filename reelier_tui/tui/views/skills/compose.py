"""The dialog in which a loop, a condition or a check is written: suggestions, a text, and what it comes to."""

from collections.abc import Iterable

from textual.widget import Widget

from reelier_tui.base.errors import ReelierError
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.views.skills.text_entry import TextEntry, consequence_lines
from reelier_tui.tui.widgets.bar import Note
from reelier_tui.tui.widgets.dialogs import Dialog
from reelier_tui.tui.widgets.lines import Line, fit, plain, spread
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.editing.composer import Composer, Offer

_TALL = 34
"""From this many lines on, the screen has room for a long preview."""


class Compose(Dialog[str]):
    """Returns the bullet's value, or an empty text to take the bullet out."""

    def __init__(self, composer: Composer) -> None:
        super().__init__(f"Step {composer.n}: {composer.purpose[0].lower()}{composer.purpose[1:]}")
        self._composer = composer
        offers = [Offer(Redactor().text(composer.current), "as it is")] if composer.current else []
        offers += composer.offers()
        offers += [Offer("", "")] if composer.current else []
        self._entry = TextEntry(offers[0].text if offers else "", composer.completions)
        self._entry.text.selected = bool(offers) and not composer.current
        self._box, self._preview = Note("entry"), Note("preview")
        self.scrolled = self._list = Rows[Offer]("offers", self._offer)
        self._list.display = bool(offers)
        self._list.moved = self._take_offer
        self._list.show(offers)
        self.hints = [("enter", "ok"), ("down", "next suggestion"), ("tab", "complete"), ("esc", "cancel")]

    def body(self) -> Iterable[Widget]:
        return self._box, self._list, self._preview

    def on_mount(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def press(self, key: str) -> bool:
        if key == "enter" and self._draw(refusing="bad"):
            self.dismiss(self._entry.value.strip())
        elif self._entry.take_key(key):
            self._draw()
        else:
            super().press(key)
        return True

    def paste(self, text: str) -> None:
        self._entry.paste(text)
        self._draw()

    def _take_offer(self) -> None:
        if offer := self._list.current:
            self._entry.text.set(offer.text, selected=True)
            self._draw()

    def _draw(self, refusing: str = "warn") -> bool:
        """Show the text and its preview, and return whether it is valid."""
        composer, entry, size = self._composer, self._entry, self.app.size
        label = f"{composer.key}: "
        width = min(100, size.width * 94 // 100) - 6
        first, *rest = entry.box(width - len(label), 3)
        self._box.show([[(label, "key"), *first], *([" " * len(label), *line] for line in rest)])
        try:
            edited, found = composer.preview(entry.value)
            lines = [*consequence_lines(found, 9 if size.height >= _TALL else 3), []] if found else []
            # The bullet itself stands in the box.
            evident = (f"+ {composer.key}: ", "+ format: ")
            changed = edit_lines(composer.hand.skill, edited)
            lines += [fit(line, width) for line in changed if not plain(line).startswith(evident)]
        except ReelierError as error:
            said = Redactor().text(f"{error.message}. {error.remedy}" if error.remedy else error.message)
            self._preview.show(entry.offers(width) or [[(said, refusing)]])
            return False
        self._preview.show(entry.offers(width) or lines)
        return True

    def _offer(self, offer: Offer, width: int) -> list[Line]:
        text: Line = with_holes(offer.text) if offer.text else [(f"Remove this {self._composer.key}", "bad")]
        return [spread(text, [(offer.note, "dim")], width)]
