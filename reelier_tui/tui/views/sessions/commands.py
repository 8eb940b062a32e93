"""The Sessions view's commands. Each row is carried out by a `do_NAME` method of its actions."""

from reelier_tui.tui.keymap import FILTER, Contexts, commands

COMMANDS: Contexts = {
    "sessions.list": commands(f"choose | enter | open | Go to the transcript's calls\n{FILTER}"),
    "sessions.calls": commands("""
        pick | space | pick | Pick or leave out a call, or all those of a prompt
        pick_task | t | only this task | Pick the calls of this prompt and no others
    """),
    "sessions": commands("""
        compile | c | compile | Compile the picked calls into a skill
        show_all | a | show all | Also list transcripts with nothing to replay
        only_here | . | this project | List only this project's transcripts
        from_shell | $ | shell requests | Read curl and gh api commands as requests, or stop
        update | U | update skill | Repair a skill from the picked calls, keeping its edits
        compare | D | compare | Compare the transcript's calls with a skill's steps
    """),
}
