"""`reelier resolve`."""

import re
import sys
from collections.abc import Sequence
from typing import Any

import click

from reelier_tui.base.text import one_line
from reelier_tui.cli.flags import project_from, skill_argument
from reelier_tui.cli.printing import Printer, json_option
from reelier_tui.cli.questions import answer_options, answer_questions, conclude, print_edit, print_questions
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.masking import text_changes
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.summaries import skill_summary


def _read_picks(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> list[tuple[int, int]]:
    picks = []
    for text in given:
        if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*=\s*([0-9]{1,9})\s*", text)):
            raise click.BadParameter(f"{one_line(text, 40)!r} is not two numbers, such as 1=2.")
        picks.append((int(match[1]), int(match[2])))
    return picks


def _take(review: Review, picks: Sequence[tuple[int, int]], *, trust: bool) -> None:
    from reelier_tui.cli.terminal import Terminal
    from reelier_tui.workspace.picks import take_picks

    file = review.file
    Terminal().run(
        file.project,
        lambda runner: take_picks(review, picks, lambda steps: runner.annotations(file, steps, trust=trust)),
    )


@click.command("resolve")
@skill_argument
@click.option(
    "--pick", "picks", multiple=True, metavar="Q=A", callback=_read_picks, help="Take answer A of question Q."
)
@click.option("--undo", is_flag=True, help="Undo the last answer, or other edit that Reelier made.")
@answer_options
@json_option
def command(skill: str, picks: Sequence[tuple[int, int]], undo: bool, **flags: Any) -> int:
    """Answer a skill's open questions: in the workbench, or with --pick, --accept and --probe."""
    answering = bool(picks or flags["accept"] or flags["probe"])
    if undo and answering:
        raise click.UsageError("--undo goes with none of --pick, --accept and --probe.")
    review, printer = Review(find_skill(project_from(flags), skill)), Printer()
    before = review.skill
    if not (answering or undo or flags["as_json"]) and printer.is_terminal and sys.stdin.isatty():
        from reelier_tui.cli.workbench import open_workbench

        return open_workbench(review.file.project, flags, skill=review.file.path)
    if undo:
        label = review.undo_logged()
        if not flags["as_json"]:
            printer.line("Undone: ", one_line(label, 500))
    if picks:
        _take(review, picks, trust=flags["trust"])
    problem = answer_questions(review, flags)
    summary = skill_summary(review.file)
    if not flags["as_json"]:
        print_edit(printer, lines := text_changes(before, review.skill))
        if flags["accept"] and summary["questions"] and not lines:
            printer.line("Nothing was changed: what is left needs your choice.")
        print_questions(printer, review.file, summary["questions"])
    return conclude({"skills": [summary]}, problem, flags)
