"""Compares a skill with a new transcript."""

from collections.abc import Sequence

from reelier_tui.base.values import dump_json
from reelier_tui.drift.align import align
from reelier_tui.drift.kinds import CallChange
from reelier_tui.drift.verdict import Verdict
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Recording
from reelier_tui.workspace.comparing import Report, StepDiff
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.sessions import redactor_for


def diff_session(file: SkillFile, recording: Recording, task: int | None = None) -> Report:
    """Compare a skill's steps with a transcript's calls.

    Without `task`, it takes whichever task, or the whole transcript, is closest to the skill.
    """
    skill = file.skill
    choices: list[tuple[str, Sequence[Call]]] = [(f"task {n}", t.calls) for n, t in enumerate(recording.tasks, 1)]
    choices = [*reversed(choices), ("transcript", recording.calls)]
    if task is not None:
        choices = [(f"task {task}", recording.task(task).calls)]
    label, aligned = min(
        ((label, align(skill, calls)) for label, calls in choices),
        # A task with no call in common may miss few steps, since the conditional ones do not count.
        key=lambda choice: (
            not any(one.step and one.call for one in choice[1]),
            sum(one.change is not CallChange.SAME for one in choice[1]),
        ),
    )
    redactor = redactor_for(file.project, recording)
    entries = []
    for one in aligned:
        step = skill.step(one.step) if one.step else None
        title = redactor.text(step.title if step else one.call.tool if one.call else "")
        before = (Result(body=dump_json(redactor.value(step.args))),) if step else ()
        after = (Result(body=dump_json(redactor.call_arguments(one.call))),) if one.call else ()
        same = one.change is CallChange.SAME
        why = one.why if same else f"{one.change}: {redactor.text(one.why)}"
        verdict = Verdict.NOT_COMPARED if one.conditional else Verdict.SAME if same else Verdict.DRIFTED
        entry = StepDiff(one.step, title, verdict, why, before, after)
        entries.append(entry if same else entry._replace(change=one.change))
    return Report(file, "the skill's calls", f"{recording.agent}, {label}", tuple(entries))
