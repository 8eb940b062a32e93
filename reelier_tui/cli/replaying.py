"""Replays skills and prints their progress, for `run` and `diff --run`."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.cli.flags import options_from
from reelier_tui.cli.printing import Printer, command_for, error_text, print_error, skill_location
from reelier_tui.cli.run_report import RunPrinter
from reelier_tui.cli.terminal import Terminal
from reelier_tui.receipts.record import RunRecord, Status
from reelier_tui.receipts.wording import remarks
from reelier_tui.replay.events import Finished, Warned
from reelier_tui.replay.options import Options
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.running import (
    Runner,
    acknowledge,
    check_variables,
    check_write_scopes,
    count_questions,
    doubt,
)


def replay_all(files: Sequence[SkillFile], flags: Mapping[str, Any], *, for_diff: bool = False) -> list[RunRecord]:
    """Replay each skill in turn. One that cannot start gives an aborted record, unnumbered and not stored."""
    options, out = checked_options(files, flags), Printer()
    # Under the MCP SDK, pydantic would search every installed package for plugins. Servers do not inherit this.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    terminal = Terminal(out)
    quiet = flags["as_json"] or flags.get("output")

    async def replay_one(runner: Runner, file: SkillFile) -> Finished:
        if flags["acknowledge"]:
            acknowledge(file)
        _print_warnings(file)
        replay, printer = runner.replay(file, options), RunPrinter(out, file, options.writes)
        terminal.on_stop = replay.cancel
        if not quiet:
            printer.heading()
        async with aclosing(replay.events()) as events:
            async for event in events:
                if isinstance(event, Warned):
                    Printer(sys.stderr).line(("warning: ", "yellow"), one_line(event.text, 600))
                elif not quiet:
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
                with_skill_path(error, file, len(files))
                if not for_diff:
                    print_error(error)
                now = datetime.now(UTC)
                records.append(RunRecord(file.name, now, now, Status.ABORTED, (), reason=error_text(error)))
                continue
            records.append(finished.record)
            _print_missing_columns(file, finished)
            if flags["as_json"] and not for_diff:
                out.json(finished.record.to_json())
            elif flags.get("output"):
                _print_outputs(file, finished, flags["output"])
            elif not quiet:
                if finished.bodies.masked:
                    _note_masks(file, finished)
                _note_questions(out, file)
                if (unsure := doubt(file)) and unsure not in finished.record.reason:
                    out.line((f"Writes are held: {unsure}. Look, then run with --acknowledge.", "yellow"))
        return records

    return terminal.run(files[0].project, work)


def checked_options(files: Sequence[SkillFile], flags: Mapping[str, Any]) -> Options:
    options = options_from(flags)
    if not any(file.error for file in files):
        check_variables(files, list(options.variables))
        check_write_scopes(files, options)
    return options


def with_skill_path(error: ReelierError, file: SkillFile, count: int) -> ReelierError:
    return error.at(path=file.project.shown(file.path) if error.line or count > 1 else None)


def _print_warnings(file: SkillFile) -> None:
    for line, text in file.skill.warnings:
        Printer(sys.stderr).line(("warning: ", "yellow"), one_line(f"{skill_location(file)}:{line}: {text}", 600))


def _print_missing_columns(file: SkillFile, finished: Finished) -> None:
    if finished.bodies.outputs:
        from reelier_tui.workspace.outputs import missing_columns

        for text in missing_columns(file.skill, finished.bodies):
            Printer(sys.stderr).line(("warning: ", "yellow"), one_line(f"{skill_location(file)}: {text}", 600))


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
    for remark in remarks(record) if record.partial else ():
        Printer(sys.stderr).line((remark, "dim"))
    # After a failure, the last result is the failure's and not the job's.
    if record.passed or finished.bodies.outputs:
        Printer().write(formatted(outputs_of(file.skill, finished.bodies), file.skill, form))
        _note_masks(file, finished)


def _note_masks(file: SkillFile, finished: Finished) -> None:
    from reelier_tui.workspace.outputs import mask_notice

    if notice := mask_notice(file.skill, finished.bodies):
        Printer(sys.stderr).line(("note: ", "yellow"), one_line(notice, 600))
