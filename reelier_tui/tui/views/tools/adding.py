"""The dialogs that take a call to a step of a skill, or to a new skill."""

from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.tui.messages import ReviewSkill
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.filing import Filings
from reelier_tui.tui.views.view import View
from reelier_tui.tui.widgets.dialogs import Ask, Choose
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace import compiling, filing
from reelier_tui.workspace.calling import joining
from reelier_tui.workspace.calling.call import Called
from reelier_tui.workspace.library import SkillFile


async def add_step(view: View, called: Called) -> None:
    state = view.state
    files = [found.file for found in state.skills.values() if not found.file.error]
    files.sort(key=lambda file: (file.path != state.current, file.name))
    targets: list[SkillFile | None] = [*files[:1], None, *files[1:]]
    chosen: list[int] | None = [0]
    if files:
        chosen = await view.shell.ask(Choose(f"Add {called.asked.tool} to", list(map(_option, targets))))
    if not chosen:
        return
    target = targets[chosen[0]]
    if not (added := await (_join(view, target.path, called) if target else _start_skill(view, called))):
        return
    file, joined = added
    state.current = file.path
    view.shell.skill_watcher.put(file)
    await view.send(ReviewSkill(step=joined.n))
    # A notice covers the footer, which says what to do with the new step.
    if joined.variables:
        view.shell.tell(f"The secret of step {joined.n} is not in the file: set {', '.join(joined.variables)}.")


def _option(file: SkillFile | None) -> Line:
    if file is None:
        return [("A new skill…", "accent")]
    return [file.name, (f"  as step {len(file.skill.steps) + 1}  {file.place.path}", "dim")]


async def _join(view: View, path: Path, called: Called) -> tuple[SkillFile, joining.Joined]:
    review = view.state.review(view.state.open(path))
    seen = review.skill
    joined = await in_thread(lambda: joining.with_call(review, called))
    review.check_unchanged(seen, "the step was not added")
    joining.save_step(review, joined)
    return review.file, joined


async def _start_skill(view: View, called: Called) -> tuple[SkillFile, joining.Joined] | None:
    state, project = view.state, view.state.project

    def check(name: str) -> list[Line]:
        path = compiling.skill_path(project, name.strip())
        if not name.strip() or path.exists() or any(one.file.name == name.strip() for one in state.skills.values()):
            raise ReelierError("a skill has this name already" if name.strip() else "the skill needs a name")
        return [[(f"Saves {project.shown(path)}", "dim")]]

    suggested = compiling.free_name(project, joining.name_for(called))
    lines = [["This call will be its first step."]]
    if not (name := await view.shell.ask(Ask("Name the skill", lines, value=suggested, check=check))):
        return None
    joined = await in_thread(lambda: joining.as_new_skill(project, name, called))
    file = joining.save_new_skill(project, joined)
    _offer_undo(view, file)
    return file, joined


def _offer_undo(view: View, file: SkillFile) -> None:
    state, before = view.state, view.state.current

    def show(filed: filing.Filed) -> None:
        if filed.moves[0].target == file.path:
            state.current = file.path
        elif state.current == file.path:
            state.current = before
        view.shell.skill_watcher.read_now([file.path])

    Filings(view.shell, show).note(filing.creation(file))
