"""The named values that an HTTP request sends: in its headers, its query, and a form or JSON body."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from reelier_tui.base.values import Json, Location, leaves

_PAIR = re.compile(r"(?:^|[?&])([^?&=#]*+)=([^&#]*+)")
_PART = re.compile(r'(?i)form-data; name="([^"\r\n]{1,200})"\r?\n\r?\n([^\r\n]*+)(?=\r?\n--)')
_SCHEME = re.compile(r"[A-Za-z-]{2,20} (?=\S+\Z)")


class SentField(NamedTuple):
    location: Location
    start: int
    end: int
    name: str
    value: str
    """With its percent-encoding undone."""


def is_form(args: dict[str, Json]) -> bool:
    """Whether a request's body is a percent-encoded form."""
    body, headers = args.get("body"), args.get("headers")
    if not isinstance(body, str):
        return False
    named = headers.items() if isinstance(headers, dict) else ()
    kinds = [str(value) for name, value in named if name.lower() == "content-type"]
    # curl labels any body a form, JSON too.
    is_labelled = "x-www-form-urlencoded" in kinds[0].lower() if kinds else not re.search(r"\s", body)
    return is_labelled and bool(re.match(r"[\w.%$:*+\[\]-]+(?:=|&)", body))


def sent_fields(args: dict[str, Json]) -> Iterator[SentField]:
    for at, text in leaves(args):
        if not isinstance(text, str):
            continue
        if at == ("url",):
            yield from _pairs(at, text, text.find("?") % (len(text) + 1))
        elif at == ("body",) and is_form(args):
            yield from _pairs(at, text, 0)
        elif at == ("body",):
            yield from (SentField(at, *part.span(2), part[1], part[2]) for part in _PART.finditer(text))
        else:
            start = scheme.end() if at[0] == "headers" and (scheme := _SCHEME.match(text)) else 0
            name = next(part for part in reversed(at) if isinstance(part, str))
            yield SentField(at, start, len(text), name, text[start:])


def _pairs(at: Location, text: str, start: int) -> Iterator[SentField]:
    for pair in _PAIR.finditer(text, start):
        yield SentField(at, *pair.span(2), unquote_plus(pair[1]), unquote_plus(pair[2]))
