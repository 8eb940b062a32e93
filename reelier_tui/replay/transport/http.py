"""HTTP steps, through httpx."""

import base64
import re
import ssl
from collections.abc import Iterable, Mapping
from contextlib import suppress
from http.cookiejar import CookieJar

import anyio
import httpx

from reelier_tui.base.network import SETTINGS_REMEDY, proxy_for
from reelier_tui.base.values import Json, as_text, dump_json
from reelier_tui.base.version import VERSION
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.errors import Aborted, NoAnswer, explain, too_large
from reelier_tui.replay.options import MAX_RESULT_BYTES
from reelier_tui.replay.transport.backlog import Backlog
from reelier_tui.replay.transport.compression import ACCEPT_ENCODING, decoder_for
from reelier_tui.replay.transport.cookies import Jar
from reelier_tui.skill.result import Media, Result, picture_type

MAX_REDIRECTS = 10

_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=None)
"""A loop limits its own calls, and each of them keeps its connection."""
_HARMLESS_HEADERS = ("accept", "accept-encoding", "accept-language", "user-agent")
_FRAMING_HEADERS = ("content-length", "transfer-encoding")
"""Headers that describe the recorded exchange, and so are not sent again."""


class _NoCookies(CookieJar):
    """A jar that keeps nothing, so that a step sends only the cookies that it names."""

    def extract_cookies(self, response: object, request: object) -> None:
        pass


class HttpCaller:
    def __init__(self) -> None:
        self._backlog = Backlog()
        self._clients: dict[tuple[bool, str | None], httpx.AsyncClient] = {}
        self._proxies: dict[str, str | None] = {}
        """By origin, for one run: each look-up reads the whole environment, or asks the system."""

    async def call(
        self, tool: str, args: Mapping[str, Json], *, seconds: float, read: bool, jar: Jar | None = None
    ) -> Result:
        """Send a request. `seconds` covers the whole exchange, so a slow body cannot hold a run."""
        try:
            request = _request(tool, args)
        except (httpx.InvalidURL, ValueError) as error:
            raise NoAnswer(Fault.BAD_REQUEST, f"the request cannot be sent: {explain(error)}", left=False) from None
        try:
            async with self._backlog.timeout(seconds):
                return await self._follow(request, jar, read=read)
        except TimeoutError:
            raise NoAnswer(Fault.TIMEOUT, f"no whole answer within {seconds:g} s") from None
        except (httpx.LocalProtocolError, httpx.UnsupportedProtocol) as error:
            raise NoAnswer(Fault.BAD_REQUEST, f"the request cannot be sent: {explain(error)}", left=False) from None
        except httpx.ConnectError as error:
            raise NoAnswer(Fault.NO_CONNECTION, f"cannot connect: {explain(error)}", left=False) from None
        except _proxy_errors() as error:
            message = f"cannot connect through the proxy: {explain(error)}"
            raise NoAnswer(Fault.NO_CONNECTION, message, left=False) from None
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
            is_reset = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError | ConnectionError)
            message = f"the exchange broke off: {explain(error)}"
            raise NoAnswer(Fault.CONNECTION_LOST, message, transient=is_reset) from None

    async def prepare(self, urls: Iterable[str]) -> None:
        """Load what the first request would, so that no step is charged for it."""
        self._proxies.clear()
        for url in urls:
            # A URL may still hold a template. If it is bad once filled, its step says so.
            with suppress(ValueError):
                self._client(url)
        await anyio.sleep(0)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()
        self._clients.clear()

    async def _follow(self, request: httpx.Request, jar: Jar | None, *, read: bool) -> Result:
        route: tuple[str, ...] = ()
        cookies: dict[str, str] = {}
        for _ in range(MAX_REDIRECTS + 1):
            route += (str(request.url),)
            sent = jar.added_to(request, redirected=len(route) > 1) if jar else request
            response = await self._client(route[-1]).send(sent, stream=True)
            try:
                cookies |= jar.take(response) if jar else {}
                onward = response.next_request if read else None
                if onward and onward.url.scheme not in ("http", "https"):
                    onward = None
                if onward and (onward.url.scheme, onward.url.netloc) != (request.url.scheme, request.url.netloc):
                    onward = _without_credentials(request, onward)
                if onward is None:
                    headers, content = dict(response.headers.items()), await _content(response)
                    media = (Media(kind, bytes(content)),) if content and (kind := picture_type(headers)) else ()
                    text = _text(response, content)
                    return Result(
                        response.status_code, text, headers=headers, route=route, cookies=cookies, media=media
                    )
            finally:
                await response.aclose()
            if "cookie" in request.headers and _stays_on_host(request.url, onward.url):
                onward.headers["cookie"] = request.headers["cookie"]
            request = onward
        raise NoAnswer(Fault.TOO_MANY_REDIRECTS, f"more than {MAX_REDIRECTS} redirects")

    def _client(self, url: str) -> httpx.AsyncClient:
        if (place := "/".join(url.split("/", 3)[:3])) not in self._proxies:
            self._proxies[place] = proxy_for(url)
        key = secure, proxy = not url.startswith("http:"), self._proxies[place]
        if key not in self._clients:
            # Loading certificates takes 40 ms, so plain HTTP gets a context that trusts no one.
            verify = secure or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            try:
                transport = httpx.AsyncHTTPTransport(verify=verify, proxy=proxy, limits=_LIMITS)
            except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
                raise Aborted(f"HTTP cannot be set up: {explain(error)}", remedy=SETTINGS_REMEDY) from None
            self._clients[key] = httpx.AsyncClient(transport=transport, cookies=_NoCookies(), timeout=None)
        return self._clients[key]


