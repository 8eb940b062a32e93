"""Asks about the texts and the computed numbers that a write sends, which a replay would send again."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.values import MISSING, Json, Location, as_text, leaves
from reelier_tui.compiler.analysis.arguments import Argument, arguments_of
from reelier_tui.compiler.analysis.heuristics import is_id_key, is_option_key, key_words, shown, stems
from reelier_tui.compiler.analysis.literals import Use, key_of, with_holes_as
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.extractors.repeat_paths import Medium
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context, has_unknown_effect
from reelier_tui.compiler.questions.facts import earlier_steps, number_in
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Bullet,
    NewInput,
    Question,
    QuestionKind,
    Undecided,
)
from reelier_tui.compiler.questions.origins import sources
from reelier_tui.compiler.questions.texts.templates import LONGEST, Template, template_for
from reelier_tui.safety.words import word_set
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.holes import find_holes, replace_holes
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.paths import argument_path

_PROSE_KEYS = word_set("body text comment message content note description summary observation reply markdown caption")
_CODE_KEYS = word_set("sql query statement script function code command expression selector element path url jql")
_AMOUNT_KEYS = word_set("value total count amount sum average avg mean quantity qty rate percent percentage score")
_ASKS_FOR_WORDS = (
    r"comment\w*|messag\w+|remind\w*|repl(?:y|ies)|notes?|ping|nudge|ask\w*|tell\w*|say\w*|thank\w*|notify|warn"
)
_MOST_VALUES = 3
"""A text with more unexplained values is asked about only as a whole."""
_WORDS = 20
_WORDS_A_HOLE = 12


class _Text(NamedTuple):
    """An argument that needs a decision."""

    argument: Argument
    template: Template
    reports: bool
    """Whether the template has a hole for something that the run reads."""

    @property
    def location(self) -> Location:
        return self.argument.location

    @property
    def value(self) -> Json:
        return self.argument.value

    @property
    def path(self) -> str:
        return argument_path(self.location)

    @property
    def stale(self) -> tuple[str, ...]:
        """What the template still says of the recorded day."""
        return *self.template.unexplained, *self.template.standing

    @property
    def is_sound(self) -> bool:
        """Whether the template can stand for other days. Many words between few holes tell of that one day."""
        holes = find_holes(self.template.text)
        own = len(stems(replace_holes(self.template.text, lambda _: " ")))
        allowed = _WORDS + _WORDS_A_HOLE * len(holes) * self.reports
        return not self.stale and own <= allowed


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    for step in context.skill.steps:
        if step.effect is Effect.READ or claims.waits_for_a_loop(step.n):
            continue
        texts = [text for argument in arguments_of(step) if (text := _undecided(context, claims, step, argument))]
        if texts and not has_unknown_effect(step):
            _claim(context, claims, step, texts)
            yield _question(context, claims, step, texts)


def _wording_mark(path: str) -> str:
    """The `keep` bullet for a text's own words. Unlike the bare path, it leaves a date in them to be asked about."""
    return f"{path} (wording)"


def _undecided(context: Context, claims: Claims, step: Step, argument: Argument) -> _Text | None:
    location, key, leaf, _ = argument
    path, is_recorded = argument_path(location), step.n in context.positions
    kept = {_wording_mark(path), *(argument_path(location[:end]) for end in range(1, len(location) + 1))}
    if not kept.isdisjoint(step.keep) or claims.has_secret(step.n, location) or has_unknown_effect(step):
        return None
    if (step.is_http and location[0] != "body") or claims.has_records(step.n, location):
        return None
    if number_in(leaf) is not None:
        return _computed(context, claims, step, argument) if is_recorded else None
    if not isinstance(leaf, str) or _is_dictated(context, step, leaf):
        return None
    is_prose, reports = _is_prose(key, leaf), _reports(context.skill, step, leaf)
    if not is_recorded:
        is_settled = path in step.open or (context.skill.format > 1 and reports)
        return _Text(argument, Template(leaf), False) if is_prose and not is_settled else None
    medium = _medium(step, key, leaf)
    if medium is None or (path not in step.open and _was_written_by_hand(leaf)):
        return None
    if len(leaf) > LONGEST:
        return _Text(argument, Template(leaf), False)
    template = template_for(context, claims, step, argument, medium)
    # Without a space, only a result tells "Backlog:5" from "redis:7".
    if not re.search(r"\s|\":", leaf) and not (template.reported or template.standing):
        return None
    # A constant in a WHERE chooses a row, as an id among the arguments does. It is no figure that the agent worked out.
    written = re.sub(r"(?is)\bwhere\b[^;]*", "", leaf) if medium is Medium.SQL else None
    if not template.reported and not any(written is None or part in written for part in template.unexplained):
        is_prose = is_prose or any(written is None or part in written for part in template.standing)
        is_about_item = not template.standing and any(hole.name in step.loop_names for hole in find_holes(leaf))
        is_for_each = step.each and (is_about_item or context.words(context.prompt(step.n)).say(_ASKS_FOR_WORDS))
        if not is_prose or (is_for_each and _is_same_for_all(context, step)):
            return None
    return _Text(argument, template, reports or bool(template.reported))


