"""Skills: the project's skill files, and the resolver."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.worker import Worker

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.compiler.questions.model import Question
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import Caution, Step
from reelier_tui.tui.activity import Work
from reelier_tui.tui.messages import ReviewSkill
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.tasks import in_thread
from reelier_tui.tui.views.skills.outline import Outline
from reelier_tui.tui.views.skills.question import QuestionPane
from reelier_tui.tui.views.skills.results import StepResults
from reelier_tui.tui.views.skills.source import Source
from reelier_tui.tui.views.skills.table import SkillTable
from reelier_tui.tui.views.view import SETTLE, View
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.workspace.editing.editor import Editor
from reelier_tui.workspace.masking import masked_text
from reelier_tui.workspace.review import Review


class SkillsView(View):
    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.list = SkillTable(self)
        self.steps = Outline()
        self.asking = QuestionPane(lambda: self.state.options.as_of, self.advice)
        self.results, self.source = StepResults(self), Source()
        self.result = self.results.viewer
        self.source.display = False
        self.sending: Worker[None] | None = None
        self.list.moved, self.steps.moved = self._follow_list, self._follow_steps
        self._editors: dict[Review, Editor] = {}
        self._editor: Editor | None = None
        self._beside: Pane = self.asking
        """The pane that is shown beside the steps."""
        self._under_way: tuple[Work, int, str] | None = None
        self._shown = ""
        self._blank_columns: Sequence[Caution] = ()
        self._behind = False
        """Whether the panes still show the previous skill. They do not follow the cursor while a key is held down."""
        self._resting: asyncio.TimerHandle | None = None

    def compose(self) -> ComposeResult:
        yield self.list
        beside = Vertical(self.results.outcome, self.asking, self.result, self.source, id="beside")
        yield Container(self.steps, beside, classes="rest")

    def panes(self) -> Sequence[Pane]:
        return (self.list, self.steps, self._beside) if self._editor else (self.list, self.steps)

    def contexts(self) -> list[str]:
        if self.pane is self.list:
            return super().contexts()
        editing = ["skills.edit"] if self.has_edit or self.sending else []
        return [*editing, f"skills.{self.pane.id}", "skills.step", "skills"]

    @property
    def is_open(self) -> bool:
        return self._editor is not None

    @property
    def editor(self) -> Editor:
        if self._editor is None:
            raise self.state.file().error or ReelierError("no skill is open")
        return self._editor

    @property
    def review(self) -> Review:
        return self.editor.review

    @property
    def has_edit(self) -> bool:
        """Whether the skill has a change that is not kept yet."""
        return bool(self._editor and self._editor.changes)

    @property
    def step(self) -> Step:
        if (place := self.steps.current) is None or place.step is None:
            raise ReelierError("the cursor is on no step")
        return place.step

    def entered(self) -> None:
        self.refill()
        self.open_current()
        if self._pane is None and self._editor and self.state.opened_on_skill:
            self._review_current()
        super().entered()

    def tick(self) -> None:
        self.list.redraw()
        if self._under_way and self._under_way[0].path == self.state.current:
            work, n, doing = self._under_way
            said = f" Sending step {n}  {time.monotonic() - work.since:.0f} s  "
            self.results.say([[(self.shell.activity.spinner, "info bold"), said, (doing, "dim")]])

    def show_sending(self, work: Work, n: int, doing: str) -> None:
        self._under_way = work, n, doing

    def show_sent(self) -> None:
        self._under_way = None
        self.results.say([])
        if self._editor and self.display:
            self.steps.redraw()
            self.steps.reveal(ahead=4)
            self._look_for_blank_columns()
            if self._beside is self.result:
                self._show_result()

    def settle(self) -> None:
        if self._behind:
            self._behind = False
            self.shell.attempt(self.open_current)

    @on(ReviewSkill)
    def _review_current(self, message: ReviewSkill | None = None) -> None:
        with self.shell.reporting():
            self.filter = ""
            if message and message.step:
                self.go_to_step(message.step)
            self.focus_pane(self.asking if self.asking.display and not (message and message.step) else self.steps)

    def refill(self) -> None:
        self.list.refill()
        self.set_class(not self.state.current, "-empty")

    def skills_changed(self, paths: set[Path]) -> None:
        self.state.unkept -= {path for path in paths if path not in self.state.skills}
        if self.display:
            self.refill()
            if self.state.current in paths or self.state.current is None:
                self.open_current(only_if_changed=True)

    def open_current(self, *, only_if_changed: bool = False, near: int | None = None) -> None:
        """Show the current skill in the panes. `near` is the index of the open question to show next."""
        file = self.state.file() if self.state.current else None
        fresh = not (file and self._editor and self._editor.review.file.path == file.path)
        try:
            review = self.state.review(file) if file and file.skill else None
        except ReelierError as error:
            self._show_problem(error)
            return
        if review is None:
            self._show_problem(None)
            return
        editor = self._editor = self._editors.setdefault(review, Editor(review))
        if not editor.follow():
            self.shell.tell("The step changed, so the edit that was not kept is dropped.")
        known = self.state.skills.get(review.file.path)
        self.steps.show_states(known.health.steps if known else {})
        self.remove_class("-problem", "-empty")
        if fresh or self._shown != editor.skill.text:
            self._blank_columns = ()
        self._look_for_blank_columns()
        if only_if_changed and not fresh and self._shown == editor.skill.text:
            if self._beside is self.result:
                self._show_result()
            return
        self._shown, questions = editor.skill.text, () if editor.changes else review.questions
        self._fill_steps(fresh=fresh)
        posed = self.asking.question if self.asking.display and not fresh else None
        if questions and (fresh or near is not None or (posed and self.pane is not self.steps)):
            same = next((question for question in questions if posed and question.id == posed.id), None)
            self.pose(same if same and near is None else questions[(near or 0) % len(questions)])
        elif self.pane is self.result and not fresh:
            self._show_result()
        else:
            self._follow_steps()

    def pose(self, question: Question | None, *, move: bool = True) -> None:
        """Show a question, or for None the step's result. With `move`, the cursor goes to the question's step."""
        inside, was = self.pane is self._beside, self._beside
        self.asking.pose(self.review, question)
        self.steps.mark(question)
        self._put_beside(self.asking if question else self.result)
        if inside and was is not self._beside:
            self.focus_pane(self.asking if question else self.steps)
        if question is None:
            self._show_result()
        elif move:
            self.steps.go_to(question.step, question.uses[0].location if question.uses else None)

    def go_to_step(self, n: int, label: str = "") -> None:
        self.steps.go_to(n, label=label)
        self._follow_steps()
        self.focus_pane(self.steps)

    def copied(self) -> str:
        return str(self.state.current or "") if self.pane is self.list else masked_text(self.review.skill)

    def focus_result(self) -> None:
        """Show the result of the step under the cursor, and give it the focus."""
        self.pose(None)
        self.focus_pane(self.result)

    def toggle_source(self) -> None:
        if self._beside is self.source:
            self._put_beside(self.result)
        elif self.editor:
            self._put_beside(self.source)
        self._follow_steps()
        self.focus_pane(self.source if self._beside is self.source else self.steps)

    def _put_beside(self, pane: Pane) -> None:
        self._beside = pane
        self.set_class(pane is self.asking, "-asking")
        self.set_class(pane is self.source, "-source")
        for other in (self.asking, self.result, self.source):
            other.display = other is pane
        if pane is not self.result:
            self.results.say([])

    def _fill_steps(self, *, fresh: bool = False) -> None:
        editor, path = self.editor, self.review.file.path
        self.steps.fill(editor, self._blank_columns, fresh=fresh)
        self.steps.titled(self.review.file.name, _left_to_do(editor, len(self._blank_columns)))
        (self.state.unkept.add if editor.changes else self.state.unkept.discard)(path)

    def _look_for_blank_columns(self) -> None:
        if any(output.fields for output in self.editor.skill.outputs):
            self.shell.tasks.start(partial(self._find_blank_columns, self.editor), group="skills.columns")

    async def _find_blank_columns(self, editor: Editor) -> None:
        def find() -> list[Caution]:
            from reelier_tui.workspace.editing.outputs import missing_columns

            return list(missing_columns(editor.at_hand(options)))

        skill, options = editor.skill, self.state.options_for(editor.review.file)
        found = await in_thread(find)
        if editor is self._editor and skill is editor.skill and found != list(self._blank_columns):
            self._blank_columns = found
            self._fill_steps()

    def _follow_list(self) -> None:
        if self.list.current:
            self.state.current = self.list.current.file.path
            held, self._behind = self._resting is not None, True
            if self._resting:
                self._resting.cancel()
            self._resting = asyncio.get_running_loop().call_later(SETTLE, self._rested)
            if not held:
                self.settle()

    def _rested(self) -> None:
        self._resting = None
        if not self.shell.is_leaving:
            self.settle()

    def _follow_steps(self) -> None:
        place, editor = self.steps.current, self.editor
        if self._beside is self.source:
            self.source.titled(self.state.project.shown(self.review.file.path), "with the edit" * self.has_edit)
            self.source.fill(editor.skill, place.line if place else None)
            return
        n, location = (place.step.n, place.location) if place and place.step else (0, None)
        own = [q for q in self.review.questions if q.step == n or any(use.step == n for use in q.uses)]
        exact = [q for q in own if any((use.step, use.location) == (n, location) for use in q.uses)]
        # A question is about the saved text, and what was just sent matters more.
        asked = [] if editor.changes else exact or [q for q in own if q.step == n and not editor.sent(n)]
        self.pose(next(iter(asked), None), move=False)

    def _show_result(self) -> None:
        place = self.steps.current
        self.results.show(self.editor, place.step.n if place and place.step else 0)

    def _show_problem(self, error: ReelierError | None) -> None:
        if self.pane is self._beside:
            self.focus_pane(self.steps)
        self._editor = None
        self.add_class("-problem")
        self._put_beside(self.result)
        self.results.clear()
        self.steps.type_in(None)
        self.steps.titled(self.state.project.shown(self.state.current) if self.state.current else "")
        lines: list[Line] = []
        if error:
            lines = [
                [
                    (f"✗ Line {error.line}: " if error.line else "✗ ", "bad bold"),
                    (Redactor().text(error.message), "bad"),
                ]
            ]
            lines += [[error.remedy], [], self.advice("", "edit", " opens it in your editor.")]
        self.steps.show([], empty=lines)


def _left_to_do(editor: Editor, more_warnings: int) -> str:
    if editor.changes:
        return "edited, not kept yet"
    skill, questions = editor.skill, len(editor.review.questions)
    warnings = len(skill.warnings) + more_warnings
    undecided = sum(bool(step.open) for step in skill.steps)
    said = (
        [plural(questions, "open question") if questions else "no open questions"] if questions or not undecided else []
    )
    said += [plural(undecided, "undecided step")] if undecided else []
    said += [plural(warnings, "warning")] if warnings else []
    return ", ".join(said)
