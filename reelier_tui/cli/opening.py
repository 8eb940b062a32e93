"""`reelier [PATH]`."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.cli.flags import as_of_option, options_from, project_from, server_options, trust_option
from reelier_tui.cli.printing import show_defect
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project


@click.command("open")
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option("--var", multiple=True, metavar="NAME=VALUE", help="Give an input.")
@server_options
@trust_option
@as_of_option
def open_command(path: str | None, **flags: Any) -> int:
    """Open the workbench on a project, a skill or a transcript."""
    project = project_from(flags)
    place = project.absolute(path or ".")
    project = replace(project, mcp_configs=tuple(map(project.absolute, project.mcp_configs)))
    if place.is_dir():
        return open_workbench(replace(project, cwd=place), flags)
    if place.suffix.lower() != ".md" and (place.exists() or os.path.exists(str(place).rpartition("#")[0])):
        from reelier_tui.transcripts.read import identify

        if place.exists():
            identify(place)
        return open_workbench(project, flags, transcript=str(place))
    return open_workbench(project, flags, skill=find_skill(project, path or "").path)


def need_terminal(remedy: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise ReelierError("the workbench needs a terminal", remedy=remedy)


def open_workbench(project: Project, flags: Mapping[str, Any], **start: Any) -> int:
    options = options_from(flags)
    need_terminal("reelier --help lists the commands that do not.")
    from reelier_tui.tui.app import Workbench
    from reelier_tui.tui.launch import launch

    launch(app := Workbench(project, options, **start))
    for defect in app.defects:
        show_defect(defect)
    return app.return_code or 0
