"""Finds the literals in a step's arguments: each whole value, and each part of a text or URL that could be a value."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from reelier_tui.base.values import Json, Location, as_text, leaves, parse_json
from reelier_tui.skill.language.plain_holes import HOLE
from reelier_tui.skill.language.tree import Template
from reelier_tui.transcripts.request_fields import is_form, sent_fields

_LONGEST_VALUE = 2000
_MOST_SPACES = 40
"""In a text longer than a title or a query, plain words are not looked for in results."""
_SCANNED = 20_000
"""How much of a long argument, such as a file's content, is searched for values."""

_RUN = re.compile(r"[\w/~][\w./@~+-]*(?<![.-])")
_ENCLOSED = re.compile(r"""(?<!\w)"([^"\n]{1,200})"|(?<!\w)'([^'\n]{1,200})'|[?&][\w.\[\]-]+=([^&#\n]{1,500})""")
_URL = re.compile(r"""https?://[^\s"'<>)]+(?<![.,])""")
_PART = re.compile(r"(?<![\d.])\d+(?:\.\d+){2,}(?!\d)|[A-Z][A-Z0-9]+-\d+|(?<![^\W_])(?:[0-9a-f]{7,}|\d{3,})(?![^\W_])")
_LABEL = re.compile(
    r"""(?<![A-Za-z_])([A-Za-z_]\w*)\]?["']?(?: ?(?:[<>!=]?=|[:<>~]=?|:[<>]=?) ?| (?i:in) ?\(|/)["'#@]?\Z"""
)
_JSON_STRING = re.compile(r'[:\[,]\s*+"((?:[^"\\\n]|\\.){1,200}+)"')
_DIGIT = re.compile(r"\d")
_SIGNS = frozenset("=:~<>#@\"'(")
"""What may stand between a name and its value. In running text, a word after anything else is only a word."""
_HOST = re.compile(r"https?://[^/?#]*")


class Use(NamedTuple):
    """The span of an argument that an answer replaces. An argument that is not a string is always replaced whole."""

    step: int
    location: Location
    start: int
    end: int


class Literal(NamedTuple):
    """A constant in an argument. `start` and `end` count in the argument as the skill writes it."""

    location: Location
    start: int
    end: int
    text: str
    """The value: in an HTTP step's URL or form, with its escapes undone."""
    key: str
    """The value's name: its key, or the `name=` or `/names/` before it. Empty in running text."""
    whole: bool
    number: bool = False

    def use(self, n: int) -> Use:
        return Use(n, self.location, self.start, self.end)

    def overlaps(self, other: "Literal") -> bool:
        return self.location == other.location and self.start < other.end and other.start < self.end


class Stretch(NamedTuple):
    """A run of literal text between an argument's holes, with a URL's or a form's escapes decoded."""

    location: Location
    text: str
    offsets: Sequence[int]
    """Where each character, and the end, stands in the argument."""
    whole: bool
    number: bool

    def literal(self, start: int, end: int) -> Literal:
        whole = self.whole and (start, end) == (0, len(self.text))
        key = key_of(self.location) if whole else _label(self.text[max(0, start - 48) : start])
        span = self.offsets[start], self.offsets[end]
        return Literal(self.location, *span, self.text[start:end], key, whole, self.number)


def key_of(location: Location) -> str:
    """The last object key in a location, or "" if it has none."""
    for part in reversed(location):
        if isinstance(part, str):
            return part
    return ""


def argument_name(literal: Literal) -> str:
    """What the call names a value. `/orders/17` names an order, and not which of its fields."""
    is_segment = not literal.whole and literal.key.endswith("s_id")
    return literal.key.removesuffix("_id") if is_segment else literal.key


def hole_name(text: str, location: Location, start: int, end: int) -> str:
    """What the call names the value of a hole in a text. Empty in running text."""
    whole = (start, end) == (0, len(text))
    key = key_of(location) if whole else _label(text[max(0, start - 48) : start])
    return argument_name(Literal(location, start, end, "", key, whole))


