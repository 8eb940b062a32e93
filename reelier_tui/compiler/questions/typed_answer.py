"""An answer that a person types: an expression with holes, a new input, or a bind."""

import re

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, parse_json, value_at
from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.spelling import Spelling
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.model import Answer, AnswerKind, Bullet, NewInput, Question, QuestionKind
from reelier_tui.safety.secrets import find_secrets
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.edit import check_name
from reelier_tui.skill.holes import Hole, find_holes, holes_in, replace_holes, with_filter
from reelier_tui.skill.language.plain_holes import HOLE_FILTERS, NAME, TIME_FILTERS
from reelier_tui.skill.model import Skill

TIMES = (
    *("today", "today-1d", "today-7d", "today-30d", "now", "now-1h", "now-24h"),
    *("week_start", "week_start-1w", "month_start", "month_start-1mo", "last_success"),
)


def typed_answer(skill: Skill, evidence: Evidence | None, question: Question, text: str) -> Answer:
    """The answer for a typed text.

    Text with holes, in either spelling, replaces the literal, and a name that nothing gives becomes an input.
    `name = json.path` binds the name in the step that the value came from, and uses it.
    """
    text = text.strip()
    if not question.uses:
        raise ReelierError("this question is not about a value", remedy="Choose one of its answers.")
    bullets: tuple[Bullet, ...] = ()
    if re.match(rf"{NAME}\s*=\s*(?:all\s+)?(?:json|body|structured|header)\b", text):
        bullets = (_bind(skill, evidence, question, text),)
        text = Spelling.BRACES.for_skill(skill).hole(text.partition("=")[0].strip())
    holes = find_holes(text)
    if re.search(r"\{\{|<<\w", replace_holes(text, lambda _: "")):
        raise ReelierError("a hole is not closed, or its name is not valid", remedy="Write {{name}} or <<name>>.")
    if not holes:
        raise ReelierError("there is no hole in it", remedy="Write {{name}}, {{today-7d}} or name = json.path.")
    if find_secrets(text):
        raise ReelierError("that holds a secret, which a skill must not", remedy="Write {{env.NAME}} in its place.")
    given = {*_names_before(skill, question), *(read_bind(bullet.value).name for bullet in bullets)}
    new = list(dict.fromkeys(hole.name for hole in holes if hole.is_variable and hole.name not in given))
    for name in new:
        if name in skill.names:
            raise ReelierError(
                f"{name} has no value yet at step {question.step}", remedy="Use a name that an earlier step binds."
            )
    whole = holes[0] if len(holes) == 1 and holes[0].text == text else None
    values = [value_at(skill.step(use.step).args, use.location) for use in question.uses]
    fills = tuple(text if isinstance(value, str) else _keeping_type(whole) for value in values)
    first, use = values[0], question.uses[0]
    literal = first[use.start : use.end] if isinstance(first, str) else first
    reusable = question.kind not in (QuestionKind.PROSE, QuestionKind.SECRET, QuestionKind.OPEN) and not any(
        holes_in(literal)
    )
    default = literal if whole and not whole.stages and reusable else MISSING
    if isinstance(default, str) and not all(isinstance(value, str) for value in values):
        default = parse_json(default)
    label = text + "".join(f", with a new input {name}" for name in new)
    inputs = tuple(NewInput(name, default) for name in new)
    settled = question.answers[-1].removes
    return Answer(label, AnswerKind.TYPED, 0, fills, bullets=bullets, inputs=inputs, removes=settled)


def completions(skill: Skill, question: Question, text: str) -> list[str]:
    """The completions of what is typed so far, each as a whole text."""
    opened = re.search(r"(\{\{|<<)\s*([^{}<>]*)\Z", text)
    if not opened and not re.fullmatch(r"[\w+-]*", text):
        return []
    before, typed = (text[: opened.start()], opened[2]) if opened else ("", text)
    spelling = Spelling(opened[1] == "<<") if opened else Spelling.BRACES.for_skill(skill)
    head, bar, _ = typed.rpartition("|")
    if bar:
        timely = re.split(r"[+-]", head)[0] in BASES
        options = [f"{head}|{word}" for word in HOLE_FILTERS if timely or word not in TIME_FILTERS]
    else:
        names = _names_before(skill, question)
        options = [*TIMES, *names] if question.kind is QuestionKind.DATE else [*names, *TIMES]
    return [before + spelling.hole(option) for option in options if option.startswith(typed)]


def _names_before(skill: Skill, question: Question) -> list[str]:
    """The variables that have a value at the question's first step: the nearest binds, then the inputs."""
    n = min((use.step for use in question.uses), default=question.step)
    item = sorted(skill.step(n).loop_names)
    binds = [bind.name for step in reversed(skill.steps[: n - 1]) for bind in step.binds]
    return list(dict.fromkeys([*item, *binds, *skill.inputs]))


def _keeping_type(whole: Hole | None) -> str:
    if whole is None:
        raise ReelierError("this argument is not text, so it takes one hole and nothing else")
    return whole.text if whole.filters else with_filter(whole.text, "json")


def _bind(skill: Skill, evidence: Evidence | None, question: Question, text: str) -> Bullet:
    check_name(read_bind(text).name, skill.names)
    if question.step == 1:
        raise ReelierError("no step comes before step 1, so there is no result to bind")
    context, expression = Context(skill, evidence), text.partition("=")[2].strip()
    steps = [*(origin.step for origin in question.origins), *range(question.step - 1, 0, -1)]
    known = [(n, recorded.call.result) for n in steps if (recorded := context.recorded(n))]
    n = next((n for n, result in known if context.evaluate(expression, result) is not MISSING), None)
    if n is None and known:
        raise ReelierError("that finds nothing in the recorded result of any earlier step")
    return Bullet(n or steps[0], "bind", text)
