"""`reelier from-session` and `reelier resolve`."""

import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json
from reelier_tui.cli.flags import PATH, project_from, server_options, skill_argument, together, trust_option
from reelier_tui.cli.printing import (
    STYLES,
    Part,
    Printer,
    command_for,
    complain,
    error_text,
    indented,
    json_option,
    place_of,
)
from reelier_tui.skill.model import SUFFIX, Effect
from reelier_tui.transcripts.read import COMPILABLE
from reelier_tui.workspace.compiling import apply_update, compile_session, propose_update
from reelier_tui.workspace.library import SkillFile, find_skill
from reelier_tui.workspace.review import Review, text_changes
from reelier_tui.workspace.sessions import read_session
from reelier_tui.workspace.summaries import compiled_summary, skill_summary

_answer_options = together(
    click.option("--accept", is_flag=True, help="Take each suggestion that has no rival. It never loosens an effect."),
    click.option("--probe", is_flag=True, help="Ask the servers about tools whose effect is unknown."),
    server_options,
    trust_option,
)


@click.command("from-session")
@click.argument("file", type=click.Path(readable=False))
@click.option("--name", help="The skill's name.")
@click.option("--out", "-o", type=PATH, metavar="FILE", help="The file or the folder to write it to.")
@click.option("--force", is_flag=True, help="Replace a skill that is there.")
@click.option("--agent", type=click.Choice(COMPILABLE), help="Read the file as this agent's.")
@click.option("--task", type=int, metavar="K", help="Compile only the calls that followed the K-th prompt.")
@click.option("--update", metavar="SKILL", help="Replace only the steps of this skill that changed.")
@click.option("--dry-run", is_flag=True, help="With --update, show the diff and save nothing.")
@_answer_options
@json_option
def from_session_command(file: str, name: str | None, out: Path | None, task: int | None, **flags: Any) -> int:
    """Compile a transcript, trace or HAR file into a skill, and print its open questions."""
    if flags["update"] and (name or out or flags["force"]):
        raise click.UsageError("--update goes with none of --name, --out and --force.")
    if flags["dry_run"] and not flags["update"]:
        raise click.UsageError("--dry-run goes only with --update.")
    project, printer = project_from(flags), Printer()
    recording, problem = read_session(project, file, flags["agent"]), None
    if flags["update"]:
        review = Review(find_skill(project, flags["update"]))
        updated = propose_update(review, recording, task=task)
        lines = text_changes(review.skill, updated.skill, context=1)
        if not flags["dry_run"]:
            apply_update(review, updated)
            problem = _answer(review, flags)
        summary = compiled_summary(review.file, (), updated.changes) | {"diff": lines}
        if not flags["as_json"]:
            _print_update(printer, review.file, summary, saved=not flags["dry_run"])
        return _conclude(summary, problem, flags)
    skill, compiled = compile_session(project, recording, name=name, out=out, task=task, force=flags["force"])
    if skill and (flags["accept"] or flags["probe"]):
        problem = _answer(review := Review(skill), flags)
        skill = review.file
    summary = compiled_summary(skill, compiled.left_out, compiled.notes)
    if not flags["as_json"]:
        _print_compiled(printer, skill, summary)
    return _conclude(summary, problem, flags)


@click.command("resolve")
@skill_argument
@_answer_options
@json_option
def resolve_command(skill: str, **flags: Any) -> int:
    """Answer a skill's open questions: in the workbench, or with --accept and --probe."""
    review, printer = Review(find_skill(project_from(flags), skill)), Printer()
    before = review.skill
    if not (flags["accept"] or flags["probe"] or flags["as_json"]) and printer.is_terminal and sys.stdin.isatty():
        from reelier_tui.cli.opening import open_workbench

        return open_workbench(review.file.project, flags, skill=review.file.path)
    problem = _answer(review, flags)
    summary = skill_summary(review.file)
    if not flags["as_json"]:
        _print_diff(printer, lines := text_changes(before, review.skill))
        if flags["accept"] and summary["questions"] and not lines:
            printer.line("Nothing was changed: what is left needs your choice.")
        _print_questions(printer, review.file, summary["questions"])
    return _conclude({"skills": [summary]}, problem, flags)


def _answer(review: Review, flags: Mapping[str, Any]) -> ReelierError | None:
    """Returns why the servers could not be asked. They go first: a step found to be a read gets other suggestions."""
    problem = None
    try:
        if flags["probe"] and (steps := review.unknown_effects):
            from reelier_tui.cli.terminal import Terminal

            file = review.file
            review.settle(Terminal().run(file.project, lambda r: r.annotations(file, steps, trust=flags["trust"])))
    except ReelierError as error:
        again = command_for("resolve", review.file)
        problem = ReelierError(f"the servers were not asked: {error}\nThe skill is saved. Try again: {again} --probe")
    if flags["accept"]:
        review.accept_all()
    return problem


def _conclude(summary: dict[str, Json], problem: ReelierError | None, flags: Mapping[str, Any]) -> int:
    if flags["as_json"]:
        Printer().json(summary | ({"error": error_text(problem)} if problem else {}))
    if problem:
        complain(problem)
    return 2 if problem else 0


def _print_compiled(out: Printer, file: SkillFile | None, summary: Mapping[str, Json]) -> None:
    if file:
        out.line(("Wrote ", "bold green"), place_of(file), (f"  {plural(len(summary['steps']), 'step')}", "dim"))
        labels = [Effect(step["effect"]).label for step in summary["steps"]]
        rows: list[list[Part]] = [
            [
                str(step["n"]),
                (one_line(step["server"] or "", 40), "dim"),
                one_line(step["tool"], 40),
                (label, STYLES[label]),
                one_line(step["title"]),
            ]
            for step, label in zip(summary["steps"], labels, strict=True)
        ]
        out.columns(rows, "  ")
    else:
        out.line("Nothing in it can be replayed, so no skill was written.")
    if summary["left_out"]:
        out.line("\n", ("Left out", "bold"))
        tally = Counter((one_line(one["tool"], 40), one_line(one["reason"])) for one in summary["left_out"])
        out.columns(([t + (f" ×{n}" if n > 1 else ""), (why, "dim")] for (t, why), n in tally.items()), "  ")
    for note in summary["notes"]:
        out.line(("note: ", "yellow"), one_line(note, 600))
    if file and not file.path.name.endswith(SUFFIX):
        out.line(("note: ", "yellow"), f"only files named *{SUFFIX} are listed and found by name")
    if file:
        out.line()
        _print_questions(out, file, summary["questions"])


def _print_update(out: Printer, file: SkillFile, summary: Mapping[str, Json], *, saved: bool) -> None:
    _print_diff(out, lines := summary["diff"])
    for change in summary["notes"]:
        out.line(one_line(change, 600))
    place = place_of(file)
    out.line(f"{'Updated' if saved else 'Would update'} {place}." if lines else f"No step of {place} changes.")
    if saved:
        out.line(("The transcript is now its recording and its baseline.", "dim"))
        _print_questions(out, file, summary["questions"])


def _print_diff(out: Printer, lines: list[str]) -> None:
    for line in lines:
        out.line((indented(line), {"+": "green", "-": "red"}.get(line[:1], "dim")))


def _print_questions(out: Printer, file: SkillFile, questions: list[Json]) -> None:
    if not questions:
        out.line("No open questions. Replay it with: ", (command_for("run", file), "bold"))
        return
    out.line((plural(len(questions), "open question"), "bold yellow"))
    for question in questions:
        out.line("  ", one_line(question["text"], 500))
    out.line("To answer in the workbench: ", (command_for("resolve", file), "bold"))
