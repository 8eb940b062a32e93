"""Updates a skill from a new recording: merges it, and takes the forms that the recordings show."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from reelier_tui.base.errors import ReelierError
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.generate.compile import compile_literally
from reelier_tui.compiler.generate.project_paths import with_project_paths
from reelier_tui.compiler.generate.select_calls import select
from reelier_tui.compiler.update.merge import Updated, merge_calls
from reelier_tui.compiler.update.misses import gives_its_calls
from reelier_tui.compiler.update.new_forms import with_new_forms, with_old_forms
from reelier_tui.compiler.update.unrolled import have_folded, runs_of
from reelier_tui.skill.model import Skill
from reelier_tui.transcripts.recording import Recording


def update_skill(
    skill: Skill,
    old_evidence: Evidence | None,
    recording: Recording,
    *,
    task: int | None = None,
    picked: Collection[str] | None = None,
    known_secrets: Mapping[str, str] = {},
    project: str = "",
) -> Updated:
    """The skill, merged with the recording and in the forms that it shows.

    A form is a loop, a paged read or a conditional write. Three merges are tried, and the first with most forms wins:
    the skill as it is; the skill with the steps that may be an unrolled loop read afresh; and the skill with the forms
    of its old recording, which a day with one page or no item does not show.
    """
    spelling = Spelling.BRACES.for_skill(skill)
    fresh, evidence, *_ = compile_literally(recording, skill.name, task, picked, known_secrets, spelling)
    if fresh is None:
        raise ReelierError("the transcript has no call that can be replayed, so the skill is left as it is")
    calls = [step.call for step in select(recording, task, picked).steps]

    def attempt(start: Updated | None = None, runs: Sequence[Sequence[int]] = ()) -> Updated:
        base, known, said = start or (skill, old_evidence, ())
        merged = merge_calls(base, known, fresh, evidence, calls, runs)
        changes = [*said, *merged.changes]
        formed = with_new_forms(skill, old_evidence, merged.skill, merged.evidence, changes)
        return Updated(*formed, tuple(dict.fromkeys(changes)))

    best = attempt()
    with suppress(ReelierError):
        if (runs := runs_of(skill)) and have_folded(skill, (other := attempt(runs=runs)).skill):
            best = other if _forms(other.skill) > _forms(best.skill) else best
    with suppress(ReelierError):
        if old_evidence and (formed := with_old_forms(skill, old_evidence, said := list[str]())):
            other = attempt(Updated(*formed, tuple(said)))
            # Of a step that made no call this time, only the old recording shows anything.
            is_idle = len(other.evidence.positions_for(other.skill)) < len(other.skill.steps)
            if _forms(other.skill) + is_idle > _forms(best.skill) and gives_its_calls(other.skill, other.evidence):
                best = other
    return _movable(best, project, spelling)


def _movable(updated: Updated, project: str, spelling: Spelling) -> Updated:
    evidence = replace(updated.evidence, project=project)
    skill = with_project_paths(updated.skill, evidence, spelling)
    if skill is updated.skill:
        return updated._replace(evidence=evidence)
    change = "Paths in the project's folder now follow the skill to another clone."
    return Updated(skill, evidence.rekeyed(skill), (*updated.changes, change))


def _forms(skill: Skill) -> int:
    """How many tools are paged, looped or conditional. Two loops where one would do count once."""
    bullets = ((step.tool, bullet) for step in skill.steps for bullet in step.section.bullets)
    return len({(tool, one.key) for tool, one in bullets if one.key in ("each", "pages") or one.value == "(when)"})
