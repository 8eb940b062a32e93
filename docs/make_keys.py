"""Writes docs/keys.md from the workbench's tables of commands."""

from pathlib import Path

from reelier_tui.tui.keymap import heading
from reelier_tui.tui.views.table import CONTEXTS

PAGE = Path(__file__).with_name("keys.md")
SHARED = ("app", "moving", "searching", "viewer")
INTRODUCTION = """# Keys

A letter means one thing in all views. `?` lists the keys of the view that you are in, and `ctrl+p` finds a command by
its words, also one that has no key. On screen, `^p` stands for `ctrl+p`. The names are for
[`[keys]` in the settings](workbench.md#settings). The keys for typing are under [Forms](editing.md#forms).
"""


def page() -> str:
    lines = [INTRODUCTION]
    views = list(dict.fromkeys(context.partition(".")[0] for context in CONTEXTS if context not in SHARED))
    for top in (*SHARED, *views):
        for context in (top, *(context for context in CONTEXTS if context.startswith(f"{top}."))):
            lines += [f"{'##' if context == top else '###'} {heading(context)}", ""]
            lines += ["| Key | Does | Name |", "|---|---|---|"]
            for name, keys, _, text in CONTEXTS[context]:
                lines.append(f"| {' '.join(f'`{key}`' for key in keys)} | {text} | `{name}` |")
            lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
