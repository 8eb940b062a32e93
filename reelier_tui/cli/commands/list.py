"""`reelier list`."""

from collections.abc import Sequence
from pathlib import Path

import click

from reelier_tui.base.text import one_line, plural
from reelier_tui.cli.printing import NO_SKILLS_YET, Part, Printer, json_option
from reelier_tui.workspace.library import all_skills, best_matches
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.summaries import project_summaries, skill_summary


@click.command("list")
@click.argument("words", nargs=-1)
@json_option
def command(words: Sequence[str], as_json: bool) -> int:
    """Find the project's skills, best match first: the check to make before doing a task by hand."""
    project, out = Project(Path.cwd()), Printer()
    if words:
        skills = [skill_summary(file) for file in best_matches(all_skills(project), " ".join(words))]
    else:
        skills = project_summaries(project)
    if as_json:
        out.json({"skills": skills})
    elif not skills:
        out.line("No skill matches." if words else NO_SKILLS_YET)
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
