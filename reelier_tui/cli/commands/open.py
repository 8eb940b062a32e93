"""`reelier open`."""

import os
from dataclasses import replace
from typing import Any

import click

from reelier_tui.cli.flags import as_of_option, project_from, server_options, trust_option
from reelier_tui.cli.workbench import open_workbench


@click.command("open")
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option("--var", multiple=True, metavar="NAME=VALUE", help="Give an input.")
@server_options
@trust_option
@as_of_option
def command(path: str | None, **flags: Any) -> int:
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
    from reelier_tui.workspace.library import find_skill

    return open_workbench(project, flags, skill=find_skill(project, path or "").path)
