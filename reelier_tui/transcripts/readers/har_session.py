"""The browser session in a HAR file: its cookies, and the pages that its requests cannot do without."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from reelier_tui.base.values import Json
from reelier_tui.safety.secret_cookies import cookie_pairs
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.builder import CallDraft, Invocation
from reelier_tui.transcripts.offered_values import Offered, offered_values
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.request_fields import sent_fields
from reelier_tui.transcripts.source import MALFORMED, Record

_ANALYTICS = re.compile(
    r"_ga(?:_.*)?|_gid|_gat.*|_gcl_.*|__utm.|_fb[pc]|_hj.*|_pk_.*|_cl[cs]k|_uet.*|(?:ajs|amp|mp|ph)_.*"
)


def _values(message: Record, header: str) -> list[str]:
    return [str(one["value"]) for one in message.get("headers") or () if one["name"].lower() == header]


def _listed(message: Record) -> list[tuple[str, str]]:
    return [(str(one["name"]), str(one.get("value", ""))) for one in message.get("cookies") or ()]


def cookies_sent(entry: Record) -> dict[str, str]:
    pairs = cookie_pairs(";".join(_values(entry["request"], "cookie"))) or _listed(entry["request"])
    return {name: value for name, value in reversed(pairs) if not _ANALYTICS.fullmatch(name)}


def with_session(result: Result, entry: Record) -> Result:
    """The result with the cookies that it set, and where it redirected a read."""
    request, response = entry["request"], entry.get("response") or {}
    # Some exporters join the headers with line breaks, and some with commas.
    lines = [line for text in _values(response, "set-cookie") for line in re.split(r"\n|, (?=[^\s;,=]+=)", text)]
    pairs = [pair for line in lines for pair in cookie_pairs(line.partition(";")[0])] or _listed(response)
    targets = _values(response, "location") if result.status is None else []
    route = (request["url"], urljoin(request["url"], targets[0])) if targets else ()
    return replace(result, cookies=dict(pairs), route=route)


def keep_needed_pages(
    calls: Sequence[tuple[Record, CallDraft]], as_request: Callable[[Record], tuple[Invocation, Result]]
) -> None:
    """Turn into requests the pages that gave a cookie or a token which a later request sends."""
    pages: dict[int, tuple[Invocation, Result]] = {}
    setters: dict[str, tuple[str, int]] = {}
    offers: dict[str, list[tuple[int, Offered]]] = {}
    needs: dict[int, set[int]] = {}
    for n, (entry, call) in enumerate(calls):
        if call.invocation.kind is Kind.ASSET and call.outcome is Outcome.OK and _is_page(entry):
            with suppress(*MALFORMED):
                pages[n] = as_request(entry)
        if n not in pages and not call.replayable:
            continue
        invocation, result = pages.get(n, (call.invocation, call.result))
        needs[n] = {setters[name][1] for name, value in call.cookies.items() if setters.get(name, [None])[0] == value}
        for sent in sent_fields(invocation.args):
            latest = reversed(offers.get(sent.value, [])[-50:])
            needs[n].update([at for at, offered in latest if offered.explains(sent)][:1])
        for name, value in result.cookies.items():
            if setters.get(name, [None])[0] != value:
                setters[name] = value, n
        for offered in offered_values(result):
            offers.setdefault(offered.value, []).append((n, offered))
    needed: set[int] = set()
    for n in reversed(needs):
        if n in needed or n not in pages:
            needed |= needs[n]
    for n in needed & pages.keys():
        calls[n][1].invocation, calls[n][1].result = pages[n]


def _is_page(entry: Record) -> bool:
    purpose: Json = entry.get("_resourceType") or next(iter(_values(entry["request"], "sec-fetch-dest")), "")
    return entry["request"]["method"].lower() == "get" and purpose in ("document", "iframe", "frame")
