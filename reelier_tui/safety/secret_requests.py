"""Random keys in a request's headers and query, under names that do not by themselves say "secret".

An id looks the same, so these count only in arguments, and only where no earlier result gave the value.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from reelier_tui.base.values import Json, Location, leaves
from reelier_tui.safety.secret_names import is_placeholder, looks_random
from reelier_tui.safety.secret_spans import Span
from reelier_tui.safety.words import split_words, word_set

_QUERIES = word_set("query params parameters qs")
_PARAMETER = re.compile(r"""[?&]([\w.-]{1,40}+)=([^&#\s"'\\<>)]{16,}+)""")
_KEY_WORDS = word_set("""
    appid appcode code access authentication authn auth session sid license licence subscription ticket signature sig
    hmac jwt otp k ak sk tk cred creds
""")
_ID_WORDS = word_set("""
    id ids uuid guid hash sha md digest checksum etag match range commit revision rev ref version trace traceparent
    tracestate baggage span b request correlation idempotency nonce cursor page next marker continuation offset after
    before type accept agent referer referrer origin host url uri path name slug tenant org organization account project
    workspace team user customer device public publishable language encoding disposition prefer date time timestamp sec
    challenge state
""")
_KEY_OWNERS = word_set("app api subscription developer dev user client access auth license service partner")


def request_keys(args: Json) -> Iterator[tuple[Location, Span]]:
    for at, text in leaves(args):
        if not isinstance(text, str) or len(text) < 16:
            continue
        holder, name = (set(split_words(str(at[-2]))), str(at[-1])) if len(at) > 1 else (set(), "")
        if "headers" in holder and isinstance(at[-1], str):
            # A scheme of the service's own may come first, as in `SSWS 00abc`.
            start = scheme.end() if (scheme := re.match(r"[A-Za-z-]{2,20} ", text)) else 0
            if _is_random(text[start:]) and _header_takes_key(name):
                yield at, Span(start, len(text), name)
        elif holder & _QUERIES and _is_random(text) and _parameter_takes_key(name):
            yield at, Span(0, len(text), name)
        for match in _PARAMETER.finditer(text):
            if _is_random(unquote(match[2])) and _parameter_takes_key(match[1]):
                yield at, Span(*match.span(2), match[1])


def _is_random(value: str) -> bool:
    return looks_random(value) and bool(re.fullmatch(r"[\w.~+/=:-]+", value, re.ASCII)) and not is_placeholder(value)


def _header_takes_key(name: str) -> bool:
    """What is random in a header is a credential, unless the name says what else it is."""
    return name.lower() not in ("value", "key") and (
        _parameter_takes_key(name) or _ID_WORDS.isdisjoint(split_words(name))
    )


def _parameter_takes_key(name: str) -> bool:
    """What is random in a query is an id, unless the name speaks of access."""
    *before, last = split_words(name) or [""]
    if before[:1] == ["x"]:
        before = before[1:]
    if last.endswith("key"):
        return before[-1] in _KEY_OWNERS if before else last.removesuffix("key") not in _ID_WORDS
    if last == "code":
        return not before or before[-1] in _KEY_OWNERS
    return (last in _KEY_WORDS and _ID_WORDS.isdisjoint(before)) or name.lower() == "appid"
