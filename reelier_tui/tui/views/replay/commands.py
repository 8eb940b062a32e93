"""The Replay view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import EDIT, REPLAY, Contexts, commands

COMMANDS: Contexts = {
    "replay.running": commands("""
        cancel | c escape | cancel | Cancel the run
        pause | space | pause/go on | Pause before the next step, or go on
        one_step | n | step | Run one step, then pause
    """),
    "replay": commands(f"""
        {REPLAY}
        diff | d | diff | Compare this run with the baseline
        next_tab | ] | tab | Show the next tab
        one_step | n | step | Run one step, then pause
        show_output | o | output | Show the outputs, or the last result
        inputs | v | inputs | Set the skill's inputs for later runs
        on_save | a | on save | Replay the reads each time the file is saved
        replay_up_to | R | | Replay up to this step
        previous_tab | [ | | Show the tab before
        save_output | s | | Save the outputs to a file
        result | t | | Bind, assert or output from this step's result
        keep_going | g | | Go on past a failed step, or stop at one
        acknowledge | ! | | Say that you have looked into a doubtful write
        {EDIT}
    """),
}
