"""The palette, in which any command is found by its words, and the choice of a theme."""

from collections.abc import Callable, Mapping
from functools import partial

from reelier_tui.tui.stage import Stage
from reelier_tui.tui.widgets.bar import key_label
from reelier_tui.tui.widgets.dialogs import Choose
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.settings import remember_theme


async def open_palette(stage: Stage, extras: Mapping[str, Callable[[], str]]) -> None:
    """Offer the extras and the commands that can work now, and carry out the chosen one."""
    shell = stage.shell
    hidden = {"palette", "choose", *(command.name for command in shell.keymap.contexts["moving"])}
    entries: list[tuple[str, str, Callable[[], object]]] = [
        (title, "", partial(_run_extra, stage, extra)) for title, extra in extras.items()
    ]
    entries += [
        (command.help, " ".join(map(key_label, command.keys)), partial(stage.perform, command.name))
        for command in stage.offered()
        if command.name not in hidden
    ]
    entries.append(("Change the theme", "", partial(shell.attempt, partial(_choose_theme, stage))))
    titles: list[Line] = [[title] for title, _, _ in entries]
    keys: list[Line] = [[(keys, "accent bold")] for _, keys, _ in entries]
    if chosen := await shell.ask(Choose("Commands", titles, notes=keys, searchable=True)):
        entries[chosen[0]][2]()


def _run_extra(stage: Stage, extra: Callable[[], str]) -> None:
    stage.shell.tell(extra())


async def _choose_theme(stage: Stage) -> None:
    shell, before = stage.shell, stage.shell.theme
    names = sorted(shell.available_themes, key=lambda name: (name != before, not name.startswith("reelier"), name))
    dialog = Choose("Theme", [[name] for name in names], preview=lambda index: setattr(shell, "theme", names[index]))
    chosen = await shell.ask(dialog)
    shell.theme = names[chosen[0]] if chosen else before
    if chosen:
        remember_theme(shell.theme)
