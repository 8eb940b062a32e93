"""The Diff view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import EDIT, REPLAY, Contexts, commands

COMMANDS: Contexts = {
    "diff": commands(f"""
        next_change | n | next change | Go to the next change, drift first
        ignore | i | ignore | Ignore this path, or stop ignoring it
        freeze | f | freeze | Make this run the baseline
        repair | x | repair | Rewrite the failed check from the new result
        sides | c | compare… | Choose the runs to compare
        unified | \\ | unified | Show one pane, or two
        {REPLAY}
        previous_change | N | | Go to the change before
        result | t | | Bind, assert or output from this step's result
        merge | m | | Learn from this run which fields are optional
        choose | enter space | | Open a folded stretch
        {EDIT}
    """),
}
