"""Skills: the project's skill files, and the resolver."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.containers import Container
from textual.reactive import var

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.compiler.questions.model import Question
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.result import Result
from reelier_tui.tui.messages import BrowseResult, ReviewSkill
from reelier_tui.tui.shell import Shell
from reelier_tui.tui.viewer.viewer import ResultViewer
from reelier_tui.tui.views.skills.outline import Outline
from reelier_tui.tui.views.skills.question import QuestionPane
from reelier_tui.tui.views.skills.table import SkillTable
from reelier_tui.tui.views.view import SETTLE, View
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.tui.widgets.pane import Pane
from reelier_tui.workspace.review import Review


class SkillsView(View):
    prefers_latest = var(False, init=False)
    """Whether the result pane shows the latest run's result rather than the recorded one, where it has both."""

    def __init__(self, shell: Shell, name: str) -> None:
        super().__init__(shell, name)
        self.list = SkillTable(self)
        self.steps = Outline()
        self.asking = QuestionPane(lambda: self.state.options.as_of)
        self.result = ResultViewer("result")
        self.result.display = False
        self.list.moved, self.steps.moved = self._follow_list, self._follow_steps
        self._review: Review | None = None
        self._shown = ""
        self._behind = False
        """Whether the panes still show the previous skill. They do not follow the cursor while a key is held down."""
        self._resting: asyncio.TimerHandle | None = None

    def compose(self) -> ComposeResult:
        yield self.list
        yield Container(self.steps, self.asking, self.result, classes="rest")

    def panes(self) -> Sequence[Pane]:
        return self.list, self.steps, self.asking if self.asking.display else self.result

    @property
    def review(self) -> Review:
        if self._review is None:
            raise self.state.file().error or ReelierError("no skill is open")
        return self._review

    @property
    def step(self) -> Step:
        place = self.steps.current
        if not self.review or place is None or place.step is None:
            raise ReelierError("the cursor is on no step")
        return place.step

    def entered(self) -> None:
        self.refill()
        self.open_current()
        if self._pane is None and self._review and self.state.opened_on_skill:
            self._review_current()
        super().entered()

    def tick(self) -> None:
        self.list.redraw()

    def settle(self) -> None:
        if self._behind:
            self._behind = False
            self.shell.attempt(self.open_current)

    def watch_prefers_latest(self) -> None:
        self._show_result()

    @on(ReviewSkill)
    def _review_current(self, message: ReviewSkill | None = None) -> None:
        with self.shell.reporting():
            self.filter = ""
            if message and message.step:
                self.steps.go_to(message.step)
                self._follow_steps()
            self.focus_pane(self.asking if self.asking.display else self.steps)

    @on(BrowseResult)
    def _browse(self, message: BrowseResult) -> None:
        with self.shell.reporting():
            self.set_reactive(SkillsView.prefers_latest, True)
            self.steps.go_to(message.step)
            self.focus_result()

    def refill(self) -> None:
        self.list.refill()

    def skills_changed(self, paths: set[Path]) -> None:
        if self.display:
            self.refill()
            if self.state.current in paths or self.state.current is None:
                self.open_current(only_if_changed=True)

    def open_current(self, *, only_if_changed: bool = False, near: int | None = None) -> None:
        """Show the current skill in the panes. `near` is the index of the open question to show next."""
        file = self.state.file() if self.state.current else None
        fresh = not (file and self._review and self._review.file.path == file.path)
        try:
            review = self._review = self.state.review(file) if file and file.skill else None
        except ReelierError as error:
            self._show_problem(error)
            return
        if review is None:
            self._show_problem(None)
            return
        if only_if_changed and not fresh and self._shown == review.skill.text:
            return
        self._shown, questions = review.skill.text, review.questions
        self.steps.fill(review.skill, questions, fresh=fresh)
        self.steps.titled(review.file.name, _left_to_do(review.skill, len(questions)))
        posed = self.asking.question if self.asking.display and not fresh else None
        if questions and (fresh or posed or near is not None):
            same = next((question for question in questions if posed and question.id == posed.id), None)
            self.pose(same if same and near is None else questions[(near or 0) % len(questions)])
        elif self.pane is self.result and not fresh:
            self._show_result()
        else:
            self._follow_steps()

    def pose(self, question: Question | None, *, move: bool = True) -> None:
        """Show a question, or for None the step's result. With `move`, the cursor goes to the question's step."""
        inside = self.pane in (self.asking, self.result)
        self.asking.pose(self.review, question)
        self.steps.mark(question)
        if self.asking.display != bool(question):
            self.asking.display, self.result.display = bool(question), not question
            if inside:
                self.focus_pane(self.asking if question else self.steps)
        if question is None:
            self._show_result()
        elif move:
            self.steps.go_to(question.step, question.uses[0].location if question.uses else None)

    def copied(self) -> str:
        return str(self.state.current or "") if self.pane is self.list else Redactor().text(self.review.skill.text)

    def focus_result(self) -> None:
        """Show the result of the step under the cursor, and give it the focus."""
        self.pose(None)
        self.focus_pane(self.result)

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
        place = self.steps.current
        n, location = (place.step.n, place.location) if place and place.step else (0, None)
        own = [q for q in self.review.questions if q.step == n or any(use.step == n for use in q.uses)]
        exact = [q for q in own if any((use.step, use.location) == (n, location) for use in q.uses)]
        self.pose(next(iter(exact or [q for q in own if q.step == n]), None), move=False)

    def _show_result(self) -> None:
        place, review = self.steps.current, self.review
        n = place.step.n if place and place.step else 0
        sources = [("recorded", review.recorded_results), ("latest", review.latest_results)]
        found = ((name, load().get(n)) for name, load in (reversed(sources) if self.prefers_latest else sources))
        name, result = next(((name, result) for name, result in found if result and _is_known(result)), ("", None))
        self.result.titled(f"Step {n}: {name} result" if result else "Result")
        empty = self.advice("No result of this step is at hand. ", "replay", " replays the skill.")
        self.result.show_result(result, step=n or None, empty=[empty if n else [(review.skill.description, "dim")]])

    def _show_problem(self, error: ReelierError | None) -> None:
        self._review = None
        self.asking.display, self.result.display = False, True
        self.result.show_result(None)
        self.result.titled("")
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


def _left_to_do(skill: Skill, questions: int) -> str:
    undecided = sum(bool(step.open) for step in skill.steps)
    said = (
        [plural(questions, "open question") if questions else "no open questions"] if questions or not undecided else []
    )
    said += [plural(undecided, "undecided step")] if undecided else []
    said += [plural(len(skill.warnings), "warning")] if skill.warnings else []
    return ", ".join(said)


def _is_known(result: Result) -> bool:
    return result.body is not None or result.structured is not None
