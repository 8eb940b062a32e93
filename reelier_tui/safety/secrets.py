"""Finding secrets in arguments, and the one redactor that keeps them out of files and off the screen."""

import json
import re
import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, islice
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote

from reelier_tui.base.lazy_pattern import lazy_pattern
from reelier_tui.base.values import Json, Location
from reelier_tui.safety.secret_names import (
    MASK,
    Naming,
    is_paging,
    is_password_field,
    is_placeholder,
    is_weak,
    is_word,
    naming,
    secret_start,
)
from reelier_tui.safety.secret_spans import Span, secret_spans
from reelier_tui.safety.words import split_words
from reelier_tui.skill.language.plain_holes import ESCAPES
from reelier_tui.skill.result import Result

__all__ = [
    "MASK",
    "Redactor",
    "Secret",
    "fills_password_field",
    "find_secrets",
    "masked_words",
    "secret_numbers",
    "secrets_among",
    "variable_for",
]

_LABELS = ("name", "key", "Name", "Key")
_FIELD_LABELS = frozenset({"element", "selector", "locator", "target", "label", "placeholder", "field"})

_BEFORE_PASSWORD = lazy_pattern(
    r"(?:(?<![a-z])(?:pass(?:word|wd|phrase|code)|pwd?)(?:[ \t:='\"`*\\]|is|was|to|for \S+ (?:is|to)){1,12}"
    r"|\b(?:typed|entered|filled(?: [^\n,\0]{1,60} with)?|fill\()[ :'\"`\\]{1,6})\Z",
    re.IGNORECASE,
)
"""The words after which a weak secret is itself: `password is `, or a browser's `Typed `."""

_SHORTEST = 4
"""The shortest value that is learned. A shorter one is masked only where its name or place gives it away."""

_MOST_LEARNED = 64
"""The most secrets learned from one value, as each slows every later text. The rest are still masked in place."""


class Secret(NamedTuple):
    """A secret in a JSON value: the leaf that holds it, and its offsets in that leaf."""

    location: Location
    start: int
    end: int
    name: str
    """The environment variable to suggest."""


def find_secrets(args: Json, known: Mapping[str, str] = {}) -> list[Secret]:
    """The secrets in arguments, in order and without overlap. `known` maps variables' names to secret values.

    A weak one among those is not looked for.
    """
    secrets = []
    known = {variable: value for variable, value in known.items() if not is_weak(value)}
    for location, name, text in _strings(args):
        spans = [Span(*at, variable) for variable, value in known.items() for at in _occurrences(value, text)]
        spans += [*_whole(name, text), *secret_spans(text, name)]
        for span in _merged(spans):
            secrets.append(
                Secret(location, span.start, span.end, span.name if span.name in known else variable_for(span.name))
            )
    return secrets


def secret_numbers(args: Json) -> Iterator[Secret]:
    """Passwords that were sent as JSON numbers."""
    for location, name, value in _named_leaves(args):
        if _is_secret_number(name, value):
            yield Secret(location, 0, len(str(value)), variable_for(name))


def secrets_among(variables: Mapping[str, str]) -> dict[str, str]:
    """The entries of an environment or of headers that are secrets, or hold one."""
    return {
        name: value
        for name, value in variables.items()
        if _whole(name, value) or any(secret_spans(value)) or _is_short_key(name, value)
    }


