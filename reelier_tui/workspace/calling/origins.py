"""Brings a skill's recording up to its latest run where a new call took a value from that run."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from reelier_tui.compiler.analysis.evidence import Evidence, Recorded, wanted_by
from reelier_tui.compiler.analysis.heuristics import is_distinctive
from reelier_tui.compiler.analysis.value_index import Finder
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.receipts.bodies import load_bodies
from reelier_tui.receipts.record import Outcome
from reelier_tui.skill.identity import StepKey, match_keys, step_keys
from reelier_tui.skill.model import Skill, Step
from reelier_tui.transcripts import recording
from reelier_tui.transcripts.recording import Call, Kind
from reelier_tui.workspace.library import SkillFile

_RUNS = 10


def with_origins(file: SkillFile, evidence: Evidence, call: Call) -> Evidence:
    """The recording, with the latest calls of each step that gave a value of `call` only when it last ran.

    Questions are worked out from the recording, which would not show where such a value came from.
    """
    skill, before = file.skill, evidence
    finder = Finder(filter(is_distinctive, wanted_by(Recorded(call, 0))))
    explained = _given(finder, (one.call for one in evidence.recorded))
    for n, calls in sorted(_latest_calls(file).items()):
        if given := _given(finder, calls) - explained:
            evidence, explained = _with_calls(evidence, skill, n, calls), explained | given
    if evidence is before:
        return before
    then, now = ({one.text for one in open_questions(skill, known)} for known in (before, evidence))
    # A question that is open about an earlier step needs the results that raised it.
    return evidence if then <= now or not before.recorded else before


def with_task_by_hand(evidence: Evidence) -> Evidence:
    """The recording with a last task that has no prompt. Calls by hand that follow one another share it."""
    if evidence.prompts[-1:] == ("",):
        return evidence
    closings = (*evidence.closings, "") if evidence.closings else ()
    return replace(evidence, prompts=(*evidence.prompts, ""), closings=closings, _cache={})


def spare(key: StepKey) -> StepKey:
    """The key of a recorded call that is no step's first."""
    return StepKey(key.server, key.tool, 0, "-", "-")


def _given(finder: Finder, calls: Iterable[Call]) -> set[str]:
    return {text for call in calls for text in finder.among([call.result.body, call.result.structured])}


def _latest_calls(file: SkillFile) -> dict[int, list[Call]]:
    """By step, the calls of the newest run in which it held."""
    skill, found = file.skill, dict[int, list[Call]]()
    for record in islice(file.history.newest_first(), _RUNS):
        if not (bodies := load_bodies(file.project.state, file.id, record)):
            continue
        for now, then in match_keys(bodies.keys, step_keys(skill)).items():
            if record.steps[then].outcome in (Outcome.PASSED, Outcome.UNCHECKED) and then + 1 in bodies.steps:
                blank = replace(_call_of(skill.steps[now]), at=record.as_of or record.started)
                made = (one for one in bodies.steps[then + 1].exchanges if one.result)
                calls = [
                    replace(blank, id=f"{record.id}-{then}-{index}", args=one.args, result=one.result or blank.result)
                    for index, one in enumerate(made)
                ]
                found.setdefault(now + 1, calls)
        if found and not record.partial:
            break
    return found


def _call_of(step: Step) -> Call:
    return Call("", Kind.HTTP if step.is_http else Kind.MCP, step.tool, {}, recording.Outcome.OK, server=step.server)


def _with_calls(evidence: Evidence, skill: Skill, n: int, calls: list[Call]) -> Evidence:
    """The recording with these calls in place of step `n`'s, or else before those of the later steps."""
    positions, key = evidence.positions_for(skill), step_keys(skill)[n - 1]
    own = positions.get(n, [])
    at = min((one[0] for step, one in positions.items() if step >= n), default=len(evidence.recorded))
    if at == len(evidence.recorded):
        evidence = with_task_by_hand(evidence)
    task = evidence.recorded[at].task if at < len(evidence.recorded) else len(evidence.prompts) - 1
    if own:
        old = evidence.recorded[own[0]].call
        calls = [replace(call, said=old.said, annotations=old.annotations) for call in calls]
    new = [(spare(key) if index else key, Recorded(call, task)) for index, call in enumerate(calls)]
    pairs = list(zip(evidence.keys, evidence.recorded, strict=True))
    kept = [
        [pair for index, pair in enumerate(pairs) if index not in own and (index < at) is early]
        for early in (True, False)
    ]
    keys, recorded = zip(*kept[0], *new, *kept[1], strict=True)
    tried = {text: after + (len(new) - len(own)) * (after > at) for text, after in evidence.tried.items()}
    return replace(evidence, keys=keys, recorded=recorded, tried=tried, _cache={})
