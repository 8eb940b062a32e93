"""Compiles a recording into a skill. Nothing is written that the recording does not show."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import dump_json
from reelier_tui.compiler.analysis.evidence import Evidence, Recorded, wanted_by
from reelier_tui.compiler.analysis.heuristics import is_distinctive
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.analysis.value_index import Finder
from reelier_tui.compiler.generate.assertions import assertions_for
from reelier_tui.compiler.generate.cookies import plan_cookies
from reelier_tui.compiler.generate.project_paths import with_project_paths
from reelier_tui.compiler.generate.redact import SecretHider
from reelier_tui.compiler.generate.select_calls import Selection, select
from reelier_tui.compiler.generate.titles import plain, suggest_name, titles_for
from reelier_tui.compiler.questions.answers import with_certain_answers
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.outputs.writing import with_outputs
from reelier_tui.compiler.questions.paging.first_few import without_needless_page_checks
from reelier_tui.safety.effects import effect_to_file
from reelier_tui.servers.names import lives_in_agent
from reelier_tui.skill.clock import iso
from reelier_tui.skill.edit import Draft, action_text, step_text
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.model import Skill
from reelier_tui.skill.parse import parse_skill
from reelier_tui.transcripts.prompts import headline
from reelier_tui.transcripts.recording import NO_PROMPT, Kind, Outcome, Recording

__all__ = ["Compiled", "LeftOut", "compile_recording", "subject_of", "suggest_name"]


class LeftOut(NamedTuple):
    tool: str
    reason: str


class Compiled(NamedTuple):
    skill: Skill | None
    """None if nothing can be replayed."""
    evidence: Evidence
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]


def compile_recording(
    recording: Recording,
    *,
    name: str,
    task: int | None = None,
    picked: Collection[str] | None = None,
    known_secrets: Mapping[str, str] = {},
    angled: bool = False,
    project: str = "",
) -> Compiled:
    """Compiles the calls, and applies the answers that are certain.

    `task` counts from 1 and `picked` holds call ids. With neither, every task is compiled. `project` is the folder
    that becomes `{{run.project}}`.
    """
    spelling = Spelling(angled)
    compiled = compile_literally(recording, name, task, picked, known_secrets, spelling)
    if compiled.skill is None:
        return compiled
    evidence = replace(compiled.evidence, project=project)
    skill = with_project_paths(compiled.skill, evidence, spelling)
    evidence = replace(evidence, keys=tuple(step_keys(skill)))
    skill = without_needless_page_checks(Context(skill, evidence, spelling))
    skill = with_certain_answers(Context(skill, evidence, spelling))
    evidence = replace(evidence, keys=tuple(step_keys(skill)))
    return compiled._replace(skill=with_outputs(Context(skill, evidence, spelling)), evidence=evidence)


def subject_of(recording: Recording, task: int | None = None) -> str:
    """What to name a skill after: the request that led to its first call, else the session's title, else that tool."""
    tasks = recording.tasks if task is None else [recording.task(task)]
    requests = recording.requests[(task or 1) - 1 :]
    calls = ((request, call) for one, request in zip(tasks, requests, strict=False) for call in one.calls)
    request, tool = next(((request, call.tool) for request, call in calls if call.replayable), ("", ""))
    title = "" if recording.title == NO_PROMPT else recording.title
    return headline(request) or title or tool


def compile_literally(
    recording: Recording,
    name: str,
    task: int | None,
    picked: Collection[str] | None,
    known_secrets: Mapping[str, str],
    spelling: Spelling,
) -> Compiled:
    """Compiles the calls with every argument as it was recorded, except secrets."""
    selection = select(recording, task, picked)
    cookies = plan_cookies(recording, [step.call for step in selection.steps])
    selection.steps[:] = [step._replace(call=call) for step, call in zip(selection.steps, cookies.calls, strict=True)]
    hider = SecretHider(recording, cookies.calls, known_secrets, spelling)
    left_out = tuple(
        LeftOut(one_line(hider.text(omitted.call.tool), 80), omitted.reason) for omitted in selection.omitted
    )
    if not selection.steps:
        return Compiled(None, Evidence(recording.path), left_out, recording.notes)
    if not one_line(name):
        raise ReelierError("the skill needs a name")
    recorded = tuple(
        Recorded(hider.call(call), task, tuple(map(hider.call, attempts))) for call, task, attempts in selection.steps
    )
    prompts = tuple(hider.prose(task.prompt) for task in selection.tasks)
    title = "" if recording.title == NO_PROMPT else recording.title
    description = plain(headline(prompts[recorded[0].task])) or plain(hider.prose(title))
    front = _front_matter(hider.text(name), description, recording, selection)
    steps = _steps(recorded, prompts, hider, recording.agent, cookies.needs)
    skill = parse_skill(f"{front}\n# {plain(hider.text(name))}\n\n## Steps\n\n" + "\n".join(steps))
    has_jar = cookies.uses_jar or any(bind.path.startswith("cookie.") for bind in hider.binds)
    if has_jar or skill.format > 1:
        draft = Draft(skill)
        draft.upgrade()
        if has_jar:
            draft.set_meta("cookies", "true")
        skill = draft.done()
    evidence = Evidence(
        recording.path, prompts, recorded, tuple(step_keys(skill)), *_from_outside(selection, recorded, hider)
    )
    evidence = replace(evidence, closings=tuple(hider.prose(task.closing) for task in selection.tasks))
    return Compiled(skill, evidence, left_out, (*recording.notes, *_notes(skill, hider)))