def _computed(context: Context, claims: Claims, step: Step, argument: Argument) -> _Text | None:
    """A number that is a count or a sum, or that is too small for the question about origins to trust."""
    key, place = argument.key, (argument.location, *argument.span)
    if is_id_key(key) or (is_option_key(key) and key_words(key)[-1] not in ("count", "size", "max", "min")):
        return None
    for literal in (one for one in context.literals(step) if (one.location, one.start, one.end) == place):
        if not claims.is_open(step, literal) or sources(context, step, literal):
            return None
    template = template_for(context, claims, step, argument, Medium.PLAIN)
    is_amount = not _AMOUNT_KEYS.isdisjoint(key_words(key)[-1:])
    was_worked_out = template.unexplained and is_amount and earlier_steps(context, claims, step.n)
    return _Text(argument, template, bool(template.reported)) if template.reported or was_worked_out else None


def _is_dictated(context: Context, step: Step, text: str) -> bool:
    """Whether the prompt has all the words between the text's holes, in their order."""
    prompt = context.prompt(step.n)
    said = context.cached(("stems", prompt), lambda: f" {' '.join(stems(prompt))} ")
    return all(
        f" {' '.join(words)} " in said for part in with_holes_as(text, "\0").split("\0") if (words := stems(part))
    )


def _is_same_for_all(context: Context, step: Step) -> bool:
    """Whether the loop's calls show its words to be fixed, which one call cannot."""
    return len(context.positions[step.n]) > 1


def _reports(skill: Skill, step: Step, text: str) -> bool:
    """Whether a text has a hole for a path, a bind or an item."""
    read = {*skill.sources[step.n], *step.loop_names}
    return any(hole.stages or hole.name in read for hole in find_holes(text))


def _was_written_by_hand(text: str) -> bool:
    """Whether a text sums up or writes out a list. The compiler adds such a hole only with an answer."""
    return any(re.search(r"\|(?:count|sum|table|lines|join|jq)\b", hole.path) for hole in find_holes(text))


def _medium(step: Step, key: str, text: str) -> Medium | None:
    """What a text is written in. None for code, and for a single word, which is a value and no text."""
    if re.match(
        r"(?is)\s*(?:with\b.{1,2000}?)?(?:insert|update|replace|merge)\b.{1,2000}?\b(?:values\s*\(|set\s+\S+\s*=)", text
    ):
        return Medium.SQL
    has_parts = re.search(r"\s|\":", text) or (re.match(r"[^\W\d]+[:=]\d", text) and not is_id_key(key))
    if not _CODE_KEYS.isdisjoint(key_words(key)[-1:]) or not has_parts:
        return None
    if text.lstrip().startswith(('{"', "[{", "{\n", "[\n")):
        return Medium.JSON
    paths = (leaf for at, leaf in leaves(step.args) if {"path", "file", "filename"} & {*key_words(key_of(at))})
    suffix = next((as_text(path).rpartition(".")[2].lower() for path in paths), "md")
    return {"md": Medium.MARKDOWN, "markdown": Medium.MARKDOWN, "csv": Medium.CSV}.get(suffix, Medium.PLAIN)


def _is_prose(key: str, text: str) -> bool:
    words = key_words(key)
    if not _CODE_KEYS.isdisjoint(words[-1:]) or text.lstrip().startswith(('{"', "[{", "<?")):
        return False
    count = len(re.findall(r"[^\W\d_]{2,}", with_holes_as(text, " ", 2000))) if " " in text or not text.isascii() else 0
    return count >= (2 if not _PROSE_KEYS.isdisjoint(words[-1:]) else 5)


