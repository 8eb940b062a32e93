"""The use cases for Reelier's MCP server, restricted to this project's skills and transcripts."""

from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.questions.answers import accept_all
from reelier_tui.transcripts.index import Session
from reelier_tui.transcripts.recording import Recording
from reelier_tui.workspace.compiling import Written, compile_session
from reelier_tui.workspace.library import SkillFile, each_once, open_skill, skill_named, skill_paths
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.sessions import all_sessions, is_here, read_session


def skills(project: Project) -> list[SkillFile]:
    return each_once(open_skill(project, path) for path in _skill_paths(project))


def skill(project: Project, given: str) -> SkillFile:
    paths = _skill_paths(project)
    if (path := project.absolute(given)) in paths:
        return open_skill(project, path)
    return skill_named(project, given, paths)


def sessions(project: Project) -> list[Session]:
    return [session for session in all_sessions(project) if is_here(project, session)]


def compile_skill(project: Project, path: str, name: str, task: int | None, *, accept: bool) -> Written:
    if not project.holds(project.skills_folder):
        raise ReelierError("this folder leads out of the project", path=project.shown(project.skills_folder))
    file, compiled = compile_session(project, _recording(project, path), name=name, task=task)
    if file and accept:
        review = Review(file)
        accepted = accept_all(review.skill, review.evidence, angled=review.angled)
        review.save(accepted, "accept all", carry=False)
        file = review.file
    return Written(file, compiled)


def _recording(project: Project, path: str) -> Recording:
    if str(project.absolute(path)) not in {session.path for session in sessions(project)}:
        raise ReelierError("that is not a transcript of this project", remedy="Give a path that the scan lists.")
    return read_session(project, path)


def _skill_paths(project: Project) -> list[Path]:
    return [path for path in skill_paths(project.root) if project.holds(path)]
