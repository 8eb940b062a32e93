"""The arguments of a call by hand as a step spells them: its holes kept, and its secrets out of the file."""

from dataclasses import replace
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, dump_json, map_strings
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.generate.redact import SecretHider
from reelier_tui.replay.routes import server_secrets
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.holes import Hole, holes_in
from reelier_tui.skill.language.tree import RUN_FIELDS
from reelier_tui.transcripts.recording import Call, Recording, Task
from reelier_tui.workspace.calling.call import Called
from reelier_tui.workspace.calling.holes import rewritten
from reelier_tui.workspace.library import SkillFile


class Written(NamedTuple):
    args: dict[str, Json]
    call: Call
    """The call for the skill's recording, redacted."""
    inputs: dict[str, Json]
    """The inputs that the skill needs for it, each with its default or MISSING."""
    variables: tuple[str, ...]
    has_paths: bool
    """Whether a hole needs format 2."""


def written_for(called: Called, target: SkillFile | None, spelling: Spelling) -> Written:
    """Raises ReelierError for a call that did not succeed, or whose holes mean nothing in the target."""
    if called.problem:
        raise ReelierError(f"only a call that succeeded can be a step: {called.problem}")
    asked, recorded = called.asked, called.as_recorded()
    read = asked.known.read(asked.args)
    holes = list(holes_in(read))
    inputs = _inputs(called, holes, target)
    # The hider leaves a shell's variables alone, so each hole goes through it as one.
    marks = {text: f"env.HOLE_{index}_" for index, text in enumerate(dict.fromkeys(hole.text for hole in holes))}
    marked = rewritten(read, lambda hole: Spelling.BRACES.hole(marks[hole.text]))
    typed = replace(recorded, args=marked, holes=tuple(map(Spelling.BRACES.hole, marks.values())))
    recording = Recording("", Agent.HAR, "", (Task("", (typed,)),))
    hider = SecretHider(recording, [typed], server_secrets(asked.server) if asked.server else {}, spelling)

    def unmarked(text: str) -> str:
        for hole, mark in marks.items():
            text = text.replace(spelling.hole(mark), hole)
        return text

    args = map_strings(hider.step_arguments(1), unmarked)
    variables = tuple(name for name in hider.variables if f"env.{name}" not in marks.values())
    has_paths = any(hole.stages or hole.name in RUN_FIELDS for hole in holes)
    return Written(args, hider.call(recorded), inputs, variables, has_paths)


def _inputs(called: Called, holes: list[Hole], target: SkillFile | None) -> dict[str, Json]:
    """In a skill other than the one that filled them, variables become inputs."""
    known, inputs = called.asked.known, dict[str, Json]()
    names = target.skill.names if target else frozenset()
    is_own = bool(target and known.file and target.path == known.file.path)
    for hole in (hole for hole in holes if hole.name in known.scope.values and not (is_own and hole.name in names)):
        if hole.stages or hole.name in names:
            why = "reads a part of a result" if hole.stages else "means something else there"
            owner = known.file.name if known.file else "its skill"
            raise ReelierError(f"{hole.text} is {owner}'s, and {why}", remedy="Send the call with its value instead.")
        value = known.scope.values[hole.name]
        was_shown = dump_json(value).strip('"') in dump_json(called.sent)
        inputs[hole.name] = value if was_shown else MISSING
    return inputs
