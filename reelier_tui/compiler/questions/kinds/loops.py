"""Asks about a tool that was called once for each of some items of a list."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, Location, value_at
from reelier_tui.compiler.analysis.heuristics import key_words, nouns, synonyms
from reelier_tui.compiler.analysis.literals import Use, key_of
from reelier_tui.compiler.analysis.naming import names_for, plural_name, snake, subject
from reelier_tui.compiler.analysis.quoting import placed
from reelier_tui.compiler.analysis.server_state import has_state
from reelier_tui.compiler.extractors import jsonpath_choice
from reelier_tui.compiler.extractors.hints import RANKED
from reelier_tui.compiler.extractors.scoring import SHOWN, Reason
from reelier_tui.compiler.extractors.subsets import EVERY_ITEM, Subset, Support
from reelier_tui.compiler.questions.claims import Claims, keep_mark
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.find_loops import (
    Loop,
    call_of,
    find_loops,
    has_state_between,
    literal_at,
    was_dictated,
)
from reelier_tui.compiler.questions.joins import joins
from reelier_tui.compiler.questions.listings import bound, explanations
from reelier_tui.compiler.questions.model import (
    LAST,
    Answer,
    AnswerKind,
    Argument,
    Bullet,
    NewInput,
    Question,
    QuestionKind,
    Undecided,
    declining,
)
from reelier_tui.compiler.questions.origins import origin_of
from reelier_tui.compiler.questions.value_answers import step_list
from reelier_tui.skill.bullets.each import ONE_AT_A_TIME
from reelier_tui.skill.holes import holes_in
from reelier_tui.skill.model import Effect, Step
from reelier_tui.skill.paths import argument_path, path_text

_LEAST_MAX = 25
_USUAL_DAYS = (30, 14, 7, 90, 60, 180, 365)


def questions(context: Context, claims: Claims) -> Iterator[Question]:
    """One question for each loop. It claims the loop's steps, so that their items are not asked about one by one."""
    needed = {n for step in context.skill.steps for n in context.skill.dependencies(step)}
    for loop in find_loops(
        context, claims, lambda loop: _is_repeated(context, loop) or _stands_for_many(context, loop)
    ):
        is_taken = any(map(claims.has_step, (*loop.steps, loop.listing.step)))
        if not is_taken and needed.isdisjoint(loop.steps) and _is_a_loop(context, loop):
            yield _Asking(context, claims, loop).question()
            claims.claim_steps(loop.steps)


def _is_a_loop(context: Context, loop: Loop) -> bool:
    says_each = loop.hints.asked.say(r"(?:each|every|all)(?! of them)")
    if was_dictated(context, loop) or has_state_between(context, loop):
        return False
    if _is_named(context, loop) and not (says_each and loop.steps[1:]):
        return False
    # One text that names an item is a report.
    if not loop.steps[1:] and _is_in_a_text(context, loop):
        return False
    return _is_repeated(context, loop) or loop.support == Support.SHOWN or loop.hints.asked.say("each|every")


def _is_repeated(context: Context, loop: Loop) -> bool:
    """Whether it has several calls, or follows a loop."""
    return bool(loop.steps[1:] or context.skill.step(loop.listing.step).each)


def _is_in_a_text(context: Context, loop: Loop) -> bool:
    """Whether a write has the item only in running text."""
    texts = (loop.template.first.texts[slot.location] for slot in loop.fields)
    in_text = all(
        " " in text and slot.end - slot.start < len(text) for slot, text in zip(loop.fields, texts, strict=True)
    )
    return in_text and context.skill.step(loop.steps[0]).effect is not Effect.READ


def _is_named(context: Context, loop: Loop) -> bool:
    """Whether the request asked for these very items. "Platform and Mobile" is not "every team"."""
    table, field = context.table(loop.listing.items), next(iter(loop.fields.values()))
    best = (jsonpath_choice.choices(table, own[0], field, loop.hints)[0] for own in list(loop.items.values())[:5])
    return all(choice.score.reason is Reason.NAMED and not choice.basis.reduced for choice in best)


