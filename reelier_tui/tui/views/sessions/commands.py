"""The Sessions view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import FILTER, Contexts, commands

_COMPILE = "compile | c | compile | Compile the picked calls into a skill"

COMMANDS: Contexts = {
    "sessions.list": commands(f"""
        choose | enter | open | Go to the transcript's calls
        {_COMPILE}
        {FILTER}
        show_all | ! | show all | Also list transcripts with nothing to replay
        only_here | . | this project | List only this project's transcripts
    """),
    "sessions.calls": commands(f"""
        {_COMPILE}
        pick | space | pick | Pick or leave out a call, or all those of a prompt
        pick_task | . | only this task | Pick the calls of this prompt and no others
        result | t enter | result | Go to the call's result
    """),
    "sessions": commands(f"""
        {_COMPILE}
        from_shell | $ | shell requests | Read curl and gh api commands as requests, or stop
        update | X | repair a skill | Repair a skill from the picked calls, keeping its edits
        compare | D | compare | Compare the transcript's calls with a skill's steps
    """),
}
