"""Paths into a result, such as `json.teams[?@.name == {{team}}].id` or `body|json.total|number`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING, Json, Location, dump_json
from reelier_tui.skill.holes import Scope
from reelier_tui.skill.language.evaluate import Follower, Found, sums_up
from reelier_tui.skill.language.filters.filter import Gives
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.tree import Call, Shape, Stage
from reelier_tui.skill.result import Result

ROOT = re.compile(r"(?:status|body|json|structured|resources|links)\b|header\.[\w-]+|cookie\.[\w.-]+")
_PLAIN_KEY = re.compile(r"[^\W\d][\w-]*")


class ResultPath(NamedTuple):
    text: str
    root: str
    stages: tuple[Stage, ...]

    def select(self, result: Result, scope: Scope) -> list[Json]:
        """Every value at the path. None at all means that it is missing."""
        return self.find([result], scope).matches

    @property
    def is_by_index(self) -> bool:
        """Whether it takes an item of a list by its position."""
        return any(re.fullmatch(r"\.\d+|\[-?\d+\]", stage.text) for stage in self.stages)

    def find(self, pages: Sequence[Result], scope: Scope, *, every: bool = False) -> Found:
        """The matches in one result, or in the pages of one list. See `Follower.follow_pages`."""
        follower = Follower(scope.value, strict=sums_up(self.stages))
        if pages[0].printed and (printed := self._printed(pages)):
            return follower.follow(self.stages[1:], printed)
        starts = [self.start(page) for page in pages]
        if not starts[0].matches:
            return starts[0]
        if len(pages) > 1 and self.text == "body" and not every:
            raise ReelierError("a text for each page: bind them with all, or go on with |rows")
        return follower.follow_pages(self.stages, starts, every=every)

    def _printed(self, pages: Sequence[Result]) -> Found | None:
        """The matches of the first stage, where that is the jq program that the recorded pages went through."""
        first = self.stages[0] if self.root == "json" and self.stages else None
        if not isinstance(first, Call) or first.filter.name != "jq":
            return None
        matches: list[Json] = []
        for page in pages:
            if not page.printed or (outputs := page.printed.outputs_of(first.arguments[0])) is None:
                return None
            matches += outputs
        return Found(matches, Shape.CHOSEN)

    def start(self, result: Result) -> Found:
        """The part of a result that the path starts from."""
        if self.root == "json":
            return Found([] if result.json is MISSING else [result.json])
        if self.root.startswith("cookie."):
            return Found([result.cookies[self.root[7:]]] if self.root[7:] in result.cookies else [])
        is_header = self.root.startswith("header.")
        value = result.headers.get(self.root[7:].lower()) if is_header else getattr(result, self.root, None)
        return Found([] if value is None else [value])

    def list_is_there(self, pages: Sequence[Result], scope: Scope) -> bool:
        """Whether no match means an empty list, or a filter that chose nothing, and not a field that is gone."""
        for cut, stage in reversed(list(enumerate(self.stages))):
            is_call = isinstance(stage, Call) and stage.filter.gives is Gives.MATCHES
            if is_call or re.match(r"\[\s*(?:[*?]|-?\d*\s*:)|\.\*", stage.text):
                lists, items = (self._replace(stages=self.stages[:end]) for end in (cut, cut + 1))
                if not (found := lists.find(pages, scope).matches):
                    return lists.list_is_there(pages, scope)
                holds_items = is_call or all(isinstance(node, list | dict) for node in found)
                return holds_items and not items.find(pages, scope).matches
        return False


def read_path(text: str, at: int = 0, syntax: Syntax = Syntax()) -> tuple[ResultPath, int]:
    """The path that starts at an offset, and the offset of what follows it."""
    if not (root := ROOT.match(text, at)):
        raise ReelierError(
            f"{text[at : at + 40]!r} does not start with a part of the result",
            remedy="Start with status, body, json, structured, resources, links, header.NAME or cookie.NAME.",
        ).pointing(text, at)
    stages, end = syntax.stages(text, root.end())
    return ResultPath(text[at:end], root[0], stages), len(text) - len(text[end:].lstrip())


def path_text(root: str, location: Location) -> str:
    """The path of one value, dotted wherever that reads back as the same place."""
    return root + "".join(
        f".{part}" if isinstance(part, int) or _PLAIN_KEY.fullmatch(part) else f"[{quoted(part)}]" for part in location
    )


def argument_path(location: Location) -> str:
    """A place in a step's arguments as `keep` names it: `board`, `filter.ids.0`."""
    return path_text("", location).removeprefix(".")


def quoted(text: str) -> str:
    """A string literal for a selector or a check, in which nothing reads as a hole."""
    return re.sub(r"(?<=\{)\{|(?<=<)<", lambda match: f"\\u{ord(match[0]):04x}", dump_json(text))


def literal_text(value: Json) -> str:
    """A value as a selector, a check or a condition writes it."""
    return quoted(value) if isinstance(value, str) else dump_json(value)
