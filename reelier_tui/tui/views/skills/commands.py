"""The Skills view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import EDIT, REPLAY, Contexts, commands
from reelier_tui.tui.views.skills import list_commands

_SEND = "send | g | send | Send this one step, with any edit that is not kept yet"
_KEEP = "keep | K | keep | Keep the edit, or in a question keep things as they are"

COMMANDS: Contexts = {
    **list_commands.COMMANDS,
    "skills.edit": commands(f"""
        cancel_send | escape | cancel | Cancel the step that is being sent
        {_SEND}
        {_KEEP}
        discard | escape | drop edit | Drop the edit that is not kept
    """),
    "skills.question": commands(f"""
        choose | enter | accept | Take the answer under the cursor
        {_KEEP}
        skip | n | skip | Go to the next question
        type_answer | = | type | Type an expression of your own
        accept_all | A | accept all | Take every suggestion that has no rival
        scope | * | one/all | Answer for one use of the value, or for all
    """),
    "skills.result": commands("""
        next_call | ] | next call | Show the next page or item of the step
        previous_call | [ | | Show the page or item before
        other_result | L | other result | Switch among the sent, the latest and the recorded result
    """),
    "skills.source": commands("""
        source | # escape | close | Show the skill's file, or hide it
    """),
    "skills.steps": commands(f"""
        change | enter | change | Change the argument in place, or this line
        choose | enter | | Go to the question, or the result
        {_SEND}
        add | + | add | Add an argument, a loop, a condition, a check or an output
        each | E | each | Call the step for each item of a list
        pages | P | pages | Read every page of the step's list
        output | o | output | Make the step's result an output, and pick its columns
        {REPLAY}
        when | W | when | Send the step only if a condition holds
        variable | v | variable | Make a variable of the argument
        drop | x delete | drop | Drop the step, or remove this argument or line
        type_value | = | | Type a new value for the argument, or all the arguments as JSON
        assertion | a | | Add an assertion to the step
        bind | b | | Bind a part of the step's result
        effect | F | effect | Change the step's effect
        rename | T | rename | Rename the variable of this row everywhere
        retitle | T | retitle | Retitle the step
        move_up | shift+up | | Move the step up
        move_down | shift+down | | Move the step down
        wait | | | Repeat the read until its checks hold
        replay_up_to | }} | | Replay up to this step
    """),
    "skills.step": commands(f"""
        {_SEND}
        add | + | add | Add an argument, a loop, a condition, a check or an output
        each | E | | Call the step for each item of a list
        pages | P | | Read every page of the step's list
        when | W | | Send the step only if a condition holds
        output | o | | Make the step's result an output, and pick its columns
    """),
    "skills": commands(f"""
        {REPLAY}
        accept_all | A | accept all | Take every suggestion that has no rival
        result | t | result | Browse the step's result
        source | # | source | Show the skill's file, or hide it
        {EDIT}
        probe | p | | Ask the servers about tools whose effect is unknown
    """),
}
