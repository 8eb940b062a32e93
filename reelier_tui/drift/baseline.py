"""`NAME.baseline.json`: each step's outcome and shape, and the paths to ignore. It holds no data."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import reduce

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, dump_json, load_json
from reelier_tui.drift.pages import is_empty
from reelier_tui.drift.shape import Shape, from_lines, result_shape, to_lines, union, updated
from reelier_tui.drift.shape_paths import is_covered
from reelier_tui.skill import identity
from reelier_tui.skill.clock import iso
from reelier_tui.skill.identity import StepKey, match_keys, step_keys
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.outcome import Outcome
from reelier_tui.skill.result import Result

FORMAT = 1


@dataclass(frozen=True)
class Observed:
    """What one step did, in a run or in a recording."""

    outcome: Outcome
    result: Result | None
    why: str = ""
    """The failure, or the reason for the skip."""
    items: tuple[Result, ...] = ()
    """The result of every call, for a step with `each` or `pages`."""
    labels: tuple[str, ...] = ()
    """Which call each of `items` is, such as `page 3`. Without them, they are items in order."""

    @property
    def succeeded(self) -> bool:
        return self.outcome in (Outcome.PASSED, Outcome.UNCHECKED)

    @property
    def results(self) -> tuple[Result, ...]:
        return self.items or ((self.result,) if self.result else ())

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else f"item {index + 1}"

    def telling(self, step: Step) -> dict[int, Result]:
        """By index, the results that show the step's shape: all but its empty pages."""
        return {at: result for at, result in enumerate(self.results) if not (step.pages and is_empty(result))}


@dataclass(frozen=True)
class Expected:
    """What the baseline knows of one step."""

    key: StepKey
    outcome: str = Outcome.SKIPPED
    status: int | None = None
    shape: Shape = field(default_factory=Shape)
    ignored: frozenset[str] = frozenset()
    at: datetime | None = None
    """The start of the run that gave or last widened the shape, if that is not the baseline's own."""

    def widened(self, other: "Expected") -> "Expected":
        known = self if self.shape.parts else other
        return replace(self, outcome=known.outcome, status=known.status, shape=union(self.shape, other.shape))


