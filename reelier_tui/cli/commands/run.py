"""`reelier run`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import write_atomic
from reelier_tui.base.text import plural
from reelier_tui.cli.flags import PATH, complete_skill, project_from, run_options
from reelier_tui.cli.printing import Printer, print_error
from reelier_tui.cli.replaying import checked_options, replay_all, with_skill_path
from reelier_tui.cli.run_report import RunPrinter
from reelier_tui.receipts.record import RunRecord, Status
from reelier_tui.receipts.state import saving
from reelier_tui.workspace.library import SkillFile, find_skills
from reelier_tui.workspace.running import Runner

_EXIT_CODES = {Status.PASSED: 0, Status.FAILED: 1, Status.ABORTED: 2}


@click.command("run")
@click.argument("skills", nargs=-1, required=True, metavar="SKILL…", shell_complete=complete_skill)
@run_options
@click.option("--only", type=int, metavar="N", help="Run step N alone, with the binds of the latest run.")
@click.option("--up-to", type=int, metavar="N", help="Stop after step N.")
@click.option("--dry-run", is_flag=True, help="Show the calls, and start and send nothing.")
@click.option("--output", type=click.Choice(["md", "json", "csv"]), help="Print only the outputs, or the last result.")
@click.option("--junit", type=PATH, metavar="FILE", help="Write a JUnit report.")
@click.option("--summary", type=PATH, metavar="FILE", help="Add a Markdown summary to a file.")
@click.option("--json", "as_json", is_flag=True, help="Print one run record a line.")
def command(skills: Sequence[str], junit: Path | None, summary: Path | None, **flags: Any) -> int:
    """Replay skills, with no model. Each SKILL is a name, a file or a folder.

    Exits 0 if all passed, 1 if a step failed, and 2 if a skill could not run.
    """
    files = find_skills(project_from(flags), skills)
    if flags["output"] and (flags["as_json"] or flags["dry_run"] or len(files) > 1):
        raise click.UsageError("--output takes one skill, and goes with neither --json nor --dry-run.")
    if (flags["only"] is not None or flags["up_to"] is not None) and len(files) > 1:
        raise click.UsageError("--only and --up-to take one skill.")
    if flags["dry_run"]:
        if junit or summary or flags["acknowledge"]:
            raise click.UsageError("--dry-run goes with none of --junit, --summary and --acknowledge.")
        return _dry_run(files, flags)
    records = replay_all(files, flags)
    if len(files) > 1 and not flags["as_json"]:
        tally = ", ".join(f"{sum(record.status is status for record in records)} {status}" for status in Status)
        Printer().line("\n", (plural(len(files), "skill"), "bold"), f": {tally}")
    if junit or summary:
        _write_reports(records, junit, summary)
    return max(_EXIT_CODES[record.status] for record in records)


def _write_reports(records: Sequence[RunRecord], junit: Path | None, summary: Path | None) -> None:
    from reelier_tui.receipts import export

    if junit:
        write_atomic(junit, export.junit(records))
    if summary:
        with saving(summary):
            summary.parent.mkdir(parents=True, exist_ok=True)
            with open(summary, "a", encoding="utf-8") as file:
                file.write(export.markdown(records))


def _dry_run(files: Sequence[SkillFile], flags: Mapping[str, Any]) -> int:
    out, options, code = Printer(), checked_options(files, flags), 0
    for file in files:
        try:
            dry = Runner(file.project).dry_run(file, options)
        except ReelierError as error:
            print_error(with_skill_path(error, file, len(files)))
            code = 2
            continue
        if flags["as_json"]:
            steps = [step._asdict() for step in dry.steps]
            out.json({"skill": file.name, "dryRun": True, "steps": steps, "needs": dry.needs})
        else:
            if file is not files[0]:
                out.line()
            RunPrinter(out, file, options.writes).dry_run(dry)
    return code