def _stands_for_many(context: Context, loop: Loop) -> bool:
    """Whether a single call is a loop over a list of one: the words speak of many, and single none out."""
    hints, origin = loop.hints, context.skill.step(loop.listing.step)
    if not (loop.seen.in_list or not {"list", "search", "find"}.isdisjoint(key_words(origin.tool))):
        return False
    names = (loop.literal.key, loop.listing.noun, subject(origin))
    about = [word for name in names for noun in nouns(name)[-1:] for word in synonyms(noun)]
    if not about or hints.said.say(RANKED):
        return False
    one = rf"(?: \w+){{0,2}} (?:{'|'.join(about)})"
    every = hints.say(f"(?:each|every|any){one}") or hints.said.say("each|every")
    # "Look through the jobs and open the failed one" speaks of many, and wants one.
    prompt = context.words(context.prompt(loop.steps[0]))
    single = hints.say(RANKED) or prompt.say(rf"(?:the|which|whichever)(?:{one}|(?: \w+){{0,2}} one)(?!['’]s| \w+s\b)")
    many = hints.asked.say("|".join(map(plural_name, about))) and not single
    return (every or many) and context.positions[loop.steps[0]][0] not in context.feeding_writes


class _Asking:
    """Words one loop's question, and builds its answers."""

    def __init__(self, context: Context, claims: Claims, loop: Loop) -> None:
        self._context, self._claims, self._loop = context, claims, loop
        self._step = context.skill.step(loop.template.first.n)
        self._members = [context.skill.step(n) for n in loop.steps]
        self._writes = self._step.effect is not Effect.READ
        self._name, self._bind = bound(context, claims, loop.listing)

    def question(self) -> Question:
        loop, step = self._loop, self._step
        likely = [self._each(subset) for subset in loop.subsets if subset.support > Support.CHANCE][:3]
        is_shown = loop.support == Support.SHOWN
        joined = [] if is_shown else joins(self._context, self._claims, loop, self._item_name(loop.listing.noun))
        likely = [
            *(self._each(Subset(one.selector, one.meaning, Support.SHOWN), one.bullets) for one in joined),
            *likely,
        ]
        is_shown = is_shown or any(one.is_shown for one in joined)
        picks = self._picks()
        if picks and not (is_shown and _stands_for_many(self._context, loop)):
            likely, is_shown = [*picks, *likely], True
        every = [] if EVERY_ITEM in loop.subsets else [self._each(EVERY_ITEM)]
        chance = [self._each(subset) for subset in loop.subsets if subset.support is Support.CHANCE][:2]
        chance = [*map(self._each, [] if is_shown else self._by_usual_age()), *chance]
        # Writing to every item, when only some were written to, is the last thing to offer.
        others = [self._from_input(), *chance, *every] if self._writes else [*every, self._from_input(), *chance]
        answers = [replace(answer, rank=rank) for rank, answer in enumerate([*likely, *others], 1)]
        places = dict.fromkeys(slot.location for slot in loop.fields)
        first = loop.template.first
        return Question(
            f"{step.title}/(each)",
            step.n,
            QuestionKind.EACH,
            one_line(self._text(is_shown), 400),
            tuple(
                Use(step.n, *slot[:3])
                for slot in loop.fields
                if value_at(step.args, slot.location) == value_at(first.args, slot.location)
            ),
            (origin_of(self._context, loop.seen),),
            (*answers, self._keep()),
            needs_person=not is_shown,
            blocks=tuple(Undecided(n, argument_path(at)) for n in loop.steps for at in places),
        )

    def _by_usual_age(self) -> list[Subset]:
        """A cut-off at a usual age that parts the items used from the others, where the request gave none."""
        context, loop, taken = self._context, self._loop, self._loop.taken
        if loop.hints.cutoffs or not 1 < len(taken) < len(loop.listing.items) or not context.skill.meta("recorded"):
            return []
        holes = [context.hole(f"today-{days}d") for days in _USUAL_DAYS]
        hints = loop.hints._replace(cutoffs={hole: context.scope_after(0).text(hole) for hole in holes})
        found = explanations(context, loop.listing, taken, hints)
        fitting = [one for hole in holes for one in found if hole in one.selector and "&&" not in one.selector]
        return [one._replace(meaning=f"{one.meaning} (the number of days is a guess)") for one in fitting[:1]]

    def _text(self, is_shown: bool) -> str:
        loop, count, tool = self._loop, len(self._loop.steps), self._step.tool
        calls, total = f"{step_list(loop.steps)} call{'s' * (count == 1)} {tool}", len(loop.listing.items)
        if EVERY_ITEM in loop.subsets:
            some = f"once for each of {count:,} items" if count > 1 else "for the one such item"
        else:
            some = f"for {count:,} of the {total:,} items"
        after = "Another day there may be more, or none." if is_shown else "The recording does not show why those."
        return f"{calls} {some} that step {loop.listing.step} gave. {after}"

    def _each(self, subset: Subset, more: tuple[Bullet, ...] = ()) -> Answer:
        loop, listing = self._loop, self._loop.listing
        source, item = listing.path(self._name, subset.selector), self._item_name(listing.noun)
        path: Callable[[Location], str] = lambda field: path_text(item, field)  # noqa: E731
        if loop.is_of_distinct_values:
            field = next(iter(loop.fields.values()))
            source = path_text(source + "[*]" * (not subset.selector), field) + "|unique"
            item = self._item_name(next(names_for(key_of(field) or listing.noun), "value"))
            path = lambda _: item  # noqa: E731
        meaning = listing.meaning if listing.meaning and subset == EVERY_ITEM else subset.meaning
        label = f"One step, for each {self._context.hole(item)} from step {listing.step}: {meaning}"
        return self._folded(label, AnswerKind.EACH, f"{item} in {source}", path, (*self._bind, *more))

    def _from_input(self) -> Answer:
        loop, listing = self._loop, self._loop.listing
        keys = {field: snake(key_of(field)) or "value" for field in loop.fields.values()}
        keys = keys if len(set(keys.values())) == len(keys) else {at: snake(argument_path(at)) for at in keys}
        records = [
            {key: value_at(listing.items[own[0]], at) for at, key in keys.items()} for own in loop.items.values()
        ]
        literal = literal_at(loop.template.first, next(iter(loop.fields)), "")
        item = self._item_name(
            listing.noun
            if keys.keys() - {next(iter(keys))}
            else next(names_for(literal.key or "id", listing.noun), "item")
        )
        name = self._claims.claim_name(("input list", self._step.n), [plural_name(item), f"chosen_{plural_name(item)}"])
        default: Json = records if len(keys) > 1 else [next(iter(record.values())) for record in records]
        hole = self._context.hole(name)
        label = (
            f"One step, for each of a required input {hole}"
            if self._writes
            else f"One step, for each of an input {hole}, with these as its default"
        )
        answer = self._folded(
            label, AnswerKind.EACH, f"{item} in {name}", lambda at: f"{item}.{keys[at]}" if len(keys) > 1 else item, ()
        )
        return replace(answer, inputs=(NewInput(name, MISSING if self._writes else default),))

    def _picks(self) -> list[Answer]:
        """For one call that used what a loop read, the selectors that take one item from all of its results."""
        loop, listing = self._loop, self._loop.listing
        if loop.steps[1:] or not self._context.skill.step(listing.step).each:
            return []
        index, field = loop.items[self._step.n][0], next(iter(loop.fields.values()))
        choices = jsonpath_choice.choices(self._context.table(listing.items), index, field, loop.hints)
        answers = []
        for choice in (
            one for one in choices[:2] if one.score.weight >= SHOWN and one.expression.startswith(("[?", "[*]|"))
        ):
            item = listing.path(self._name, choice.expression)
            arguments = self._arguments(lambda at: path_text(item, at))  # noqa: B023
            label = f"From step {listing.step}: {choice.meaning}"
            answers.append(Answer(label, AnswerKind.BIND, bullets=self._bind, arguments=arguments))
        return answers

    def _keep(self) -> Answer:
        bullets = [declining(n, QuestionKind.EACH) for n in self._loop.steps]
        for member in self._members:
            values = {
                value_at(self._loop.listing.items[self._loop.items[member.n][0]], at)
                for at in self._loop.fields.values()
            }
            own = (one for one in self._context.literals(member) if one.text in map(str, values))
            bullets += (Bullet(member.n, "keep", keep_mark(one.location, one.text, alone=one.whole)) for one in own)
        label = "Keep the steps apart, with these values" if self._members[1:] else "Keep the one call, with this value"
        return Answer(label, AnswerKind.KEEP, LAST, bullets=tuple(bullets))

    def _item_name(self, wanted: str) -> str:
        """An item's name holds only within its step, so loops can share it."""
        skill = self._context.skill
        loops_only = skill.names - {*skill.inputs, *(bind.name for step in skill.steps for bind in step.binds)}
        if wanted in loops_only - self._step.loop_names:
            return wanted
        return self._claims.claim_name(("item", wanted), [wanted, f"each_{wanted}"])

    def _folded(
        self, label: str, kind: AnswerKind, each: str, path: Callable[[Location], str], bind: tuple[Bullet, ...]
    ) -> Answer:
        step, count = self._step, len(self._members)
        results = (page for one in self._members for pages in self._context.results[one.n] for page in pages)
        if self._writes:
            each += f", max {max(_LEAST_MAX, -(-count // 2) * 10)}"
        elif has_state(self._context.skill, self._members, results):
            each += ONE_AT_A_TIME
        arguments = self._arguments(path)
        return Answer(
            label,
            kind,
            bullets=(*bind, Bullet(step.n, "each", each)),
            drops=tuple(member.n for member in self._members if member is not step),
            arguments=arguments,
            removes=(*self._checks_of_one_call(), *self._spent_binds(arguments)),
        )

    def _arguments(self, path: Callable[[Location], str]) -> tuple[Argument, ...]:
        """The first call's arguments that an item fills, or that the other steps write differently."""
        context, loop, step = self._context, self._loop, self._step
        first, item = loop.template.first, loop.listing.items[loop.template.row]
        found = []
        for location, text in first.texts.items():
            slots = [slot for slot in loop.fields if slot.location == location]
            leaf, written = value_at(first.args, location), value_at(step.args, location)
            if not slots and all(value_at(member.args, location) == written for member in self._members):
                continue
            for slot in sorted(slots, key=lambda slot: -slot.start):
                field = loop.fields[slot]
                if isinstance(leaf, str):
                    fill = placed(
                        context.hole(path(field)), first.args, location, slot.start, slot.end, http=step.is_http
                    )
                    text = text[: slot.start] + fill + text[slot.end :]
                else:
                    text = context.hole(path(field) + "|number" * isinstance(value_at(item, field), str), typed=True)
            found.append(Argument(step.n, location, text if slots else leaf))
        return tuple(found)

    def _checks_of_one_call(self) -> Iterator[int]:
        """The lines of the first step's assertions that the other calls' results do not meet."""
        context, scope = self._context, self._context.scope_after(self._step.n)
        results = [pages[0] for member in self._members[1:20] for pages in context.results[member.n]]
        known = [result for result in results if result.body is not None or result.structured is not None]
        for check in self._step.checks:
            if check.path.root != "status" and not all(check.evaluate(result, scope).ok for result in known):
                yield check.line

    def _spent_binds(self, arguments: tuple[Argument, ...]) -> Iterator[int]:
        """The lines of the binds that only filled what the item now fills."""
        skill, replaced = self._context.skill, [argument.location for argument in arguments]
        spent = {
            hole.name for member in self._members for at in replaced for hole in holes_in(value_at(member.args, at))
        }
        others = (step for step in skill.steps if step.n not in self._loop.items)
        spent -= {hole.name for step in others for hole in step.holes} | {out.source.name for out in skill.outputs}
        spent -= {
            hole.name
            for at in call_of(self._context, self._step).texts
            if at not in replaced
            for hole in holes_in(value_at(self._step.args, at))
        }
        origin: Step = skill.step(self._loop.listing.step)
        return (bind.line for bind in origin.binds if bind.name in spent - {self._name})
