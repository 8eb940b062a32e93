"""What an agent may see: this project's skills and transcripts, and nothing else on the machine."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.transcripts.index import Session
from reelier_tui.transcripts.recording import Recording
from reelier_tui.workspace.library import SkillFile, open_skill, skill_named, skill_paths
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sessions import all_sessions, is_here, read_session


def skills(project: Project) -> list[SkillFile]:
    return [open_skill(project, path) for path in skill_paths(project.root) if project.holds(path)]


def skill(project: Project, given: str) -> SkillFile:
    paths = [path for path in skill_paths(project.root) if project.holds(path)]
    if (path := project.absolute(given)) in paths:
        return open_skill(project, path)
    return skill_named(project, given, paths)


def sessions(project: Project) -> list[Session]:
    return [session for session in all_sessions(project) if is_here(project, session)]


def recording(project: Project, path: str) -> Recording:
    if str(project.absolute(path)) not in {session.path for session in sessions(project)}:
        raise ReelierError("that is not a transcript of this project", remedy="Give a path that the scan lists.")
    return read_session(project, path)
