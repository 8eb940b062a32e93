"""The transport for remote servers and their logins, which chooses a proxy as HTTP steps do."""

import httpx2

from reelier_tui.base.network import SETTINGS_REMEDY, proxy_for


class ProxiedTransport(httpx2.AsyncBaseTransport):
    """Sends each request through the proxy for its own host, since a login may be on another than its server."""

    def __init__(self) -> None:
        self._transports: dict[str | None, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if (proxy := proxy_for(str(request.url))) not in self._transports:
            try:
                self._transports[proxy] = httpx2.AsyncHTTPTransport(proxy=proxy)
            except (OSError, ValueError, httpx2.InvalidURL) as error:
                raise httpx2.ConnectError(SETTINGS_REMEDY, request=request) from error
        return await self._transports[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()
