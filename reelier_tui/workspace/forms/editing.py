"""What typing does to a draft."""

from collections.abc import Callable

from reelier_tui.base.values import MISSING
from reelier_tui.workspace.forms.draft import Draft
from reelier_tui.workspace.forms.entry import Entry, Presence
from reelier_tui.workspace.forms.fields import Kind
from reelier_tui.workspace.forms.text import Text


def move(draft: Draft, by: int, *, to_type: bool = False) -> bool:
    """Go to another entry, and return whether there was one. `to_type` passes the headings of open groups."""
    stops = draft.stops
    ahead = stops[stops.index(draft.cursor) :: by][1:]
    for entry in ahead:
        is_nameless = entry.key and entry.is_spare
        if not is_nameless and not (to_type and entry.is_open and entry.children):
            go_to(draft, entry)
            return True
    return False


def go_to(draft: Draft, entry: Entry) -> None:
    left = draft.cursor
    if left.kind is Kind.CHOICE and (label := left.choice()):
        left.text.set(label, selected=True)
    draft.cursor = entry.key if entry.key and entry.is_spare else entry


def insert(draft: Draft, text: str) -> None:
    """Type at the caret. On a group it goes into the first field, unless it begins JSON or a hole."""
    while (entry := draft.cursor).is_group:
        is_blank = all(inner.is_spare for inner in entry.children) or entry.presence is not Presence.GIVEN
        if text.lstrip().startswith(("{", "[", "<<")) and is_blank and entry is not draft.root:
            entry.as_json = True
        elif not enter(draft):
            return
    if entry.presence is not Presence.GIVEN:
        entry.text.selected = True
    edit(draft, lambda typed: typed.insert(text))


def new_line(draft: Draft) -> None:
    """Break the line. JSON goes on at the same indent."""
    entry, text = draft.cursor, draft.cursor.text
    line = text.value[text.line_start : text.caret] if entry.kind is Kind.JSON else ""
    if entry.kind in (Kind.TEXT, Kind.JSON) and not entry.is_key:
        insert(draft, "\n" + " " * (len(line) - len(line.lstrip(" ")) + 2 * line.endswith(("{", "["))))


def enter(draft: Draft) -> bool:
    """Open the group under the cursor, and go to its first field or its spare item. False if it has none."""
    (group := draft.cursor).open()
    draft.edited()
    if group.children:
        inner = group.children[-1 if group.kind is Kind.LIST else 0]
        draft.cursor = inner.key or inner
    return bool(group.children)


def edit(draft: Draft, change: Callable[[Text], None]) -> None:
    """Change the text under the cursor. A field whose last character is deleted is left out again."""
    entry = draft.cursor
    before = entry.text.value
    change(entry.text)
    if entry.text.value:
        entry.presence = Presence.GIVEN
    elif entry is not draft.root and (before or entry.presence is Presence.GIVEN):
        entry.presence, entry.as_json = Presence.LEFT_OUT, False
    draft.edited()


def delete(draft: Draft, to: Callable[[Text], int]) -> None:
    if (entry := draft.cursor).presence is Presence.NULL:
        entry.presence = Presence.LEFT_OUT
        draft.edited()
    elif entry.presence is Presence.GIVEN and not entry.is_group:
        edit(draft, lambda text: text.delete_to(to(text)))


def next_presence(entry: Entry) -> Presence:
    """Left out, given, null, and round again. A number or a choice cannot be given as empty."""
    if entry.presence is Presence.LEFT_OUT:
        can_be_empty = entry.is_group or (entry.kind is not Kind.CHOICE and entry.field.takes_text)
        return Presence.GIVEN if can_be_empty or entry.text.value else Presence.NULL
    return Presence.NULL if entry.presence is Presence.GIVEN else Presence.LEFT_OUT


def cycle_presence(draft: Draft) -> None:
    """What was typed is kept, and comes back when the entry is given again."""
    if (entry := draft.cursor) is not draft.root and not entry.is_key:
        entry.presence = next_presence(entry)
        if entry.presence is Presence.NULL and draft.only_text:
            entry.presence = Presence.LEFT_OUT
        if entry.presence is Presence.GIVEN:
            entry.open()
        draft.edited()


def cycle_choice(draft: Draft, by: int) -> None:
    entry = draft.cursor
    labels, now = list(entry.field.choices), entry.choice() if entry.presence is Presence.GIVEN else None
    index = labels.index(now) + by if now else min(by, 0)
    edit(draft, lambda text: text.set(labels[index % len(labels)], selected=True))


def take_default(draft: Draft) -> bool:
    """Put the default into a field that is left out, to be edited."""
    entry = draft.cursor
    if entry.presence is not Presence.LEFT_OUT or entry.field.default in (MISSING, None):
        return False
    entry.load(entry.field.default, draft.holes)
    draft.edited()
    return True


def removable(entry: Entry) -> Entry | None:
    """The item or the named value that the entry is, or is a part of."""
    if entry.is_added:
        return None if entry.is_spare else entry
    return removable(entry.parent) if entry.parent else None


def remove(draft: Draft) -> None:
    if (entry := removable(draft.cursor)) and (group := entry.parent):
        index = group.children.index(entry)
        del group.children[index]
        draft.edited()
        after = group.children[min(index, len(group.children) - 1)] if group.children else group
        draft.cursor = after.key or after


def completions(draft: Draft) -> dict[str, str]:
    """The names with which the hole at the caret may go on, each with the text that completes it."""
    entry = draft.cursor
    if not draft.holes or entry.is_key or entry.is_group or entry.presence is not Presence.GIVEN:
        return {}
    return draft.holes.completions(entry.text.value[: entry.text.caret])[1]


def complete(draft: Draft, name: str) -> None:
    assert draft.holes
    text = draft.cursor.text
    start, endings = draft.holes.completions(text.value[: text.caret])
    edit(draft, lambda typed: typed.complete(start, endings[name]))
