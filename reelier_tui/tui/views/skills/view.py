"""Skills: the project's skill files, and the resolver."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Container

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import as_text
from reelier_tui.compiler.questions.collect import about_argument
from reelier_tui.compiler.questions.model import Question
from reelier_tui.receipts.wording import GLYPHS
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import SUFFIX, Step
from reelier_tui.skill.result import Result
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.views.skills.actions import Resolving
from reelier_tui.tui.views.skills.outline import Outline
from reelier_tui.tui.views.skills.question import QuestionPane
from reelier_tui.tui.views.skills.tree import ResultTree
from reelier_tui.tui.views.view import SETTLE, View
from reelier_tui.tui.widgets.lines import Line, spread
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.summaries import SkillStatus

if TYPE_CHECKING:
    from reelier_tui.tui.app import Workbench


class SkillsView(View):
    def __init__(self, workbench: "Workbench") -> None:
        super().__init__(workbench, "skills")
        self.list = Rows[SkillStatus]("list", _row)
        self.steps = Outline()
        self.asking = QuestionPane(lambda: self.bench.options.as_of)
        self.result = ResultTree()
        self.result.display = False
        self.list.moved, self.steps.moved = self._follow_list, self._follow_steps
        self.actions = Resolving(self)
        self._review: Review | None = None
        self._shown = ""
        self._latest = False
        self._behind = False
        """Whether the panes still show a skill that the cursor has left. They wait while a key is held down."""
        self._resting: asyncio.TimerHandle | None = None

    def compose(self) -> ComposeResult:
        yield self.list
        yield Container(self.steps, self.asking, self.result, classes="rest")

    def panes(self) -> Sequence[Rows[Any]]:
        return self.list, self.steps, self.asking if self.asking.display else self.result

    @property
    def review(self) -> Review:
        if self._review is None:
            raise self.bench.file().error or ReelierError("no skill is open")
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
        if self._pane is None and self._review and self.workbench.opened_on_skill:
            self.review_current()
        super().entered()

    def settle(self) -> None:
        if self._behind:
            self._behind = False
            self.workbench.attempt(self.open_current)

    def review_current(self) -> None:
        self.set_filter("")
        self.focus_pane(self.asking if self.asking.display else self.steps)

    def browse(self, n: int) -> None:
        """Open a step's latest result."""
        self._latest = True
        self.steps.go_to(n)
        self.do_result()

    def refill(self) -> None:
        shown = [found for _, found in sorted(self.bench.skills.items(), key=lambda item: _order(item[0]))]
        for word in self.filter.lower().split():
            shown = [found for found in shown if word in found.file.words]
        index = next((index for index, found in enumerate(shown) if found.file.path == self.bench.current), None)
        empty = self.advice("None yet. Compile one from a transcript: press ", "show_sessions", ".")
        if self.filter or not self.bench.loaded:
            empty = self.advice("Nothing matches. ", "back", " clears the filter.") if self.filter else ["Reading…"]
        self.list.show(shown, None if index == self.list.index else index or 0, empty=[empty])
        self.list.titled("Skills", f"{len(shown):,}" if shown else "")
        if index is None and shown and self.filter:
            self._follow_list()

    def skills_changed(self, paths: set[Path]) -> None:
        if self.in_view:
            self.refill()
            if self.bench.current in paths or self.bench.current is None:
                self.open_current(only_if_changed=True)

    def open_current(self, *, only_if_changed: bool = False, near: int | None = None) -> None:
        """`near` is the question to go on with, by its place among those that are left."""
        file = self.bench.file() if self.bench.current else None
        fresh = not (file and self._review and self._review.file.path == file.path)
        try:
            review = self._review = self.bench.review(file) if file and file.skill else None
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
        state = plural(len(questions), "open question") if questions else "no open questions"
        self.steps.titled(review.file.name, state)
        posed = self.asking.question if self.asking.display and not fresh else None
        if questions and (fresh or posed or near is not None):
            same = next((question for question in questions if posed and question.id == posed.id), None)
            self.pose(same if same and near is None else questions[(near or 0) % len(questions)])
        elif self.pane is self.result and not fresh:
            self._show_result()
        else:
            self._follow_steps()

    def pose(self, question: Question | None, *, move: bool = True) -> None:
        """Without a question, the pane shows the step's result."""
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
        if self.pane is self.result and self.result.current:
            return as_text(self.result.current.node.value)
        return str(self.bench.current or "") if self.pane is self.list else Redactor().text(self.review.skill.text)

    async def do_choose(self) -> None:
        if self.pane is self.list:
            self.focus_pane(self.asking if self.review.questions and self.asking.display else self.steps)
        elif self.pane is self.result:
            self.result.toggle()
        elif self.pane is self.asking:
            await self.actions.accept()
        else:
            self.do_next_pane()

    def do_variable(self) -> None:
        place, review = self.steps.current, self.review
        if not (place and place.step and place.location):
            raise ReelierError("the cursor is on no argument")
        self.pose(about_argument(review.skill, review.evidence, place.step.n, place.location, angled=review.angled))
        self.focus_pane(self.asking)

    def do_result(self) -> None:
        self.pose(None)
        self.focus_pane(self.result)

    def do_other_result(self) -> None:
        self._latest = not self._latest
        self._show_result()

    def do_edit(self) -> None:
        file, place = self.bench.file(), self.steps.current
        self.edit(file.path, file.error.line if file.error else place.line if place else None)
        self.open_current()

    async def do_replay_up_to(self) -> None:
        await self.do_replay(self.step.n)

    def _follow_list(self) -> None:
        if self.list.current:
            self.bench.current = self.list.current.file.path
            held, self._behind = self._resting is not None, True
            if self._resting:
                self._resting.cancel()
            self._resting = asyncio.get_running_loop().call_later(SETTLE, self._rested)
            if not held:
                self.settle()

    def _rested(self) -> None:
        self._resting = None
        if not self.bench.closing.is_set():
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
        found = ((name, load().get(n)) for name, load in (reversed(sources) if self._latest else sources))
        name, result = next(((name, result) for name, result in found if result and _is_known(result)), ("", None))
        self.result.titled(f"Step {n}: {name} result" if result else "Result")
        empty = self.advice("No result of this step is at hand. ", "replay", " replays the skill.")
        self.result.plant(result, [empty if n else [(review.skill.description, "dim")]])

    def _show_problem(self, error: ReelierError | None) -> None:
        self._review = None
        self.asking.display, self.result.display = False, True
        self.result.plant(None, [])
        self.result.titled("")
        self.steps.titled(self.bench.project.shown(self.bench.current) if self.bench.current else "")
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


def _order(path: Path) -> list[str]:
    return str(path).lower().removesuffix(SUFFIX).rsplit(os.sep, 1)


def _is_known(result: Result) -> bool:
    return result.body is not None or result.structured is not None


def _row(found: SkillStatus, width: int) -> list[Line]:
    file = found.file
    if file.error:
        return [
            spread(
                [(one_line(file.name), "bad")],
                [(f"line {file.error.line}" if file.error.line else "broken", "bad")],
                width,
            )
        ]
    asked = [(f"?{found.questions} ", "warn bold")] if found.questions else []
    runs = [(GLYPHS[status], ROLES[status]) for status in found.recent]
    folder = file.id.path.rpartition("/")[0]
    place = f"  {folder}" if folder not in ("", "skills") else ""
    return [spread([one_line(file.name), (place, "dim")], [*asked, *runs], width)]
