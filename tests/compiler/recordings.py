"""Made-up recordings, and a replay on paper that shows which calls a skill would make on another day."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from reelier_tui.compiler.analysis.scopes import resting_scope
from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.replay.items import chosen_items, false_condition
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result
from reelier_tui.skill.urls import fill_arguments
from reelier_tui.transcripts.recording import Call, Kind, Outcome, Recording, Task

FRIDAY = datetime(2026, 3, 13, 9, 23, 7, tzinfo=UTC)


def result(body):
    return body if isinstance(body, Result) else Result(200, body if isinstance(body, str) else json.dumps(body))


def call(tool, args, body="", said="", **more):
    kind, server = (Kind.HTTP, None) if tool.startswith("http.") else (Kind.MCP, "tools")
    return replace(Call("", kind, tool, args, Outcome.OK, result(body), server, said=said), **more)


def get(url, body="", said="", **more):
    return call("http.get", {"url": url}, body, said, **more)


def shell(command, output):
    return call("Bash", {"command": command}, output, kind=Kind.SHELL, server=None)


def recording(prompt, *calls, at=FRIDAY, closing=""):
    numbered = tuple(replace(one, id=f"c{n}", at=one.at or at) for n, one in enumerate(calls, 1))
    return Recording("session.jsonl", "claude-code", prompt, (Task(prompt, numbered, at, closing=closing),))


def compiled(prompt, *calls, at=FRIDAY, closing="", **options):
    return compile_recording(recording(prompt, *calls, at=at, closing=closing), name="job", **options)


def questions(prompt, *calls, **options):
    skill, evidence, *_ = compiled(prompt, *calls, **options)
    return open_questions(skill, evidence)


def accepted(prompt, *calls, **options):
    skill, evidence, *_ = compiled(prompt, *calls, **options)
    return accept_all(skill, evidence)


def reviewed(prompt, *calls, **options):
    """The skill after --accept, and then the first answer to each question that is left."""
    skill, evidence, *_ = compiled(prompt, *calls, **options)
    while left := open_questions(skill := accept_all(skill, evidence := evidence.rekeyed(skill)), evidence):
        skill = apply_answer(skill, left[0], left[0].answers[0], evidence := evidence.rekeyed(skill))
    return skill


def left_open(prompt, *calls, **options):
    """The questions that --accept leaves."""
    skill, evidence, *_ = compiled(prompt, *calls, **options)
    return open_questions(accept_all(skill, evidence), evidence)


def binds(skill):
    """Those that are not there for an output alone."""
    shown = {output.source.name for output in skill.outputs}.difference(*(step.reads for step in skill.steps))
    return [bind.text for step in skill.steps for bind in step.binds if bind.name not in shown]


def hand_written(*steps, front=""):
    """Each step is its action, or its action and further bullets on lines of their own."""
    text = f"---\nname: job\ndescription: A job\n{front}---\n\n## Steps\n"
    for n, step in enumerate(steps, 1):
        effect = "" if "- effect:" in step else "- effect: read\n"
        text += f"\n### Step {n} — Part {n}\n- intent: Do part {n}\n- action: {step}\n{effect}"
    return parse_skill(text)


def sent(skill, *bodies, at=FRIDAY, env=None, **given):
    """The arguments of each call, given each call's result in turn. The checks of those results must hold."""
    scope = resting_scope(skill, at)
    values, bodies, made = {**scope.values, **given}, list(bodies), []
    scope = replace(scope, values=values, env=env or {}, run={"run.project": "/project"})
    for step in skill.steps:
        if false_condition(step, scope):
            continue
        calls = []
        for own in [item.scope for item in chosen_items(step, scope)] if step.each else [scope]:
            made.append(fill_arguments(step.tool, step.args, own))
            if bodies and (body := bodies.pop(0)) is not None:
                calls.append(bound := {})
                own = own.with_values(bound)
                for bind in step.binds:
                    bound[bind.name] = bind.value(result(body), own)
                failed = [seen for check in step.checks if not (seen := check.evaluate(result(body), own)).ok]
                assert not failed, failed
        lists = {bind.name: [bound[bind.name] for bound in calls] for bind in step.binds}
        values.update(lists if step.each else {name: found[0] for name, found in lists.items() if found})
    return made
