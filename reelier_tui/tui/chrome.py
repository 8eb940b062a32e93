"""The contents of the header and the footer."""

from functools import partial

from reelier_tui.base.text import one_line
from reelier_tui.tui.stage import Stage
from reelier_tui.tui.views.table import VIEWS
from reelier_tui.tui.widgets.bar import Chip, hint
from reelier_tui.workspace.project import with_tilde

Sides = tuple[list[Chip], list[Chip]]
"""The left and the right part of a bar."""


def header(stage: Stage) -> Sides:
    """The tabs on the left, and the project, the clock and the write mode on the right."""
    app, tabs = stage.shell, []
    for row in VIEWS:
        role = "cursor bold" if row.name == stage.current else "dim"
        line = [(f" {app.keymap.key(row.command.name)} ", f"{role} accent"), (f"{row.name.capitalize()} ", role)]
        tabs.append(Chip(line, partial(app.attempt, partial(stage.switch, row.name))))
    project, options = app.state.project, app.state.options
    mode = (" READ-ONLY ", "good bold")
    if options.writes:
        where = (
            "everywhere"
            if options.writes.everywhere
            else one_line(", ".join(options.writes.on), max(22, app.size.width - 80))
        )
        mode = (f" WRITES: {where} ", "bad bold reverse")
    right = [Chip([mode], partial(stage.perform, "writes"))]
    room = app.size.width - 42 - len(mode[0])
    if as_of := options.as_of or project.clock():
        text = f" as of {one_line(as_of if options.as_of else as_of[:10], 20)} "
        right.insert(0, Chip([(text, "warn")], partial(stage.perform, "clock")))
        room -= len(text)
    place = next((text for text in (with_tilde(project.root), project.root.name) if len(text) < min(room, 30)), "")
    return tabs, [Chip([(f"{place} ", "dim")]), *right]


def footer(stage: Stage) -> Sides:
    """The keys that work now, or the filter while it is being typed."""
    app, view = stage.shell, stage.view
    if view.filtering:
        typed = Chip([(" / ", "accent bold"), view.filter[-60:], ("▏", "accent")])
        return [typed], [hint("enter", "keep"), hint("esc", "clear")]
    chips = [Chip([(f" /{one_line(view.filter, 20)} ", "warn reverse")])] if view.filter else []
    for command in view.commands():
        if command.label and command.keys:
            chips.append(hint(command.keys[0], command.label, partial(stage.perform, command.name)))
    return chips, [hint(app.keymap.key("help"), "keys", partial(stage.perform, "help"))]
