"""Asks about a browser's element. Its reference holds for one snapshot, so it is found again by role and name."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reelier_tui.base.values import MISSING, leaves
from reelier_tui.compiler.analysis.heuristics import key_words, shown
from reelier_tui.compiler.analysis.literals import Literal, key_of
from reelier_tui.compiler.analysis.naming import snake
from reelier_tui.compiler.extractors.regex_anchors import literally
from reelier_tui.compiler.extractors.snapshots import REFERENCE, PageElement, Snapshot
from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.context import Context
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
from reelier_tui.safety.secrets import MASK
from reelier_tui.safety.words import word_set
from reelier_tui.skill.model import Step
from reelier_tui.skill.paths import argument_path

_REFERENCE_KEYS = word_set("ref target uid")
_BROWSING = word_set("browser click fill hover drag")
_LEAVES_PAGE = word_set("navigate goto reload")
_DAYS = r"(?i)\b(?:today|yesterday|ago|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
_CONTROLS = word_set("button textbox searchbox combobox spinbutton slider switch tab menuitem")


class _Seen(NamedTuple):
    """An element, and the latest snapshot that showed it."""

    step: int
    snapshot: Snapshot
    element: PageElement


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    groups: dict[tuple[int, str], tuple[_Seen | None, list[tuple[int, Literal]]]] = {}
    not_held: set[int] = set()
    for step, page in _with_pages(context):
        # With no snapshot, no answer could find the field, so the question does not hold such a step back.
        if not page and _only_types(step):
            not_held.add(step.n)
        for literal in _references(context, claims, step, page):
            seen = page.get(literal.text)
            seen = None if seen and _acted_on_another(context, step, seen.element) else seen
            claims.count_question(step.n, literal.location)
            groups.setdefault((seen.step if seen else 0, literal.text), (seen, []))[1].append((step.n, literal))
    for seen, uses in groups.values():
        yield _question(context, claims, seen, uses, not_held)


def _with_pages(context: Context) -> Iterator[tuple[Step, dict[str, _Seen]]]:
    """Each recorded step, with the elements that its server had shown of the page that it acted on."""
    pages: dict[str | None, dict[str, _Seen]] = {}
    addresses: dict[str | None, str] = {}
    for step in context.skill.steps:
        if step.is_http or not (recorded := context.recorded(step.n)):
            continue
        page = pages.setdefault(step.server, {})
        yield step, page
        text = recorded.call.result.body or ""
        address = re.search(r"(?m)^- Page URL: ([^#\n]*)", text[:5000])
        # Another page gives the same references to other elements.
        moved = address is not None and addresses.get(step.server, address[1]) != address[1]
        if moved or not _LEAVES_PAGE.isdisjoint(key_words(step.tool)):
            page.clear()
        if address:
            addresses[step.server] = address[1]
        if not (step.each or step.pages):
            snapshot = Snapshot(text)
            page.update({ref: _Seen(step.n, snapshot, element) for ref, element in snapshot.elements.items()})


def _references(context: Context, claims: Claims, step: Step, page: dict[str, _Seen]) -> list[Literal]:
    """The step's open references. It claims them, and the descriptions beside them, which select nothing."""
    places = {at for at, _ in leaves(step.args) if not _REFERENCE_KEYS.isdisjoint(key_words(key_of(at))[-1:])}
    if not places or not (page or not _BROWSING.isdisjoint(key_words(step.tool))):
        return []
    literals = context.literals(step)
    found = [one for one in literals if one.location in places and one.whole and REFERENCE.fullmatch(one.text)]
    still_open = [one for one in found if claims.is_open(step, one)]
    taken = {one.location for one in found}
    fields = {at[:-1] for at in places if len(at) > 1}
    for one in literals:
        describes = key_words(key_of(one.location))[-1:] == ("element",)
        if one.location in taken or describes or (one.location[-1] == "name" and one.location[:-1] in fields):
            claims.claim_literals(step.n, [one])
    return still_open


def _acted_on_another(context: Context, step: Step, element: PageElement) -> bool:
    """Whether Playwright's report of what it did names only other elements, so that the snapshot was out of date."""
    recorded = context.recorded(step.n)
    actions = re.findall(r"(?m)^await page\..*", (recorded and recorded.call.result.body) or "")
    named = [re.findall(r"getByRole\('(\w+)', \{ name: '([\w ]*)", action) for action in actions]
    fitting = (role == element.role and name in element.name for found in named for role, name in found)
    return bool(named) and all(named) and not any(fitting)


