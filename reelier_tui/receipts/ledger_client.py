"""The HTTP client for a ledger. It checks the URL, guards the key, and limits and cleans the responses."""

import ipaddress
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.network import SETTINGS_REMEDY, proxy_for, refused_certificate
from reelier_tui.base.text import one_line
from reelier_tui.base.values import as_text, parse_json
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.urls import origin

if TYPE_CHECKING:
    import httpx

DEFAULT_URL = "https://www.reelier.com"
SECONDS = 30.0

_MAX_ANSWER = 64 << 10


class LedgerResponse(NamedTuple):
    status: int
    words: str
    """The status and the ledger's explanation, fit to show."""
    id: str
    link: str


@dataclass(frozen=True)
class Ledger:
    url: str
    key: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> "Ledger":
        url = os.environ.get("REELIER_CLOUD_URL", "").strip().rstrip("/") or DEFAULT_URL
        try:
            plain = origin(url) and not re.search(r"[@?#\s]", url) and url.isprintable()
        except ReelierError:
            plain = False
        if not plain:
            remedy = "Write it as https://ledger.example.com, with no user name or query."
            raise ReelierError("REELIER_CLOUD_URL is not the address of a ledger", remedy=remedy)
        ledger = cls(url, os.environ.get("REELIER_CLOUD_KEY", "").strip())
        if urlsplit(url).scheme == "http" and not ledger.is_local:
            raise ReelierError(f"{url} would get the key unencrypted", remedy="Use https in REELIER_CLOUD_URL.")
        return ledger

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def endpoint(self, kind: str) -> str:
        return f"{self.url}/api/v1/{kind}s"

    @contextmanager
    def connect(self) -> Iterator[Callable[[str, str], LedgerResponse]]:
        """Open a connection, and yield a function that posts a body to an endpoint."""
        if not self.key:
            remedy = "Set it to your ledger's key, or write the receipt to a folder with --to DIR."
            raise ReelierError("REELIER_CLOUD_KEY is not set, so nothing was sent", remedy=remedy)
        if not re.fullmatch(r"[!-~]+", self.key):
            raise ReelierError(
                "REELIER_CLOUD_KEY holds a space or a character that no key has", remedy="Copy it again."
            )
        import httpx

        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        # A compressed answer could grow past its limit in one chunk.
        headers["Accept-Encoding"] = "identity"
        try:
            # A proxy would read the key of a local ledger, which needs no TLS.
            proxy = None if self.is_local else proxy_for(self.url)
            transport = httpx.HTTPTransport(proxy=proxy, trust_env=self.url.lower().startswith("https:"))
        except (OSError, ValueError, httpx.InvalidURL) as error:
            raise ReelierError(f"HTTP cannot be set up: {one_line(str(error))}", remedy=SETTINGS_REMEDY) from None
        with httpx.Client(headers=headers, timeout=SECONDS, follow_redirects=False, transport=transport) as client:
            yield partial(self._post, client)

    def _post(self, client: "httpx.Client", url: str, body: str) -> LedgerResponse:
        import httpx
        from socksio import SOCKSError

        hide = Redactor([self.key]).text
        deadline, content = time.monotonic() + SECONDS, b""
        try:
            with client.stream("POST", url, content=body.encode()) as response:
                for chunk in response.iter_raw():
                    content += chunk
                    if len(content) > _MAX_ANSWER or time.monotonic() > deadline:
                        break
        except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
            cause = refused_certificate(error) or one_line(hide(str(error))) or type(error).__name__
            raise ReelierError(f"{self.url} did not answer ({cause})") from None
        text = content.decode(errors="replace")
        data = found if isinstance(found := parse_json(text), dict) else {}
        said = one_line(hide(as_text(data.get("error") or data.get("message") or "")))
        link = as_text(data.get("shareUrl", ""))
        return LedgerResponse(
            response.status_code,
            f"{response.status_code} ({said})" if said else str(response.status_code),
            one_line(hide(as_text(data.get("id") or "")), 80),
            link if re.fullmatch(r"https?://[!-~]{1,2000}", link) and self.key not in link else "",
        )
