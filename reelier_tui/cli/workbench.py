"""Starts the workbench, for the commands that open it."""

import sys
from collections.abc import Mapping
from typing import Any

from reelier_tui.base.errors import ReelierError
from reelier_tui.cli.flags import options_from
from reelier_tui.cli.printing import print_crash
from reelier_tui.workspace.project import Project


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
        print_crash(defect)
    return app.return_code or 0
