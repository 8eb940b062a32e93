"""`reelier check`."""

from collections.abc import Sequence
from pathlib import Path

import click

from reelier_tui.base.text import one_line, plural
from reelier_tui.cli.flags import complete_skill
from reelier_tui.cli.printing import NO_SKILLS_YET, Printer, indented, json_option, print_numbered
from reelier_tui.workspace.library import find_skills
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.summaries import check_summary, project_summaries


@click.command("check")
@click.argument("skills", nargs=-1, metavar="[SKILL…]", shell_complete=complete_skill)
@json_option
def command(skills: Sequence[str], as_json: bool) -> int:
    """Report errors, warnings and open questions, calling nothing. Exits 2 if a file is broken."""
    project, out = Project(Path.cwd()), Printer()
    if skills:
        checked = [check_summary(file) for file in find_skills(project, skills)]
    else:
        checked = project_summaries(project, checked=True)
    if as_json:
        out.json({"skills": checked})
    elif not checked:
        out.line(NO_SKILLS_YET)
    for skill in () if as_json else checked:
        if skill["errors"]:
            out.line(("✗ ", "red"), *map(indented, skill["errors"]))
            continue
        state = ("? ", "yellow") if skill["questions"] else ("! ", "yellow") if skill["warnings"] else ("✓ ", "green")
        counts = {"step": skill["steps"], "warning": len(skill["warnings"]), "open question": len(skill["questions"])}
        counted = ", ".join(plural(count, word) for word, count in counts.items() if count)
        out.line(state, one_line(skill["path"], 1000), (f"  {counted}", "dim"))
        for warning in skill["warnings"]:
            out.line("    ", ("warning: ", "yellow"), one_line(warning, 1500))
        print_numbered(out, skill["questions"], "    ")
    return 2 if any(skill["errors"] for skill in checked) else 0
