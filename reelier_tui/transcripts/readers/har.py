"""HAR files, from a browser or a proxy. API calls can be replayed, and the pages that they need."""

import base64
import re
from urllib.parse import urlsplit

from reelier_tui.base.values import Json
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.builder import CallDraft, Invocation, RecordingBuilder, parse_time
from reelier_tui.transcripts.hosts import title_for
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.readers.har_bodies import LostBody, body_of
from reelier_tui.transcripts.readers.har_fields import amount, headers_of
from reelier_tui.transcripts.readers.har_noise import noise
from reelier_tui.transcripts.readers.har_session import cookies_sent, keep_needed_pages, with_session
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import Record, Source

_METHODS = ("get", "head", "post", "put", "patch", "delete")
_ASSET_TYPE = re.compile(r"(?:image|font|audio|video)/|text/css|.*(?:javascript|ecmascript|font|wasm|manifest\+json)")
_ASSET_NAME = re.compile(r"\.(?:m?js|css|map|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|otf|wasm)$")
_SENT_BY_CLIENTS = re.compile(
    r":.*|sec-.*|proxy-.*|if-(?:none-match|modified-since)|accept-(?:encoding|language)|content-(?:length|encoding)"
    r"|cookie|host|connection|keep-alive|user-agent|referer|origin|te|dnt|pragma|priority|cache-control"
    r"|transfer-encoding|upgrade-insecure-requests|traceparent|tracestate|baggage|sentry-trace|postman-token"
)


def _recognises(record: Record) -> bool:
    return isinstance(record.get("log"), dict) and isinstance(record["log"].get("entries"), list)


def _read(source: Source, builder: RecordingBuilder) -> None:
    taken: list[tuple[Record, CallDraft]] = []

    def take(entry: Record) -> None:
        key, invocation, started = (
            f"request-{len(builder.calls) + 1}",
            _invocation(entry),
            parse_time(entry.get("startedDateTime")),
        )
        outcome, result = _result(entry.get("response") or {}, invocation)
        cookies, result = cookies_sent(entry), with_session(result, entry)
        call = builder.call(key, invocation, entry.get("startedDateTime"))
        call.cookies = cookies
        taken.append((entry, call))
        ms = amount(entry.get("time"))
        builder.answer(key, outcome, result, started.timestamp() * 1000 + (ms or 0) if started else None, ms)

    builder.read(source, lambda document: builder.feed(sorted(document["log"]["entries"], key=_start), take))
    if not builder.skim:
        keep_needed_pages(taken, _page_as_request)
    hosts = (urlsplit(entry.invocation.args["url"]).hostname for entry in builder.calls.values() if entry.replayable)
    builder.set_metadata(title=title_for(host) if (host := next(hosts, None)) else source.path.name)


def _start(entry: Json) -> float:
    time = parse_time(entry.get("startedDateTime")) if isinstance(entry, dict) else None
    return time.timestamp() if time else 0


def _page_as_request(entry: Record) -> tuple[Invocation, Result]:
    invocation = _invocation(entry, is_needed=True)
    return invocation, with_session(_result(entry["response"], invocation)[1], entry)


def _invocation(entry: Record, *, is_needed: bool = False) -> Invocation:
    request = entry["request"]
    method, url, headers = request["method"].lower(), request["url"].partition("#")[0], headers_of(request)
    if reason := noise(entry, headers):
        return Invocation(Kind.ASSET, f"http.{method}", {"url": url}, left_out=reason)
    is_asset = not is_needed and _is_asset(entry, method, headers)
    if method not in _METHODS or urlsplit(url).scheme not in ("http", "https") or is_asset:
        return Invocation(Kind.ASSET, f"http.{method}", {"url": url})
    sent = {name: value for name, value in headers.items() if not _SENT_BY_CLIENTS.fullmatch(name)}
    if method not in ("get", "head"):
        # A site checks these against forged writes.
        sent |= {name: headers[name] for name in ("origin", "referer") if name in headers}
    if sent.get("accept") == "*/*":
        del sent["accept"]
    try:
        body = body_of(request, headers)
    except LostBody as lost:
        return Invocation(Kind.HTTP, f"http.{method}", {"url": url}, left_out=str(lost))
    if body and body.content_type:
        sent["content-type"] = body.content_type
    args = {"url": url} | ({"headers": sent} if sent else {}) | ({"body": body.content} if body else {})
    return Invocation(Kind.HTTP, f"http.{method}", args)


def _is_asset(entry: Record, method: str, headers: dict[str, str]) -> bool:
    """Whether the browser made the request to show a page, rather than a program to get or change data."""
    purpose = entry.get("_resourceType") or headers.get("sec-fetch-dest")
    if method != "get":
        return purpose in ("ping", "cspviolationreport", "report")
    media = ((entry.get("response") or {}).get("content") or {}).get("mimeType") or ""
    path: str = urlsplit(entry["request"]["url"]).path
    if "json" in media and "manifest" not in media and purpose != "manifest":
        return path.endswith(".map")
    if _ASSET_TYPE.match(media) or _ASSET_NAME.search(path):
        return True
    return purpose not in (None, "xhr", "fetch", "empty", "other")


def _result(response: Record, invocation: Invocation) -> tuple[Outcome, Result]:
    status = int(response.get("status") or 0)
    if status <= 0:
        return Outcome.NO_RESULT, Result()
    if invocation.kind is Kind.ASSET:
        return Outcome.FAILED if status >= 400 else Outcome.OK, Result()
    headers = {name: value for name, value in headers_of(response).items() if name != "set-cookie"}
    body = _text(response.get("content") or {})
    if status == 304:
        # The body came from the browser's cache. A replay has none, and will get another status.
        return Outcome.OK, Result(body=body)
    if 300 <= status < 400 and invocation.tool in ("http.get", "http.head"):
        return Outcome.OK, Result(excerpt="Redirected. A replay follows the redirect.")
    return Outcome.FAILED if status >= 400 else Outcome.OK, Result(status, body, headers=headers)


def _text(content: Record) -> str | None:
    """A response's body, or None if it was not exported, was cut, or is not text."""
    text = content.get("text")
    if not text or not isinstance(text, str) or "truncated" in str(content.get("comment")).lower():
        return None
    try:
        data = base64.b64decode(text) if content.get("encoding") == "base64" else text.encode()
        # Sizes are loose: some exporters count characters, or bytes before decoding. Browsers cut at a megabyte.
        size = amount(content.get("size")) or 0
        return None if size > 2 * len(data) + 64 or size > len(data) >= 1 << 20 else data.decode()
    except ValueError:
        return None


READER = Reader(Agent.HAR, _recognises, _read)
