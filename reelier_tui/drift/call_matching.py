"""Decides which step of a skill each call of a transcript belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from operator import ne
from typing import NamedTuple

from reelier_tui.base.values import MISSING, same
from reelier_tui.skill.holes import find_holes, holes_in
from reelier_tui.skill.model import Effect, Skill, Step
from reelier_tui.skill.step_calls import call_differences, makes
from reelier_tui.transcripts.recording import Call

_MAX_CANDIDATES = 50
"""How many calls of a tool are considered when none fits a step's arguments exactly."""


class Matches(NamedTuple):
    first: dict[int, int]
    """By step number, the index of its first call."""
    more: dict[int, int]
    """By the index of each further call, its step's number."""
    renamed: dict[int, int]
    """The same for calls that repeat a page's call with more arguments, as when the cursor was renamed."""


def match_calls(skill: Skill, calls: Sequence[Call]) -> Matches:
    """Each pass chooses among the calls that the earlier ones left."""
    matcher = _Matcher(skill, calls)
    matcher.take_fitting()
    matcher.restore_order()
    matcher.take_repeats()
    matcher.take_nearest()
    return Matches(matcher.first, matcher.more, matcher.renamed_pages())


class _Matcher:
    def __init__(self, skill: Skill, calls: Sequence[Call]) -> None:
        self.first: dict[int, int] = {}
        self.more: dict[int, int] = {}
        self._skill = skill
        self._calls = calls
        self._optional = {n for step in skill.steps if step.conditions for n in (step.n, *skill.dependents(step.n))}
        """The steps with a `when`, and those that need one of them."""
        self._free: defaultdict[str, dict[int, None]] = defaultdict(dict)
        """By tool, the indexes of the calls that no step has yet, in order."""
        for index, call in enumerate(calls):
            self._free[call.tool][index] = None

    def take_fitting(self) -> None:
        """Give each step the first call that it could have made.

        Steps without holes choose first, so that one that fits anything does not take their calls. An optional step
        chooses after those that are not.
        """
        steps = self._skill.steps
        turns = {step.n: (any(hole.name for hole in holes_in(step.args)), step.n in self._optional) for step in steps}
        for turn in sorted(set(turns.values())):
            after = -1
            for step in steps:
                if turns[step.n] == turn:
                    self._take(step, next(self._fitting(step, after), None))
                after = self.first.get(step.n, after)

    def restore_order(self) -> None:
        """Swap an optional step's call with the earlier call of a later step, where each fits the other step."""
        first, calls = self.first, self._calls
        for step in map(self._skill.step, sorted(self._optional & first.keys())):
            for later in self._skill.steps[step.n :]:
                own, theirs = first[step.n], first.get(later.n, len(calls))
                swapped = theirs < own and (later.server, later.tool) == (step.server, step.tool)
                if swapped and makes(step, calls[theirs].args) and makes(later, calls[own].args):
                    first[step.n], first[later.n] = theirs, own

    def take_repeats(self) -> None:
        """Give each loop the other calls that fit it, and each plain read those that equal its own."""
        matched = [step for step in self._skill.steps if step.n in self.first]
        # A call that fits two loops belongs to the one that began last before it.
        for step in sorted((step for step in matched if step.repetition), key=lambda step: -self.first[step.n]):
            self._repeat_fitting(step, after=self.first[step.n])
        for step in matched:
            if step.repetition:
                self._repeat_fitting(step, after=-1)
            elif step.effect is Effect.READ:
                args = self._calls[self.first[step.n]].args
                self._repeat(step, [index for index in self._candidates(step) if same(args, self._calls[index].args)])

    def take_nearest(self) -> None:
        """Give each step that no call fits the call that differs from it least."""
        after = -1
        for step in self._skill.steps:
            if step.n not in self.first and (nearest := self._nearest(step, after)) is not None:
                self._take(step, nearest)
                if step.repetition:
                    is_alike = partial(_differ_alike, step, self._calls[nearest])
                    self._repeat(step, [index for index in self._candidates(step) if is_alike(self._calls[index])])
                    self._repeat_fitting(step, after=nearest)
            after = self.first.get(step.n, after)

    def renamed_pages(self) -> dict[int, int]:
        owners = {index: n for n, index in self.first.items()} | self.more
        latest: dict[str, tuple[Step, Call]] = {}
        found = {}
        for index, call in enumerate(self._calls):
            if index in owners:
                latest[call.tool] = self._skill.step(owners[index]), call
            elif call.tool in latest and (step := latest[call.tool][0]).pages and _same_server(step, call):
                known = list(call_differences(step, latest[call.tool][1].args))
                if all(one[1] is MISSING or one in known for one in call_differences(step, call.args)):
                    found[index] = step.n
        return found

    def _candidates(self, step: Step, after: int = -1) -> Iterator[int]:
        """The free calls of the step's tool and server, starting with those after an index."""
        ahead = (index for index in self._free[step.tool] if index > after)
        behind = (index for index in self._free[step.tool] if index <= after)
        return (index for index in chain(ahead, behind) if _same_server(step, self._calls[index]))

    def _fitting(self, step: Step, after: int) -> Iterator[int]:
        """The candidates that the step could have made. An optional one does not go back for a loop's call."""
        for index in self._candidates(step, after):
            call = self._calls[index]
            if makes(step, call.args) and (index > after or step.n not in self._optional or not self._is_looped(call)):
                yield index

    def _is_looped(self, call: Call) -> bool:
        matched = map(self._skill.step, self.first)
        return any(step.repetition and step.tool == call.tool and makes(step, call.args) for step in matched)

    def _nearest(self, step: Step, after: int) -> int | None:
        near = list(islice(self._candidates(step, after), _MAX_CANDIDATES))
        if step.n in self._optional:
            # It leaves a call to a later step that is nearer to it, or as near and not optional.
            rivals = [one for one in self._skill.steps[step.n :] if one.tool == step.tool and one.n not in self.first]
            near = [
                index
                for index in near
                if all(self._cost(step, index) < self._cost(one, index) + (one.n in self._optional) for one in rivals)
            ]
        return min(near, key=partial(self._cost, step), default=None)

    def _cost(self, step: Step, index: int) -> int:
        return len(list(call_differences(step, self._calls[index].args)))

    def _take(self, step: Step, index: int | None) -> None:
        if index is not None:
            self.first[step.n] = index
            del self._free[step.tool][index]

    def _repeat(self, step: Step, indexes: list[int]) -> None:
        for index in indexes:
            self.more[index] = step.n
            del self._free[step.tool][index]

    def _repeat_fitting(self, step: Step, *, after: int) -> None:
        last = self.first[step.n]
        for index in [index for index in self._candidates(step) if index > after]:
            if makes(step, self._calls[index].args, self._calls[last].result):
                self._repeat(step, [index])
                last = index


def _same_server(step: Step, call: Call) -> bool:
    """Whether step and call name one server, ignoring case and punctuation. An unknown name matches any."""
    names = [re.sub(r"[\W_]", "", name).lower() for name in (step.server, call.server) if name]
    return len(set(names)) <= 1


def _differ_alike(step: Step, one: Call, other: Call) -> bool:
    """Whether two calls that do not fit a step differ from it in the same way, and so are turns of one loop."""
    ones, others = ({at: given for at, _, given in call_differences(step, call.args)} for call in (one, other))
    if step.pages and not step.each:
        return ones == others
    if ones.keys() != others.keys() or not step.is_http or ("url",) not in ones:
        return ones.keys() == others.keys()
    # Every HTTP read has the same tool, so the addresses must agree wherever the step has no hole.
    mine, theirs = (re.split(r"[/?&]", str(given["url",])) for given in (ones, others))
    return len(mine) == len(theirs) and sum(map(ne, mine, theirs)) <= len(find_holes(step.args["url"]))
