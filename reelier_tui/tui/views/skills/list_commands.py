"""The commands of the table of skills. Each row is carried out by a `do_NAME` method of `ListActions`."""

from reelier_tui.tui.keymap import FILTER, REPLAY, Contexts, commands

COMMANDS: Contexts = {
    "skills.list": commands(f"""
        cancel | escape | cancel | Cancel the run of several skills
        choose | enter | open | See why the skill is unhealthy, or go to its questions or steps
        diff | d | why | Show what drifted or failed
        {REPLAY}
        run_all | R | run all | Replay the marked skills, or all that are listed
        only_unhealthy | ! | unhealthy | List only the skills that need attention, or all
        mark | space | mark | Mark the skill, or take its mark off
        sort | s | sort | Sort by name, state, last run or questions
        {FILTER}
        rename_skill | T | rename | Rename the skill, with its file and all that is kept of it
        duplicate | & | duplicate | Duplicate the marked skills, or this one
        delete_skill | x delete | delete | Delete the marked skills, or this one
        mark_all | * | | Mark all that are listed, or none
    """),
}
