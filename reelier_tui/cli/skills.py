"""`reelier list` and `reelier check`."""

from collections.abc import Sequence
from pathlib import Path

import click

from reelier_tui.base.text import one_line, plural
from reelier_tui.cli.flags import complete_skill
from reelier_tui.cli.printing import Part, Printer, indented, json_option
from reelier_tui.workspace.library import all_skills, best_matches, find_skills
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.summaries import skill_summary

_NONE_YET = "This project has no skills. reelier scan lists transcripts to compile, and reelier demo shows how."


@click.command("list")
@click.argument("words", nargs=-1)
@json_option
def list_command(words: Sequence[str], as_json: bool) -> int:
    """Find the project's skills, best match first: the check to make before doing a task by hand."""
    out = Printer()
    skills = [skill_summary(file) for file in best_matches(all_skills(Project(Path.cwd())), " ".join(words))]
    if as_json:
        out.json({"skills": skills})
    elif not skills:
        out.line("No skill matches." if words else _NONE_YET)
    else:
        rows: list[list[Part]] = []
        for skill in skills:
            asked = plural(len(skill["questions"]), "question") if skill["questions"] else ""
            state = ("broken", "red") if skill["errors"] else (asked, "yellow")
            about = skill["errors"][0] if skill["errors"] else skill["description"]
            size = "" if skill["errors"] else plural(skill["steps"], "step")
            rows.append([(one_line(skill["name"], 40), "bold"), size, state, (skill["path"], "dim"), one_line(about)])
        out.columns(rows)
    return 0


@click.command("check")
@click.argument("skills", nargs=-1, metavar="[SKILL…]", shell_complete=complete_skill)
@json_option
def check_command(skills: Sequence[str], as_json: bool) -> int:
    """Report errors and open questions, calling nothing. Exits 2 if a file is broken."""
    project, out = Project(Path.cwd()), Printer()
    checked = [skill_summary(file) for file in (find_skills(project, skills) if skills else all_skills(project))]
    if as_json:
        out.json({"skills": checked})
    elif not checked:
        out.line(_NONE_YET)
    for skill in () if as_json else checked:
        if skill["errors"]:
            out.line(("✗ ", "red"), *map(indented, skill["errors"]))
            continue
        state = ("? ", "yellow") if skill["questions"] else ("✓ ", "green")
        asked = f", {plural(len(skill['questions']), 'open question')}" if skill["questions"] else ""
        out.line(state, one_line(skill["path"], 1000), (f"  {plural(skill['steps'], 'step')}{asked}", "dim"))
        for question in skill["questions"]:
            out.line("    ", one_line(question["text"], 500))
    return 2 if any(skill["errors"] for skill in checked) else 0
