"""The contents of the header and the footer."""

from functools import partial

from reelier_tui.base.text import one_line
from reelier_tui.tui.stage import Stage
from reelier_tui.tui.views.table import VIEWS
from reelier_tui.tui.widgets.bar import Chip, hint
from reelier_tui.tui.widgets.lines import cells, middle, plain
from reelier_tui.workspace.project import with_tilde

_ROOMY = 120

Sides = tuple[list[Chip], list[Chip]]
"""The left and the right part of a bar."""


def header(stage: Stage) -> Sides:
    """The tabs on the left. On the right, the work under way or the project, the clock and the write mode."""
    app, width = stage.shell, stage.shell.size.width
    project, options = app.state.project, app.state.options
    mode = (" READ-ONLY ", "good bold")
    if options.writes:
        where = "everywhere" if options.writes.everywhere else ", ".join(options.writes.on)
        if cells(where) > (room := max(18, width - 100)) and len(on := options.writes.on) > 1:
            where = f"{len(on)} on {', '.join(dict.fromkeys(target.rpartition(':')[0] or target for target in on))}"
        mode = (f" WRITES: {middle(where, room)} ", "bad bold reverse")
    right = [Chip([mode], partial(stage.perform, "writes"))]
    if as_of := options.as_of or project.clock():
        text = f" as of {one_line(as_of if options.as_of else as_of[:10], 20)} "
        right.insert(0, Chip([(text, "warn")], partial(stage.perform, "clock")))
    if works := app.activity.works:
        name = middle(works[0].name, max(10, min(30, width - 70 - _width(right))))
        text = " ".join(filter(None, (app.activity.spinner, name, works[0].count)))
        right.insert(0, Chip([(f"{text} ", "info bold")]))
    tabs = _tabs(stage, named=True)
    if (room := width - _width(tabs) - _width(right) - 2) < 0:
        return _tabs(stage, named=False), right
    places = () if works else (with_tilde(project.root), project.root.name)
    place = next((f"{text} " for text in places if len(text) < min(room, 30)), "")
    return tabs, [Chip([(place, "dim")]), *right]


def _tabs(stage: Stage, *, named: bool) -> list[Chip]:
    """A tab for each view. Unless they are `named`, only the current one has more than its key."""
    app = stage.shell
    tabs = [Chip([(" reelier  ", "info bold")])] if app.size.width >= _ROOMY else []
    for row in VIEWS:
        role = "cursor bold" if row.name == stage.current else "dim"
        name = f"{row.name.capitalize()} " if named or row.name == stage.current else ""
        line = [(f" {app.keymap.key(row.command.name)} ", f"{role} accent"), (name, role)]
        tabs.append(Chip(line, partial(app.attempt, partial(stage.switch, row.name))))
    return tabs


def _width(chips: list[Chip]) -> int:
    return sum(cells(plain(chip.line)) for chip in chips)


def footer(stage: Stage) -> Sides:
    """The keys that work now, or the filter or the search while it is being typed."""
    app, view = stage.shell, stage.view
    found = [] if view.narrows else [Chip([(f" {view.pane.found} ", "dim")])]
    if view.filtering:
        typed = Chip([(" / ", "accent bold"), view.typed[-60:], ("▏", "accent")])
        return [typed], [*found, hint("enter", "keep"), hint("esc", "clear")]
    if hints := view.pane.hints():
        return [hint(key, label, partial(app.press, key.replace("esc", "escape"))) for key, label in hints], []
    chips = [Chip([(f" /{one_line(view.typed, 20)} ", "warn reverse")]), *found] if view.typed else []
    for command in stage.offered():
        if command.label and command.keys:
            label = "search" if command.name == "filter" and not view.narrows else command.label
            chips.append(hint(command.keys[0], label, partial(stage.perform, command.name)))
    ways = [("palette", "commands"), ("help", "keys")][app.size.width < _ROOMY :]
    return chips, [hint(app.keymap.key(name), label, partial(stage.perform, name)) for name, label in ways]
