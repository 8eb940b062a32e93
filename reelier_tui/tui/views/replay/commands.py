"""The Replay view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import EDIT, REPLAY, Contexts, commands

COMMANDS: Contexts = {
    "replay.running": commands("""
        cancel | escape | cancel | Cancel the run
        pause | space | pause/go on | Pause before the next step, or go on
        one_step | > | step | Run one step, then pause
    """),
    "replay.receipt": commands("""
        copy | y | copy as Markdown | Copy the receipt as Markdown
        save_receipt | ctrl+s | save | Save the receipt as a page and as JSON
        push | ^ | push | Push the skill and its runs to a ledger
        verify | V | verify | Verify this receipt, or any file
    """),
    "replay": commands(f"""
        {REPLAY}
        fold | - | | Open a step into its items and pages, or close it
        choose | enter | calls | Open a step into its calls, or go to the next pane
        diff | d | diff | Compare this run with the baseline
        result | t | result | Go to the response, to bind, assert or output from it
        show_receipt | % | receipt | Show the signed receipt
        preview | ~ | preview | Replay without the writes, to see which calls they would make
        show_output | O | output | Show the outputs, or the last result
        inputs | I | inputs | Set the skill's inputs for later runs
        one_step | > | step | Run one step, then pause
        replay_up_to | }} | | Replay up to this step
        next_tab | ] | | Show the next tab
        previous_tab | [ | | Show the tab before
        save_output | ctrl+s | | Save the outputs to a file
        on_save | ctrl+w | | Replay the reads each time the file is saved
        keep_going | ctrl+g | | Go on past a failed step, or stop at one
        acknowledge | ctrl+a | | Say that you have looked into a doubtful write
        {EDIT}
    """),
}
