"""A draft as lines: labels beside their boxes where there is room, and above them where there is not."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import MISSING, as_text
from reelier_tui.safety.secrets import Redactor
from reelier_tui.tui.forms.box import Box, boxed
from reelier_tui.tui.widgets.lines import Line, Span, cells, fit, middle, spread, wrap
from reelier_tui.workspace.forms import editing
from reelier_tui.workspace.forms.draft import Draft
from reelier_tui.workspace.forms.entry import Entry, Presence
from reelier_tui.workspace.forms.fields import PROSE, Kind
from reelier_tui.workspace.forms.secrets import is_secret

NOTE_INDENT = 10
"""The width of the word that begins a note."""

_SIDE_BY_SIDE = 44
_NARROWEST_PROSE = 36
_NARROWEST_UNDER_BOX = 24
_WIDEST = 110
_KEY_WIDTH = 20
_ROWS_AT_REST, _ROWS_IN_USE, _ROWS_OF_JSON = 3, 10, 300
_MOST_OFFERED = 24

Notes = Callable[[Entry], Sequence[Line]]


class Look(NamedTuple):
    """The state of the pane that shows in its lines."""

    width: int
    focused: bool
    typing: bool
    padded: bool
    """Whether a blank line may stand above the first field."""
    offer: int
    """Which completion is picked."""
    notice: str
    """Why the last key did nothing."""
    notes: Notes


class Place(NamedTuple):
    """Where an entry's box is."""

    top: int
    left: int
    box: Box
    first_row: int


