"""The Tools view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import Contexts

COMMANDS: Contexts = {}
