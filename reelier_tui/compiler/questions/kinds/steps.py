"""Questions about a whole step: its effect, the words that it posts, and the write that it relies on."""

import re
from collections.abc import Iterator, Mapping

from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, leaves
from reelier_tui.compiler.analysis.heuristics import (
    COMMON_VALUES,
    is_distinctive,
    is_id_key,
    is_name_key,
    is_option_key,
    key_words,
    shown,
)
from reelier_tui.compiler.analysis.literals import Use, key_of
from reelier_tui.compiler.analysis.naming import names_for, subject
from reelier_tui.compiler.questions.context import Survey
from reelier_tui.compiler.questions.model import LAST, Answer, Bullet, NewInput, Question, keep_step
from reelier_tui.safety.effects import Overrule, judge
from reelier_tui.safety.secrets import Redactor
from reelier_tui.safety.words import word_set
from reelier_tui.skill.holes import HOLE
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import argument_path

_PROSE_KEYS = word_set("body text comment message content note description summary observation reply markdown caption")
_CODE_KEYS = word_set("sql query statement script function code command expression selector element path url jql")
_MOVES_PAGE = word_set("navigate goto click type fill press select hover drag scroll submit tap")
_READS_PAGE = word_set("browser page snapshot screenshot console dom tab playwright puppeteer")
_QUERYING = re.compile(r"(?i)(?:search|query|graphql|lookup|list|find|report|count|aggregate)\w*/?(?:\?|\Z)")


def has_unknown_effect(step: Step) -> bool:
    """Whether it is `destructive` only because nothing showed what it does, and nobody has said so yet."""
    return step.effect is Effect.DESTRUCTIVE and "(effect)" not in step.keep and judge(step.tool, step.args).unknown


def effect_questions(survey: Survey) -> Iterator[Question]:
    for step in survey.skill.steps:
        if step.effect is Effect.READ or "(effect)" in step.keep:
            continue
        recorded = survey.recorded(step.n)
        annotations: Mapping[str, Json] = recorded.call.annotations if recorded else {}
        alone, declared = judge(step.tool, step.args), judge(step.tool, step.args, annotations)
        read = Answer("It only reads", "effect", 2, bullets=(Bullet(step.n, "effect", Effect.READ),))
        if step.effect is Effect.DESTRUCTIVE and declared.unknown:
            text = f"Nothing shows whether {step.tool} reads or writes, so step {step.n} counts as destructive."
            write = Answer(
                "It writes, and destroys nothing", "effect", 3, bullets=(Bullet(step.n, "effect", Effect.WRITE),)
            )
            answers = [Answer("Ask the server", "probe", 1), read, write]
        elif alone.effect is Effect.READ and declared.effect is step.effect:
            text = f"Step {step.n} looks like a read, since {alone.why}, but {declared.why}."
            answers = [read]
        elif step.is_http and alone.overrule is Overrule.GRANT and _QUERYING.search(step.args["url"]):
            text = f"Step {step.n} is a POST, so it is skipped as a write, but its URL looks like a query."
            answers = [read]
        else:
            continue
        keep = keep_step(
            step.n, "effect", "Keep it destructive" if step.effect is Effect.DESTRUCTIVE else "Keep it a write"
        )
        yield Question(f"{step.title}/(effect)", step.n, "effect", text, answers=(*answers, keep))


def prose_questions(survey: Survey) -> Iterator[Question]:
    for step in survey.skill.steps:
        if step.effect is Effect.READ or has_unknown_effect(step):
            continue
        for location, leaf in leaves(step.args):
            path = argument_path(location)
            if not isinstance(leaf, str) or path in step.keep or not _is_prose(key_of(location), leaf):
                continue
            if survey.words(survey.prompt(step.n)).names(leaf) or (step.n, location) in survey.secret:
                continue
            survey.asked[step.n, location] += 1
            name = survey.name(("prose", step.n, location), names_for(key_of(location), subject(step)))
            label = f"A required input {survey.hole(name)}, so that each run brings its own words"
            answers = (
                Answer(label, "required", 1, (survey.hole(name),), inputs=(NewInput(name, MISSING),)),
                Answer("Send these words every time", "keep", LAST, marks=(path,)),
            )
            text = f"Step {step.n} writes {shown(leaf)}, and a replay would write the same words again."
            yield Question(
                f"{step.title}/{path}", step.n, "prose", text, (Use(step.n, location, 0, len(leaf)),), (), answers
            )


