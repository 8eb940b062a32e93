"""Reviewing one skill: its open questions, and edits that are saved at once and can be undone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text, write_atomic
from reelier_tui.base.values import Json, Location
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.questions.answers import accept_all, apply_answer, settle_effects, with_new_writes_blocked
from reelier_tui.compiler.questions.collect import about_argument, open_questions
from reelier_tui.compiler.questions.model import Answer, Question
from reelier_tui.compiler.questions.typed_answer import completions, typed_answer
from reelier_tui.compiler.update.result_tree import Node, bind_node, bound_as, output_node, suggested_name
from reelier_tui.skill.clock import read_time
from reelier_tui.skill.edit import Draft, check_name
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.parse import MAX_BYTES
from reelier_tui.skill.reorder import moved
from reelier_tui.skill.result import Result
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.masking import text_changes as text_changes
from reelier_tui.workspace.previews import Previews
from reelier_tui.workspace.settings import load_settings
from reelier_tui.workspace.sidecars import baseline_path, load_baseline, load_evidence, save_baseline, save_evidence
from reelier_tui.workspace.undo_log import Edit, forget_edit, last_edit, log_edit


class Review:
    """A skill file that is open for editing."""

    def __init__(self, file: SkillFile) -> None:
        self.file = file
        self.evidence = load_evidence(file)
        self.on_edit: Callable[[str], object] = lambda _: None
        """Called with the label of each new step of undo."""
        self._prefers_angles = load_settings().angled
        self._done: list[Edit] = []
        self._undone: list[Edit] = []
        self._questions: list[Question] | None = None

    @property
    def skill(self) -> Skill:
        return self.file.skill

    @property
    def angled(self) -> bool:
        return self._prefers_angles if self.skill.angled is None else self.skill.angled

    @property
    def questions(self) -> list[Question]:
        if self._questions is None:
            self._questions = open_questions(self.skill, self.evidence, angled=self.angled)
        return self._questions

    @property
    def unknown_effects(self) -> list[Step]:
        probing = (q for q in self.questions if any(answer.kind == "probe" for answer in q.answers))
        asked = {n for question in probing for n in (question.step, *question.other_steps)}
        return [self.skill.step(n) for n in sorted(asked)]

    def recorded_results(self) -> dict[int, Result]:
        calls = self.evidence.calls_for(self.skill) if self.evidence else {}
        return {n: call.result for n, call in calls.items()}

    def previews(self, as_of: str | None) -> Previews:
        """What answers would do, on the recording and on the latest run, now or at the time `as_of`."""
        as_of = as_of or self.file.project.clock()
        now = read_time(as_of, self.skill.zone) if as_of else datetime.now(UTC)
        return Previews(self.file, self.evidence, now)

    def answer(self, question: Question, answer: Answer, *, everywhere: bool = True) -> None:
        self.save(self.with_answer(question, answer, everywhere=everywhere), answer.label, vouched=True)

    def with_answer(self, question: Question, answer: Answer, *, everywhere: bool = True) -> Skill:
        """The skill as an answer would leave it. Like every `with_` method, this saves nothing."""
        return apply_answer(self.skill, question, answer, self.evidence, everywhere=everywhere)

    def typed_answer(self, question: Question, text: str) -> Answer:
        """Read an expression that a person typed as an answer. Raises ReelierError if it is not valid."""
        return typed_answer(self.skill, self.evidence, question, text)

    def completions(self, question: Question, text: str) -> list[str]:
        """Ways to complete a partly typed answer."""
        return completions(self.skill, question, text)

    def question_about(self, n: int, location: Location) -> Question:
        """A question that offers to make a variable of any argument of step `n`."""
        return about_argument(self.skill, self.evidence, n, location, angled=self.angled)

    def accept_all(self) -> int:
        """Take every suggestion that has no rival, and return how many questions that closed."""
        before = len(self.questions)
        self.save(accept_all(self.skill, self.evidence, angled=self.angled), "accept all")
        return max(0, before - len(self.questions))

    def settle(self, annotations: Mapping[int, Json]) -> int:
        """Set unknown effects from the servers' tool annotations, and return how many that settled."""
        before = len(self.unknown_effects)
        settled = settle_effects(self.skill, annotations)
        self.save(with_new_writes_blocked(self.skill, settled, self.evidence), "ask the servers")
        return before - len(self.unknown_effects)

    def set_effect(self, n: int, effect: Effect) -> None:
        from reelier_tui.workspace.consent import check_effect

        check_effect(self.skill.step(n), effect)
        draft = Draft(self.skill)
        draft.set(n, "effect", effect)
        changed = with_new_writes_blocked(self.skill, draft.done(), self.evidence)
        self.save(changed, f"step {n} is {effect.label}", vouched=True)

    def retitle(self, n: int, title: str) -> None:
        draft = Draft(self.skill)
        draft.retitle(n, title)
        self.save(draft.done(), f"retitle step {n}")

    def check_rename(self, old: str, new: str) -> None:
        """Raise ReelierError if the new name is not valid, or is another variable's."""
        check_name(new, self.skill.names - {old})

    def rename(self, old: str, new: str) -> None:
        draft = Draft(self.skill)
        draft.rename(old, new)
        self.save(draft.done(), f"rename {old} to {new}")

    def drop(self, n: int) -> None:
        draft = Draft(self.skill)
        draft.drop(n)
        self.save(draft.done(), f"drop step {n}")

    def move(self, n: int, by: int) -> None:
        """Move a step one place. Raises ReelierError, with the reason, if that would break a dependency."""
        self.save(moved(self.skill, n, by), f"move step {n} {'up' if by < 0 else 'down'}")

    def readers_of(self, names: Iterable[str]) -> list[int]:
        """The numbers of the steps that read any of these variables."""
        wanted = set(names)
        return [step.n for step in self.skill.steps if wanted & set(step.reads)]

    def name_for(self, n: int, node: Node) -> str:
        """The name to offer for a node of step `n`'s result: the one that it is bound to, or a new one."""
        return bound_as(self.skill, n, node) or suggested_name(self.skill, node)

    def with_bind(self, n: int, node: Node, name: str) -> Skill:
        """The skill with a node of step `n`'s result bound to a variable."""
        return bind_node(self.skill, n, node, name)

    def with_output(self, n: int, node: Node, name: str, fields: Sequence[str] = ()) -> Skill:
        """The skill with a node of step `n`'s result as an output that shows these fields."""
        return output_node(self.skill, n, node, name, fields)

    def with_assertion(self, n: int, check: str) -> Skill:
        """The skill with a typed assertion added to step `n`."""
        draft = Draft(self.skill)
        draft.add(n, "assert", check.strip())
        return draft.done()

    def check_unchanged(self, seen: Skill, outcome: str = "nothing was saved") -> None:
        """Raise ReelierError if the skill is no longer the one that an edit was prepared for."""
        if self.skill.text != seen.text:
            raise ReelierError(f"the skill changed meanwhile, so {outcome}")

    def save(
        self, edited: Skill, label: str, *, evidence: Evidence | None = None, vouched: bool = False, carry: bool = True
    ) -> None:
        """Write an edit as one step of undo. `vouched` marks a person's own answer: the grants it needs are given.

        With `carry` the steps keep their grants, except in an update, which comes with its new `evidence`.
        """
        if edited.text == self.skill.text and evidence is None:
            return
        is_update = evidence is not None
        before = Edit(label, self.skill, self.evidence, load_baseline(self.file) if is_update else None, is_update)
        self._write(edited, evidence or self.evidence, vouched=vouched, carry=carry and not is_update)
        self._done.append(before)
        self._undone.clear()
        log_edit(self.file, before)
        self.on_edit(label)

    def undo(self) -> str | None:
        """Undo the last edit made here and return its label, or None if there is none."""
        undone = self.skill
        if label := self._travel(self._done, self._undone):
            forget_edit(self.file, undone)
        return label

    def undo_logged(self) -> str:
        """Undo the last edit, whichever process made it, and return its label. Raises ReelierError if it cannot."""
        self._done = [edit := last_edit(self.file, self.evidence)]
        self.undo()
        return edit.label

    def redo(self) -> str | None:
        if label := self._travel(self._undone, self._done):
            log_edit(self.file, self._done[-1])
        return label

    def follow(self, file: SkillFile) -> None:
        """Adopt a change that was saved outside. It becomes one step of undo, so that undo never drops it silently."""
        if file.skill.text != self.skill.text:
            self._done.append(Edit("the change made outside", self.skill, self.evidence))
            self._undone.clear()
            self.file, self.evidence, self._questions = file, load_evidence(file), None
            self.on_edit(self._done[-1].label)

    def _travel(self, source: list[Edit], target: list[Edit]) -> str | None:
        if not source:
            return None
        label, skill, evidence, baseline, is_update = source[-1]
        here = Edit(label, self.skill, self.evidence, load_baseline(self.file) if baseline else None, is_update)
        self._write(skill, evidence, vouched=False, carry=False)
        if baseline:
            save_baseline(self.file, baseline)
        target.append(here)
        return source.pop().label

    def _write(self, edited: Skill, evidence: Evidence | None, *, vouched: bool, carry: bool) -> None:
        from reelier_tui.workspace.consent import follow_edit

        project, path, old = self.file.project, self.file.path, self.skill
        if read_text(path, limit=MAX_BYTES) != old.text:
            remedy = "Nothing was saved. Look at it again, and repeat the edit."
            raise ReelierError("the file changed on disk", path=project.shown(path), remedy=remedy)
        rekeyed = step_keys(edited) != step_keys(old)
        baseline = load_baseline(self.file) if rekeyed and baseline_path(self.file).exists() else None
        write_atomic(path, edited.text)
        self.file, self._questions = SkillFile(project, path, edited), None
        if evidence and (rekeyed or evidence is not self.evidence):
            evidence = evidence.rekeyed(old).rekeyed(edited) if evidence is self.evidence else evidence.rekeyed(edited)
            save_evidence(self.file, evidence)
        self.evidence = evidence
        if baseline:
            save_baseline(self.file, baseline.rekeyed(old).rekeyed(edited))
        if carry:
            follow_edit(project, old, edited, vouched=vouched)
