"""The dialog in which a loop, a condition or a check is written: suggestions, a text, and what it comes to."""

from collections.abc import Iterable
from functools import partial

from textual.widget import Widget

from reelier_tui.base.errors import ReelierError
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.tasks import Tasks, in_thread
from reelier_tui.tui.views.skills.text_entry import TextEntry, consequence_lines, refusal
from reelier_tui.tui.widgets.bar import Note
from reelier_tui.tui.widgets.dialogs import Dialog
from reelier_tui.tui.widgets.lines import Line, fit, plain, spread
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.editing.composer import Composer, Offer

_TALL = 34
"""From this many lines on, the screen has room for a long preview."""


class Compose(Dialog[str]):
    """Returns the bullet's value, or an empty text to take the bullet out."""

    def __init__(self, composer: Composer, tasks: Tasks) -> None:
        super().__init__(f"Step {composer.n}: {composer.purpose[0].lower()}{composer.purpose[1:]}")
        self._composer, self._tasks = composer, tasks
        self._found: tuple[str | None, list[Line]] = None, []
        """The text that was previewed last, and its preview."""
        self._is_working = False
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
        others = [("down", "next suggestion")] if offers[1:] else []
        self.hints = [("enter", "ok"), *others, ("tab", "complete"), ("esc", "cancel")]

    def body(self) -> Iterable[Widget]:
        return self._box, self._list, self._preview

    def on_mount(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def press(self, key: str) -> bool:
        if key == "enter":
            self._finish()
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

    def _finish(self) -> None:
        try:
            self._composer.edited(self._composer.hand.skill, self._entry.value)
        except ReelierError as error:
            self._preview.show([refusal(error, "bad")])
        else:
            self.dismiss(self._entry.value.strip())

    @property
    def _width(self) -> int:
        return min(100, self.app.size.width * 94 // 100) - 6

    def _draw(self) -> None:
        label = f"{self._composer.key}: "
        first, *rest = self._entry.box(self._width - len(label), 3)
        more: list[Line] = [[" " * len(label), *line] for line in rest]
        self._box.show([[(label, "key"), *first], *more])
        self._preview.show(self._entry.offers(self._width) or self._found[1])
        if not self._is_working and self._found[0] != self._entry.value:
            self._is_working = True
            self._tasks.start(self._work_out)

    async def _work_out(self) -> None:
        """Bring the preview up to date. A long list takes longer than a key may."""
        text, most = self._entry.value, 9 if self.app.size.height >= _TALL else 3
        self._found = text, await in_thread(partial(self._previewed, text, self._width, most))
        self._is_working = False
        if self.is_attached:
            self._draw()

    def _previewed(self, text: str, width: int, most: int) -> list[Line]:
        composer = self._composer
        try:
            edited, found = composer.preview(text)
        except ReelierError as error:
            return [refusal(error, "warn")]
        # The bullet itself stands in the box.
        evident = (f"+ {composer.key}: ", "+ format: ")
        changed = (line for line in edit_lines(composer.hand.skill, edited) if not plain(line).startswith(evident))
        return [*consequence_lines(found, most), *([[]] if found else []), *(fit(line, width) for line in changed)]

    def _offer(self, offer: Offer, width: int) -> list[Line]:
        text: Line = with_holes(offer.text) if offer.text else [("Remove it", "bad")]
        return [spread(text, [(offer.note, "dim")], width)]
