"""`reelier demo`."""

import sys

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.cli.diff_report import print_report
from reelier_tui.cli.printing import Printer
from reelier_tui.cli.run_report import RunPrinter
from reelier_tui.cli.terminal import Terminal
from reelier_tui.cli.workbench import RECORDING_DEMO, need_terminal, open_demo
from reelier_tui.demo.finish import compile_job, finish
from reelier_tui.demo.project import Demo, scratch_project
from reelier_tui.replay.options import Options
from reelier_tui.workspace.comparing import diff
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.running import Runner
from reelier_tui.workspace.sessions import all_sessions


@click.command("demo")
@click.option("--headless", is_flag=True, help="Print the whole loop, and open no workbench.")
def command(headless: bool) -> int:
    """Try Reelier on a scratch project with live local servers. It needs no network, and leaves nothing behind."""
    if not headless:
        need_terminal("reelier demo --headless needs none.")
        return open_demo()
    status = Printer(sys.stderr)
    status.status_line(RECORDING_DEMO)
    with scratch_project() as demo:
        status.erase()
        Terminal().run(demo.project, lambda runner: _tour(demo, runner))
    return 0


async def _tour(demo: Demo, runner: Runner) -> None:
    out = Printer()

    def chapter(title: str, text: str) -> None:
        out.line("\n", (f"── {title} ", "bold cyan"), (text, "dim"))

    async def replay(file: SkillFile, *, drifts: bool) -> None:
        printer = RunPrinter(out, file)
        async for event in runner.replay(file, Options()).events():
            printer.show(event)
        out.line()
        print_report(out, report := diff(file), full=False, after_run=True)
        if bool(report.drifted) != drifts:
            raise ReelierError("the demo did not go as it should", remedy="The receipt above says why.")

    chapter("Scan", "The transcripts are scripted: their calls were real, and no model took part.")
    out.columns([s.agent, plural(s.replayable, "call"), s.title] for s in all_sessions(demo.project))
    review = compile_job(demo, "morning-triage")
    chapter("Compile", f"{plural(len(review.skill.steps), 'step')}, and the compiler's questions.")
    for question in review.questions:
        out.line(("? ", "yellow"), question.text)
        out.line((f"  → {question.answers[0].label}", "green"))
    file = finish(review).file
    chapter("Replay", "With those answers, and the tickets as its output. It is read-only, so the write is skipped.")
    await replay(file, drifts=False)
    chapter("Tomorrow", demo.advance_day())
    await replay(file, drifts=False)
    chapter("Break", demo.toggle_break())
    await replay(file, drifts=True)
