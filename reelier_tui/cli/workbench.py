"""Starts the workbench, for the commands that open it."""

import sys
from collections.abc import Mapping
from typing import Any

from reelier_tui.base.errors import ReelierError
from reelier_tui.cli.flags import options_from
from reelier_tui.cli.printing import Printer, print_crash
from reelier_tui.workspace.project import Project

RECORDING_DEMO = "… recording three jobs against the demo's servers"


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
    return open_demo() if app.wants_demo else app.return_code or 0


def open_demo() -> int:
    from reelier_tui.demo.finish import JOBS, compile_job, finish
    from reelier_tui.demo.guide import GUIDE
    from reelier_tui.demo.project import scratch_project

    status = Printer(sys.stderr)
    status.status_line(RECORDING_DEMO)
    with scratch_project() as demo:
        for name in JOBS:
            finish(compile_job(demo, name))
        status.erase()
        extras = {"Advance a day": demo.advance_day, "Break the API, or mend it": demo.toggle_break}
        return open_workbench(demo.project, {}, extras=extras, guide=GUIDE)