@dataclass(frozen=True)
class Baseline:
    """The expected outcome and result shape of each step of a skill."""

    steps: tuple[Expected, ...]
    source: str
    """Where the shapes came from: `recording` or `run 12`."""
    at: datetime | None = None

    @classmethod
    def of(cls, skill: Skill, observed: Mapping[int, Observed], *, source: str, at: datetime | None) -> "Baseline":
        steps = (_expected(skill.step(n), key, observed.get(n)) for n, key in enumerate(step_keys(skill), 1))
        return cls(tuple(steps), source, at)

    def expected(self, skill: Skill) -> dict[int, Expected]:
        """The expectations by today's step numbers. A step that is new or cannot be matched is left out."""
        keys = step_keys(skill)
        matched = match_keys([step.key for step in self.steps], keys)
        found = {new + 1: self.steps[old] for new, old in matched.items()}
        taken = set(matched.values())
        dropped = [step for index, step in enumerate(self.steps) if index not in taken]
        for step, key in zip(skill.steps, keys, strict=True):
            # The recorded calls that were folded into one step with `each` or `pages` are its items or pages.
            if (step.each or step.pages) and (items := [one for one in dropped if one.key[:2] == key[:2]]):
                found[step.n] = reduce(Expected.widened, items, found.get(step.n, Expected(key)))
        return found

    def rekeyed(self, skill: Skill) -> "Baseline":
        """A copy keyed to the skill's current steps.

        Save it after each edit, or small edits add up until a step is no longer recognised.
        """
        stored = [step.key for step in self.steps]
        if (keys := identity.rekeyed(stored, skill)) == stored:
            return self
        return replace(self, steps=tuple(replace(step, key=key) for step, key in zip(self.steps, keys, strict=True)))

    def merged(self, skill: Skill, observed: Mapping[int, Observed], *, at: datetime | None = None) -> "Baseline":
        """A copy widened to fit this run too. A field that only one of the two has becomes optional."""
        old = self.expected(skill)
        new = Baseline.of(skill, observed, source=self.source, at=self.at)
        steps = []
        for n, step in enumerate(new.steps, 1):
            before = old.get(n, Expected(step.key))
            wide = replace(before.widened(step), key=step.key)
            steps.append(wide if to_lines(wide.shape) == to_lines(before.shape) else replace(wide, at=at))
        return replace(new, steps=tuple(steps))

    def gaps(self, skill: Skill) -> list[int]:
        """The numbers of the steps for which it has no shape."""
        known = self.expected(skill)
        return [step.n for step in skill.steps if step.n not in known or not known[step.n].shape.parts]

    def filled(self, skill: Skill, other: "Baseline") -> "Baseline":
        """A copy that takes from `other` each shape that it lacks. No shape that it has is changed."""
        keys, steps, offered = step_keys(skill), list(self.steps), other.expected(skill)
        matched = match_keys([step.key for step in steps], keys)
        for n in self.gaps(skill):
            if (found := offered.get(n)) and found.shape.parts:
                learned = replace(found, key=keys[n - 1], at=found.at or other.at)
                if (index := matched.get(n - 1)) is None:
                    steps.append(learned)
                else:
                    steps[index] = replace(learned, ignored=steps[index].ignored)
        return replace(self, steps=tuple(steps))

    def likeness(self, skill: Skill) -> float:
        """The share of steps, from 0 to 1, that make the same call here and in the skill."""
        here, there = (
            Counter((key.server, key.tool, key.action) for key in keys)
            for keys in ([step.key for step in self.steps], step_keys(skill))
        )
        return (here & there).total() / max(here.total(), there.total(), 1)

    def refrozen(
        self, skill: Skill, observed: Mapping[int, Observed], *, source: str, at: datetime | None
    ) -> "Baseline":
        """A new baseline from this run. It keeps the ignored paths, and the old shape of a step with no result."""
        old = self.expected(skill)
        new = Baseline.of(skill, observed, source=source, at=at)
        steps = []
        for n, step in enumerate(new.steps, 1):
            before = old.get(n, step)
            steps.append(replace(step if step.shape.parts else before, key=step.key, ignored=before.ignored))
        return replace(new, steps=tuple(steps))

    def accepting(self, skill: Skill, n: int, seen: Observed, *, at: datetime) -> "Baseline":
        """A copy in which step `n` has the shape of these results. The other steps stay as they are."""
        steps, index = self._with_step(skill, n)
        old, new = self.expected(skill).get(n, steps[index]), _expected(skill.step(n), steps[index].key, seen)
        steps[index] = replace(new, shape=updated(old.shape, new.shape), ignored=old.ignored, at=at)
        # A loop takes in the shapes of the calls that were folded into it, which would bring the old one back.
        kept = {index, *match_keys([step.key for step in steps], step_keys(skill)).values()}
        is_loop = bool(skill.step(n).each or skill.step(n).pages)
        folded = {place for place, step in enumerate(steps) if is_loop and step.key[:2] == new.key[:2]} - kept
        return replace(self, steps=tuple(step for place, step in enumerate(steps) if place not in folded))

    def ignored(self, skill: Skill, n: int) -> frozenset[str]:
        step = self.expected(skill).get(n)
        return step.ignored if step else frozenset()

    def ignoring(self, skill: Skill, n: int, path: str, on: bool = True) -> "Baseline":
        """A copy that ignores a path of step `n`, or with `on=False` drops every ignored path that covers it."""
        steps, index = self._with_step(skill, n)
        paths = steps[index].ignored
        paths = paths | {path} if on else frozenset(one for one in paths if not is_covered(path, [one]))
        steps[index] = replace(steps[index], ignored=paths)
        return replace(self, steps=tuple(steps))

    def _with_step(self, skill: Skill, n: int) -> tuple[list[Expected], int]:
        """Its steps, with one for step `n` added if it has none, and that one's index."""
        keys, steps = step_keys(skill), list(self.steps)
        index = match_keys([step.key for step in steps], keys).get(n - 1, len(steps))
        return steps if index < len(steps) else [*steps, Expected(keys[n - 1])], index

    def to_json(self) -> dict[str, Json]:
        head = {"format": FORMAT, "source": self.source} | ({"at": iso(self.at, "auto")} if self.at else {})
        return head | {"steps": [_step_json(step) for step in self.steps]}

    def to_text(self) -> str:
        return dump_json(self.to_json(), indent=2) + "\n"

    @classmethod
    def from_text(cls, text: str) -> "Baseline":
        remedy = "Restore it from version control, or delete it and freeze a passing run."
        try:
            data = load_json(text.removeprefix("\ufeff"))
            if data["format"] > FORMAT:
                raise ReelierError("a newer Reelier wrote this baseline", remedy="Upgrade to read it.")
            return cls(tuple(map(_read_step, data["steps"])), str(data["source"]), _read_time(data))
        except json.JSONDecodeError as error:
            cause = "holds a merge conflict" if "\n<<<<<<< " in f"\n{text}" else f"is not valid JSON: {error.msg}"
            raise ReelierError(f"the baseline {cause}", line=error.lineno, remedy=remedy) from None
        except ValueError as error:
            raise ReelierError(f"the baseline is damaged: {error}", remedy=remedy) from None
        except (AttributeError, KeyError, TypeError, RecursionError):
            raise ReelierError("this is not a baseline", remedy=remedy) from None


def is_same_time(one: datetime | None, other: datetime | None) -> bool:
    """Whether two times are the start of one run. A stored record keeps only milliseconds."""
    return bool(one and other and abs((one - other).total_seconds()) < 0.001)


def _expected(step: Step, key: StepKey, seen: Observed | None) -> Expected:
    if seen is None or not seen.succeeded:
        return Expected(key, seen.outcome if seen else Outcome.SKIPPED)
    status = max((result.status for result in seen.results if result.status), default=None)
    return Expected(key, seen.outcome, status, result_shape(list(seen.telling(step).values())))


def _step_json(step: Expected) -> dict[str, Json]:
    at = step.at and iso(step.at, "auto")
    known = {"at": at, "status": step.status, "ignored": sorted(step.ignored), "shape": to_lines(step.shape)}
    return step.key.to_json() | {"outcome": step.outcome} | {key: value for key, value in known.items() if value}


def _read_step(data: Mapping[str, Json]) -> Expected:
    ignored = data.get("ignored", [])
    if not isinstance(ignored, list) or not all(isinstance(path, str) for path in ignored):
        raise ValueError('"ignored" must be a list of paths')
    status = int(data["status"]) if "status" in data else None
    shape = from_lines(data.get("shape", {}))
    return Expected(
        StepKey.from_json(data), Outcome(data["outcome"]), status, shape, frozenset(ignored), _read_time(data)
    )


def _read_time(data: Mapping[str, Json]) -> datetime | None:
    at = datetime.fromisoformat(data["at"]) if "at" in data else None
    return at and at.replace(tzinfo=at.tzinfo or UTC)
