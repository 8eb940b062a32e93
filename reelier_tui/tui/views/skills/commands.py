"""The Skills view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import EDIT, REPLAY, Contexts, commands
from reelier_tui.tui.views.skills import list_commands

COMMANDS: Contexts = {
    **list_commands.COMMANDS,
    "skills.question": commands("""
        choose | enter | accept | Take the answer under the cursor
        keep | K | keep | Keep things as they are
        skip | s | skip | Go to the next question
        type_answer | = | type | Type an expression of your own
        scope | m | one/all | Answer for one use of the value, or for all
    """),
    "skills.result": commands("""
        other_result | L | latest/recorded | Switch between the recorded and the latest result
    """),
    "skills.steps": commands("""
        choose | enter | | Go to the question, or the result
        variable | v | variable | Make a variable of the argument
        effect | f | effect | Change the step's effect
        rename | n | rename | Rename a variable everywhere
        drop | x delete | drop | Drop the step, or remove this line
        retitle | T | | Retitle the step
        wait | W | | Repeat the read until its checks hold
        replay_up_to | R | | Replay up to this step
    """),
    "skills": commands(f"""
        {REPLAY}
        accept_all | A | accept all | Take every suggestion that has no rival
        result | t | result | Browse the step's result as a tree
        {EDIT}
        probe | p | | Ask the servers about tools whose effect is unknown
    """),
}
