"""OAuth for remote servers, through the SDK, with the tokens in the user's private config folder."""

import shlex
from collections.abc import Callable

import anyio
import httpx2
from mcp.client.oauth import BrowserAuth, FileOAuthStore, OAuthApp, OAuthError

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir
from reelier_tui.replay.faults import Aborted, explain
from reelier_tui.servers.model import Server

_CLIENT = "Reelier"
_USER = "local"
"""The name under which the SDK's BrowserAuth stores its tokens."""


def stored_login(url: str) -> httpx2.Auth:
    """Uses and refreshes stored tokens, and never opens a browser."""
    return OAuthApp(_CLIENT, store=_store()).auth(url, user_id=_USER)


def needs_login(server: Server) -> Aborted:
    name = server.url if server.source == "--wrap" else server.name
    return Aborted(
        f"the server {server.name} needs a login, or its login has expired",
        remedy=f"Run: reelier servers login {shlex.quote(name)}",
    )


async def log_in(server: Server, open_url: Callable[[str], None]) -> None:
    async def visit(url: str) -> None:
        await anyio.to_thread.run_sync(open_url, url, abandon_on_cancel=True)

    try:
        await BrowserAuth(_CLIENT, store=_store(), open_url=visit).for_server(server.url).authorize()
    except (OAuthError, httpx2.HTTPError, OSError, ValueError) as error:
        raise ReelierError(f"cannot log in to {server.name}: {explain(error)}") from None


def _store() -> FileOAuthStore:
    return FileOAuthStore(config_dir() / "logins", encryption_key=None)
