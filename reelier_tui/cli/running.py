"""`reelier run`."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import write_atomic
from reelier_tui.base.text import plural
from reelier_tui.cli.flags import PATH, complete_skill, options_from, project_from, run_options
from reelier_tui.cli.printing import Printer, complain, error_text
from reelier_tui.cli.receipts import RunPrinter
from reelier_tui.cli.terminal import Terminal
from reelier_tui.receipts.record import RunRecord, Status
from reelier_tui.replay.events import Finished
from reelier_tui.replay.options import Options
from reelier_tui.workspace.library import SkillFile, find_skills
from reelier_tui.workspace.running import Runner, acknowledge, check_variables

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
    check_variables([file for file in files if not file.error], list(options_from(flags).variables))
    if flags["dry_run"]:
        return _dry_run(files, flags)
    records = replay_all(files, flags, records_as_json=flags["as_json"])
    if junit or summary:
        from reelier_tui.receipts import export

        if junit:
            write_atomic(junit, export.junit(records))
        if summary:
            with open(summary, "a", encoding="utf-8") as file:
                file.write(export.markdown(records))
    if len(files) > 1 and not flags["as_json"]:
        tally = ", ".join(f"{sum(record.status is status for record in records)} {status}" for status in Status)
        Printer().line("\n", (plural(len(files), "skill"), "bold"), f": {tally}")
    return max(_EXIT_CODES[record.status] for record in records)


def replay_all(files: Sequence[SkillFile], flags: Mapping[str, Any], *, records_as_json: bool) -> list[RunRecord]:
    """A skill that could not start stands as an aborted record with no number, which is stored nowhere."""
    options, out = options_from(flags), Printer()
    terminal = Terminal(out)
    quiet = flags["as_json"] or flags.get("output")

    async def replay_one(runner: Runner, file: SkillFile) -> Finished:
        if flags["acknowledge"]:
            acknowledge(file)
        replay, printer = runner.replay(file, options), RunPrinter(out, file)
        terminal.on_stop = replay.cancel
        if not quiet:
            printer.heading(_mode(options))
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
                complain(error.at(path=file.project.shown(file.path) if error.line or len(files) > 1 else None))
                now = datetime.now(UTC)
                records.append(RunRecord(file.name, now, now, Status.ABORTED, (), reason=error_text(error)))
                continue
            records.append(finished.record)
            if records_as_json:
                out.json(finished.record.to_json())
            elif flags.get("output"):
                _print_outputs(file, finished, flags["output"])
            elif not quiet:
                _note_questions(out, file)
        return records

    return terminal.run(files[0].project, work)


def _mode(options: Options) -> str:
    if options.writes.everywhere:
        return "writes allowed"
    return f"writes allowed on {', '.join(options.writes.on)}" if options.writes else "read-only"


def _note_questions(out: Printer, file: SkillFile) -> None:
    from reelier_tui.workspace.summaries import skill_summary

    if questions := skill_summary(file)["questions"]:
        out.line((f"{plural(len(questions), 'open question')}: reelier resolve {file.project.shown(file.path)}", "dim"))


def _print_outputs(file: SkillFile, finished: Finished, form: str) -> None:
    from reelier_tui.workspace.outputs import formatted, outputs_of

    record = finished.record
    if not record.passed:
        problems = [f"step {step.n}: {failure}" for step in record.steps for failure in step.failures]
        Printer(sys.stderr).line(
            (record.status.upper(), "bold red"), "  ", "\n".join([*problems, record.reason]).strip()
        )
    # After a failure, the last result is the failure's and not the job's.
    if record.passed or finished.bodies.outputs:
        Printer().write(formatted(outputs_of(file.skill, finished.bodies), file.skill, form))


def _dry_run(files: Sequence[SkillFile], flags: Mapping[str, Any]) -> int:
    out, options = Printer(), options_from(flags)
    for file in files:
        dry = Runner(file.project).dry_run(file, options)
        if flags["as_json"]:
            steps = [
                {"n": step.n, "server": step.server, "tool": step.tool, "args": args, "effect": effect, "skip": skip}
                for step, args, effect, skip in dry.steps
            ]
            out.json({"skill": file.name, "dryRun": True, "steps": steps, "needs": dry.needs})
        else:
            printer = RunPrinter(out, file)
            printer.heading(_mode(options))
            printer.dry_run(dry)
    return 0