def _front_matter(name: str, description: str, recording: Recording, selection: Selection) -> str:
    tasks = [selection.tasks[index] for index in sorted({step.task for step in selection.steps})]
    at = selection.steps[0].call.at or tasks[0].at
    front = {
        "name": one_line(name),
        "description": description or "Recorded calls",
        "agent": one_line(recording.agent),
        "recorded": iso(at.astimezone(UTC)) if at else "",
    }
    for key, amounts in (("ms", [task.ms for task in tasks]), ("tokens", [task.tokens for task in tasks])):
        if None not in amounts:
            front[f"recorded_{key}"] = str(round(sum(amount or 0 for amount in amounts)))
    # A value that starts with a quote would lose it when read.
    front = {key: dump_json(value) if value.startswith(("'", '"')) else value for key, value in front.items()}
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in front.items() if value) + "---\n"


def _steps(
    recorded: Sequence[Recorded], prompts: Sequence[str], hider: SecretHider, agent: str, needs: Mapping[int, list[int]]
) -> list[str]:
    arguments = [hider.step_arguments(n) for n in range(1, len(recorded) + 1)]
    binds: dict[int, list[tuple[str, str]]] = {}
    for n, name, path in hider.binds:
        binds.setdefault(n, []).append(("bind", f"{name} = {path}"))
    calls = [step.call for step in recorded]
    texts, titles = [], titles_for(calls, prompts, noted=agent == "trace")
    for n, (call, args, (title, intent)) in enumerate(zip(calls, arguments, titles, strict=True), 1):
        bullets = [
            ("intent", intent),
            *([("server", call.server)] if call.server and call.kind is Kind.MCP else []),
            *([("needs", ", ".join(map(str, needs[n])))] if n in needs else []),
            ("action", action_text(call.tool, args)),
            *([("keep", "headers.cookie")] if n in hider.plain_cookies else []),
            *([("pages", "link")] if call.paginated else []),
            *(("assert", check) for check in assertions_for(call)),
            *binds.get(n, ()),
            ("effect", effect_to_file(call.tool, call.args, call.annotations).value),
        ]
        texts.append(step_text(n, title, bullets))
    return texts


def _from_outside(
    selection: Selection, recorded: Sequence[Recorded], hider: SecretHider
) -> tuple[dict[str, str], dict[str, int]]:
    """The evidence's `outside` and `tried`: which of the steps' values the calls left out gave, and used."""
    first_use: dict[str, int] = {}
    for position, step in enumerate(recorded):
        for text in filter(is_distinctive, wanted_by(step)):
            first_use.setdefault(text, position)
    finder = Finder(first_use)
    gave: dict[str, str] = {}
    tried: dict[str, int] = {}
    for call, reason, after, repeat in selection.omitted:
        if repeat or not first_use:
            continue
        for text in finder.among(call.args):
            tried.setdefault(text, after)
        result = call.result
        for text in (
            finder.among([result.body or result.excerpt, result.structured]) if call.outcome is Outcome.OK else ()
        ):
            if after <= first_use[text] and text not in tried:
                tool = one_line(hider.text(call.tool), 60)
                gave.setdefault(text, f"{tool}, which was left out" if call.replayable else f"{reason} ({tool})")
    return gave, tried


def _notes(skill: Skill, hider: SecretHider) -> list[str]:
    notes = [
        f"The server {server} lives inside the agent, so no config reaches it."
        " To replay its steps, configure a server of that name, or pass one with --mcp-config."
        for server in dict.fromkeys(step.server for step in skill.steps)
        if server and lives_in_agent(server)
    ]
    if names := list(hider.variables):
        held = "a secret, which is" if len(names) == 1 else "secrets, which are"
        notes.append(f"The calls held {held} not in the skill. Before a replay, set {', '.join(names)}.")
    return notes
