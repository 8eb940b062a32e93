"""`reelier from-session`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import Json
from reelier_tui.cli.flags import PATH, project_from, shell_option
from reelier_tui.cli.printing import STYLES, Part, Printer, json_option, skill_location
from reelier_tui.cli.questions import answer_options, answer_questions, conclude, print_edit, print_questions
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.skill.model import SUFFIX, Effect
from reelier_tui.transcripts.hosts import only_hosts
from reelier_tui.transcripts.read import COMPILABLE
from reelier_tui.workspace.compiling import apply_update, compile_session, propose_update
from reelier_tui.workspace.library import SkillFile, find_skill
from reelier_tui.workspace.masking import text_changes
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.sessions import read_session
from reelier_tui.workspace.summaries import compiled_summary


@click.command("from-session")
@click.argument("file", type=click.Path(readable=False))
@click.option("--name", help="The skill's name.")
@click.option("--out", "-o", type=PATH, metavar="FILE", help="The file or the folder to write it to.")
@click.option("--force", is_flag=True, help="Replace a skill that is there.")
@click.option("--agent", type=click.Choice(COMPILABLE), help="Read the file as this agent's.")
@click.option("--task", type=int, metavar="K", help="Compile only the calls that followed the K-th prompt.")
@click.option("--host", "hosts", multiple=True, help="Leave out the HTTP requests to other hosts.")
@click.option("--update", metavar="SKILL", help="Replace only the steps of this skill that changed.")
@click.option("--dry-run", is_flag=True, help="With --update, show the diff and save nothing.")
@shell_option
@answer_options
@json_option
def command(file: str, name: str | None, out: Path | None, task: int | None, **flags: Any) -> int:
    """Compile a transcript, trace or HAR file into a skill, and print its open questions."""
    if flags["update"] and (name or out or flags["force"]):
        raise click.UsageError("--update goes with none of --name, --out and --force.")
    if flags["dry_run"] and not flags["update"]:
        raise click.UsageError("--dry-run goes only with --update.")
    project, printer = replace(project_from(flags), from_shell=flags["from_shell"]), Printer()
    recording, problem = read_session(project, file, flags["agent"]), None
    if flags["hosts"]:
        recording = only_hosts(recording, flags["hosts"])
    if flags["update"]:
        review = Review(find_skill(project, flags["update"]))
        updated = propose_update(review, recording, task=task)
        lines = text_changes(review.skill, updated.skill, context=1)
        if not flags["dry_run"]:
            apply_update(review, updated)
            problem = answer_questions(review, flags)
        summary = compiled_summary(review.file, (), updated.changes) | {"diff": lines}
        if not flags["as_json"]:
            _print_update(printer, review.file, summary, saved=not flags["dry_run"])
        return conclude(summary, problem, flags)
    skill, compiled = compile_session(project, recording, name=name, out=out, task=task, force=flags["force"])
    evidence: Evidence | None = compiled.evidence
    if skill and (flags["accept"] or flags["probe"]):
        problem = answer_questions(review := Review(skill), flags)
        skill, evidence = review.file, review.evidence
    summary = compiled_summary(skill, compiled.left_out, compiled.notes, evidence)
    if not flags["as_json"]:
        _print_compiled(printer, skill, summary)
    return conclude(summary, problem, flags)


def _print_compiled(out: Printer, file: SkillFile | None, summary: Mapping[str, Json]) -> None:
    if file:
        out.line(("Wrote ", "bold green"), skill_location(file), (f"  {plural(len(summary['steps']), 'step')}", "dim"))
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
        print_questions(out, file, summary["questions"])


def _print_update(out: Printer, file: SkillFile, summary: Mapping[str, Json], *, saved: bool) -> None:
    print_edit(out, lines := summary["diff"])
    for change in summary["notes"]:
        out.line(one_line(change, 600))
    place = skill_location(file)
    out.line(f"{'Updated' if saved else 'Would update'} {place}." if lines else f"No step of {place} changes.")
    if saved:
        out.line(("The transcript is now its recording and its baseline.", "dim"))
        print_questions(out, file, summary["questions"])
