"""Finds the earlier result that issued a secret, so that a replay can fetch a fresh one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reelier_tui.base.values import Json, Location, leaves, value_at
from reelier_tui.compiler.analysis.naming import snake
from reelier_tui.compiler.analysis.value_index import views
from reelier_tui.compiler.extractors.regex_anchors import Text, anchor_for, slashed
from reelier_tui.safety.secret_names import Naming, is_weak, looks_random, naming
from reelier_tui.skill.paths import path_text
from reelier_tui.transcripts.recording import Call


class TokenBind(NamedTuple):
    step: int
    name: str
    path: str


class Issuers:
    """Must be asked in the order of the steps."""

    def __init__(self, steps: Sequence[Call]) -> None:
        self._steps = steps
        self._searched = 0
        self._values: dict[str, TokenBind] = {}
        self._found: dict[str, TokenBind] = {}

    def of_value(self, n: int, value: str) -> TokenBind | None:
        """The bind of a field before step `n` that is exactly this value."""
        for step, call in enumerate(self._steps[self._searched : n - 1], self._searched + 1):
            for root, whole, _ in views(call.result):
                for at, leaf in leaves(whole):
                    if isinstance(leaf, str) and len(leaf) >= 6 and (path := _path(root, whole, at)):
                        key = next((snake(part) for part in reversed(at) if isinstance(part, str)), "") or "token"
                        # An owner called `postgres` did not issue that password.
                        if not is_weak(leaf) or naming(key) is not Naming.NOTHING:
                            self._values.setdefault(leaf, TokenBind(step, key, path))
        self._searched = max(self._searched, n - 1)
        return self._values.get(value)

    def of_secret(self, n: int, secret: str, name: str) -> TokenBind | None:
        """As `of_value`, or else the bind of the one place in a text where such a value stands."""
        if bind := self.of_value(n, secret) or self._found.get(secret):
            return bind
        for text, holder in self._values.items() if not is_weak(secret) else ():
            if secret in text and (pattern := _pattern(text, secret)):
                path = f"{holder.path} match {pattern}"
                return self._found.setdefault(secret, TokenBind(holder.step, snake(name) or "token", path))
        return None


def _path(root: str, whole: Json, at: Location) -> str:
    """The path to a leaf. A list is passed only if it has one item, and with `[*]`, which fails once it has more."""
    path, start = root, 0
    for depth, part in enumerate(at):
        if isinstance(part, int):
            if len(value_at(whole, at[:depth])) != 1:
                return ""
            path, start = f"{path_text(path, at[start:depth])}[*]", depth + 1
    return path_text(path, at[start:])


def _pattern(text: str, secret: str) -> str:
    start, searched = text.index(secret), Text(text)
    anchor = anchor_for(searched, (start, start + len(secret)))
    if not (anchor and anchor.label and len(searched.spans(anchor)) == 1):
        return ""
    # What stands beside a secret may be another.
    return "" if any(map(looks_random, re.findall(r"[\w-]+", anchor.source))) else slashed(anchor.source)
