"""`reelier push`."""

from pathlib import Path

import click

from reelier_tui.cli.flags import PATH, skill_argument
from reelier_tui.cli.printing import Printer
from reelier_tui.receipts.ledger import PushKind
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.sharing import publish, push


@click.command("push")
@skill_argument
@click.option("--share", is_flag=True, help="Ask the ledger for a public link.")
@click.option("--to", type=PATH, metavar="DIR", help="Write the latest receipt as a page, and send nothing.")
@click.option("--dry-run", is_flag=True, help="Show exactly what would leave the machine.")
def command(skill: str, share: bool, to: Path | None, dry_run: bool) -> int:
    """Share a skill's signed receipts. They hold no response bodies, and no values that checks saw."""
    if share and to:
        raise click.UsageError("--share asks a ledger for a link, and --to sends nothing. Give one of them.")
    project, out = Project(Path.cwd()), Printer()
    file = find_skill(project, skill)
    if to:
        for path, text in publish(file, to, dry_run=dry_run).items():
            out.line(("would write " if dry_run else "wrote ", "dim"), project.shown(path))
            if dry_run:
                out.line(text)
        return 0
    kinds = set()
    for pushed in push(file, share=share, dry_run=dry_run):
        kinds.add(pushed.kind)
        out.line((pushed.message, "red" if pushed.kind == PushKind.REJECTED else ""), "  ", (pushed.link, "bold"))
        if dry_run:
            out.line((f"POST {pushed.url}\n", "dim"), pushed.body)
    if not kinds:
        advice = " A link comes only with a run as it is sent: replay, then push --share." if share else ""
        out.line(f"The ledger has every run already.{advice}")
    return 1 if PushKind.REJECTED in kinds else 0