def masked_words(text: str, secrets: Iterable[str]) -> str:
    """The text with these secrets masked, however weak, wherever one is a word of its own."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        spellings = "|".join(map(re.escape, sorted(_spellings(secret), key=len, reverse=True)))
        text = re.sub(rf"{re.escape(MASK)}|(?<![A-Za-z0-9])(?:{spellings})(?![A-Za-z0-9])", MASK, text)
    return text


def variable_for(name: str) -> str:
    """The environment variable to suggest for a secret that stands under this name."""
    name = "_".join(word for word in split_words(name) if word.isascii()).upper().removeprefix("X_")
    # PWD is the shell's.
    return {"AUTHORIZATION": "API_TOKEN", "PWD": "PASSWORD", "KEY": "API_KEY", "": "SECRET"}.get(name, name)


class Redactor:
    """Masks what it has learned, and whatever shows itself a secret by pattern, name or place.

    A weak secret, such as `admin`, is masked only where it stands as one, since the same word elsewhere is data.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._learned: frozenset[str] = frozenset()
        self._weak: frozenset[str] = frozenset()
        self._learning = threading.Lock()
        self._clean: set[str] = set()
        """The bodies that `learn_from_result` found no secret in, which need not be searched again."""
        for value in known:
            self.learn(value)

    @property
    def known(self) -> int:
        """How much it has learned. What was masked while this was smaller may hold more secrets."""
        return len(self._learned) + len(self._weak)

    def learn(self, value: str) -> None:
        """Mask this value from now on, however it is escaped: wherever it turns up, unless it is weak."""
        value = value.strip()
        if value in self._learned or value in self._weak or len(value) < _SHORTEST or is_placeholder(value):
            return
        # A part can turn up alone: the token of `Bearer …`, the password of a URL, a cookie, a line of a key.
        parts = {value, value[secret_start(Naming.HEADER, value) or 0 :]}
        parts.update(unquote(value[span.start : span.end]) for span in secret_spans(value))
        parts.update(re.findall(r"(?m)^[\w+/=]{20,}(?=\r?$)", value))
        parts.update(re.findall(r"(?:^|; )[\w.-]+=([^;\s]{12,})", value))
        parts = {part for part in parts if len(part) >= _SHORTEST}
        # New sets, because the screen's thread may be reading the old ones.
        with self._learning:
            self._learned = self._learned.union(*(_spellings(part) for part in parts if not is_weak(part)))
            self._weak = self._weak.union(*map(_spellings, filter(is_weak, parts)))

    def learn_from(self, value: Json) -> None:
        """Learn the secrets in arguments, headers, an environment or a result."""
        strings = [(name, text) for _, name, text in _strings(dict(value) if isinstance(value, Mapping) else value)]
        joined = "\0".join(text for name, text in strings if not (text.startswith("eyJ") and is_paging(name)))
        found = [text[span.start : span.end] for name, text in strings for span in _whole(name, text)]
        found += [joined[span.start : span.end] for span in secret_spans(joined)]
        for secret in islice(dict.fromkeys(found), _MOST_LEARNED):
            self.learn(secret)

    def learn_from_result(self, result: Result) -> None:
        """Learn the secrets in a result that is kept for as long as this redactor."""
        body = result.body or ""
        if is_clean := not any(secret_spans(body)):
            self._clean.add(body)
        self.learn_from(["" if is_clean else body, result.structured, dict(result.headers), result.attached])

    def text(self, text: str) -> str:
        """A message with its secrets masked, among them a short one that is no word. JSON stays valid JSON."""
        return self._masked(text, "", is_message=True)

    def value(self, value: Json, *, nulls: bool = True) -> Json:
        """A JSON value with its secrets masked. Keys stay, unless one is itself a secret.

        With `nulls`, a secret number becomes null, which is no drift; without, it becomes the mask.
        """
        names: set[str] = set()
        found: set[str] = set()
        _collect(value, "", names, found)
        # One pass over all the strings costs far less than one pass for each.
        texts = [*found, *names]
        marked: set[str] = set()
        if spans := self._spans("\0".join(texts), ""):
            starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
            for span in spans:
                marked.update(texts[bisect_right(starts, span.start) - 1 : bisect_right(starts, span.end - 1)])
        if not marked and all(naming(name) is Naming.NOTHING for name in names):
            return value
        return self._masked_value(value, "", marked, nulls)

    def arguments(self, args: Json, secrets: Mapping[Location, Iterable[str]], *, nulls: bool = True) -> Json:
        """As `value`, with these secrets masked too in the arguments that hold them, however weak they are."""

        def masked(value: Json, at: Location) -> Json:
            if isinstance(value, dict):
                return {key: masked(item, (*at, key)) for key, item in value.items()}
            if isinstance(value, list):
                return [masked(item, (*at, index)) for index, item in enumerate(value)]
            if at in secrets and isinstance(value, int | float):
                return None if nulls else MASK
            return masked_words(value, secrets[at]) if at in secrets and isinstance(value, str) else value

        return self.value(masked(args, ()) if secrets else args, nulls=nulls)

    def result(self, result: Result) -> Result:
        is_error = (result.status or 0) >= 400
        body = result.body and self._masked(result.body, "", is_message=is_error)
        structured, printed = result.structured and self.value(result.structured), result.printed
        return Result(
            result.status,
            body,
            structured,
            self.value(dict(result.headers)) if result.headers else {},
            result.excerpt and self.text(result.excerpt),
            resources=result.resources and self.value(result.resources),
            links=result.links and self.value(result.links),
            masked=body != result.body or structured != result.structured,
            printed=printed
            and printed._replace(program=self.text(printed.program), outputs=self.value(printed.outputs)),
            media=tuple(one for one in result.media if not self._is_in(one.data)),
        )

    def _is_in(self, data: bytes) -> bool:
        """Whether a file holds a learned secret. It is then left out, since a mask would break it."""
        return any(value.encode(errors="replace") in data for value in self._learned)

    def _masked(self, text: str, under: str, nulls: bool = True, *, is_message: bool = False) -> str:
        pieces, end = [], 0
        for span in _merged(self._spans(text, under, is_message=is_message)):
            pieces += [text[end : span.start], "null" if nulls and _is_json_number(text, span) else MASK]
            end = span.end
        return "".join(pieces) + text[end:] if pieces else text

    def _masked_value(self, value: Json, name: str, marked: set[str], nulls: bool) -> Json:
        if isinstance(value, str):
            if whole := _whole(name, value):
                return value[: whole[0].start] + MASK
            return self._masked(value, name, nulls) if value in marked else value
        if isinstance(value, dict | list):
            items = [self._masked_value(item, under, marked, nulls) for _, under, item in _children(value, name)]
            if isinstance(value, list):
                return items
            return dict(zip((self._masked(key, "") if key in marked else key for key in value), items, strict=True))
        if _is_secret_number(name, value):
            return None if nulls else MASK
        return value

    def _spans(self, text: str, under: str, *, is_message: bool = False) -> list[Span]:
        learned = (Span(*at, "") for value in self._learned if value in text for at in _occurrences(value, text))
        weak = (
            Span(start, end, "")
            for value in self._weak
            if value in text
            for start, end in _occurrences(value, text)
            if (is_message and (not is_word(value) or text[start - 1 : start] == "=")) or _follows_cue(text, start)
        )
        is_clean = self._clean and not under and text in self._clean
        return [*learned, *weak, *(() if is_clean else secret_spans(text, under))]


