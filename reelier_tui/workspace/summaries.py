"""Skills and compilations as the JSON that the commands and the MCP server both give."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace.health import Health, health_of
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.compiler.generate.compile import LeftOut
    from reelier_tui.compiler.questions.model import Question


class SkillStatus(NamedTuple):
    """A skill with its number of open questions and its health, for the workbench's list."""

    file: SkillFile
    questions: int
    health: Health


def questions_of(file: SkillFile) -> "list[Question]":
    from reelier_tui.compiler.questions.collect import open_questions
    from reelier_tui.workspace.sidecars import load_evidence

    return open_questions(file.skill, load_evidence(file))


def skill_status(file: SkillFile) -> SkillStatus:
    try:
        questions = len(questions_of(file))
    except ReelierError:
        questions = 0
    return SkillStatus(file, questions, health_of(file))


def skill_summary(file: SkillFile) -> dict[str, Json]:
    hide = Redactor().text
    summary = {"path": file.project.shown(file.path), "name": file.name, "description": ""}
    try:
        skill, questions = file.skill, questions_of(file)
    except ReelierError as error:
        return summary | {"steps": 0, "inputs": [], "errors": [hide(str(error))], "warnings": [], "questions": []}
    return summary | {
        "description": hide(skill.description),
        "steps": len(skill.steps),
        "inputs": list(skill.inputs),
        "errors": [],
        "warnings": [hide(f"{summary['path']}:{line}: {text}") for line, text in skill.warnings],
        "questions": [question_summary(question) for question in questions],
    }


def check_summary(file: SkillFile) -> dict[str, Json]:
    """A skill's summary, whose errors include that of the baseline beside it."""
    from reelier_tui.workspace.sidecars import baseline_path, load_baseline

    summary = skill_summary(file)
    try:
        if not summary["errors"] and baseline_path(file).exists():
            load_baseline(file)
    except ReelierError as error:
        return summary | {"errors": [Redactor().text(str(error))]}
    return summary


def question_summary(question: "Question") -> dict[str, Json]:
    answers = [{"kind": answer.kind, "text": answer.label} for answer in question.answers]
    return {"step": question.step, "kind": question.kind, "text": question.text, "answers": answers}


def compiled_summary(file: SkillFile | None, left_out: "Iterable[LeftOut]", notes: Iterable[str]) -> dict[str, Json]:
    steps = file.skill.steps if file else ()
    return {
        "skill": str(file.path) if file else None,
        "steps": [{"n": s.n, "title": s.title, "server": s.server, "tool": s.tool, "effect": s.effect} for s in steps],
        "questions": [question_summary(question) for question in questions_of(file)] if file else [],
        "left_out": [{"tool": one.tool, "reason": one.reason} for one in left_out],
        "notes": list(notes),
    }
