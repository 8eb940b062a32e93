"""`reelier from-session` and `reelier resolve`."""

import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json
from reelier_tui.cli.flags import PATH, project_from, server_options, skill_argument, together, trust_option
from reelier_tui.cli.printing import STYLES, Part, Printer, json_option
from reelier_tui.skill.model import Effect
from reelier_tui.transcripts.read import AGENTS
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
@click.option("--out", "-o", type=PATH, metavar="FILE", help="Where to write it.")
@click.option("--force", is_flag=True, help="Replace a skill that is there.")
@click.option("--agent", type=click.Choice(AGENTS), help="Read the file as this agent's.")
@click.option("--task", type=int, metavar="K", help="Compile only the calls that followed the K-th prompt.")
@click.option("--update", metavar="SKILL", help="Replace only the steps of this skill that changed.")
@click.option("--dry-run", is_flag=True, help="With --update, show the diff and save nothing.")
@_answer_options
@json_option
def from_session_command(file: str, name: str | None, out: Path | None, task: int | None, **flags: Any) -> int:
    """Compile a transcript, trace or HAR file into a skill, and print its open questions."""
    if (flags["update"] and (name or out)) or (flags["dry_run"] and not flags["update"]):
        raise click.UsageError("--update goes with neither --name nor --out, and --dry-run only with --update.")
    project, printer = project_from(flags), Printer()
    recording = read_session(project, file, flags["agent"])
    if flags["update"]:
        review = Review(find_skill(project, flags["update"]))
        updated = propose_update(review, recording, task=task)
        lines = text_changes(review.skill, updated.skill, context=1)
        if not flags["dry_run"]:
            apply_update(review, updated)
            _answer(review, flags)
        summary = compiled_summary(review.file, (), updated.changes)
        if flags["as_json"]:
            printer.json(summary | {"diff": lines})
        else:
            _print_update(printer, review.file, summary, lines, saved=not flags["dry_run"])
        return 0
    skill, compiled = compile_session(project, recording, name=name, out=out, task=task, force=flags["force"])
    if skill and (flags["accept"] or flags["probe"]):
        skill = _answer(Review(skill), flags)
    summary = compiled_summary(skill, compiled.left_out, compiled.notes)
    if flags["as_json"]:
        printer.json(summary)
    else:
        _print_compiled(printer, skill, summary)
    return 0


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
    file = _answer(review, flags)
    if flags["as_json"]:
        printer.json({"skills": [skill_summary(file)]})
    else:
        _print_diff(printer, text_changes(before, file.skill))
        _print_questions(printer, file, skill_summary(file)["questions"])
    return 0


def _answer(review: Review, flags: Mapping[str, Any]) -> SkillFile:
    """The servers are asked first, since a step that turns out to be a read can get other suggestions."""
    try:
        if flags["probe"] and (steps := review.unknown_effects):
            from reelier_tui.cli.terminal import Terminal

            file = review.file
            review.settle(Terminal().run(file.project, lambda r: r.annotations(file, steps, trust=flags["trust"])))
    finally:
        if flags["accept"]:
            review.accept_all()
    return review.file


def _print_compiled(out: Printer, file: SkillFile | None, summary: Mapping[str, Json]) -> None:
    if file:
        place = file.project.shown(file.path)
        out.line(("Wrote ", "bold green"), place, (f"  {plural(len(summary['steps']), 'step')}", "dim"))
        labels = [Effect(step["effect"]).label for step in summary["steps"]]
        rows: list[list[Part]] = [
            [
                str(step["n"]),
                (step["server"] or "", "dim"),
                one_line(step["tool"], 40),
                (label, STYLES[label]),
                step["title"],
            ]
            for step, label in zip(summary["steps"], labels, strict=True)
        ]
        out.columns(rows, "  ")
    else:
        out.line("Nothing in it can be replayed, so no skill was written.")
    if summary["left_out"]:
        out.line("\n", ("Left out", "bold"))
        tally: dict[tuple[str, str], int] = {}
        for one in summary["left_out"]:
            tally[one["tool"], one["reason"]] = tally.get((one["tool"], one["reason"]), 0) + 1
        out.columns(
            ([one_line(t, 40) + (f" ×{n}" if n > 1 else ""), (why, "dim")] for (t, why), n in tally.items()), "  "
        )
    for note in summary["notes"]:
        out.line(("note: ", "yellow"), note)
    if file:
        out.line()
        _print_questions(out, file, summary["questions"])


def _print_update(out: Printer, file: SkillFile, summary: Mapping[str, Json], lines: list[str], *, saved: bool) -> None:
    _print_diff(out, lines)
    for change in summary["notes"]:
        out.line(change)
    place = file.project.shown(file.path)
    out.line(f"{'Updated' if saved else 'Would update'} {place}." if lines else f"{place} needs no change.")
    if saved:
        _print_questions(out, file, summary["questions"])


def _print_diff(out: Printer, lines: list[str]) -> None:
    for line in lines:
        out.line((line, {"+": "green", "-": "red"}.get(line[:1], "dim")))


def _print_questions(out: Printer, file: SkillFile, questions: list[Json]) -> None:
    place = shlex.quote(file.project.shown(file.path))
    if not questions:
        out.line("No open questions. Replay it with: ", (f"reelier run {place}", "bold"))
        return
    out.line((plural(len(questions), "open question"), "bold yellow"))
    for question in questions:
        out.line("  ", one_line(question["text"], 500))
    out.line("Answer them with: ", (f"reelier resolve {place}", "bold"))
