"""Skills and compilations as the JSON that the commands and the MCP server both give."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace.health import Health, health_of
from reelier_tui.workspace.library import SkillFile, open_skill, skill_paths
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.summary_cache import SummaryCache

if TYPE_CHECKING:
    from reelier_tui.compiler.analysis.evidence import Evidence
    from reelier_tui.compiler.generate.compile import LeftOut
    from reelier_tui.compiler.questions.model import Question

_QUESTIONS, _CHECKS = "questions", "checks"


class SkillStatus(NamedTuple):
    """A skill with its number of open questions and its health, for the workbench's list."""

    file: SkillFile
    questions: int
    health: Health


def questions_of(file: SkillFile, evidence: "Evidence | None" = None) -> "list[Question]":
    """A caller that has just saved the skill's `evidence` gives it, which spares reading and indexing it again."""
    from reelier_tui.compiler.questions.collect import open_questions
    from reelier_tui.workspace.sidecars import load_evidence

    return open_questions(file.skill, evidence or load_evidence(file))


def skill_status(file: SkillFile) -> SkillStatus:
    return SkillStatus(file, len(skill_summary(file)["questions"]), health_of(file))


def skill_summary(file: SkillFile) -> dict[str, Json]:
    try:
        return _summary(file.project, file.path, _facts(file))
    except ReelierError as error:
        facts = {"name": file.name, "description": "", "steps": 0, "inputs": [], "warnings": [], "questions": []}
        return _summary(file.project, file.path, facts) | {"errors": [Redactor().text(str(error))]}


def check_summary(file: SkillFile) -> dict[str, Json]:
    """A skill's summary, whose errors include that of the baseline beside it."""
    from reelier_tui.workspace.sidecars import baseline_files, baseline_path, load_baseline

    def is_sound() -> bool:
        if baseline_path(file).exists():
            load_baseline(file)
        return True

    summary = skill_summary(file)
    try:
        if not summary["errors"]:
            SummaryCache(_CHECKS, file.project, file.path).get(file, is_sound, baseline_files(file))
    except ReelierError as error:
        return summary | {"errors": [Redactor().text(str(error))]}
    return summary


def project_summaries(project: Project, *, checked: bool = False) -> list[dict[str, Json]]:
    """`skill_summary` or `check_summary` of each of `all_skills`. Only those that have changed are parsed."""
    paths: dict[str, Path] = {}
    for path in skill_paths(project.root):
        # A link gives way to its target.
        if (real := os.path.realpath(path)) not in paths or (paths[real].is_symlink() and not path.is_symlink()):
            paths[real] = path

    def summary(path: Path) -> dict[str, Json]:
        facts = SummaryCache(_QUESTIONS, project, path).load()
        if facts and (not checked or SummaryCache(_CHECKS, project, path).load()):
            return _summary(project, path, facts)
        return (check_summary if checked else skill_summary)(open_skill(project, path))

    return list(map(summary, paths.values()))


def _facts(file: SkillFile, evidence: "Evidence | None" = None) -> dict[str, Json]:
    """What a summary says of a skill, whichever folder it is seen from."""

    def work() -> dict[str, Json]:
        skill, hide = file.skill, Redactor().text
        return {
            "name": skill.name,
            "description": hide(skill.description),
            "steps": len(skill.steps),
            "inputs": list(skill.inputs),
            "warnings": [hide(f"{line}: {text}") for line, text in skill.warnings],
            "questions": [question_summary(question) for question in questions_of(file, evidence)],
        }

    facts: dict[str, Json] = SummaryCache(_QUESTIONS, file.project, file.path).get(file, work)
    return facts


def _summary(project: Project, path: Path, facts: dict[str, Json]) -> dict[str, Json]:
    shown = project.shown(path)
    return {
        "path": shown,
        **{key: facts[key] for key in ("name", "description", "steps", "inputs")},
        "errors": [],
        "warnings": [Redactor().text(f"{shown}:{warning}") for warning in facts["warnings"]],
        "questions": facts["questions"],
    }


def question_summary(question: "Question") -> dict[str, Json]:
    answers = [{"kind": answer.kind, "text": answer.label} for answer in question.answers]
    return {"step": question.step, "kind": question.kind, "text": question.text, "answers": answers}


def compiled_summary(
    file: SkillFile | None, left_out: "Iterable[LeftOut]", notes: Iterable[str], evidence: "Evidence | None" = None
) -> dict[str, Json]:
    steps = file.skill.steps if file else ()
    return {
        "skill": str(file.path) if file else None,
        "steps": [{"n": s.n, "title": s.title, "server": s.server, "tool": s.tool, "effect": s.effect} for s in steps],
        "questions": _facts(file, evidence)["questions"] if file else [],
        "left_out": [{"tool": one.tool, "reason": one.reason} for one in left_out],
        "notes": list(notes),
    }
