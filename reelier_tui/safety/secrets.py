"""Finding secrets in arguments, and the one redactor that keeps them out of files and off the screen."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote

from reelier_tui.base.values import Json, Location
from reelier_tui.safety.secret_names import MASK, Naming, is_placeholder, naming, secret_start
from reelier_tui.safety.secret_spans import Span, secret_spans
from reelier_tui.safety.words import split_words
from reelier_tui.skill.result import Result

__all__ = ["MASK", "Redactor", "Secret", "find_secrets", "secrets_among"]

_SHORTEST = 4
"""A shorter value is masked only where its name or place gives it away."""


class Secret(NamedTuple):
    location: Location
    start: int
    end: int
    name: str
    """The environment variable to suggest."""


def find_secrets(args: Json, known: Mapping[str, str] = {}) -> list[Secret]:
    """In order and without overlap. `known` gives secret values by the name of their variable."""
    secrets = []
    for location, name, text in _strings(args):
        spans = [Span(*at, variable) for variable, value in known.items() for at in _occurrences(value, text)]
        spans += [*_whole(name, text), *secret_spans(text)]
        for span in _merged(spans):
            secrets.append(Secret(location, span.start, span.end, span.name if span.name in known else _variable(span)))
    return secrets


def secrets_among(variables: Mapping[str, str]) -> dict[str, str]:
    """The entries of an environment or of headers that are secrets, or hold one."""
    return {name: value for name, value in variables.items() if _whole(name, value) or any(secret_spans(value))}


class Redactor:
    """Masks what it has learned, and whatever shows itself a secret by pattern, name or place."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._learned: frozenset[str] = frozenset()
        for value in known:
            self.learn(value)

    def learn(self, value: str) -> None:
        """Mask this value from now on, wherever it turns up and however it is escaped."""
        value = value.strip()
        if value in self._learned or len(value) < _SHORTEST or is_placeholder(value):
            return
        # A part can turn up alone: the token of `Bearer …`, the password of a URL, a cookie, a line of a key.
        parts = {value, value[secret_start(Naming.HEADER, value) or 0 :]}
        parts.update(unquote(value[span.start : span.end]) for span in secret_spans(value))
        parts.update(re.findall(r"(?m)^[\w+/=]{20,}(?=\r?$)", value))
        parts.update(re.findall(r"(?:^|; )[\w.-]+=([^;\s]{12,})", value))
        # A new set, because the screen's thread may be reading the old one.
        self._learned = self._learned.union(*(_spellings(part) for part in parts if len(part) >= _SHORTEST))

    def learn_from(self, value: Json) -> None:
        """Learn the secrets in arguments, headers, an environment or a result."""
        strings = [(name, text) for _, name, text in _strings(dict(value) if isinstance(value, Mapping) else value)]
        joined = "\0".join(text for _, text in strings)
        found = {text[span.start : span.end] for name, text in strings for span in _whole(name, text)}
        for secret in found.union(joined[span.start : span.end] for span in secret_spans(joined)):
            self.learn(secret)

    def text(self, text: str) -> str:
        """JSON stays valid JSON."""
        pieces, end = [], 0
        for span in _merged(self._spans(text)):
            pieces += [text[end : span.start], "0" if _is_json_number(text, span) else MASK]
            end = span.end
        return "".join(pieces) + text[end:] if pieces else text

    def value(self, value: Json) -> Json:
        """Types and keys stay."""
        texts: list[str] = []
        named = False

        def collect(name: str, text: str) -> str:
            nonlocal named
            texts.append(text)
            named = named or naming(name) is not Naming.NOTHING
            return text

        _map_named(value, "", collect)
        # One pass over all the strings costs far less than one pass for each.
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        marked = {texts[bisect_right(starts, span.start) - 1] for span in self._spans("\0".join(texts))}

        def mask(name: str, text: str) -> str:
            if whole := _whole(name, text):
                return text[: whole[0].start] + MASK
            return self.text(text) if text in marked else text

        return _map_named(value, "", mask) if marked or named else value

    def result(self, result: Result) -> Result:
        return Result(
            result.status,
            result.body and self.text(result.body),
            result.structured and self.value(result.structured),
            self.value(dict(result.headers)) if result.headers else {},
            result.excerpt and self.text(result.excerpt),
        )

    def _spans(self, text: str) -> list[Span]:
        learned = (Span(*at, "") for value in self._learned if value in text for at in _occurrences(value, text))
        return [*learned, *secret_spans(text)]


