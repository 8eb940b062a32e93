"""Follows a path from a value, or from the same value of several pages."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import chain, groupby, takewhile
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, as_text, same, type_name
from reelier_tui.skill.language.filters.fields import child
from reelier_tui.skill.language.filters.filter import Gives, Takes
from reelier_tui.skill.language.selectors import finder
from reelier_tui.skill.language.tree import Call, Hole, Segment, Shape, Stage, shape_after


class MissingField(ReelierError):
    """A path names a field that is not there."""


class Found(NamedTuple):
    matches: list[Json]
    shape: Shape = Shape.ONE


class Follower(NamedTuple):
    """Follows paths. `value` gives the holes of their selectors."""

    value: Callable[[Hole], Json]
    strict: bool = False
    """Whether a missing field raises MissingField. If not, it is just no match."""

    def follow(self, stages: Sequence[Stage], found: Found) -> Found:
        for is_segment, run in groupby(stages, lambda stage: isinstance(stage, Segment)):
            together = tuple(run)
            if is_segment:
                segments = [stage for stage in together if isinstance(stage, Segment)]
                matches = [match for node in found.matches for match in self._walk(segments, node)]
                found = Found(matches, reduce(shape_after, segments, found.shape))
            for stage in together:
                found = self._call(stage, found) if isinstance(stage, Call) else found
        return found

    def follow_pages(self, stages: Sequence[Stage], pages: Sequence[Found], *, every: bool) -> Found:
        """As if the first list on the way held the items of all pages.

        With no list on the way, a path with one match gives the first page's, or with `every` that of each page.
        """
        if len(pages) == 1:
            return self.follow(stages, pages[0])
        lenient, at = self._replace(strict=False), 0
        while not (shape := pages[0].shape).plural:
            values = [value for page in pages for value in page.matches if value is not None]
            lists = [value for value in values if isinstance(value, list)]
            if lists and len(lists) < len(values):
                raise ReelierError("a list on one page, and something else in its place on another")
            if lists and not lenient._wraps_a_list(lists, stages[at:]):
                return self.follow(stages[at:], Found([list(chain.from_iterable(lists))], shape))
            if at == len(stages) or _takes_list(stages[at]):
                if not every and _holds_other_lists(values):
                    raise ReelierError("an object whose list differs from page to page: go on to that list")
                break
            pages = [(lenient if n else self).follow(stages[at : at + 1], page) for n, page in enumerate(pages)]
            at += 1
        matches = [match for page in pages for match in page.matches]
        return self.follow(stages[at:], Found(matches if every or shape.plural else matches[:1], shape))

    def _wraps_a_list(self, lists: list[list[Json]], stages: Sequence[Stage]) -> bool:
        """Whether the pages' lists only hold the one that is paged, as in `results[0].hits[*]`."""
        is_index = stages and isinstance(stages[0], Segment) and not stages[0].shape.plural
        if not is_index or len(set(map(len, lists))) > 1:
            return False
        found = self.follow(list(takewhile(lambda stage: not _takes_list(stage), stages)), Found([lists[0]]))
        if not (found.shape.plural or any(isinstance(match, list) for match in found.matches)):
            return False
        if len(lists[0]) > 1:
            raise ReelierError(f"two lists that might be the paged one, before and after {stages[0].text[:40]}")
        return True

    def _walk(self, segments: Sequence[Segment], root: Json) -> list[Json]:
        nodes = [root]
        for segment in segments:
            if segment.key is not None:
                reached = [[found] if (found := child(node, segment.key)) is not MISSING else [] for node in nodes]
            elif segment.query:
                find = finder(segment, self.value)
                reached = [find([node, root]) for node in nodes]
            else:
                reached = [_children(node) for node in nodes]
            if self.strict:
                _require(segment, nodes, reached)
            nodes = list(chain.from_iterable(reached))
        return nodes

    def _filled(self, call: Call) -> tuple[str, ...]:
        text = call.arguments[-1]
        for hole in reversed(call.holes):
            text = text[: hole.start] + as_text(self.value(hole)) + text[hole.end :]
        return *call.arguments[:-1], text

    def _call(self, call: Call, found: Found) -> Found:
        inputs = found.matches
        if call.filter.takes is Takes.LIST and (found.shape.plural or call.on_matches):
            inputs = [inputs]
        elif call.filter.takes is Takes.LIST and inputs and not isinstance(inputs[0], list):
            raise ReelierError(f"{call.text[:40]} needs a list, and got {with_article(inputs[0])}")
        apply = call.filter.build(self._filled(call)) if call.holes else call.apply
        outputs = [apply(value) for value in inputs]
        if call.filter.gives is Gives.MATCHES:
            outputs = list(chain.from_iterable(outputs))
        matches = [output for output in outputs if output is not MISSING]
        if self.strict and call.filter.takes is Takes.MATCH and len(matches) < len(outputs):
            raise ReelierError(f"{call.text[:40]} cannot read what it was given")
        return Found(matches, shape_after(found.shape, call))


def sums_up(stages: Sequence[Stage]) -> bool:
    """Whether a filter takes all the matches at once, so that one lost on the way would go unseen."""
    return any(
        _takes_list(stage) and stage.text.partition("(")[0] not in ("|first", "|max", "|min") for stage in stages
    )


def with_article(value: Json) -> str:
    kind = type_name(value)
    return kind if value is None else f"an {kind}" if kind[0] in "ao" else f"a {kind}"


def _takes_list(stage: Stage) -> bool:
    return isinstance(stage, Call) and stage.filter.takes is Takes.LIST


def _holds_other_lists(values: list[Json]) -> bool:
    """Whether the pages' objects differ in a list, so that the first alone would be a part of it."""
    lists = [_lists_in(value) for value in values]
    return not all(same(lists[0], other) for other in lists[1:])


def _lists_in(value: Json) -> list[Json]:
    if isinstance(value, dict):
        return [found for key in sorted(value) for found in _lists_in(value[key])]
    return [value] if isinstance(value, list) else []


def _children(node: Json) -> list[Json]:
    return list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else []


def _require(segment: Segment, nodes: list[Json], reached: list[list[Json]]) -> None:
    for n, (node, found) in enumerate(zip(nodes, reached, strict=True), 1):
        # Servers send an empty list as null.
        if found or (segment.shape.plural and (node is None or isinstance(node, list | dict))):
            continue
        which = f"item {n}" if len(nodes) > 1 else with_article(node)
        if segment.shape.plural:
            raise ReelierError(f"{segment.text[:40]} needs a list, and got {with_article(node)}")
        raise MissingField(f"the field {segment.text.lstrip('.')[:60]} is missing from {which}")