def _claim(context: Context, claims: Claims, step: Step, texts: Sequence[_Text]) -> None:
    """Keeps other questions from what a text's template explains."""
    for text in texts:
        claims.count_question(step.n, text.location)
        is_beyond_help = len(text.template.unexplained) > _MOST_VALUES or len(as_text(text.value)) > LONGEST
        claims.claim_report(step.n, text.location, [text.argument.span] if is_beyond_help else text.template.covered)


def _question(context: Context, claims: Claims, step: Step, texts: Sequence[_Text]) -> Question:
    is_report = any(text.reports for text in texts)
    sound = [text for text in texts if text.reports and text.is_sound]
    if sound and all(text.is_sound for text in texts):
        sound = list(texts)
    choices = [sound, [], *([texts] if is_report else [])]
    distinct = {tuple((text.path, text.argument.start) for text in templated): templated for templated in choices}
    answers = [_answer(context, claims, step, texts, one, rank) for rank, one in enumerate(distinct.values(), 1)]
    what = "these words" if any(isinstance(text.value, str) for text in texts) else "this value"
    paths = tuple(dict.fromkeys(text.path for text in texts))
    answers.append(Answer(f"Send {what} every time", AnswerKind.KEEP, LAST, marks=paths))
    said = f"Step {step.n} writes {_listed([as_text(text.value) for text in texts], 70)}"
    if reported := [part for text in texts for part in text.template.reported]:
        said += f", which reports {_listed(reported, 30)} from earlier results. A replay would write the same again."
    else:
        said += ", and a replay would write the same words again."
    if unexplained := [part for text in texts for part in text.stale]:
        said += f" Nothing in the recording explains {_listed(unexplained, 40)}."
    return Question(
        f"{step.title}/{texts[0].path}",
        step.n,
        QuestionKind.PROSE,
        said,
        tuple(Use(step.n, text.location, *text.argument.span) for text in texts),
        answers=tuple(answers),
        needs_person=True,
        blocks=() if _were_typed(context, step, texts) else tuple(Undecided(step.n, path) for path in paths),
    )


def _were_typed(context: Context, step: Step, texts: Sequence[_Text]) -> bool:
    """Whether a person gave these words to a browser, and they repeat no result. No model wrote them for that day."""
    is_from_browser = context.skill.meta("agent") == Agent.HAR and step.n in context.positions
    return is_from_browser and not any(
        text.template.reported or text.template.standing or text.path in step.open for text in texts
    )


def _answer(
    context: Context, claims: Claims, step: Step, texts: Sequence[_Text], templated: Sequence[_Text], rank: int
) -> Answer:
    """The answer that makes templates of some texts, and required inputs of the others."""
    fills, inputs = [], []
    for text in texts:
        if text in templated:
            fills.append(text.template.text)
            continue
        owner = "prose", step.n, text.location, text.argument.start
        name = claims.claim_name(owner, names_for(text.argument.key, subject(step)))
        fills.append(context.hole(name, typed=not isinstance(text.value, str)))
        inputs.append(NewInput(name, MISSING))
    bullets = [bullet for text in templated for bullet in text.template.bullets]
    bullets += [Bullet(step.n, "keep", _wording_mark(text.path)) for text in templated]
    parts = []
    if inputs:
        holes = ", ".join(context.hole(one.name) for one in inputs)
        parts.append(
            f"{'Required inputs' if inputs[1:] else 'A required input'} {holes}, so that each run brings its own words"
        )
    if templated:
        parts.append("Write " + " and ".join(shown(text.template.text, 160) for text in templated))
    if stale := [part for text in templated for part in text.stale]:
        parts.append(f"Keep {_listed(stale, 30)} as recorded")
    kind = AnswerKind.REQUIRED if inputs else AnswerKind.TEMPLATE
    return Answer(
        ". ".join(parts), kind, rank, tuple(fills), bullets=tuple(dict.fromkeys(bullets)), inputs=tuple(inputs)
    )


def _listed(parts: Sequence[str], width: int) -> str:
    parts = list(dict.fromkeys(parts))
    named = [shown(part, width) for part in parts[:6]] + [f"{len(parts) - 6} more"] * (len(parts) > 6)
    return " and ".join(filter(None, (", ".join(named[:-1]), named[-1])))
