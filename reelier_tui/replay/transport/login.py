"""OAuth for remote servers, through the SDK, with the tokens in the user's private config folder."""

import shlex
import threading
from collections.abc import Callable

import httpx2
from mcp.client.oauth import (
    BrowserAuth,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    OAuthUnavailableError,
    PreRegistrationRequiredError,
)

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir
from reelier_tui.replay.errors import Aborted, explain, root_cause
from reelier_tui.servers.model import Server

_CLIENT = "Reelier"
_USER = "local"
"""The name under which the SDK's BrowserAuth stores its tokens."""


def stored_login(url: str) -> httpx2.Auth:
    """Authentication that uses and refreshes stored tokens, and never opens a browser."""
    return OAuthApp(_CLIENT, store=_store()).auth(url, user_id=_USER)


def login_problem(server: Server, error: BaseException) -> Aborted | None:
    cause = root_cause(error)
    oauth = cause if isinstance(cause, OAuthError) else cause.__cause__
    if not isinstance(oauth, OAuthError):
        return None
    if isinstance(oauth, OAuthUnavailableError):
        return Aborted(f"the login to {server.name} cannot be renewed just now: {oauth}", remedy="Try again later.")
    words = ["reelier", "servers", "login", server.url if server.is_wrapped else server.name]
    if server.agent is None and not server.is_wrapped:
        words += ["--mcp-config", server.source]
    return Aborted(
        f"the server {server.name} needs a login, or its login has expired", remedy=f"Run: {shlex.join(words)}"
    )


async def log_in(server: Server, open_url: Callable[[str], None]) -> None:
    async def visit(url: str) -> None:
        # A daemon, because some browsers return only when they are closed.
        threading.Thread(target=open_url, args=(url,), daemon=True).start()

    try:
        await BrowserAuth(_CLIENT, store=_store(), open_url=visit).for_server(server.url).authorize()
    except PreRegistrationRequiredError:
        message = f"cannot log in to {server.name}: it admits only clients that were registered beforehand"
        raise ReelierError(message, remedy="Give it a token, as an Authorization header in its config.") from None
    except (OAuthError, httpx2.HTTPError, OSError, ValueError) as error:
        raise ReelierError(f"cannot log in to {server.name}: {explain(error)}") from None


def _store() -> FileOAuthStore:
    return FileOAuthStore(config_dir() / "logins", encryption_key=None)
