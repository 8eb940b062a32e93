"""Answering and printing a skill's open questions, for `from-session` and `resolve`."""

from collections.abc import Mapping
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.cli.flags import combine, server_options, trust_option
from reelier_tui.cli.printing import Printer, command_for, error_text, indented, print_error, print_numbered
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.review import Review

answer_options = combine(
    click.option("--accept", is_flag=True, help="Take each suggestion that has no rival. It never loosens an effect."),
    click.option("--probe", is_flag=True, help="Ask the servers about tools whose effect is unknown."),
    server_options,
    trust_option,
)


def answer_questions(review: Review, flags: Mapping[str, Any]) -> ReelierError | None:
    """Apply `--probe`, then `--accept`. Returns the error if the servers could not be asked.

    Probing goes first, because a step that turns out to be a read gets other suggestions.
    """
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


def conclude(summary: dict[str, Json], problem: ReelierError | None, flags: Mapping[str, Any]) -> int:
    """Print the JSON summary if it was asked for, and any error. Returns the exit code."""
    if flags["as_json"]:
        Printer().json(summary | ({"error": error_text(problem)} if problem else {}))
    if problem:
        print_error(problem)
    return 2 if problem else 0


def print_edit(out: Printer, lines: list[str]) -> None:
    for line in lines:
        out.line((indented(line), {"+": "green", "-": "red"}.get(line[:1], "dim")))


def print_questions(out: Printer, file: SkillFile, questions: list[Json]) -> None:
    if not questions:
        out.line("No open questions. Replay it with: ", (command_for("run", file), "bold"))
        return
    out.line((plural(len(questions), "open question"), "bold yellow"))
    print_numbered(out, questions, "  ")
    resolve = command_for("resolve", file)
    out.line("To answer in the workbench: ", (resolve, "bold"))
    out.line("To take answer A of question Q: ", (f"{resolve} --pick Q=A", "bold"))
