"""`reelier freeze`."""

from pathlib import Path

import click

from reelier_tui.base.text import one_line
from reelier_tui.cli.flags import skill_argument
from reelier_tui.cli.printing import Printer
from reelier_tui.workspace import comparing
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settling import baseline_edits
from reelier_tui.workspace.sidecars import baseline_path


@click.command("freeze")
@skill_argument
@click.option("--merge", is_flag=True, help="Keep the baseline, and learn from the run which fields are optional.")
def command(skill: str, merge: bool) -> int:
    """Make the latest whole, passing run the baseline."""
    file = find_skill(Project(Path.cwd()), skill)
    record = baseline_edits.run_to_freeze(file)
    proposal = baseline_edits.freezing(file, record, merge=merge)
    proposal.save()
    out, place = Printer(), one_line(file.project.shown(baseline_path(file)), 4000)
    out.line(f"Run {record.number} is {'merged into' if merge else 'now'} the baseline, {place}.")
    for entry in proposal.accepted:
        for what in [f"{change.path} {change.what}" for change in entry.changes] or [entry.why]:
            out.line((one_line(f"No longer drift in step {entry.n}: {what}.", 600), "yellow"))
    if not proposal.accepted:
        out.line("Nothing had drifted.")
    for sentence in proposal.learned:
        out.line(one_line(sentence, 600))
    for warning in proposal.warnings:
        out.line((one_line(warning, 600), "yellow"))
    if (latest := next(comparing.runs_of(file), None)) and latest.id != record.id:
        out.line((comparing.why_passed_over(latest), "yellow"))
    return 0