class Layout:
    """The lines of a form.

    Each field's description gets `described` lines, and the one under the cursor `extra` more. From two lines on, a
    blank line parts the fields.
    """

    def __init__(self, draft: Draft, look: Look, described: int, extra: int = 0) -> None:
        self._draft, self._look, self._described, self._extra = draft, look, described, extra
        self._airy = described > 1
        self._width = min(look.width, _WIDEST)
        self._stacked = self._width < _SIDE_BY_SIDE
        self.lines: list[Line] = []
        self.owners: list[Entry] = []
        """The entry of each line."""
        self.places: dict[Entry, Place] = {}
        self.caret_line = 0
        root = draft.root
        entries = [entry for entry in draft.stops if not entry.is_key]
        longest = max(self._indent(one) + (_KEY_WIDTH if one.key else cells(self._name(one)) + 2) for one in entries)
        self._column = min(longest + 2, self._width * 9 // 20)
        if draft.is_json:
            self._add(root, [*self._box(root, 0, self._width), *self._wrapped(self._problem(root), 0)])
            return
        self._add(root, self._wrapped(self._problem(root), 0))
        if entries == [root]:
            self._add(root, [[(" It takes no arguments.", "dim")]])
            return
        for entry in entries:
            if self._airy and entry.depth == 1 and (self.lines or look.padded):
                self._add(entry, [[]])
            self._field(entry)

    def _add(self, entry: Entry, lines: Sequence[Line]) -> None:
        self.lines += lines
        self.owners += [entry] * len(lines)

    def _field(self, entry: Entry) -> None:
        here = self._draft.cursor in (entry, entry.key)
        indent = self._indent(entry)
        mark: Span = ("▸ " if here else "  ", "info bold" if self._look.focused else "dim")
        is_item = entry.is_added and not entry.key
        is_above = self._stacked and not is_item
        left = self._column
        if self._stacked:
            left = indent + 2 + (0 if is_above else min(cells(self._name(entry)) + 2, self._width // 2))
        room = (self._width if is_above else left - 1) - indent - 2
        label = [" " * indent, mark, *self._label(entry, indent + 2, room, here=here)]
        if is_above:
            self._add(entry.key or entry, [label])
            label = []
        rows = self._box(entry, left, self._width - left)
        if is_above and (entry.is_spare or (entry.is_open and self._count(entry))):
            rows = []
            self.caret_line -= entry is self._draft.cursor
        self._add(entry, [[*fit(label if index == 0 else [], left), *row] for index, row in enumerate(rows)])
        is_cramped = self._stacked or self._width - left < _NARROWEST_PROSE
        # Flush with the labels, a description would read like one more field.
        under = left + 1 if self._stacked or self._width - left >= _NARROWEST_UNDER_BOX else indent + 4
        self._add(entry, self._below(entry, under, here=here))
        for note in self._look.notes(entry):
            most, hanging = 4 if here else 2 if self._airy else 1, 2 if self._stacked else NOTE_INDENT
            self._add(entry, self._wrapped([note], indent + 2 if is_cramped else left + 1, most, hanging=hanging))

    def _label(self, entry: Entry, left: int, width: int, *, here: bool) -> Line:
        if entry.key:
            return [(text, f"{role} bold") for text, role in self._box(entry.key, left, width, most=1)[0]]
        role = "dim" if entry.is_spare and not here else "info bold" if here and self._look.focused else "bold"
        name = middle(one_line(self._name(entry)), max(1, width - entry.required))
        label: Line = [(name, role), ("*" if entry.required else "", "warn")]
        summary = entry.field.summary
        fits = self._stacked and not entry.is_added and cells(name) + cells(summary) + 3 <= width
        return spread(label, [(summary, "dim")], width) if fits else label

    def _box(self, entry: Entry, left: int, width: int, most: int = 0) -> list[list[Span]]:
        here = entry is self._draft.cursor and self._look.focused
        in_use, is_root = here and self._look.typing, entry is self._draft.root
        ground = "" if is_root else "on-info-strong" if in_use else "" if entry.is_open else "resting"
        if self._draft.tried and self._draft.problem(entry) and not is_root:
            ground = "on-bad-strong" if in_use else "on-bad"
        has_text = entry.presence is Presence.GIVEN and not entry.is_group
        text, holes = self._draft.masked(entry) if has_text else "", self._draft.holes
        marks = [(hole.start, hole.end) for hole in holes.find(text)] if holes else []
        box = Box(text, width, marks, is_json=entry.kind is Kind.JSON)
        most = most or (_ROWS_OF_JSON if is_root else _ROWS_IN_USE if here else _ROWS_AT_REST)
        caret_row = box.row_of(entry.text.caret) if here and text else 0
        first = max(0, min(caret_row - most // 2, len(box.rows) - most))
        self.places[entry] = Place(len(self.lines), left, box, first)
        if entry is self._draft.cursor:
            self.caret_line = len(self.lines) + caret_row - first
        (words, role), *rest = self._placeholder(entry)
        rows: list[Line] = [[(words[0], "reverse" if in_use and not entry.is_open else role), (words[1:], role), *rest]]
        if text:
            caret, selected = entry.text.caret if in_use else None, in_use and entry.text.selected
            rows = [box.line(row, caret, selected=selected) for row in range(first, len(box.rows))[:most]]
            if entry.kind is Kind.CHOICE and (label := entry.choice()):
                rows[-1] = [*rows[-1], (label[len(text) :], "dim")]
        rows += [[]] * (_ROWS_AT_REST - len(rows) if entry.field.node.get("format") == PROSE and not is_root else 0)
        remarks = ["" if self._stacked or is_root or entry.is_key else self._summary(entry), *[""] * len(rows)]
        if (hidden := len(box.rows) - first - len(rows)) > 0:
            if entry.is_key:
                rows = [[*rows[0], "…"]] if in_use else [[middle(one_line(text), width - 2)]]
            else:
                rows.append([(f"… {plural(hidden, 'more line')}", "dim")])
        return [boxed(row, width, ground, remark) for row, remark in zip(rows, remarks, strict=False)]

    def _placeholder(self, entry: Entry) -> list[Span]:
        """What stands in a box with no text, where left out, null and empty must each look different."""
        if entry.presence is Presence.NULL:
            return [("null", "number italic")]
        if entry.is_open:
            count = self._count(entry)
            noun, empty = ("item", "[]") if entry.kind is Kind.LIST else ("field", "{}")
            return [(plural(count, noun), "dim")] if count else [(empty, "string"), (" empty", "dim italic")]
        if entry.presence is Presence.GIVEN:
            return [('""', "string"), (" empty", "dim italic")]
        words = "required" if entry.required else "left out"
        if entry.is_key:
            words = "add a name"
        elif entry.is_spare and entry.parent:
            words = "value" if entry.key else f"add to {one_line(entry.parent.name) or 'the list'}"
        elif entry.field.default not in (MISSING, None) and not entry.required and not is_secret(entry):
            words += f", so {one_line(Redactor().text(as_text(entry.field.default)), 60) or 'empty'}"
        return [(words, "dim italic")]

    def _below(self, entry: Entry, left: int, *, here: bool) -> list[Line]:
        offers = self._offers(entry) if here and self._look.typing else []
        is_completing = here and self._look.typing and editing.completions(self._draft)
        lines = self._wrapped([] if is_completing else self._problem(entry), left)
        lines += self._wrapped([offers] if offers else [], left)
        if preview := self._draft.preview(entry):
            lines += self._wrapped([[("→ ", "dim"), (preview, "accent")]], left, 2)
        repeats = entry.is_added and not here
        most = self._described + self._extra * here
        if entry.field.description and most and not repeats:
            text = one_line(entry.field.description, 1000)
            lines += self._wrapped([[(text, "dim")]], left, most)
        return lines

    def _problem(self, entry: Entry) -> list[Line]:
        if self._look.notice and self._draft.cursor in (entry, entry.key):
            return [[(f"✗ {self._look.notice}", "bad")]]
        if not (problem := self._draft.problem(entry)):
            return []
        is_being_typed = entry is self._draft.cursor and self._look.typing and not self._draft.tried
        return [[(problem, "warn") if is_being_typed else (f"✗ {problem}", "bad")]]

    def _offers(self, entry: Entry) -> Line:
        """The completions of a hole, or the choices, around the one that is picked."""
        names, picked = list(editing.completions(self._draft)), self._look.offer
        if not names and entry.kind is Kind.CHOICE and entry is self._draft.cursor:
            names, label = list(entry.field.choices), entry.choice() if entry.presence is Presence.GIVEN else None
            picked = names.index(label) if label else -1
        first = max(0, picked) // _MOST_OFFERED * _MOST_OFFERED
        shown = list(enumerate(names))[first : first + _MOST_OFFERED]
        line = [(f"{one_line(name, 40)}  ", "accent bold" if index == picked else "") for index, name in shown]
        return [*line, (f"of {len(names):,}", "dim")] if len(shown) < len(names) else line

    def _wrapped(self, lines: Sequence[Line], left: int, most: int = 0, *, hanging: int = 0) -> list[Line]:
        width = self._width - left
        rows: list[Line] = [row for line in lines for row in wrap(line, width, hanging)]
        if most and len(rows) > most:
            rows[most - 1 :] = [fit([*rows[most - 1], *rows[most]], width)]
        return [[" " * left, *row] for row in rows]

    def _indent(self, entry: Entry) -> int:
        return min(max(0, entry.depth - 1) * (1 if self._stacked else 2), self._width // 5)

    @staticmethod
    def _count(group: Entry) -> int:
        return sum(child.presence is not Presence.LEFT_OUT for child in group.children)

    def _summary(self, entry: Entry) -> str:
        if entry.as_json or is_secret(entry):
            return "JSON" if entry.as_json else "secret"
        goes_without_saying = self._draft.only_text or entry.is_open or (entry.is_added and entry.kind is Kind.TEXT)
        return "" if goes_without_saying else entry.field.summary

    @staticmethod
    def _name(entry: Entry) -> str:
        if entry.parent and entry.parent.kind is Kind.LIST:
            return "+" if entry.is_spare else str(entry.parent.children.index(entry) + 1)
        return entry.name


def fitted(draft: Draft, look: Look, height: int) -> Layout:
    """The roomiest layout that shows every field. The description under the cursor gets the lines that are left."""
    spare = 0
    for described in (2, 1, 0) if len(draft.stops) < height and not draft.is_json else ():
        if (spare := height - len(Layout(draft, look, described).lines)) >= 2 - described:
            return Layout(draft, look, described, spare)
    return Layout(draft, look, 0, max(spare, 2, height // 4))
