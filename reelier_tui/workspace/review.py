"""Reviewing one skill: its open questions, and edits that are saved at once and can be undone."""

from collections.abc import Mapping
from datetime import UTC, datetime
from difflib import unified_diff
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text, write_atomic
from reelier_tui.base.values import Json
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.questions.answers import accept_all, apply_answer, gives, settle_effects
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.compiler.questions.model import Answer, Question
from reelier_tui.drift.baseline import Baseline
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.clock import read_time
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.model import Effect, Element, Skill, Step
from reelier_tui.skill.parse import MAX_BYTES
from reelier_tui.skill.result import Result
from reelier_tui.workspace.comparing import latest_results
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.settings import load_settings
from reelier_tui.workspace.sidecars import baseline_path, load_baseline, load_evidence, save_baseline, save_evidence


class Edit(NamedTuple):
    label: str
    skill: Skill
    evidence: Evidence | None
    baseline: Baseline | None = None
    """These are as they were on the far side of the edit. Only a new recording replaces the baseline."""


class Review:
    def __init__(self, file: SkillFile) -> None:
        self.file = file
        self.evidence = load_evidence(file)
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
        asked = {q.step for q in self.questions if any(answer.kind == "probe" for answer in q.answers)}
        return [self.skill.step(n) for n in sorted(asked)]

    def recorded_results(self) -> dict[int, Result]:
        calls = self.evidence.calls_for(self.skill) if self.evidence else {}
        return {n: call.result for n, call in calls.items()}

    def latest_results(self) -> dict[int, Result]:
        return latest_results(self.file)

    def gives(self, question: Question, answer: Answer, results: Mapping[int, Result], as_of: str | None) -> str:
        as_of = as_of or self.file.project.clock()
        now = read_time(as_of, self.skill.zone) if as_of else datetime.now(UTC)
        return gives(self.skill, question, answer, now=now, results=results)

    def answer(self, question: Question, answer: Answer, *, everywhere: bool = True) -> None:
        edited = apply_answer(self.skill, question, answer, everywhere=everywhere)
        self.save(edited, answer.label, vouched=True)

    def accept_all(self) -> int:
        """Returns how many questions that closed."""
        before = len(self.questions)
        self.save(accept_all(self.skill, self.evidence, angled=self.angled), "accept all")
        return max(0, before - len(self.questions))

    def settle(self, annotations: Mapping[int, Json]) -> int:
        before = len(self.unknown_effects)
        self.save(settle_effects(self.skill, annotations), "ask the servers")
        return before - len(self.unknown_effects)

    def set_effect(self, n: int, effect: Effect) -> None:
        from reelier_tui.workspace.consent import check_effect

        check_effect(self.skill.step(n), effect)
        draft = Draft(self.skill)
        draft.set(n, "effect", effect)
        self.save(draft.done(), f"step {n} is {effect.label}", vouched=True)

    def retitle(self, n: int, title: str) -> None:
        draft = Draft(self.skill)
        draft.retitle(n, title)
        self.save(draft.done(), f"retitle step {n}")

    def rename(self, old: str, new: str) -> None:
        draft = Draft(self.skill)
        draft.rename(old, new)
        self.save(draft.done(), f"rename {old} to {new}")

    def drop(self, n: int) -> None:
        draft = Draft(self.skill)
        draft.drop(n)
        self.save(draft.done(), f"drop step {n}")

    def remove(self, entry: Element) -> None:
        """Take out one bullet, such as an assertion or an output."""
        draft = Draft(self.skill)
        draft.remove(entry)
        self.save(draft.done(), f"remove line {entry.line}")

    def with_assertion(self, n: int, check: str) -> Skill:
        """Not saved."""
        draft = Draft(self.skill)
        draft.add(n, "assert", check.strip())
        return draft.done()

    def set_until(self, n: int, wait: str) -> None:
        """An empty text takes the wait away."""
        draft = Draft(self.skill)
        if wait:
            draft.set(n, "until", wait)
        elif bullet := self.skill.step(n).bullet("until"):
            draft.remove(bullet)
        self.save(draft.done(), f"step {n} waits {wait}" if wait else f"step {n} does not wait")

    def save(self, edited: Skill, label: str, *, evidence: Evidence | None = None, vouched: bool = False) -> None:
        """`vouched` is for an edit that is a person's own answer, which grants what it brings in."""
        if edited.text == self.skill.text and evidence is None:
            return
        before = Edit(label, self.skill, self.evidence, load_baseline(self.file) if evidence else None)
        self._write(edited, evidence or self.evidence, vouched=vouched, carry=evidence is None)
        self._done.append(before)
        self._undone.clear()

    def undo(self) -> str | None:
        """Returns what was undone."""
        return self._travel(self._done, self._undone)

    def redo(self) -> str | None:
        return self._travel(self._undone, self._done)

    def follow(self, file: SkillFile) -> None:
        """Take up what was saved elsewhere. It counts as one edit, so that undo never passes over it unseen."""
        if file.skill.text != self.skill.text:
            self._done.append(Edit("the change made outside", self.skill, self.evidence))
            self._undone.clear()
            self.file, self.evidence, self._questions = file, load_evidence(file), None

    def _travel(self, source: list[Edit], target: list[Edit]) -> str | None:
        if not source:
            return None
        label, skill, evidence, baseline = source[-1]
        here = Edit(label, self.skill, self.evidence, load_baseline(self.file) if baseline else None)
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
        moved = step_keys(edited) != step_keys(old)
        baseline = load_baseline(self.file) if moved and baseline_path(self.file).exists() else None
        write_atomic(path, edited.text)
        self.file, self._questions = SkillFile(project, path, edited), None
        if evidence and (moved or evidence is not self.evidence):
            evidence = evidence.rekeyed(old).rekeyed(edited) if evidence is self.evidence else evidence.rekeyed(edited)
            save_evidence(self.file, evidence)
        self.evidence = evidence
        if baseline:
            save_baseline(self.file, baseline.rekeyed(old).rekeyed(edited))
        if carry:
            follow_edit(project, old, edited, vouched=vouched)


def text_changes(before: Skill, after: Skill, context: int = 0) -> list[str]:
    """An edit as the lines of a diff, redacted."""
    lines = unified_diff(before.text.splitlines(), after.text.splitlines(), lineterm="", n=context)
    return ["…" if line.startswith("@@") else Redactor().text(line) for line in list(lines)[3:]]
