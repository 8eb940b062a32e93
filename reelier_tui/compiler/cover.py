"""Telling that a skill already covers a task."""

from collections.abc import Hashable

from reelier_tui.compiler.triage import triage
from reelier_tui.skill.model import Skill
from reelier_tui.transcripts.recording import Task


def calls_signature(task: Task) -> Hashable:
    """The tools that a task uses, in order of first use. How often does not count: a list's length changes daily."""
    return tuple(dict.fromkeys(_named(call.server, call.tool, call.args) for call in task.calls if triage(call).picked))


def skill_signature(skill: Skill) -> Hashable:
    return tuple(dict.fromkeys(_named(step.server, step.tool, step.args) for step in skill.steps))


def _named(server: str | None, tool: str, args: dict[str, object]) -> tuple[str, str]:
    # Agents spell one name with - or _, and every HTTP read has the same tool.
    host = str(args.get("url", "")).partition("//")[2].partition("/")[0] if tool.startswith("http.") else ""
    return (server or host).replace("-", "_"), tool.replace("-", "_")
