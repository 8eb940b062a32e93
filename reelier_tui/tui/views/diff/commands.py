"""The Diff view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import EDIT, REPLAY, Contexts, commands

COMMANDS: Contexts = {
    "diff": commands(f"""
        repair | X | repair | Repair the drift: rewrite the failed check, accept the new shape or ignore the path
        show_all | ! | fresh data | Show the fresh data too, or only what drifted
        result | t | result | Browse the step's result, to bind, assert or output from it
        freeze | f | freeze | Make this run the baseline
        ignore | i | ignore | Ignore this path, or stop ignoring it
        {REPLAY}
        next_change | n | next | Go to the next drift, or the next change
        previous_change | N | | Go to the one before
        merge | m | merge | Learn from this run which fields are optional
        sides | D | compare… | Choose the runs to compare
        unified | \\ | unified | Show one pane, or two
        choose | enter space | | Go to the results; there, open a folded stretch
        {EDIT}
    """),
}