def needs_questions(survey: Survey) -> Iterator[Question]:
    skill = survey.skill
    if all(step.effect is Effect.READ for step in skill.steps):
        return
    written: dict[tuple[str | None, str], int] = {}
    read_before: set[tuple[str | None, str]] = set()
    moved: dict[str | None, int] = {}
    behind: dict[int, int] = {}
    for step in skill.steps:
        # The latest write that it already waits for, directly or through others.
        behind[step.n] = max(
            (behind[n] if skill.step(n).effect is Effect.READ else n for n in skill.dependencies(step)), default=0
        )
        subjects = _subjects(survey, step)
        words = key_words(step.tool)
        if step.effect is not Effect.READ:
            if not has_unknown_effect(step):
                # What every step shares, such as the repository, is the setting and not the thing written.
                written.update(
                    {key: step.n for key, specific in subjects.items() if specific or key not in read_before}
                )
                if not _MOVES_PAGE.isdisjoint(words) and (not _READS_PAGE.isdisjoint(words) or "navigate" in words):
                    moved[step.server] = step.n
            continue
        read_before.update(subjects)
        # One that is bound to a write already waits for writes to be allowed.
        found = [(written[key], key[1]) for key in subjects if key in written and not behind[step.n]]
        shared = max(found, default=(0, ""))
        if step.server in moved and not _READS_PAGE.isdisjoint(words):
            write, text = moved[step.server], f"Step {step.n} reads the page as step {moved[step.server]} left it."
        else:
            write, text = shared[0], f"Step {step.n} reads {shown(shared[1])} after step {shared[0]} wrote to it."
        if write > behind[step.n] and "(needs)" not in step.keep and step.n not in survey.looped:
            needs = Answer(
                f"Skip it whenever step {write} is skipped", "needs", 1, bullets=(Bullet(step.n, "needs", str(write)),)
            )
            answers = (needs, keep_step(step.n, "needs", "Run it either way"))
            yield Question(
                f"{step.title}/(needs)", step.n, "needs", f"{text} Writes are skipped unless allowed.", answers=answers
            )


def note_questions(survey: Survey) -> Iterator[Question]:
    for note in survey.skill.notes:
        about = re.match(r"(?i)\W*step (\d{1,6})\b", note.value)
        n = int(about[1]) if about and 0 < int(about[1]) <= len(survey.skill.steps) else 1
        dismiss = Answer("Dismiss the note", "keep", LAST, dismisses=note.line)
        text = one_line(Redactor().text(note.value), 600)
        yield Question(f"note/{text[:200]}", n, "note", text, answers=(dismiss,))


def _is_prose(key: str, text: str) -> bool:
    words = key_words(key)
    if not _CODE_KEYS.isdisjoint(words[-1:]) or text.lstrip().startswith(('{"', "[{", "<?")):
        return False
    count = len(re.findall(r"[^\W\d_]{2,}", HOLE.sub(" ", text[:2000]))) if " " in text or not text.isascii() else 0
    return count >= (2 if not _PROSE_KEYS.isdisjoint(words[-1:]) else 5)


def _subjects(survey: Survey, step: Step) -> dict[tuple[str | None, str], bool]:
    """What a step is about, by server. True for what names one thing, and not the place where the work goes on."""
    found = {}
    for location, leaf in leaves(step.args):
        key = key_of(location)
        if not isinstance(leaf, str) or is_option_key(key) or leaf.lower() in COMMON_VALUES or location[0] == "headers":
            continue
        if (step.n, location) in survey.secret:
            continue
        if len(leaf) > 2 and (is_id_key(key) or is_name_key(key) or is_distinctive(leaf) or HOLE.fullmatch(leaf)):
            found[step.server, leaf.partition("?")[0] if step.is_http else leaf] = key in ("path", "key", "url", "id")
    return found