def _follows_cue(text: str, start: int) -> bool:
    before = text[max(0, start - 80) : start].lower()
    # The search costs more than these, and a word such as `admin` may be in every row.
    has_cue = any(cue in before for cue in ("pass", "pw", "typed", "entered", "fill"))
    return has_cue and bool(_BEFORE_PASSWORD.search(before))


def _collect(value: Json, name: str, names: set[str], texts: set[str]) -> None:
    if isinstance(value, str):
        texts.add(value)
    elif isinstance(value, dict | list):
        for _, under, item in _children(value, name):
            names.add(under)
            _collect(item, under, names, texts)


def _strings(value: Json) -> Iterator[tuple[Location, str, str]]:
    return (leaf for leaf in _named_leaves(value) if isinstance(leaf[2], str))


def _named_leaves(value: Json, name: str = "", at: Location = ()) -> Iterator[tuple[Location, str, Json]]:
    if isinstance(value, dict | list):
        for part, under, item in _children(value, name):
            yield from _named_leaves(item, under, (*at, part))
    else:
        yield at, name, value


def _children(value: dict[str, Json] | list[Json], name: str) -> Iterator[tuple[str | int, str, Json]]:
    """A container's items as (key or index, the name that the item stands under, item).

    That name is its key, the `name` beside or the key above a `value`, or the flag or header before it. What is
    typed into a form's password field stands under `password`.
    """
    if isinstance(value, dict):
        for key, item in value.items():
            label = key
            if key in ("text", "value") and fills_password_field(value):
                label = "password"
            elif key in ("value", "Value"):
                label = next((value[k] for k in _LABELS if isinstance(value.get(k), str)), name or key)
            elif key == "key" and name.lower() in ("credential", "credentials", "auth"):
                label = f"{name}_key"
            yield key, label, item
    elif len(value) == 2 and isinstance(value[0], str) and _is_header(value[0]):
        yield from ((0, "", value[0]), (1, value[0], value[1]))
    else:
        flag = ""
        for index, item in enumerate(value):
            is_flag = isinstance(item, str) and item.startswith("--")
            yield index, name if is_flag else flag or name, item
            flag = item if is_flag and "=" not in item else ""


def fills_password_field(value: dict[str, Json]) -> bool:
    """Whether these arguments name a form's field that takes a password."""
    labels = [value[key] for key in _FIELD_LABELS.intersection(value)]
    labels += [value.get("name")] if "ref" in value or value.get("type") == "textbox" else []
    return value.get("type") == "password" or any(isinstance(one, str) and is_password_field(one) for one in labels)


def _is_short_key(name: str, value: str) -> bool:
    """Whether a config's entry such as `LIB_KEY` is a credential, which needs less evidence than in a result."""
    return naming(name) is Naming.HINT and bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9]{8,}", value))


def _is_secret_number(name: str, value: Json) -> bool:
    return isinstance(value, int) and value > 999 and naming(name) is Naming.PASSWORD


def _is_header(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)authorization|cookie|x-[a-z-]{1,40}", text))


def _whole(name: str, text: str) -> list[Span]:
    """The span of a text that is a secret by the name it stands under, if it is one."""
    start = secret_start(naming(name), text)
    return [] if start is None else [Span(start, len(text), name)]


def _spellings(value: str) -> set[str]:
    escaped = {json.dumps(value, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
    twice = {json.dumps(text, ensure_ascii=False)[1:-1] for text in escaped}
    slashed = {text.replace("/", "\\/") for text in escaped}
    data = value.encode(errors="replace")
    encoded = {quote(data), quote(data, safe=""), quote_plus(data), quote(data, safe="/:@!$&'()*+,;=")}
    filtered = {escape(value) for escape in ESCAPES.values()}
    return {value, *filtered, *escaped, *twice, *slashed, *encoded}


def _occurrences(value: str, text: str) -> Iterator[tuple[int, int]]:
    """The offsets of a value in a text. One that could be part of a word or number counts only where it is alone."""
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
    """The spans in order, with overlaps joined. A joined span keeps the name of its earliest, longest part."""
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
