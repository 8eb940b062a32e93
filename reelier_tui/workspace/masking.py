"""A skill's file with its secrets masked. Some are known only by their place among a step's arguments."""

from difflib import unified_diff

from reelier_tui.base.values import leaves
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.model import Skill


def masked_text(skill: Skill) -> str:
    """The whole file, line for line."""
    redactor = _redactor_for(skill)
    return "".join(map(redactor.text, _with_masked_arguments(skill, redactor).splitlines(keepends=True)))


def text_changes(before: Skill, after: Skill, context: int = 0) -> list[str]:
    """An edit as the lines of a diff."""
    redactor = _redactor_for(before, after)
    old, new = (_with_masked_arguments(skill, redactor).splitlines() for skill in (before, after))
    lines = list(unified_diff(old, new, lineterm="", n=context))[3:]
    return ["…" if line.startswith("@@") else redactor.text(line) for line in lines]


def holds_secret(skill: Skill, lines: list[str]) -> bool:
    """Whether any of these lines of the skill, given with their ends, holds a secret."""
    redactor = _redactor_for(skill)
    plain = set(_with_masked_arguments(skill, redactor).splitlines(keepends=True))
    return any(line not in plain or redactor.text(line) != line for line in lines)


def _redactor_for(*skills: Skill) -> Redactor:
    redactor = Redactor()
    redactor.learn_from([step.args for skill in skills for step in skill.steps])
    return redactor


def _with_masked_arguments(skill: Skill, redactor: Redactor) -> str:
    draft = Draft(skill)
    for step, masked in zip(skill.steps, redactor.value([one.args for one in skill.steps], nulls=False), strict=True):
        shown = dict(leaves(masked))
        for location, leaf in leaves(step.args) if masked != step.args else ():
            if shown.get(location, leaf) != leaf:
                draft.set_argument(step.n, location, shown[location])
    return draft.text()
