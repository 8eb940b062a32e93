"""Makes the edits that answers describe. Each changes the skill's text and nothing else."""

from collections.abc import Iterable, Mapping, Sequence

from reelier_tui.base.values import as_text, value_at
from reelier_tui.compiler.analysis.literals import Use
from reelier_tui.compiler.analysis.quoting import placed
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.questions.claims import keep_mark
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Question
from reelier_tui.compiler.questions.selector_inputs import select_by_inputs
from reelier_tui.skill.checks import read_bind, read_check
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.holes import find_holes
from reelier_tui.skill.jsonpath import orders_numbers
from reelier_tui.skill.language.tree import selectors_within
from reelier_tui.skill.model import Element, Skill
from reelier_tui.skill.paths import quoted

_ONE_TO_A_STEP = ("effect", "each", "until", "pages")


def with_answers_applied(skill: Skill, chosen: Sequence[tuple[Question, Answer]], *, everywhere: bool = True) -> Skill:
    """The skill with all the answers' edits, at every use of each question or only at its first."""
    draft, answers = Draft(skill), [answer for _, answer in chosen]
    entries = {entry.line: entry for step in skill.steps for entry in step.section.bullets}
    entries |= {entry.line: entry for entry in (*skill.notes, *(output.entry for output in skill.outputs))}
    for question, answer in chosen:
        _fill(draft, question.uses if everywhere else question.uses[:1], answer)
        _restructure(draft, answer, entries)
        # One that another question still stands behind is written again afterwards.
        for n, subject in question.blocks:
            _remove(draft, n, "open", [subject])
    if skill.format == 1 and any(_needs_format_2(answer, entries) for answer in answers):
        draft.upgrade()
    _add_bullets_and_inputs(draft, answers, everywhere=everywhere)
    return draft.done()


def _fill(draft: Draft, uses: Sequence[Use], answer: Answer) -> None:
    """Gives each use its hole or its `keep` bullet. A hole makes an earlier `keep` of that value needless."""
    for (n, location, start, end), fill in zip(uses, answer.fills, strict=False):
        step = draft.skill.step(n)
        value = value_at(step.args, location)
        if isinstance(value, str):
            draft.substitute(n, location, start, end, placed(fill, step.args, location, start, end, http=step.is_http))
        else:
            draft.set_argument(n, location, fill)
        text = as_text(value)
        marks = [keep_mark(location, text[start:end], alone=alone) for alone in (False, end - start == len(text))]
        _remove(draft, n, "keep", marks)
    for use, mark in zip(uses, answer.marks, strict=False):
        draft.add(use.step, "keep", mark)


def _restructure(draft: Draft, answer: Answer, entries: Mapping[int, Element]) -> None:
    for n in answer.drops:
        draft.drop(n)
    if answer.zone:
        draft.set_meta("timezone", answer.zone)
    for n, location, value in answer.arguments:
        draft.set_argument(n, location, value)
    for name, fields in answer.outputs:
        draft.add_output(name, fields)
    for line in answer.removes:
        draft.remove(entries[line])
    for line, value in answer.rewrites:
        draft.replace(entries[line], value)


def _remove(draft: Draft, n: int, key: str, values: Sequence[str]) -> None:
    for entry in draft.skill.step(n).section.bullets:
        if entry.key == key and entry.value in values:
            draft.remove(entry)


def _needs_format_2(answer: Answer, entries: Mapping[int, Element]) -> bool:
    """Whether format 1 would accept the answer's edit, and give it another meaning."""
    if answer.kind is AnswerKind.FRESH or (answer.kind is AnswerKind.OUTPUT and answer.rewrites):
        return True
    written = [(key, value) for _, key, value in answer.bullets]
    written += [(entries[line].key, value) for line, value in answer.rewrites]
    # Format 1 gives a loop's outputs another shape, and orders no number that comes as text.
    return any(key == "each" or any(map(orders_numbers, _selectors(key, value))) for key, value in written)


def _selectors(key: str, value: str) -> Iterable[str]:
    if key not in ("assert", "bind"):
        return ()
    return selectors_within((read_bind(value) if key == "bind" else read_check(value)).path.stages)


def _add_bullets_and_inputs(draft: Draft, answers: Sequence[Answer], *, everywhere: bool) -> None:
    """With `everywhere`, every bind that selects by a new input's default now selects by the input."""
    inputs = {name: default for answer in answers for name, default in answer.inputs}
    selecting = {quoted(default): name for name, default in inputs.items() if isinstance(default, str) and everywhere}
    # A bind spells a new input as the answer does, which may be typed in either spelling.
    new_holes = (hole for answer in answers if answer.inputs for fill in answer.fills[:1] for hole in find_holes(fill))
    spelling = Spelling(any(hole.angled for hole in new_holes))
    for n, key, value in dict.fromkeys(bullet for answer in answers for bullet in answer.bullets):
        if key in _ONE_TO_A_STEP:
            draft.set(n, key, value)
        else:
            draft.add(n, key, select_by_inputs(value, selecting, spelling) if key == "bind" else value)
    for name, default in inputs.items():
        draft.add_input(name, default)
    for entry in (entry for step in draft.skill.steps for entry in step.section.bullets if entry.key == "bind"):
        if (value := select_by_inputs(entry.value, selecting, spelling)) != entry.value:
            draft.replace(entry, value)
