"""`reelier run`."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import write_atomic
from reelier_tui.base.text import one_line, plural
from reelier_tui.cli.flags import PATH, complete_skill, options_from, project_from, run_options
from reelier_tui.cli.printing import Printer, command_for, complain, error_text
from reelier_tui.cli.receipts import RunPrinter
from reelier_tui.cli.terminal import Terminal
from reelier_tui.receipts.record import RunRecord, Status
from reelier_tui.receipts.state import saving
from reelier_tui.replay.events import Finished
from reelier_tui.replay.options import Options
from reelier_tui.workspace.library import SkillFile, find_skills
from reelier_tui.workspace.running import Runner, acknowledge, check_variables, count_questions, doubt

_EXIT_CODES = {Status.PASSED: 0, Status.FAILED: 1, Status.ABORTED: 2}


@click.command("run")
@click.argument("skills", nargs=-1, required=True, metavar="SKILL…", shell_complete=complete_skill)
@run_options
@click.option("--dry-run", is_flag=True, help="Show the calls, and start and send nothing.")
@click.option("--output", type=click.Choice(["md", "json", "csv"]), help="Print only the outputs, or the last result.")
@click.option("--junit", type=PATH, metavar="FILE", help="Write a JUnit report.")
@click.option("--summary", type=PATH, metavar="FILE", help="Add a Markdown summary to a file.")
@click.option("--json", "as_json", is_flag=True, help="Print one run record a line.")
def run_command(skills: Sequence[str], junit: Path | None, summary: Path | None, **flags: Any) -> int:
    """Replay skills, with no model. Each SKILL is a name, a file or a folder.

    Exits 0 if all passed, 1 if a step failed, and 2 if a skill could not run.
    """
    files = find_skills(project_from(flags), skills)
    if flags["output"] and (flags["as_json"] or flags["dry_run"] or len(files) > 1):
        raise click.UsageError("--output takes one skill, and goes with neither --json nor --dry-run.")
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


def replay_all(files: Sequence[SkillFile], flags: Mapping[str, Any], *, for_diff: bool = False) -> list[RunRecord]:
    """A skill that could not start stands as an aborted record with no number, which is stored nowhere."""
    options, out = _options(files, flags), Printer()
    # Under the MCP SDK, pydantic would search every installed package for plugins. Servers do not inherit this.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    terminal = Terminal(out)
    quiet = flags["as_json"] or flags.get("output")

    async def replay_one(runner: Runner, file: SkillFile) -> Finished:
        if flags["acknowledge"]:
            acknowledge(file)
        replay, printer = runner.replay(file, options), RunPrinter(out, file, options.writes)
        terminal.on_stop = replay.cancel
        if not quiet:
            printer.heading()
        async with aclosing(replay.events()) as events:
            async for event in events:
                if not quiet:
                    printer.show(event)
        assert isinstance(event, Finished)
        return event

    async def work(runner: Runner) -> list[RunRecord]:
        records: list[RunRecord] = []
        for file in files:
            if records and not quiet:
                out.line()
            try:
                if terminal.stopped:
                    raise ReelierError(f"cancelled before {file.name}")
                finished = await replay_one(runner, file)
            except ReelierError as error:
                out.erase()
                _locate(error, file, len(files))
                if not for_diff:
                    complain(error)
                now = datetime.now(UTC)
                records.append(RunRecord(file.name, now, now, Status.ABORTED, (), reason=error_text(error)))
                continue
            records.append(finished.record)
            if flags["as_json"] and not for_diff:
                out.json(finished.record.to_json())
            elif flags.get("output"):
                _print_outputs(file, finished, flags["output"])
            elif not quiet:
                _note_questions(out, file)
                if (unsure := doubt(file)) and unsure not in finished.record.reason:
                    out.line((f"Writes are held: {unsure}. Look, then run with --acknowledge.", "yellow"))
        return records

    return terminal.run(files[0].project, work)


def _options(files: Sequence[SkillFile], flags: Mapping[str, Any]) -> Options:
    options = options_from(flags)
    if not any(file.error for file in files):
        check_variables(files, list(options.variables))
    return options


def _locate(error: ReelierError, file: SkillFile, count: int) -> ReelierError:
    return error.at(path=file.project.shown(file.path) if error.line or count > 1 else None)


def _write_reports(records: Sequence[RunRecord], junit: Path | None, summary: Path | None) -> None:
    from reelier_tui.receipts import export

    if junit:
        write_atomic(junit, export.junit(records))
    if summary:
        with saving(summary):
            summary.parent.mkdir(parents=True, exist_ok=True)
            with open(summary, "a", encoding="utf-8") as file:
                file.write(export.markdown(records))


def _note_questions(out: Printer, file: SkillFile) -> None:
    if count := count_questions(file):
        out.line((f"{plural(count, 'open question')}: {command_for('resolve', file)}", "dim"))


def _print_outputs(file: SkillFile, finished: Finished, form: str) -> None:
    from reelier_tui.workspace.outputs import formatted, outputs_of

    record = finished.record
    if not record.passed:
        problems = [f"step {step.n}: {failure}" for step in record.steps for failure in step.failures]
        said = "\n  ".join(one_line(text, 600) for text in [*problems, record.reason] if text)
        Printer(sys.stderr).line((record.status.upper(), "bold red"), "  ", said)
    # After a failure, the last result is the failure's and not the job's.
    if record.passed or finished.bodies.outputs:
        Printer().write(formatted(outputs_of(file.skill, finished.bodies), file.skill, form))


def _dry_run(files: Sequence[SkillFile], flags: Mapping[str, Any]) -> int:
    out, options, code = Printer(), _options(files, flags), 0
    for file in files:
        try:
            dry = Runner(file.project).dry_run(file, options)
        except ReelierError as error:
            complain(_locate(error, file, len(files)))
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