def hole_spans(text: str) -> list[tuple[int, int]]:
    """Where a text has holes. Recorded arguments come here too, and may hold what is no valid hole."""
    if isinstance(text, Template):
        return [(hole.start, hole.end) for hole in text.holes]
    return [hole.span() for hole in HOLE.finditer(text)]


def with_holes_as(text: str, filler: str, end: int | None = None) -> str:
    """A text up to `end`, with the filler in place of each hole."""
    edges = [0, *(edge for span in hole_spans(text) if end is None or span[1] <= end for edge in span), end]
    return filler.join(text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))


def stretches(args: dict[str, Json], *, http: bool) -> Iterator[Stretch]:
    for location, leaf in leaves(args):
        if isinstance(leaf, str):
            holes = hole_spans(leaf)
            edges = [0, *(edge for span in holes for edge in span), len(leaf)]
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                if start < end and http and location == ("url",):
                    yield Stretch(location, *_decoded(leaf, start, end, leaf.find("?")), not holes, False)
                elif start < end and http and location == ("body",) and is_form(args):
                    yield Stretch(location, *_decoded(leaf, start, end, 0), not holes, False)
                elif start < end:
                    yield Stretch(location, leaf[start:end], range(start, end + 1), not holes, False)
        elif leaf is not None and not isinstance(leaf, bool):
            text = as_text(leaf)
            yield Stretch(location, text, range(len(text) + 1), True, True)


def literals(args: dict[str, Json], *, http: bool) -> list[Literal]:
    """Every literal in the arguments. They may overlap, and within an argument the longest come first."""
    found: list[Literal] = []
    for stretch in stretches(args, http=http):
        url = str(args["url"]) if http and stretch.location == ("url",) else None
        own = _literals_in(stretch._replace(text=str(stretch.text)), url)
        is_fields = http and stretch.location == ("body",) and is_form(args)
        found += _in_form(own, stretch, str(args["body"])) if is_fields else own
    return found


def _in_form(found: Sequence[Literal], stretch: Stretch, form: str) -> list[Literal]:
    """Each field's whole value, and the literals that lie within one."""
    first, last = stretch.offsets[0], stretch.offsets[-1]
    fields = [
        Literal(one.location, one.start, one.end, one.value, one.name, False)
        for one in sent_fields({"body": form, "headers": {"content-type": "x-www-form-urlencoded"}})
        if one.location == ("body",) and first <= one.start and one.end <= last
        if one.value.strip() and len(one.value) <= _LONGEST_VALUE
    ]
    spans = {(one.start, one.end) for one in fields}
    parts = [
        one
        for one in found
        if (one.start, one.end) not in spans
        and "&" not in form[one.start : one.end]
        and form.rfind("=", 0, one.start) > form.rfind("&", 0, one.start)
    ]
    return sorted([*fields, *parts], key=lambda one: (one.start - one.end, one.start))


@lru_cache(maxsize=4096)
def _literals_in(stretch: Stretch, url: str | None) -> tuple[Literal, ...]:
    """Cached, since questions are asked anew after each answer, and most arguments are as they were."""
    spans = {(0, len(stretch.text))} if stretch.whole and len(stretch.text) <= _LONGEST_VALUE else set()
    if not stretch.number:
        spans.update(_spans(stretch.text[:_SCANNED]))
    if url:
        spans.update(_segments(stretch, url))
    found = (stretch.literal(start, end) for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span)))
    if "\\" in stretch.text and stretch.text.lstrip()[:1] in ("{", "[", '"') and isinstance(stretch.offsets, range):
        return _with_escapes_undone(stretch, [literal for literal in found if literal.text.strip()])
    usable = (_in_url(literal, url) for literal in found) if url else found
    return tuple(literal for literal in usable if literal and literal.text.strip())


