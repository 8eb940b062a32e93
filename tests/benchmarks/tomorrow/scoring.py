"""Recording a workflow, replaying it on later days and under breaks, and judging each from the server's log."""

from dataclasses import dataclass, field
from datetime import timedelta
from itertools import groupby
from urllib.parse import unquote

from reelier_tui.base.values import MISSING, as_text, leaves, value_at
from reelier_tui.compiler.generate.compile import compile_recording
from reelier_tui.compiler.questions.answers import apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.skill.parse import parse_skill
from reelier_tui.transcripts.read import read_transcript
from tests.benchmarks.tomorrow.server import WORKFLOWS
from tests.benchmarks.tomorrow.workflow import stamp

LATER = [
    timedelta(days=1, minutes=3),
    timedelta(days=2, hours=7),
    timedelta(days=5, hours=-2),
    timedelta(days=13, minutes=41),
    timedelta(days=33, hours=4),
]
"""They reach into other weeks and months, and past the day when Europe's clocks change."""


@dataclass
class Replay:
    day: int
    meant: list
    made: list
    drift: str
    """What `diff` held against it. Empty for SAME."""

    @property
    def right(self):
        return self.meant == self.made

    @property
    def first_miss(self):
        """The first call that was meant and not made, or else the first one too many."""
        differing = (meant for meant, made in zip(self.meant, [*self.made, None], strict=False) if meant != made)
        return next(differing, None) or self.made[len(self.meant)]


@dataclass
class Score:
    name: str
    replays: list = field(default_factory=list)
    asked: list = field(default_factory=list)
    """Each question's step, its text, and whether its right answer changes the skill."""

    def was_asked_about(self, replay):
        return any(_is_call_of(step, replay.first_miss) for step, _, _ in self.asked)


def on_day(workflow, day):
    return workflow(day, workflow.recorded + (LATER[day - 1] if day else timedelta()))


def record(stage, workflow):
    """Compile it as a user would who reviews nothing. Gives the transcript."""
    agent, _ = stage.act(on_day(workflow, 0))
    path = stage.scene.folder / f"{workflow.__name__}.{'har' if workflow.route else 'jsonl'}"
    agent.save(path, workflow.__name__)
    out = _skill_path(stage, workflow)
    said = stage.reelier("from-session", path, "--name", workflow.__name__, "-o", out, "--force", "--accept", "--probe")
    if said.code:
        raise RuntimeError(f"{workflow.__name__} did not compile: {said.err}")
    return path


def answer_prose(stage, workflow):
    """Make the agent's own words a required input. `--accept` leaves that to a person: it gives nothing back."""
    skill = skill_of(stage, workflow)
    while question := next((one for one in open_questions(skill, None) if one.kind == "prose"), None):
        skill = apply_answer(skill, question, question.answers[0])
    _skill_path(stage, workflow).write_text(skill.text, encoding="utf-8")


def score(stage, workflow, *, prose_answered=False):
    transcript = record(stage, workflow)
    if prose_answered:
        answer_prose(stage, workflow)
    result = Score(workflow.__name__)
    for day in range(1, len(LATER) + 1):
        _, meant = stage.act(today := on_day(workflow, day))
        said = _diff(stage, today)
        drifted = [f"step {step['n']}: {step['why']}" for step in _drifted(said)]
        drift = "; ".join(drifted) or ("" if said.code == 0 else said.err.strip())
        result.replays.append(Replay(day, _polls_as_one(meant), _polls_as_one(stage.scene.calls()), drift))
    compiled = compile_recording(read_transcript(str(transcript)), name=workflow.__name__)
    for question in open_questions(compiled.skill, compiled.evidence):
        if question.kind != "effect":
            step = compiled.skill.step(question.step)
            result.asked.append((step, question.text, _needs_a_change(question, step, result.replays)))
    return result


def caught(stage, broken):
    """Whether the first step that `diff` calls DRIFTED is the broken tool's, and what it said."""
    if not _skill_path(stage, broken.workflow).exists():
        record(stage, broken.workflow)
    stage.configure(own_process=broken.kind == "crash")
    said = _diff(stage, on_day(broken.workflow, 1), broken, "--timeout", 1 if broken.kind == "hang" else 30)
    stage.configure()
    if not (drifted := _drifted(said)):
        return False, said.err.strip() or "SAME"
    step = skill_of(stage, broken.workflow).step(drifted[0]["n"])
    target = step.args["url"].partition("?")[0] if step.is_http else step.tool
    return said.code == 1 and target.endswith(broken.tool), drifted[0]["why"]


def skill_of(stage, workflow):
    return parse_skill(_skill_path(stage, workflow).read_text(encoding="utf-8"))


def _skill_path(stage, workflow):
    return stage.project / f"{workflow.__name__}.skill.md"


def _diff(stage, today, broken=None, *flags):
    workflow = type(today)
    required = [name for name, one in skill_of(stage, workflow).inputs.items() if one.default is MISSING]
    words = [f"--var={name}={today.prose}" for name in required if today.prose]
    stage.scene.set(today, broken)
    run = ["--run", "--as-of", stamp(today.now), "--allow-writes", "--trust", *words, *flags]
    return stage.reelier("diff", _skill_path(stage, workflow), *run)


def _drifted(said):
    return [step for step in said.json.get("steps", ()) if step["verdict"] == "drifted"]


def _polls_as_one(calls):
    """How often a read is repeated while waiting is not a part of the task. A write sent twice is a miss."""
    return [call for call, run in groupby(calls) for _ in (run if _is_write(call[0]) else [call])]


def _is_write(tool):
    return tool == "POST" or any(not one.tools()[tool].read_only for one in WORKFLOWS.values() if tool in one.tools())


def _is_call_of(step, call):
    return step.tool == (f"http.{call[0].lower()}" if step.is_http else call[0])


def _needs_a_change(question, step, replays):
    """Going by what the agent did on the later days: keeping a value is right if it went on using it."""
    if question.kind in ("each", "until"):
        return True
    if not question.uses:
        return False
    use = question.uses[0]
    place = use.location
    value = value_at(step.args, place)
    kept = unquote(value[use.start : use.end]) if isinstance(value, str) else as_text(value)
    for replay in replays:
        calls = [call[1] for call in replay.meant if _is_call_of(step, call)]
        there = [leaf for args in calls for at, leaf in leaves(args) if step.is_http or at[: len(place)] == place]
        if calls and not any(kept in as_text(leaf) for leaf in there):
            return True
    return False
