"""The dialogs that take picked calls to a new skill, an update of one, or a comparison."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.skill.model import SUFFIX
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.messages import ReviewSkill, ShowReport
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.dialogs import Ask, Choose, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace import compiling
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.picking import Selection
from reelier_tui.workspace.session_diff import diff_session


async def compile_picked(view: View, selection: Selection) -> None:
    app = view.shell
    project, recording, ids = app.state.project, selection.recording, selection.call_ids()

    def check(name: str) -> list[Line]:
        path = project.shown(compiling.skill_path(project, name))
        if not name.strip() or compiling.skill_path(project, name).exists():
            raise ReelierError(
                f"{path} exists", remedy=f"Choose another name, or update it with {app.keymap.key('update')}."
            )
        return [[(f"Saves {path}", "dim")]]

    suggested = compiling.free_name(project, compiling.default_name(project, recording, selection.only_task))
    lines = [[f"It is compiled from {plural(len(ids), 'call')}."]]
    if not (name := await app.ask(Ask("Name the skill", lines, value=suggested, check=check))):
        return
    file, compiled = await in_thread(lambda: compiling.compile_session(project, recording, name=name, picked=ids))
    if file is None:
        raise ReelierError("nothing that is picked can be replayed, so no skill was written")
    await _review(view, file)
    if compiled.notes:
        await app.ask(Confirm(f"About {file.name}", [[note] for note in compiled.notes]))


async def update_from_picked(view: View, selection: Selection) -> None:
    app = view.shell
    ids = selection.call_ids()
    if not (file := await _choose_skill(app, "Update which skill?", selection)):
        return
    review = app.state.review(file)
    updated = await in_thread(lambda: compiling.propose_update(review, selection.recording, picked=ids))
    lines = [*([change] for change in updated.changes), [], *edit_lines(file.skill, updated.skill, context=1)]
    if updated.skill.text == file.skill.text:
        lines = [["No step changed. This transcript would become its recording and its baseline."]]
    if await app.ask(Confirm(f"Update {file.name}", lines, "update")):
        review.check_unchanged(file.skill, "it was not updated")
        compiling.apply_update(review, updated)
        await _review(view, review.file)


async def compare_with_skill(view: View, selection: Selection) -> None:
    app = view.shell
    if file := await _choose_skill(app, "Compare with which skill?", selection):
        report = await in_thread(lambda: diff_session(file, selection.recording, selection.only_task))
        app.state.current = file.path
        await view.send(ShowReport(report))


async def _choose_skill(app: Shell, question: str, selection: Selection) -> SkillFile | None:
    if not (files := selection.closest_skills(found.file for found in app.state.skills.values())):
        raise ReelierError("this project has no skill yet")
    # Of a file that is named as its skill, the folder says all.
    places = [file.id.path.removesuffix(file.name + SUFFIX) for file in files]
    options: list[Line] = [[file.name] for file in files]
    notes: list[Line] = [[(place, "dim")] for place in places] if len(set(places)) > 1 else []
    chosen = await app.ask(Choose(question, options, notes=notes))
    return app.state.open(files[chosen[0]].path) if chosen else None


async def _review(view: View, file: SkillFile) -> None:
    view.state.current = file.path
    view.shell.skill_watcher.put(file)
    await view.send(ReviewSkill())
