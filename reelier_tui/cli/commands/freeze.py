"""`reelier freeze`."""

from pathlib import Path

import click

from reelier_tui.base.text import one_line
from reelier_tui.cli.flags import skill_argument
from reelier_tui.cli.printing import Printer
from reelier_tui.workspace import comparing
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sidecars import baseline_path


@click.command("freeze")
@skill_argument
@click.option("--merge", is_flag=True, help="Keep the baseline, and learn from the run which fields are optional.")
def command(skill: str, merge: bool) -> int:
    """Make the latest whole, passing run the baseline."""
    file = find_skill(Project(Path.cwd()), skill)
    record, notes = comparing.freeze(file, merge=merge)
    out, place = Printer(), one_line(file.project.shown(baseline_path(file)), 4000)
    out.line(f"Run {record.number} is {'merged into' if merge else 'now'} the baseline, {place}.")
    for note in notes:
        out.line((one_line(note, 600), "yellow"))
    if (latest := file.history.latest()) and latest.id != record.id:
        out.line((comparing.why_passed_over(latest), "yellow"))
    return 0