def _question(
    context: Context, claims: Claims, seen: _Seen | None, uses: Sequence[tuple[int, Literal]], not_held: set[int]
) -> Question:
    n, literal = uses[0]
    doubt = _doubt(context, seen, n)
    answers = list(_by_name(context, claims, seen, literal.text, len(uses), doubted=bool(doubt))) if seen else []
    if doubt:
        name = claims.claim_name(("reference", n, literal.location), ["element_ref"])
        label, fills = f"A required input {context.hole(name)}", (context.hole(name),) * len(uses)
        answers.append(Answer(label, AnswerKind.REQUIRED, 9, fills, inputs=(NewInput(name, MISSING),)))
    keep = Answer(
        "Send this reference, whatever it then points at", AnswerKind.KEEP, LAST, marks=claims.keep_marks(uses)
    )
    what = f"{_called(seen.element)} of step {seen.step}'s snapshot" if seen else "an element"
    return Question(
        f"{context.skill.step(n).title}/{argument_path(literal.location)}",
        n,
        QuestionKind.ELEMENT,
        f"Step {n} acts on {what} as {shown(literal.text)}, a reference that changes with the page.{doubt}",
        tuple(one.use(step) for step, one in uses),
        answers=(*answers, keep),
        certain=not doubt and bool(answers),
        needs_person=bool(doubt),
        blocks=tuple(Undecided(step, argument_path(one.location)) for step, one in uses if step not in not_held),
    )


def _only_types(step: Step) -> bool:
    """Whether a step types a text and submits nothing, which fails on any element but a field."""
    return "text" in step.args and not step.args.get("submit")


def _doubt(context: Context, seen: _Seen | None, n: int) -> str:
    """Why role and name may not find the element tomorrow, as a sentence after a space. Empty if they will."""
    if seen is None:
        return " No step's result shows that page: record the job with a snapshot before this call."
    element, asked = seen.element, context.words(context.prompt(n))
    if not element.name:
        return " It has no name to find it by."
    if (count := seen.snapshot.count(element)) > 1:
        return f" {count} elements have that role and name."
    changing = re.findall(rf"{_DAYS}|\b\d+", element.name)
    is_content = element.in_record and element.role not in _CONTROLS
    if MASK in element.name or ((changing or is_content) and not asked.names(element.name)):
        return " Its name may be that day's data."
    return ""


def _by_name(
    context: Context, claims: Claims, seen: _Seen, reference: str, uses: int, *, doubted: bool
) -> Iterator[Answer]:
    """The ways to find the element, best first. Each gives the recorded reference and no other."""
    element, recorded = seen.element, context.recorded(seen.step)
    assert recorded
    stem = snake(" ".join(re.findall(r"[A-Za-z]+", element.name)[:3]))
    name = claims.claim_name(("element", seen.step, reference), [f"{stem}_{snake(element.role)}".lstrip("_")])

    def answer(label: str, kind: AnswerKind, rank: int, pattern: str, *inputs: NewInput) -> Answer:
        # A hole with a test takes the one match, and fails its step where there are none or several.
        bind = Bullet(seen.step, "bind", f"{name} = all body match {pattern}")
        return Answer(label, kind, rank, (context.hole(f"{name}[?@]"),) * uses, bullets=(bind,), inputs=inputs)

    ways = {element.pattern(): f"Find {_called(element)} in the snapshot"}
    if re.search(r"\d", element.name):
        loose = r"\d[\d.,]*".join(map(literally, re.split(r"\d[\d.,]*", element.name)))
        by_shape = {element.pattern(loose): f"Find {_called(element)}, whatever its numbers are"}
        ways = by_shape | ways if doubted else ways | by_shape
    for rank, (pattern, label) in enumerate(ways.items(), 1):
        if context.evaluate(f"all body match {pattern}", recorded.call.result) == [reference]:
            yield answer(label, AnswerKind.BIND, rank, pattern)
    if element.name and seen.snapshot.count(element) == 1:
        given = claims.claim_name(("element name", seen.step, reference), [f"{snake(element.role)}_name"])
        label = f"Find the {element.role} that a required input {context.hole(given)} names"
        yield answer(label, AnswerKind.REQUIRED, 5, element.pattern(context.hole(given)), NewInput(given, MISSING))


def _called(element: PageElement) -> str:
    return f"the {element.role} {shown(element.name)}" if element.name else f"the unnamed {element.role}"