def _map_named(value: Json, name: str, change: Callable[[str, str], str]) -> Json:
    """A copy in which each string is changed, given the name that it stands under."""
    if isinstance(value, str):
        return change(name, value)
    if isinstance(value, dict | list):
        items = [_map_named(item, under, change) for _, under, item in _children(value, name)]
        return dict(zip(value, items, strict=True)) if isinstance(value, dict) else items
    return value


def _strings(value: Json, name: str = "", at: Location = ()) -> Iterator[tuple[Location, str, str]]:
    if isinstance(value, str):
        yield at, name, value
    elif isinstance(value, dict | list):
        for part, under, item in _children(value, name):
            yield from _strings(item, under, (*at, part))


def _children(value: dict[str, Json] | list[Json], name: str) -> Iterator[tuple[str | int, str, Json]]:
    """Each with its name: its key, the `name` beside a `value`, or the `--flag` before it."""
    if isinstance(value, dict):
        for key, item in value.items():
            label = value.get("name", value.get("key")) if key == "value" else key
            yield key, label if isinstance(label, str) else key, item
    else:
        flag = ""
        for index, item in enumerate(value):
            is_flag = isinstance(item, str) and item.startswith("--")
            yield index, name if is_flag else flag or name, item
            flag = item if is_flag and "=" not in item else ""


def _whole(name: str, text: str) -> list[Span]:
    start = secret_start(naming(name), text)
    return [] if start is None else [Span(start, len(text), name)]


def _spellings(value: str) -> set[str]:
    escaped = {json.dumps(value, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
    twice = {json.dumps(text, ensure_ascii=False)[1:-1] for text in escaped}
    slashed = {text.replace("/", "\\/") for text in escaped}
    data = value.encode(errors="replace")
    encoded = {quote(data), quote(data, safe=""), quote_plus(data), quote(data, safe="/:@!$&'()*+,;=")}
    return {value, *escaped, *twice, *slashed, *encoded}


def _occurrences(value: str, text: str) -> Iterator[tuple[int, int]]:
    """A value that could be part of an innocent word or number counts only where it stands alone."""
    alone = len(value) < 8 or (len(value) < 16 and (value.isalpha() or value.isdigit()))
    start = text.find(value) if len(value) >= _SHORTEST else -1
    while start >= 0:
        end = start + len(value)
        before, after = text[max(0, start - 8) : start], text[end : end + 2]
        if not alone or not (re.search(r"(?<!\\)\w\Z|\\[^nrt\W]\Z|\d\.\Z", before) or re.match(r"\w|\.\d", after)):
            # Masking `nabc` in `\nabc`, or `abc\` in `abc\"`, would leave half an escape.
            cut_before = (len(before) - len(before.rstrip("\\"))) % 2
            cut_after = (len(value) - len(value.rstrip("\\"))) % 2 and after[:1] in ('"', "\\")
            yield start - cut_before, end + bool(cut_after)
        start = text.find(value, end)


def _merged(spans: list[Span]) -> list[Span]:
    """Of spans that start together, the longest gives the name, and of equals the first."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _is_json_number(text: str, span: Span) -> bool:
    return (
        text[span.start : span.end].isdigit()
        and text[:50].lstrip("\ufeff \t\r\n").startswith(("{", "["))
        and text[max(0, span.start - 200) : span.start].rstrip().endswith((":", ",", "["))
        and text[span.end : span.end + 200].lstrip().startswith((",", "]", "}"))
    )


def _variable(span: Span) -> str:
    name = "_".join(word for word in split_words(span.name) if word.isascii()).upper().removeprefix("X_")
    # PWD is the shell's.
    return {"AUTHORIZATION": "API_TOKEN", "PWD": "PASSWORD", "KEY": "API_KEY", "": "SECRET"}.get(name, name)
