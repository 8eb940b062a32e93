"""What the earlier kinds of question have taken for themselves, which the later kinds must leave alone."""

from collections import Counter
from collections.abc import Hashable, Iterable

from reelier_tui.base.values import Location, dump_json
from reelier_tui.compiler.analysis.literals import Literal
from reelier_tui.compiler.analysis.naming import Namer
from reelier_tui.compiler.questions.model import Undecided
from reelier_tui.skill.model import Skill, Step
from reelier_tui.skill.paths import argument_path


class Claims:
    """The only state that passes from one kind of question to the next. It lasts for one round of asking."""

    def __init__(self, skill: Skill) -> None:
        self._namer = Namer(skill)
        self._names: dict[Hashable, str] = {}
        self._literals: set[tuple[int, Location, str]] = set()
        self._secrets: set[tuple[int, Location]] = set()
        self._reports: dict[tuple[int, Location], list[tuple[int, int]]] = {}
        self._records: set[tuple[int, Location]] = set()
        self._steps: set[int] = set()
        self._blocks: set[Undecided] = set()
        self._questions: Counter[tuple[int, Location]] = Counter()

    def claim_name(self, key: Hashable, candidates: Iterable[str]) -> str:
        """Reserves a variable name. One key always gets the same name, so a question's answers can share it."""
        if key not in self._names:
            self._names[key] = self._namer.claim(candidates)
        return self._names[key]

    def claim_literals(self, n: int, literals: Iterable[Literal]) -> None:
        """Records that a question covers these literals of step `n`, so that none is asked about by itself."""
        self._literals.update((n, literal.location, literal.text) for literal in literals)

    def claim_report(self, n: int, location: Location, spans: Iterable[tuple[int, int]]) -> None:
        """Records that these parts of a text would be written anew, so that no origin is sought for what they hold."""
        self._reports.setdefault((n, location), []).extend(spans)

    def claim_records(self, n: int, location: Location) -> None:
        """Records that one question covers a whole array, so that none of its texts is asked about by itself."""
        self._records.add((n, location))

    def has_records(self, n: int, location: Location) -> bool:
        return any((n, location[:end]) in self._records for end in range(1, len(location) + 1))

    def claim_secret(self, n: int, location: Location) -> None:
        """Records that an argument holds a secret, so that no other question quotes it."""
        self._secrets.add((n, location))

    def claim_steps(self, steps: Iterable[int]) -> None:
        """Records that a question would restructure these steps, as a loop does, so their values wait for it."""
        self._steps.update(steps)

    def count_question(self, n: int, location: Location) -> None:
        """Records one more thing to ask about in an argument. See `keep_marks`."""
        self._questions[n, location] += 1

    def claim_blocks(self, blocks: Iterable[Undecided]) -> None:
        """Records that a question stands behind these `open` bullets."""
        self._blocks.update(blocks)

    def is_reported(self, n: int, literal: Literal) -> bool:
        spans = self._reports.get((n, literal.location), ())
        return any(start <= literal.start and literal.end <= end for start, end in spans)

    def has_block(self, block: Undecided) -> bool:
        return block in self._blocks

    def waits_for_a_loop(self, n: int) -> bool:
        """Whether step `n` would be folded by a question that also keeps it from being sent."""
        return n in self._steps and any(block.step == n for block in self._blocks)

    def has_step(self, n: int) -> bool:
        return n in self._steps

    def has_secret(self, n: int, location: Location) -> bool:
        return (n, location) in self._secrets

    def has_secret_within(self, n: int, location: Location) -> bool:
        """Whether the argument, or anything nested in it, holds a secret."""
        return any((at, place[: len(location)]) == (n, location) for at, place in self._secrets)

    def is_open(self, step: Step, literal: Literal) -> bool:
        """Whether a literal may still be asked about: no question has claimed it, and no `keep` bullet covers it."""
        if (step.n, literal.location, literal.text) in self._literals or self.has_secret(step.n, literal.location):
            return False
        if self.is_reported(step.n, literal):
            return False
        if not step.keep:
            return True
        paths = [argument_path(literal.location[:end]) for end in range(1, len(literal.location) + 1)]
        return {*paths, keep_mark(literal.location, literal.text, alone=False)}.isdisjoint(step.keep)

    def keep_marks(self, literals: Iterable[tuple[int, Literal]]) -> tuple[str, ...]:
        """The `keep` bullet for each step's literal. It names the literal only if its argument has other questions."""
        return tuple(
            keep_mark(one.location, one.text, alone=self._questions[n, one.location] <= 1) for n, one in literals
        )


def keep_mark(location: Location, text: str, *, alone: bool) -> str:
    """The value of a `keep` bullet: the argument's path, followed by the literal unless it is `alone` there."""
    path = argument_path(location)
    return path if alone else f"{path} {dump_json(text[:80])}"
