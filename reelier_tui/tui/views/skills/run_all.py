"""Replaying several skills from the table: the questions before, the progress in the rows, and the sum after."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from reelier_tui.base.text import plural
from reelier_tui.tui.prompts import Prompts
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.skills.table import SkillTable
from reelier_tui.tui.widgets.dialogs import Choose
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.batch import Batch
from reelier_tui.workspace.health import Condition
from reelier_tui.workspace.library import SkillFile


async def prepare(shell: Shell, files: Sequence[SkillFile]) -> Batch | None:
    """Ask about writes, and then about grants, where there are any. None if the person backs out."""
    batch = Batch(shell.runner, shell.state.options_for)
    if writers := await in_thread(lambda: batch.writers(files)):
        options: list[Line] = [
            [(file.name, "bold"), "  ", (", ".join(dict.fromkeys(step.tool for step in steps)), "warn")]
            for file, steps in writers
        ]
        lines = [["Writes are on. Tick each skill that may send its writes. The others only read."]]
        ticked = await shell.ask(Choose(f"Run {plural(len(files), 'skill')}", options, lines, ticked=()))
        if ticked is None:
            return None
        batch.allow(writers[index] for index in ticked)
    await batch.ask(Prompts(shell.state, shell.ask), await in_thread(lambda: batch.lacking(files)))
    return batch


async def run_all(shell: Shell, table: SkillTable, batch: Batch, files: Sequence[SkillFile]) -> None:
    ran: list[Path] = []
    current = shell.state.current
    table.queued = {file.path for file in files}
    try:
        with shell.activity.track("run all") as work:
            work.total = len(files)
            for path in (file.path for file in files):
                table.queued.discard(path)
                if path.exists() and not shell.activity.of(path):
                    await _run(shell, table, batch, shell.state.open(path))
                    ran.append(path)
                work.done += 1
    except asyncio.CancelledError:
        if not shell.is_leaving:
            shell.tell(f"Cancelled after {len(ran):,} of {plural(len(files), 'skill')}.")
        raise
    else:
        _sum_up(shell, table, ran, lead=shell.state.current == current and table.has_focus and not shell.is_covered)
    finally:
        table.queued = set()
        if not shell.is_leaving:
            table.refill()
            shell.call_later(shell.update_chrome)


async def _run(shell: Shell, table: SkillTable, batch: Batch, file: SkillFile) -> None:
    with shell.activity.track(file.name, file.path) as work:

        def step_ended() -> None:
            work.done += 1

        work.total = 0 if file.error else len(file.skill.steps)
        if batch.may_write(file):
            work.cancel_when_writes_go_off()
        obstacle = await batch.run(file, step_ended)
        await shell.skill_watcher.read_again(file.path)
    if found := shell.state.skills.get(file.path):
        table.block(found, obstacle)


def _sum_up(shell: Shell, table: SkillTable, ran: Sequence[Path], *, lead: bool) -> None:
    """Say how they did. With `lead`, put the cursor on the worst."""
    skills = shell.state.skills
    states = {path: table.health(skills[path]).condition for path in ran if path in skills}
    counts = Counter(states.values())
    bad = [f"{counts[one]:,} {one.label.lower()}" for one in Condition if counts[one] and not one.is_healthy]
    reads = counts[Condition.READS_ONLY]
    good = f"{sum(one.is_healthy for one in states.values()):,} passed" + f" ({reads:,} without writes)" * bool(reads)
    said = f"Ran {plural(len(states), 'skill')}: {', '.join([*bad, good])}."
    table.refill()
    listed = [(states[path].rank, at) for at, found in enumerate(table.items) if (path := found.file.path) in states]
    if lead and bad and listed:
        table.select(min(listed)[1])
        # This message stands in place of the footer, which would name the key.
        if table.current and table.health(table.current).condition in (Condition.FAILED, Condition.DRIFTED):
            said += f" {shell.keymap.key('diff')} shows why."
    shell.tell(said, "warn" if bad or reads else "good")
