"""The commands of the table of skills. Each row is carried out by a `do_NAME` method of `ListActions`."""

from reelier_tui.tui.keymap import FILTER, Contexts, commands

COMMANDS: Contexts = {
    "skills.list": commands(f"choose | enter | review | Go to the skill's questions, or its steps\n{FILTER}"),
}
