"""The Skills view's actions: questions, and edits that are saved at once. The undo command takes each back."""

from collections.abc import Callable
from functools import partial

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Question
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import Effect, Element
from reelier_tui.tui.editor import open_in_editor
from reelier_tui.tui.formatting.results import ROLES
from reelier_tui.tui.views.skills.places import Place
from reelier_tui.tui.views.skills.step_actions import StepActions
from reelier_tui.tui.widgets.dialogs import Ask, Choose, Confirm
from reelier_tui.tui.widgets.lines import Line
from reelier_tui.workspace.editing.editor import Change
from reelier_tui.workspace.review import Review

_EFFECTS = {
    Effect.READ: "changes nothing, and always runs",
    Effect.WRITE: "destroys nothing, and runs when writes are allowed",
    Effect.DESTRUCTIVE: "runs only when you confirm it",
}


class SkillsActions(StepActions):
    @property
    def _review(self) -> Review:
        return self.view.review

    @property
    def _question(self) -> Question:
        if not self.view.asking.question:
            raise ReelierError("no question is open")
        return self.view.asking.question

    async def do_choose(self) -> None:
        if self.view.pane is self.view.list:
            await self.choose_skill()
        elif self.view.pane is self.view.asking:
            await self._accept()
        else:
            self.do_next_pane()

    def can_variable(self) -> bool:
        place = self.view.steps.current
        return bool(place and place.location) and not self.view.has_edit

    def do_variable(self) -> None:
        self.check_no_edit()
        place, review = self.view.steps.current, self.view.review
        if not (place and place.step and place.location):
            raise ReelierError("the cursor is on no argument")
        self.view.pose(review.question_about(place.step.n, place.location))
        self.view.focus_pane(self.view.asking)

    def can_edit(self) -> bool:
        return self.state.current is not None

    can_choose = can_edit

    def do_edit(self) -> None:
        file, place = self.state.file(), self.view.steps.current
        open_in_editor(self.shell, file.path, file.error.line if file.error else place.line if place else None)
        self.view.open_current()

    async def do_replay_up_to(self) -> None:
        await self.do_replay(self.view.step.n)

    def can_result(self) -> bool:
        return self.view.is_open and self.view.pane is not self.view.result

    def do_result(self) -> None:
        self.view.focus_result()

    def can_other_result(self) -> bool:
        return bool(self.view.results.other_source())

    def do_other_result(self) -> None:
        if not (source := self.view.results.other_source()):
            raise ReelierError("no other result of this step is at hand")
        self.view.results.prefer(source)
        self.view.focus_result()

    def can_next_call(self) -> bool:
        return self.view.results.calls > 1

    def do_next_call(self, by: int = 1) -> None:
        self.view.results.turn(by)
        self.view.focus_result()

    def do_previous_call(self) -> None:
        self.do_next_call(-1)

    def can_source(self) -> bool:
        return self.view.is_open

    def do_source(self) -> None:
        self.view.toggle_source()

    async def _accept(self) -> None:
        answer = self.view.asking.answer
        if answer and answer.kind is AnswerKind.PROBE:
            await self.do_probe()
        elif answer:
            self._answer(self._question, answer)

    def can_keep(self) -> bool:
        return self.view.has_edit or self.view.pane is self.view.asking

    def do_keep(self) -> None:
        if self.view.has_edit:
            self.keep_edit()
        elif self.view.pane is self.view.asking:
            self._answer(self._question, self._question.answers[-1])

    def do_skip(self) -> None:
        self.view.open_current(near=self._position() + 1)

    def can_scope(self) -> bool:
        return len(self._question.uses) > 1

    def do_scope(self) -> None:
        asking = self.view.asking
        asking.everywhere = not asking.everywhere
        asking.refill()
        self.shell.tell(
            "The answer is for every use of the value." if asking.everywhere else "It is for this use only."
        )

    async def do_type_answer(self) -> None:
        review, question, asking = self._review, self._question, self.view.asking
        skill = review.skill

        def answer(text: str) -> Answer:
            return review.typed_answer(question, text)

        def check(text: str) -> list[Line]:
            gives = asking.gives(typed := answer(text))
            return [[("now ", "dim"), (gives, "good")], *asking.preview(typed)[:8]]

        if not question.uses:
            raise ReelierError("this question is not about a value", remedy="Choose one of its answers.")
        lines: list[Line] = [
            [question.text],
            [("Write {{name}}, <<today-7d>>, {{env.NAME}} or name = json.path.", "dim")],
        ]
        dialog = Ask("Your own expression", lines, check=check, complete=partial(review.completions, question))
        if (text := await self.shell.ask(dialog)) and self._unchanged(skill):
            self._answer(question, answer(text))

    def can_accept_all(self) -> bool:
        return any(question.suggestion for question in self._review.questions) and not self.view.has_edit

    def do_accept_all(self) -> None:
        self.check_no_edit()
        closed, left = self._review.accept_all(), len(self._review.questions)
        self._saved(near=0)
        rest = f"{plural(left, 'question')} only you can answer." if left else "None is left."
        self.shell.tell(f"Answered {plural(closed, 'question')}. {rest}")

    async def do_probe(self) -> None:
        review, position = self._review, self._position()
        skill = review.skill
        if not (steps := review.unknown_effects):
            raise ReelierError("no step has an unknown effect")
        self.shell.tell("Asking the servers…")
        annotations = await self.shell.runner.annotations(review.file, steps, trust=self.state.options.trust)
        if self._unchanged(skill):
            settled = review.settle(annotations)
            self._saved(near=position)
            rest = "" if settled == len(steps) else " For the rest they do not say, so you decide."
            self.shell.tell(f"The servers settled {settled} of {plural(len(steps), 'effect')}.{rest}")

    def can_effect(self) -> bool:
        return bool(self.view.step)

    can_retitle = can_replay_up_to = can_effect

    async def do_effect(self) -> None:
        skill, step = self._review.skill, self.view.step
        options: list[Line] = [[(f"{e.label:<13}", f"{ROLES[e.label]} bold"), text] for e, text in _EFFECTS.items()]
        lines = [[f"Step {step.n} calls {step.tool}, and is marked {step.effect.label}."]]
        if (chosen := await self.shell.ask(Choose("Its effect", options, lines))) and self._unchanged(skill):
            self._review.set_effect(step.n, list(_EFFECTS)[chosen[0]])
            self._saved()

    async def do_retitle(self) -> None:
        skill, step = self._review.skill, self.view.step
        title = await self.shell.ask(Ask(f"Title of step {step.n}", value=Redactor().text(step.title)))
        if title and self._unchanged(skill):
            self._review.retitle(step.n, title)
            self._saved()

    def can_rename(self) -> bool:
        place = self.view.steps.current
        return bool(place and (place.location or place.entry) and place.names)

    async def do_rename(self) -> None:
        self.check_no_edit()
        skill, place = self._review.skill, self.view.steps.current
        if not (names := list(dict.fromkeys(place.names if place else ())) or sorted(skill.names)):
            raise ReelierError("this skill has no variables")
        chosen = [0] if len(names) == 1 else await self.shell.ask(Choose("Rename which?", [[name] for name in names]))
        if not chosen:
            return
        old = names[chosen[0]]

        def check(name: str) -> list[Line]:
            self._review.check_rename(old, name.strip())
            return []

        new = (await self.shell.ask(Ask(f"Rename {old}", value=old, check=check)) or old).strip()
        if new != old and self._unchanged(skill):
            self._review.rename(old, new)
            self._saved()

    def can_drop(self) -> bool:
        return (place := self.view.steps.current) is not None and not place.warning

    async def do_drop(self) -> None:
        skill, place = self._review.skill, self.view.steps.current
        if place and place.warning:
            raise ReelierError(
                "a warning goes when its cause does", remedy=f"{self.shell.keymap.key('edit')} opens its line."
            )
        if place and place.location:
            self.remove_argument(place.location)
        elif place and place.entry:
            await self._drop_entry(place, place.entry)
        else:
            self.check_no_edit()
            n = self.view.step.n
            if await self._may_drop(f"step {n}", skill.dependents(n)):
                self._review.drop(n)
                self._dropped()

    async def _drop_entry(self, place: Place, entry: Element) -> None:
        from reelier_tui.workspace.editing.composer import without_entry
        from reelier_tui.workspace.editing.composers import COMPOSERS

        n = place.step.n if place.step else 0
        remove = partial(without_entry, n=n, key=entry.key, value=entry.value)
        if place.label in ("each", "pages"):
            remove = partial(COMPOSERS[place.label](self._hand, n, entry.value).edited, text="")
        if await self._may_drop("this bind", self._review.readers_of(place.names if place.label == "bind" else [])):
            self._editor.make(Change(f"remove {place.label}", n, remove))
            self._dropped()

    async def _may_drop(self, what: str, needing: list[int]) -> bool:
        skill = self._review.skill
        lines: list[Line] = [["These steps depend on it. What it binds would become an input."], []]
        lines += [[(f"{n:>3} ", "info"), Redactor().text(skill.step(n).title)] for n in needing]
        agreed = not needing or await self.shell.ask(Confirm(f"Drop {what}?", lines, "drop it"))
        return bool(agreed) and self._unchanged(skill)

    def _dropped(self) -> None:
        self._saved()
        self.shell.tell(f"Removed. {self.shell.keymap.key('undo')} undoes it.")

    def _answer(self, question: Question, answer: Answer) -> None:
        position, was_open = self._position(), question in self._review.questions
        self._review.answer(question, answer, everywhere=self.view.asking.everywhere)
        self.view.asking.question = None
        self._saved(near=position if was_open else None)
        if was_open and not self._review.questions:
            self.view.go_to_step(min(question.step, len(self._review.skill.steps)) or 1)
            self.shell.tell(f"No open questions are left. {self.shell.keymap.key('replay')} replays the skill.")

    def travel(self, move: Callable[[], str | None]) -> str | None:
        before = {question.id for question in self._open_questions()}
        label = super().travel(move)
        self.view.open_current(near=next((i for i, q in enumerate(self._open_questions()) if q.id not in before), None))
        return label

    def saved(self) -> None:
        self.view.open_current()
        super().saved()

    def _open_questions(self) -> list[Question]:
        file = self.state.file() if self.state.current else None
        return self.state.review(file).questions if file and not file.error else []

    def _position(self) -> int:
        posed = self.view.asking.question
        return next((i for i, question in enumerate(self._review.questions) if posed and question.id == posed.id), 0)

    def _saved(self, near: int | None = None) -> None:
        self.view.open_current(near=near)
        self.shell.skill_watcher.put(self._review.file)