def _with_escapes_undone(stretch: Stretch, found: list[Literal]) -> tuple[Literal, ...]:
    """In JSON text, a string with escapes is one value, and no literal starts within an escape."""
    strings = {}
    for match in _JSON_STRING.finditer(stretch.text, 0, _SCANNED):
        if "\\" in match[1] and isinstance(value := parse_json(f'"{match[1]}"'), str) and value.strip():
            literal = stretch.literal(*match.span(1))
            strings[literal.start, literal.end] = literal._replace(text=value)
    inside = {stretch.offsets[0] + escape.start() + 1 for escape in re.finditer(r"\\.", stretch.text[:_SCANNED])}
    rest = [one for one in found if (one.start, one.end) not in strings and one.start not in inside]
    return tuple(sorted([*strings.values(), *rest], key=lambda one: (one.start - one.end, one.start)))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for match in _ENCLOSED.finditer(text):
        yield match.span(match.lastindex or 0)
    for match in _URL.finditer(text):
        yield match.span()
        cuts = [cut.start() for cut in re.finditer(r"(?<![:/])[/?]", match[0])]
        yield from ((match.start(), match.start() + cut) for cut in cuts[1:12])
    is_running_text = text.count(" ") > _MOST_SPACES
    for match in _RUN.finditer(text):
        start, end = match.span()
        if (
            is_running_text
            and not _DIGIT.search(match[0])
            and text[max(0, start - 2) : start].rstrip()[-1:] not in _SIGNS
        ):
            continue
        yield start, end
        if not match[0].isalpha():
            yield from (part.span() for part in _PART.finditer(text, start, end))
            gaps = [gap.span() for gap in re.finditer(r"/|\.{2,3}", match[0])][:16]
            starts, ends = [start, *(start + gap[1] for gap in gaps)], [*(start + gap[0] for gap in gaps), end]
            for first, last in zip(starts, ends, strict=True):
                if first < last:
                    yield from ((first, last), (start, last), (first, end))
                    if stem := re.fullmatch(r"([\w-]+)\.[a-z]{2,5}", text[first:last]):
                        yield first, first + stem.end(1)


def _segments(stretch: Stretch, url: str) -> Iterator[tuple[int, int]]:
    """The spans of the URL path's segments that hold an escaped slash, as `group%2Fproject` does."""
    for segment in re.finditer(r"[^/]+", url.partition("?")[0]):
        if "%2f" in segment[0].lower() and all(edge in stretch.offsets for edge in segment.span()):
            yield stretch.offsets.index(segment.start()), stretch.offsets.index(segment.end())


def _label(before: str) -> str:
    if (before.rstrip()[-1:] in _SIGNS or before.endswith("/")) and (found := _LABEL.search(before)):
        # `/orders/17` names an order as `order_id=17` does.
        return found[1] + "_id" if before.endswith("/") and found[1].endswith("s") else found[1]
    return "number" if before.endswith("#") else ""


def _decoded(url: str, start: int, end: int, query: int) -> tuple[str, Sequence[int]]:
    """`query` is where a plus sign starts to mean a space, or -1 for nowhere."""
    query %= len(url) + 1
    text, offsets = "", list[int]()
    for piece in re.compile(r"%[0-7][0-9A-Fa-f]|(?:%[89A-Fa-f][0-9A-Fa-f])+|\+|[^%+]+|%").finditer(url, start, end):
        plain = piece[0] if piece[0] == "+" and piece.start() < query else unquote_plus(piece[0])
        text += plain
        offsets += range(*piece.span()) if len(plain) == len(piece[0]) else [piece.start()] * len(plain)
    return text, (*offsets, end)


def _in_url(literal: Literal, url: str) -> Literal | None:
    """The literal if a hole could take its place in the URL, else None.

    A hole at the start is inserted unescaped and must cover the host. A later one cannot supply URL syntax.
    """
    written = url[literal.start : literal.end]
    host = _HOST.match(url)
    if literal.start == 0:
        return literal._replace(text=written) if host and literal.end >= host.end() else None
    if (host and literal.start < host.end()) or "\ufffd" in literal.text or re.search("[?&#]", written):
        return None
    # One hole cannot give both a slash and an escaped slash.
    return None if "%2f" in written.lower() and "/" in written and "?" not in url[: literal.start] else literal
