"""The result viewer's commands. Each row is carried out by a `do_NAME` method of `ResultActions`."""

from reelier_tui.tui.keymap import Contexts, commands

COMMANDS: Contexts = {
    "viewer": commands("""
        fold | enter space | open | Open or close the node
        bind | b | bind | Bind the node to a variable
        assertion | a | assert | Assert on the node; again, to type a check
        output | o | output | Make the node an output, and pick its columns
    """),
}
