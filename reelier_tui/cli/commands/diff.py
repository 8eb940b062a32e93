"""`reelier diff`."""

from typing import Any

import click

from reelier_tui.cli.flags import project_from, run_options, skill_argument
from reelier_tui.cli.printing import Printer, json_option
from reelier_tui.workspace import comparing
from reelier_tui.workspace.library import find_skill

_WITHOUT_RUN = ("task", "full", "as_json")


@click.command("diff")
@skill_argument
@click.option("--run", is_flag=True, help="Replay first, with the flags of run.")
@click.option("--against", metavar="RUN", help='A run\'s number or id, or "recording", in place of the baseline.')
@click.option("--session", metavar="FILE", help="Compare a transcript's calls with the skill's steps.")
@click.option("--task", type=int, metavar="K", help="Which prompt of that transcript.")
@click.option("--full", is_flag=True, help="Show fresh data too, and every row.")
@run_options
@json_option
def command(skill: str, run: bool, against: str | None, session: str | None, **flags: Any) -> int:
    """Say whether the tools still answer as they did. Exits 0 for SAME, 1 for DRIFTED, 2 if it cannot tell."""
    if session and (run or against):
        raise click.UsageError("--session goes with neither --run nor --against.")
    if flags["task"] is not None and not session:
        raise click.UsageError("--task goes only with --session.")
    idle = [name for name, value in flags.items() if value and name not in _WITHOUT_RUN]
    if idle and not run:
        raise click.UsageError(f"--{idle[0].replace('_', '-')} goes only with --run.")
    project = project_from(flags)
    file = find_skill(project, skill)
    if session:
        from reelier_tui.workspace.sessions import read_session

        report = comparing.diff_session(file, read_session(project, session), flags["task"])
    elif run:
        from reelier_tui.cli.replaying import replay_all

        if file.error:
            raise file.error
        (record,) = replay_all([file], flags, for_diff=True)
        if not record.number:
            raise comparing.CannotTell(f"{file.name} did not run: {record.reason}", prefixed=True)
        report = comparing.diff(file, run=record, against=against)
    else:
        try:
            report = comparing.diff(file, against=against)
        except comparing.NoRunYet as error:
            error.remedy = "Pass --run to replay it first."
            raise
    if flags["as_json"]:
        Printer().json(report.to_json())
    else:
        from reelier_tui.cli.diff_report import print_report

        print_report(Printer(), report, full=flags["full"], after_run=run)
    return 1 if report.drifted else 0
