"""What can be done with a transcript's picked calls: a new skill, an update of one, or a comparison."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.state import in_thread
from reelier_tui.tui.views.sessions.calls import CallRow, Opened
from reelier_tui.tui.widgets.dialogs import Ask, Choose, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace import compiling
from reelier_tui.workspace.comparing import diff_session
from reelier_tui.workspace.library import SkillFile

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench


async def compile_picked(app: "Workbench", opened: Opened, picked: Sequence[CallRow]) -> None:
    project, recording, ids = app.bench.project, opened.recording, _ids(picked)

    def check(name: str) -> list[Line]:
        path = project.shown(compiling.skill_path(project, name))
        if not name.strip() or compiling.skill_path(project, name).exists():
            raise ReelierError(
                f"{path} exists", remedy=f"Choose another name, or update it with {app.keymap.key('update')}."
            )
        return [[(f"Saves {path}", "dim")]]

    suggested = compiling.free_name(project, compiling.default_name(project, recording, _only_task(opened, picked)))
    lines = [[f"{plural(len(ids), 'call')} will become its steps."]]
    if not (name := await app.ask(Ask("Name the skill", lines, value=suggested, check=check))):
        return
    file, compiled = await in_thread(lambda: compiling.compile_session(project, recording, name=name, picked=ids))
    if file is None:
        raise ReelierError("nothing that is picked can be replayed, so no skill was written")
    await _review(app, file)
    if compiled.notes:
        await app.ask(Confirm(f"About {file.name}", [[note] for note in compiled.notes]))


async def update_from_picked(app: "Workbench", opened: Opened, picked: Sequence[CallRow]) -> None:
    ids = _ids(picked)
    if not (file := await _choose_skill(app, "Update which skill?", picked)):
        return
    review = app.bench.review(file)
    updated = await in_thread(lambda: compiling.propose_update(review, opened.recording, picked=ids))
    lines = [*([change] for change in updated.changes), [], *edit_lines(file.skill, updated.skill, context=1)]
    if updated.skill.text == file.skill.text:
        lines = [["No step changed. This transcript would become its recording and its baseline."]]
    if await app.ask(Confirm(f"Update {file.name}", lines, "update")):
        if review.skill.text != file.skill.text:
            raise ReelierError("the skill changed meanwhile, so it was not updated")
        compiling.apply_update(review, updated)
        await _review(app, review.file)


async def compare_with_skill(app: "Workbench", opened: Opened, picked: Sequence[CallRow]) -> None:
    if file := await _choose_skill(app, "Compare with which skill?", picked):
        report = await in_thread(lambda: diff_session(file, opened.recording, _only_task(opened, picked)))
        app.bench.current = file.path
        (await app.go("diff")).pin(report)


def _ids(picked: Sequence[CallRow]) -> set[str]:
    if not picked:
        raise ReelierError("no call is picked", remedy="Only MCP and HTTP calls that succeeded can be.")
    return {row.call.id for row in picked}


def _only_task(opened: Opened, picked: Sequence[CallRow]) -> int | None:
    tasks = {row.task for row in picked}
    return tasks.pop() if len(tasks) == 1 and len(opened.recording.tasks) > 1 else None


async def _choose_skill(app: "Workbench", question: str, picked: Sequence[CallRow]) -> SkillFile | None:
    """Those that share the most tools with the picked calls come first."""
    tools = {row.call.tool for row in picked}
    files = [found.file for found in app.bench.skills.values() if not found.file.error]
    if not files:
        raise ReelierError("this project has no skill yet")
    files.sort(key=lambda file: (-len(tools & {step.tool for step in file.skill.steps}), file.name))
    chosen = await app.ask(Choose(question, [[file.name, (f"  {file.id.path}", "dim")] for file in files]))
    return app.bench.open(files[chosen[0]].path) if chosen else None


async def _review(app: "Workbench", file: SkillFile) -> None:
    app.bench.current = file.path
    app.shelf.put(file)
    (await app.go("skills")).review_current()
