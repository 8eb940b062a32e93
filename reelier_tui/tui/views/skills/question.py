"""One open question: its ranked answers, the edit that each makes, what that comes to, and the value's origins."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line, plural
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Question, QuestionKind
from reelier_tui.skill.model import Effect
from reelier_tui.skill.paths import argument_path
from reelier_tui.tui.formatting.edits import edit_lines
from reelier_tui.tui.formatting.holes import with_holes
from reelier_tui.tui.formatting.results import heading
from reelier_tui.tui.widgets.lines import Line, cells, marked, plain, spread, wrap
from reelier_tui.tui.widgets.rows import Rows
from reelier_tui.workspace.previews import Previews
from reelier_tui.workspace.review import Review

_MOST_USES = 30
_IN_LIST = re.compile(r"\.\d+(?:\.|$)|\[")


class QuestionPane(Rows[Answer | Line]):
    def __init__(self, as_of: Callable[[], str | None], advice: Callable[..., Line]) -> None:
        super().__init__("question", self._row, tall=True)
        self.selectable = lambda item: isinstance(item, Answer)
        self.moved = self.refill
        self.question: Question | None = None
        self.everywhere = True
        self._as_of, self._advice = as_of, advice
        self._review: Review | None = None
        self._previews: Previews | None = None
        self._gives: dict[int, str] = {}

    @property
    def answer(self) -> Answer | None:
        return self.current if isinstance(self.current, Answer) else None

    def pose(self, review: Review, question: Question | None) -> None:
        again = question is not None and question == self.question
        self._review, self.question = review, question
        if question:
            self._previews, self._gives = review.previews(self._as_of()), {}
            self.everywhere = self.everywhere or not again
            number = next((n for n, other in enumerate(review.questions, 1) if other.id == question.id), None)
            self.titled(f"Question {number} of {len(review.questions)}" if number else "Make a variable")
            self.refill(self.index if again else 2)

    def gives(self, answer: Answer) -> str:
        """What an answer gives now, in one line. Raises ReelierError if it would break the skill."""
        assert self._previews and self.question
        return self._previews.summary(self.question, answer)

    def preview(self, answer: Answer) -> list[Line]:
        """The edit that an answer would make, as a diff. Raises ReelierError if it would break the skill."""
        assert self._review and self.question
        if answer.kind is AnswerKind.PROBE:
            return []
        edited = self._review.with_answer(self.question, answer, everywhere=self.everywhere)
        return edit_lines(self._review.skill, edited)

    def refill(self, index: int | None = None) -> None:
        if not (question := self.question):
            return
        items: list[Answer | Line] = [[(question.text, "bold")], self._loop_advice(question), *question.answers, []]
        answer = items[self.index if index is None else index]
        try:
            edit = [*self._consequences(answer), *self.preview(answer)] if isinstance(answer, Answer) else []
        except ReelierError as error:
            edit = [[(error.message, "bad")]]
        items += [*edit, []] if edit else []
        for origin in question.origins[:5]:
            excerpt = marked(origin.excerpt, [(origin.start, origin.end)], "", "on-warn-strong bold")
            items += [heading(f"From step {origin.step}", origin.path), ["  ", *excerpt]]
        items += [[]] if question.origins else []
        if others := question.uses[1:]:
            scope = "answered too" if self.everywhere else "left as they are"
            items.append(heading(f"{plural(len(others), 'other use').capitalize()}", scope))
            items += [[(f"  step {use.step}  ", "dim"), argument_path(use.location)] for use in others[:_MOST_USES]]
        self.show(items, index)

    def _loop_advice(self, question: Question) -> Line:
        """Every answer about an item of a list keeps to one item, so say how to take them all."""
        assert self._review
        if question.kind is not QuestionKind.ORIGIN or not any(
            _IN_LIST.search(one.path) for one in question.origins[:1]
        ):
            return []
        step = self._review.skill.step(question.step)
        if step.each or step.effect is Effect.DESTRUCTIVE:
            return []
        return self._advice("These answers take one item. ", "each", f" calls step {step.n} for each item.")

    def _consequences(self, answer: Answer) -> Iterator[Line]:
        assert self._previews and self.question
        for title, found in self._previews.consequences(self.question, answer, everywhere=self.everywhere).items():
            yield heading(title)
            for subject, summary, details, failed in found:
                yield [(f"  {subject}  ", "dim"), (summary, "bad" if failed else "good")]
                yield from ([f"    {line}"] for line in details)
            yield []

    def _row(self, item: Answer | Line, width: int) -> list[Line]:
        if not isinstance(item, Answer):
            return list(wrap(item, width, 2 if item and item[0][0][:1] in "+- " else 0))
        if id(item) not in self._gives:
            self._gives[id(item)] = ""
            # The edit's own preview says why an answer would break the skill.
            with suppress(ReelierError):
                self._gives[id(item)] = self.gives(item)
        gives = self._gives[id(item)]
        lines: list[Line] = [*wrap(with_holes(item.label), width, 2)]
        if not gives:
            return lines
        today = (("" if item.kind is AnswerKind.REQUIRED else "now ") + one_line(gives, 200), "good")
        if cells(plain(lines[-1])) + cells(today[0]) + 2 > width:
            return [*lines, ["  ", today]]
        return [*lines[:-1], spread(lines[-1], [today], width)]
