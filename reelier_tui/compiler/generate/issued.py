"""Finds the earlier result that issued a secret, so that a replay can fetch a fresh one."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, Location, leaves, value_at
from reelier_tui.compiler.analysis.naming import snake
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.compiler.analysis.value_index import views
from reelier_tui.compiler.extractors.regex_anchors import Text, anchor_for, slashed
from reelier_tui.safety.secret_cookies import names_credential
from reelier_tui.safety.secret_names import Naming, is_weak, looks_random, naming
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.clock import BASES
from reelier_tui.skill.language.parser import FORMAT, Syntax
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.offered_values import Offered, offered_by
from reelier_tui.transcripts.recording import Call
from reelier_tui.transcripts.request_fields import SentField, sent_fields

_MOST_OFFERS = 50


class TokenBind(NamedTuple):
    step: int
    name: str
    path: str


class Issuers:
    """Must be asked in the order of the steps."""

    def __init__(self, steps: Sequence[Call]) -> None:
        self._steps = steps
        self._searched = self._walked = 0
        self._values: dict[str, TokenBind] = {}
        self._found: dict[str, TokenBind] = {}
        self._offers: dict[str, list[tuple[int, Offered]]] = {}
        self._verified: dict[tuple[int, str], Json] = {}
        self._own: set[str] = set()
        """The values that a step sent before any result gave them. A result that has one only echoes it."""

    def of_field(self, n: int, sent: SentField) -> TokenBind | None:
        """The bind of what step `n` sends back in a field: a hidden field, or a token that was given by name."""
        self._search(n)
        offers = [one for one in self._offers.get(sent.value, [])[-_MOST_OFFERS:] if one[1].explains(sent)]
        if sent.value in self._own:
            offers = [one for one in offers if one[1].is_hidden_field and one[1].name == sent.name]
        return self._first_sound(sorted(offers, key=lambda one: (-one[0], one[1].name != sent.name)), sent.name)

    def of_value(self, n: int, value: str) -> TokenBind | None:
        """The bind of a field before step `n` that is exactly this value."""
        self._search(n)
        self._walk(n)
        return self._values.get(value)

    def _search(self, n: int) -> None:
        for step, call in enumerate(self._steps[self._searched : n - 1], self._searched + 1):
            self._own.update(sent.value for sent in sent_fields(call.args) if sent.value not in self._offers)
            for offered in offered_by(call):
                self._offers.setdefault(offered.value, []).append((step, offered))
        self._searched = max(self._searched, n - 1)

    def _walk(self, n: int) -> None:
        """Notes every field of the results before step `n`. That is slow, and only a step with a secret needs it."""
        for step, call in enumerate(self._steps[self._walked : n - 1], self._walked + 1):
            for root, whole in views(call.result):
                if call.result.printed and root == call.result.printed.path:
                    root = call.result.printed.required_path
                for at, leaf in leaves(whole):
                    if isinstance(leaf, str) and len(leaf) >= 6 and (path := _path(root, whole, at)):
                        key = next((snake(part) for part in reversed(at) if isinstance(part, str)), "") or "token"
                        # An owner called `postgres` did not issue that password.
                        if not is_weak(leaf) or naming(key) is not Naming.NOTHING:
                            self._values.setdefault(leaf, TokenBind(step, key, path))
                            if "%" in leaf:
                                self._values.setdefault(unquote(leaf), TokenBind(step, key, f"{path}|urldecode"))
        self._walked = max(self._walked, n - 1)

    def _first_sound(self, offers: Iterable[tuple[int, Offered]], name: str) -> TokenBind | None:
        """The first of the offers' binds that gives its value on the recording."""
        for step, offered in offers:
            for path in offered.paths:
                if (step, path) not in self._verified:
                    self._verified[step, path] = _value_of(path, self._steps[step - 1].result)
                if self._verified[step, path] == offered.value:
                    return TokenBind(step, _variable(offered, name), path)
        return None

    def of_secret(self, n: int, secret: str, name: str) -> TokenBind | None:
        """As `of_value`, or else the bind of the one place in a text where such a value stands."""
        if bind := self.of_value(n, secret) or self._found.get(secret):
            return bind
        offers = self._offers.get(secret, [])[-_MOST_OFFERS:] if not is_weak(secret) else []
        if bind := self._first_sound(sorted(offers, key=lambda one: -one[0]), name):
            return bind
        for text, holder in self._values.items() if not is_weak(secret) else ():
            if secret in text and (pattern := _pattern(text, secret)):
                path = f"{holder.path} match {pattern}"
                return self._found.setdefault(secret, TokenBind(holder.step, snake(name) or "token", path))
        return None


def _variable(offered: Offered, sent_as: str) -> str:
    name = snake(offered.name or sent_as).removeprefix("x_") or "token"
    if (offered.is_token or names_credential(sent_as)) and naming(name) is Naming.NOTHING:
        # A run masks a bind whose name says that it is a secret.
        name += "_token"
    return name if name[0].isalpha() and name not in (*BASES, "env", "run") else f"field_{name}"


def _value_of(path: str, result: Result) -> Json:
    try:
        return read_bind(f"value = {path}", syntax=Syntax(FORMAT)).value(result, EMPTY_SCOPE)
    except ReelierError:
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
