"""Signatures of tasks and skills. A skill covers a task if their signatures are equal."""

from collections.abc import Hashable

from reelier_tui.compiler.generate.select_calls import triage
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.model import Skill, Step
from reelier_tui.transcripts.recording import Task


def calls_signature(task: Task) -> Hashable:
    """The tools that a task uses, in order of first use. Repeats are ignored, since a list's length varies."""
    return tuple(dict.fromkeys(_named(call.server, call.tool, call.args) for call in task.calls if triage(call).picked))


def skill_signature(skill: Skill) -> Hashable:
    """The tools that a skill uses, in order of first use."""
    defaults = {name: given.default for name, given in skill.inputs.items() if isinstance(given.default, str)}

    def usual(step: Step) -> dict[str, object]:
        """The step's URL with the inputs' defaults filled in, since its host may be an input."""
        url = str(step.args.get("url", ""))
        for hole in find_holes(url):
            url = url.replace(hole.text, defaults.get(hole.name, hole.text))
        return {"url": url}

    return tuple(dict.fromkeys(_named(step.server, step.tool, usual(step)) for step in skill.steps))


def _named(server: str | None, tool: str, args: dict[str, object]) -> tuple[str, str]:
    # Agents spell one name with - or _, and every HTTP read has the same tool.
    host = str(args.get("url", "")).partition("//")[2].partition("/")[0] if tool.startswith("http.") else ""
    return (server or host).replace("-", "_"), tool.replace("-", "_")
