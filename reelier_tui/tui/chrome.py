"""The header, with the target and the mode always in view, and the footer, with the keys or the filter."""

from functools import partial
from typing import TYPE_CHECKING

from reelier_tui.base.text import one_line
from reelier_tui.tui.widgets.bar import Chip, hint
from reelier_tui.workspace.project import with_tilde

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench

VIEWS = ("sessions", "skills", "replay", "diff")

Sides = tuple[list[Chip], list[Chip]]


def header(app: "Workbench") -> Sides:
    tabs = []
    for name in VIEWS:
        role = "cursor bold" if name == app.view_name else "dim"
        line = [(f" {app.keymap.key(f'show_{name}')} ", f"{role} accent"), (f"{name.capitalize()} ", role)]
        tabs.append(Chip(line, partial(app.attempt, app.switch, name)))
    project, options = app.bench.project, app.bench.options
    mode = (" READ-ONLY ", "good bold")
    if options.writes:
        where = (
            "everywhere"
            if options.writes.everywhere
            else one_line(", ".join(options.writes.on), max(22, app.size.width - 80))
        )
        mode = (f" WRITES: {where} ", "bad bold reverse")
    right = [Chip([mode], partial(app.perform, "writes"))]
    room = app.size.width - 42 - len(mode[0])
    if as_of := options.as_of or project.clock():
        text = f" as of {one_line(as_of if options.as_of else as_of[:10], 20)} "
        right.insert(0, Chip([(text, "warn")], partial(app.perform, "clock")))
        room -= len(text)
    place = next((text for text in (with_tilde(project.root), project.root.name) if len(text) < min(room, 30)), "")
    return tabs, [Chip([(f"{place} ", "dim")]), *right]


def footer(app: "Workbench") -> Sides:
    view = app.view
    if app.filtering:
        typed = Chip([(" / ", "accent bold"), view.filter[-60:], ("▏", "accent")])
        return [typed], [hint("enter", "keep"), hint("esc", "clear")]
    chips = [Chip([(f" /{one_line(view.filter, 20)} ", "warn reverse")])] if view.filter else []
    for command in app.commands():
        if command.label and command.keys:
            chips.append(hint(command.keys[0], command.label, partial(app.perform, command.name)))
    return chips, [hint(app.keymap.key("help"), "keys", partial(app.perform, "help"))]


def type_filter(app: "Workbench", key: str) -> bool:
    """Whether the key edited the filter. Arrows go on moving the cursor."""
    text = app.view.filter
    if key in ("enter", "escape", "ctrl+c"):
        app.filtering, text = False, text if key == "enter" else ""
    elif key in ("backspace", "ctrl+u"):
        text = text[:-1] if key == "backspace" else ""
    elif len(key) == 1 or key == "space":
        text += key.replace("space", " ")
    else:
        return False
    app.attempt(app.view.set_filter, text)
    return True
