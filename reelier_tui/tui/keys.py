"""Every command of the workbench, once. The keys, the footer, the help and the palette all come from this table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError


class Command(NamedTuple):
    name: str
    """What the settings rebind, and what `do_NAME` carries out."""
    keys: tuple[str, ...]
    label: str
    """In the footer. Empty keeps it out."""
    help: str


def _commands(table: str) -> tuple[Command, ...]:
    rows = ([cell.strip() for cell in line.split("|")] for line in table.strip().splitlines())
    return tuple(Command(name, tuple(keys.split()), label, text) for name, keys, label, text in rows)


_REPLAY = "replay | r | replay | Replay the skill"
_FILTER = "filter | / | filter | Filter the list"
_EDIT = "edit | e | edit | Open the skill in $EDITOR, at this line"

CONTEXTS: Mapping[str, tuple[Command, ...]] = {
    "sessions.list": _commands(f"choose | enter | open | Go to the transcript's calls\n{_FILTER}"),
    "sessions.calls": _commands("""
        pick | space | pick | Pick or leave out a call, or all those of a prompt
        pick_task | t | only this task | Pick the calls of this prompt and no others
    """),
    "sessions": _commands("""
        compile | c | compile | Compile the picked calls into a skill
        show_all | a | show all | Also list transcripts with nothing to replay
        only_here | . | this project | List only this project's transcripts
        update | U | update skill | Repair a skill from the picked calls, keeping its edits
        compare | D | compare | Compare the transcript's calls with a skill's steps
    """),
    "skills.list": _commands(f"choose | enter | review | Go to the skill's questions, or its steps\n{_FILTER}"),
    "skills.question": _commands("""
        choose | enter | accept | Take the answer under the cursor
        keep | K | keep | Keep things as they are
        skip | s | skip | Go to the next question
        type_answer | = | type | Type an expression of your own
        scope | m | one/all | Answer for one use of the value, or for all
    """),
    "skills.result": _commands("""
        choose | enter space | open | Open or close the node
        bind | b | bind | Bind the node to a variable
        assertion | a | assert | Assert on the node; again, to type a check
        output | o | output | Make the node an output, and pick its columns
        other_result | L | latest/recorded | Switch between the recorded and the latest result
    """),
    "skills.steps": _commands("""
        choose | enter | | Go to the question, or the result
        variable | v | variable | Make a variable of the argument
        effect | f | effect | Change the step's effect
        rename | n | rename | Rename a variable everywhere
        drop | x delete | drop | Drop the step, or remove this line
        retitle | T | | Retitle the step
        wait | W | | Repeat the read until its checks hold
        replay_up_to | R | | Replay up to this step
    """),
    "skills": _commands(f"""
        undo | u | undo | Undo the last edit
        {_REPLAY}
        accept_all | A | accept all | Take every suggestion that has no rival
        result | t | result | Browse the step's result as a tree
        {_EDIT}
        redo | U ctrl+r | | Redo
        probe | p | | Ask the servers about tools whose effect is unknown
    """),
    "replay.running": _commands("""
        cancel | c escape | cancel | Cancel the run
        pause | space | pause/go on | Pause before the next step, or go on
        one_step | n | step | Run one step, then pause
    """),
    "replay": _commands(f"""
        {_REPLAY}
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
        {_EDIT}
    """),
    "diff": _commands(f"""
        next_change | n | next change | Go to the next change, drift first
        ignore | i | ignore | Ignore this path, or stop ignoring it
        freeze | f | freeze | Make this run the baseline
        repair | x | repair | Rewrite the failed check from the new result
        sides | c | compare… | Choose the runs to compare
        unified | u | unified | Show one pane, or two
        {_REPLAY}
        previous_change | N | | Go to the change before
        result | t | | Bind, assert or output from this step's result
        merge | m | | Learn from this run which fields are optional
        choose | enter space | | Open a folded stretch
        {_EDIT}
    """),
    "app": _commands(f"""
        show_sessions | 1 | | Show the sessions
        show_skills | 2 | | Show the skills
        show_replay | 3 | | Show the replay
        show_diff | 4 | | Show the diff
        {_FILTER}
        writes | w | writes | Allow writes, here or everywhere, or turn them off
        clock | @ | | Set the time that date holes read
        servers | S | servers | Show the MCP servers
        copy | y | | Copy what is under the cursor
        help | ? | | List the keys
        palette | ctrl+p | | Open the palette
        quit | q ctrl+c ctrl+q | quit | Quit
    """),
    "moving": _commands("""
        down | down j | | Down
        up | up k | | Up
        next_pane | right l tab | | To the next pane
        previous_pane | left h shift+tab | | To the pane before
        page_down | pagedown ctrl+d | | A page down
        page_up | pageup ctrl+u | | A page up
        top | home | | To the top
        bottom | end G | | To the bottom
        back | escape | | Go back, or clear the filter
    """),
}


class Keymap:
    def __init__(self, rebound: Mapping[str, str]) -> None:
        known = {command.name for commands in CONTEXTS.values() for command in commands}
        if unknown := sorted(rebound.keys() - known):
            remedy = f"The commands are {', '.join(sorted(known))}."
            raise ReelierError(f"the settings bind {unknown[0]}, which is no command", remedy=remedy)
        self._rebound = {name: tuple(keys.split()) for name, keys in rebound.items()}
        self._taken = {key for keys in self._rebound.values() for key in keys}
        self._known: dict[tuple[str, ...], list[Command]] = {}

    def commands(self, contexts: Sequence[str]) -> list[Command]:
        """The nearest context first, each command with the keys that it has now."""
        if (known := self._known.get(tuple(contexts))) is not None:
            return known
        found: dict[str, Command] = {}
        for command in (command for context in contexts for command in CONTEXTS.get(context, ())):
            left = tuple(key for key in command.keys if key not in self._taken)
            found.setdefault(command.name, command._replace(keys=self._rebound.get(command.name, left)))
        return self._known.setdefault(tuple(contexts), list(found.values()))

    def key(self, name: str) -> str:
        """As a sentence names it."""
        keys = next(command.keys for command in self.commands(list(CONTEXTS)) if command.name == name)
        return keys[0].replace("escape", "esc") if keys else "the palette"
