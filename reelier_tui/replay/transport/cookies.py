"""The cookie jar of one run."""

import re
from collections.abc import Callable
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.request import Request

import httpx

from reelier_tui.safety.secret_cookies import cookie_pairs, is_secret_cookie

_LOOPBACK = re.compile(r"(?:.+\.)?localhost|127(?:\.\d+){3}|::1")


class Jar:
    """Keeps cookies by their domain, path, expiry and Secure flag, as a browser does, and only in memory."""

    def __init__(self, learn: Callable[[str], None]) -> None:
        """`learn` is given each cookie that is a secret."""
        policy = DefaultCookiePolicy(strict_domain=True, strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        self._cookies = CookieJar(policy)
        self._learn = learn

    def added_to(self, request: httpx.Request, *, redirected: bool) -> httpx.Request:
        """A copy of the request with the jar's cookies. One that the step names wins, except after a redirect."""
        own, held = request.headers.get("cookie", ""), self._header_for(request.url)
        if not held:
            return request
        first, second = (held, own) if redirected else (own, held)
        named = {name for name, _ in cookie_pairs(first)}
        rest = [f"{name}={value}" for name, value in cookie_pairs(second) if name not in named]
        headers = request.headers.copy()
        headers["cookie"] = "; ".join(filter(None, [first, *rest]))
        return httpx.Request(request.method, request.url, headers=headers, content=request.read())

    def take(self, response: httpx.Response) -> dict[str, str]:
        """Store a response's cookies. Gives those that it set or that its URL would be sent, by name."""
        before = {(one.name, one.value) for one in self._cookies}
        httpx.Cookies(self._cookies).extract_cookies(response)
        new = {one.name: one.value or "" for one in self._cookies if (one.name, one.value) not in before}
        for name, value in new.items():
            if is_secret_cookie(name, value):
                self._learn(value)
        return dict(reversed(cookie_pairs(self._header_for(response.url)))) | new

    def _header_for(self, url: httpx.URL) -> str:
        # Browsers count loopback as secure.
        probe = Request(
            str(url.copy_with(scheme="https" if _LOOPBACK.fullmatch(url.host) else url.scheme, userinfo=b""))
        )
        self._cookies.add_cookie_header(probe)
        return probe.get_header("Cookie", "")
