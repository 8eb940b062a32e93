"""`reelier diff`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.cli.flags import complete_skill, project_from, run_options, shell_option
from reelier_tui.cli.printing import Printer, error_text, json_option, print_error
from reelier_tui.receipts.record import RunRecord
from reelier_tui.workspace import comparing
from reelier_tui.workspace.comparing import CannotTell, Report
from reelier_tui.workspace.library import SkillFile, find_skills

_WITHOUT_RUN = ("against", "session", "task", "from_shell", "strict", "full", "as_json")
_MEANINGS = ("same", "drifted", "cannot tell")
"""What each exit code means, from 0."""


@click.command("diff")
@click.argument("skills", nargs=-1, required=True, metavar="SKILL…", shell_complete=complete_skill)
@click.option("--run", is_flag=True, help="Replay first, with the flags of run.")
@click.option("--against", metavar="RUN", help='A run\'s number or id, or "recording", in place of the baseline.')
@click.option("--session", metavar="FILE", help="Compare a transcript's calls with the skill's steps.")
@click.option("--task", type=int, metavar="K", help="Which prompt of that transcript.")
@shell_option
@click.option("--strict", is_flag=True, help="Exit 2 if no step of a skill was compared.")
@click.option("--full", is_flag=True, help="Show fresh data too, and every row.")
@run_options
@json_option
def command(skills: Sequence[str], run: bool, **flags: Any) -> int:
    """Say whether the tools still answer as they did. Each SKILL is a name, a file or a folder.

    Exits 0 for SAME, 1 for DRIFTED and 2 if it cannot tell. With several skills, the highest counts.
    """
    session, against = flags["session"], flags["against"]
    if session and (run or against):
        raise click.UsageError("--session goes with neither --run nor --against.")
    if flags["task"] is not None and not session:
        raise click.UsageError("--task goes only with --session.")
    if flags["from_shell"] is not None and not session:
        raise click.UsageError("--from-shell goes only with --session.")
    idle = [name for name, value in flags.items() if value and name not in _WITHOUT_RUN]
    if idle and not run:
        raise click.UsageError(f"--{idle[0].replace('_', '-')} goes only with --run.")
    files = find_skills(project_from(flags), skills)
    if session and len(files) > 1:
        raise click.UsageError("--session takes one skill.")
    records: Sequence[RunRecord | None] = [None] * len(files)
    if run:
        from reelier_tui.cli.replaying import replay_all

        records = replay_all(files, flags, for_diff=True)
    if len(files) == 1:
        return _tell(files[0], records[0], flags, is_alone=True)
    out = Printer()
    codes: list[int] = []
    for file, record in zip(files, records, strict=True):
        if not flags["as_json"]:
            out.line("\n" if codes or run else "", (one_line(file.project.shown(file.path), 4000), "bold"))
        codes.append(_tell(file, record, flags, is_alone=False))
    if not flags["as_json"]:
        tally = ", ".join(f"{codes.count(code)} {word}" for code, word in enumerate(_MEANINGS))
        out.line("\n", (plural(len(files), "skill"), "bold"), f": {tally}")
    return max(codes)


def _tell(file: SkillFile, record: RunRecord | None, flags: Mapping[str, Any], *, is_alone: bool) -> int:
    """Print one skill's report, or why there is none. Returns its exit code."""
    report, problem = None, None
    try:
        report = _report(file, record, flags)
        if flags["strict"]:
            report.require_a_comparison()
    except ReelierError as error:
        problem = error if is_alone else error.at(path=file.project.shown(file.path))
    if flags["as_json"]:
        data = report.to_json() if report else {} if is_alone else {"skill": file.name}
        cause = {"cause": problem.cause} if isinstance(problem, CannotTell) and problem.cause else {}
        Printer().json(data | ({"error": error_text(problem)} if problem else {}) | cause)
    elif report:
        from reelier_tui.cli.diff_report import print_report

        print_report(Printer(), report, full=flags["full"], after_run=record is not None)
    if problem:
        print_error(problem)
        return 2
    return 1 if report and report.drifted else 0


def _report(file: SkillFile, record: RunRecord | None, flags: Mapping[str, Any]) -> Report:
    if file.error:
        raise file.error
    if flags["session"]:
        from reelier_tui.workspace.sessions import read_session

        project = replace(file.project, from_shell=flags["from_shell"])
        from reelier_tui.workspace.session_diff import diff_session

        return diff_session(file, read_session(project, flags["session"]), flags["task"])
    if record and not record.number:
        raise CannotTell(f"{file.name} did not run: {record.reason}", prefixed=True)
    try:
        return comparing.diff(file, run=record, against=flags["against"])
    except comparing.NoRunYet as error:
        error.remedy = "Pass --run to replay it first."
        raise