def _request(tool: str, args: Mapping[str, Json]) -> httpx.Request:
    headers = httpx.Headers({"user-agent": f"reelier-tui/{VERSION}", "accept": "*/*"})
    body = args.get("body")
    if body is not None and not isinstance(body, str):
        headers["content-type"], body = "application/json", dump_json(body)
    for name, value in args.get("headers", {}).items():
        if any(character in as_text(value) for character in "\r\n\0"):
            raise ValueError(f"the header {name} holds a line break")
        if name.lower() not in _FRAMING_HEADERS:
            headers[name] = as_text(value).strip()
    # Base64 has no colon, so this is a login that is still to be encoded.
    if login := re.fullmatch(r"(?i)basic (.*:.*)", headers.get("authorization", "")):
        headers["authorization"] = f"Basic {base64.b64encode(login[1].encode()).decode()}"
    # A HEAD would give the compressed size, and a range would be cut from the compressed bytes.
    if tool != "http.head" and "range" not in headers:
        headers.setdefault("accept-encoding", ACCEPT_ENCODING)
    return httpx.Request(tool.removeprefix("http.").upper(), args["url"], headers=headers, content=body)


def _proxy_errors() -> tuple[type[Exception], ...]:
    """What a failed handshake with a proxy raises. httpx lets the SOCKS library's own errors through."""
    from socksio import SOCKSError

    return httpx.ProxyError, SOCKSError


def _stays_on_host(sent: httpx.URL, onward: httpx.URL) -> bool:
    """Whether a redirect keeps its host and port, and its scheme unless that becomes HTTPS."""
    return sent.netloc == onward.netloc and onward.scheme in (sent.scheme, "https")


def _without_credentials(sent: httpx.Request, onward: httpx.Request) -> httpx.Request | None:
    """A redirect to another host, without the headers that could hold a key. None if it would carry a body."""
    if onward.method not in ("GET", "HEAD"):
        return None
    headers = {name: value for name, value in sent.headers.items() if name in _HARMLESS_HEADERS}
    return httpx.Request(onward.method, onward.url, headers=headers)


async def _content(response: httpx.Response) -> bytearray:
    if "," in (coding := response.headers.get("content-encoding", "")):
        # Each layer can grow a thousandfold before the size is seen.
        raise NoAnswer(Fault.TOO_LARGE, "the body is compressed more than once")
    content, decoder = bytearray(), decoder_for(coding)
    async for chunk in response.aiter_raw():
        for piece in decoder.decode(chunk):
            content += piece
            if len(content) > MAX_RESULT_BYTES:
                raise too_large("the body")
    if response.num_bytes_downloaded and not decoder.is_complete:
        raise ValueError("the compressed body is cut short")
    return content


def _text(response: httpx.Response, content: bytearray) -> str:
    try:
        return content.decode(response.encoding or "utf-8", errors="replace")
    except (LookupError, UnicodeError):
        raise NoAnswer(Fault.BAD_CHARSET, "the body's charset is not one for text") from None
