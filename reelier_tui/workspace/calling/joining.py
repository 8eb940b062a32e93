"""Makes a step of a call that succeeded, with its recording and its baseline, in a skill or as a new one."""

import itertools
import re
from dataclasses import replace
from datetime import UTC
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import file_name, write_atomic
from reelier_tui.base.text import one_line
from reelier_tui.base.values import dump_json
from reelier_tui.compiler.analysis.evidence import Evidence, Recorded
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.generate.assertions import assertions_for
from reelier_tui.compiler.generate.project_paths import with_project_paths
from reelier_tui.compiler.generate.titles import plain, titles_for
from reelier_tui.compiler.questions.answers import accept_where
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Question
from reelier_tui.drift.baseline import Baseline
from reelier_tui.servers.configs import Catalog
from reelier_tui.skill.clock import iso
from reelier_tui.skill.edit import Draft, action_text, step_text
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.model import Skill
from reelier_tui.skill.parse import parse_skill
from reelier_tui.workspace.calling.call import Called
from reelier_tui.workspace.calling.offers import identity
from reelier_tui.workspace.calling.origins import spare, with_origins, with_task_by_hand
from reelier_tui.workspace.calling.step_arguments import Written, written_for
from reelier_tui.workspace.compiling import SkillExists, movable_root, skill_path
from reelier_tui.workspace.library import SkillFile
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.servers import sources
from reelier_tui.workspace.settings import load_settings
from reelier_tui.workspace.sidecars import RECORDING, load_baseline, recorded_in, save_baseline, save_evidence


class Joined(NamedTuple):
    """A skill whose last step is the call. Nothing is saved yet."""

    skill: Skill
    evidence: Evidence
    variables: tuple[str, ...]
    """The environment variables that took the place of secrets that were typed."""

    @property
    def n(self) -> int:
        return len(self.skill.steps)


def with_call(review: Review, called: Called) -> Joined:
    """The skill with the call as its last step. Earlier steps gain at most the binds that it reads."""
    file, skill, spelling = review.file, review.skill, Spelling(review.angled)
    _check_server(file, called)
    written = written_for(called, file, spelling)
    evidence = with_origins(file, (review.evidence or Evidence()).rekeyed(skill), written.call)
    draft = Draft(skill)
    draft.insert_step(len(skill.steps), *_step(called, written, evidence, {step.title for step in skill.steps}))
    root = evidence.project or movable_root(file.project, file.path)
    return _settled(_declared(draft, written), replace(evidence, project=root), written, spelling)


def name_for(called: Called) -> str:
    """A name for a skill that starts with this call."""
    words = titles_for([called.as_recorded()], noted=False)[0][0].lower().split()
    return file_name("-".join(re.findall(r"[^\W_]+", " ".join(words))[:4]) or "skill")


def as_new_skill(project: Project, name: str, called: Called) -> Joined:
    spelling, server, known = Spelling(load_settings().angled), called.asked.server, called.asked.known.file
    written, evidence = written_for(called, None, spelling), Evidence(project=movable_root(project, None))
    title, bullets = _step(called, written, evidence, set())
    if not (name := one_line(name)):
        raise ReelierError("the skill needs a name")
    front = {
        "name": dump_json(name) if name.startswith(("'", '"')) else name,
        "description": plain(name.replace("-", " ").capitalize()).strip("'\" ") or "Calls made by hand",
        "agent": server and server.agent,
        "recorded": written.call.at and iso(written.call.at.astimezone(UTC)),
        "timezone": known and known.skill.meta("timezone"),
    }
    head = "".join(f"{key}: {value}\n" for key, value in front.items() if value)
    skill = parse_skill(f"---\n{head}---\n\n# {plain(name)}\n\n## Steps\n\n{step_text(1, title, bullets)}")
    return _settled(_declared(Draft(skill), written), evidence, written, spelling)


def save_step(review: Review, joined: Joined) -> None:
    """Save what `with_call` gave, as one step of undo."""
    review.save(joined.skill, f"add step {joined.n}, {joined.skill.steps[-1].tool}", evidence=joined.evidence)
    _save_shape(review.file, joined, load_baseline(review.file))


