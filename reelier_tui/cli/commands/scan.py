"""`reelier scan`."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import age, one_line, plural
from reelier_tui.base.values import Json
from reelier_tui.cli.flags import PATH, shell_option
from reelier_tui.cli.printing import Printer, json_option, print_error
from reelier_tui.transcripts.index import Session
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sessions import is_here, newest_first, read_session, scan, session_summary


@click.command("scan")
@click.option("--dir", "dirs", multiple=True, type=click.Path(exists=True, path_type=Path), help="Look only here.")
@click.option("--here", is_flag=True, help="Only this project's.")
@click.option("--all", "everything", is_flag=True, help="Also those with nothing to replay.")
@click.option("--yes", is_flag=True, help="Compile this project's.")
@click.option("--out-dir", type=PATH, metavar="DIR", help="Where --yes writes the skills.")
@shell_option
@json_option
def command(
    dirs: Sequence[Path],
    here: bool,
    everything: bool,
    yes: bool,
    out_dir: Path | None,
    from_shell: bool | None,
    as_json: bool,
) -> int:
    """List the transcripts that have calls to replay, newest first."""
    project, out, status = Project(Path.cwd(), from_shell=from_shell), Printer(), Printer(sys.stderr)
    found: list[Session] = []
    for progress in scan(project, dirs):
        found += progress.sessions
        status.status_line(f"… reading {progress.done:,} of {progress.total:,}")
    status.erase()
    found = [session for session in newest_first(found) if not here or is_here(project, session)]
    sessions = [session for session in found if everything or session.replayable]
    compiled = _compile_all(project, sessions, out_dir) if yes else []
    if as_json:
        out.json(
            {"sessions": [session_summary(session) for session in sessions]} | ({"compiled": compiled} if yes else {})
        )
        return 0
    now = time.time()
    for session in sessions:
        unread = f"  ({plural(session.unread, 'line')} unread)" if session.unread else ""
        out.line(
            f"{age(now - session.modified):>4}  {session.agent:<11} {plural(session.replayable, 'call'):>9}  ",
            (
                one_line(session.problem or session.title, max(30, out.width - 32)),
                "yellow" if session.problem else "bold",
            ),
            (unread, "yellow"),
        )
        out.line((f"      {one_line(project.shown(session.path), 4000)}", "dim"))
    replayable, unreadable = sum(bool(s.replayable) for s in found), sum(bool(s.problem) for s in found)
    hidden = f" {unreadable} cannot be read: --all says why." if unreadable and not everything else ""
    out.line(f"{replayable} of {plural(len(found), 'transcript')} can be replayed.{hidden}")
    if replayable and not yes:
        out.line("Compile one with: ", ("reelier from-session FILE" + (" --from-shell" if from_shell else ""), "bold"))
    for summary in compiled:
        about = f"{plural(len(summary['steps']), 'step')}, {plural(len(summary['questions']), 'open question')}"
        out.line(("Wrote ", "bold green"), project.shown(summary["skill"]), (f"  {about}", "dim"))
    if yes and not compiled:
        out.line("No transcript of this project has calls that no skill covers.")
    return 0


def _compile_all(project: Project, sessions: Sequence[Session], folder: Path | None) -> list[Json]:
    from reelier_tui.workspace.compiling import compile_uncovered, signatures
    from reelier_tui.workspace.library import all_skills
    from reelier_tui.workspace.summaries import compiled_summary

    covered, summaries = signatures(all_skills(project)), []
    for session in sessions:
        if session.replayable and is_here(project, session):
            try:
                for file, compiled in compile_uncovered(project, read_session(project, session.path), covered, folder):
                    summaries.append(compiled_summary(file, compiled.left_out, compiled.notes))
            except ReelierError as error:
                print_error(error)
    return summaries
