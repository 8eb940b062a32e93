"""`reelier resolve`."""

import sys
from typing import Any

import click

from reelier_tui.cli.flags import project_from, skill_argument
from reelier_tui.cli.printing import Printer, json_option
from reelier_tui.cli.questions import answer_options, answer_questions, conclude, print_edit, print_questions
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.review import Review, text_changes
from reelier_tui.workspace.summaries import skill_summary


@click.command("resolve")
@skill_argument
@answer_options
@json_option
def command(skill: str, **flags: Any) -> int:
    """Answer a skill's open questions: in the workbench, or with --accept and --probe."""
    review, printer = Review(find_skill(project_from(flags), skill)), Printer()
    before = review.skill
    if not (flags["accept"] or flags["probe"] or flags["as_json"]) and printer.is_terminal and sys.stdin.isatty():
        from reelier_tui.cli.workbench import open_workbench

        return open_workbench(review.file.project, flags, skill=review.file.path)
    problem = answer_questions(review, flags)
    summary = skill_summary(review.file)
    if not flags["as_json"]:
        print_edit(printer, lines := text_changes(before, review.skill))
        if flags["accept"] and summary["questions"] and not lines:
            printer.line("Nothing was changed: what is left needs your choice.")
        print_questions(printer, review.file, summary["questions"])
    return conclude({"skills": [summary]}, problem, flags)