def save_new_skill(project: Project, joined: Joined) -> SkillFile:
    if (path := skill_path(project, joined.skill.name)).exists() or path.is_symlink():
        raise SkillExists("this skill exists already", path=project.shown(path), remedy="Choose another name.")
    save_evidence(file := SkillFile(project, path, joined.skill), joined.evidence)
    _save_shape(file, joined, None)
    write_atomic(path, joined.skill.text)
    return file


def _check_server(file: SkillFile, called: Called) -> None:
    """A step names its server, and a namesake in another agent's config may be another account."""
    if (server := called.asked.server) is None:
        return
    found = sources(file.project, file.skill.meta("agent") or None, file.path.parent)
    other = Catalog(found.given).find(server.name) or found.configured().find(server.name)
    if other and identity(other) != identity(server):
        problem = f"in {file.name}, {server.name} is the server of {file.project.shown(other.source)}, and not this one"
        raise ReelierError(problem, remedy="Call that one, or start a new skill.")


def _step(called: Called, written: Written, evidence: Evidence, taken: set[str]) -> tuple[str, list[tuple[str, str]]]:
    call = written.call
    title, intent = titles_for([*(one.call for one in evidence.recorded), call], evidence.prompts, noted=False)[-1]
    titles = itertools.chain([title], (f"{title} ({count})" for count in itertools.count(2)))
    return next(one for one in titles if one not in taken), [
        ("intent", intent),
        *([("server", call.server)] if call.server else []),
        ("action", action_text(call.tool, written.args)),
        *(("assert", check) for check in assertions_for(call)),
        ("effect", called.asked.filed_effect.value),
    ]


def _declared(draft: Draft, written: Written) -> Skill:
    for name, default in written.inputs.items():
        draft.add_input(name, default)
    if written.has_paths:
        draft.upgrade()
    return draft.done()


def _settled(skill: Skill, before: Evidence, written: Written, spelling: Spelling) -> Joined:
    """The skill with the answers that are certain about its last step, and `open` bullets if that one writes."""
    n, evidence = len(skill.steps), _appended(before, written, skill)
    if (moved := with_project_paths(skill, evidence, spelling).step(n)).args != skill.step(n).args:
        draft = Draft(skill)
        draft.set(n, "action", action_text(moved.tool, moved.args))
        draft.upgrade()
        evidence = evidence.rekeyed(skill := draft.done())
    skill = accept_where(Context(skill, evidence, spelling), lambda question: _is_certain_of(question, n))
    evidence = evidence.rekeyed(skill)
    questions = open_questions(skill, evidence, angled=spelling.value)
    draft = Draft(skill)
    for subject in sorted({one.subject for question in questions for one in question.blocks if one.step == n}):
        draft.add(n, "open", subject)
    return Joined(draft.done(), evidence, written.variables)


def _is_certain_of(question: Question, n: int) -> bool:
    if not question.certain or question.step != n or any(use.step != n for use in question.uses):
        return False
    answer = question.answers[0]
    only_binds = all(bullet.step == n or bullet.key == "bind" for bullet in answer.bullets)
    return only_binds and not answer.drops and all(argument.step == n for argument in answer.arguments)


def _appended(evidence: Evidence, written: Written, skill: Skill) -> Evidence:
    """The recording with the call of the skill's last step."""
    *earlier, key = step_keys(skill)
    evidence = with_task_by_hand(evidence)
    # The call of a step that was dropped must not be taken for the new step's.
    keys = [one if one in earlier or one[:2] != key[:2] else spare(key) for one in evidence.keys]
    recorded = (*evidence.recorded, Recorded(written.call, len(evidence.prompts) - 1))
    return replace(evidence, recorded=recorded, keys=(*keys, key), _cache={})


def _save_shape(file: SkillFile, joined: Joined, old: Baseline | None) -> None:
    observed = {joined.n: recorded_in(file, joined.evidence)[joined.n]}
    new = Baseline.of(file.skill, observed, source=RECORDING, at=joined.evidence.recorded[-1].call.at)
    if old:
        key = new.steps[-1].key
        new = replace(old, steps=tuple(step for step in old.steps if step.key != key)).filled(file.skill, new)
    save_baseline(file, new)
