"""OAuth for remote servers, through the SDK, with the tokens in the user's private config folder."""

import hashlib
import json
import shlex
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
from mcp.client.oauth import (
    AuthorizationRequiredError,
    BrowserAuth,
    Discovery,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    OAuthUnavailableError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StepContext,
)

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir, read_text, write_atomic
from reelier_tui.replay.errors import Aborted, NeedsLogin, explain, root_cause
from reelier_tui.replay.transport.proxied import ProxiedTransport
from reelier_tui.servers.model import Server
from reelier_tui.servers.oauth import SECRET_VARIABLE

_CLIENT = "Reelier"
_USER = "local"
"""The name under which the SDK's BrowserAuth stores its tokens."""


class _Notes(NamedTuple):
    """What is remembered of a server besides its tokens."""

    issuer: str = ""
    """The authorization server at which a person logged in. A client's secret goes to no other."""
    scopes: tuple[str, ...] = ()
    """Those that the server has demanded of a replay, for the next login to ask for."""


class _Scopes(OAuthSteps):
    """Chooses a login's scopes. As a setting of the SDK, configured ones would void a login made without them."""

    def __init__(self, configured: tuple[str, ...]) -> None:
        self._configured = configured

    async def select_scopes(self, ctx: StepContext, discovery: Discovery, /) -> list[str]:
        scopes = self._configured or await super().select_scopes(ctx, discovery)
        return list(dict.fromkeys([*scopes, *_load_notes(ctx.server_url).scopes]))


def stored_login(server: Server) -> httpx2.Auth:
    """Authentication that uses and refreshes stored tokens, and never opens a browser."""
    settings = _settings(server, _load_notes(server.url).issuer)
    app = OAuthApp(_CLIENT, store=_store(), server_settings=settings, http_client_factory=_http_client)
    return app.auth(server.url, user_id=_USER)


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
    problem = "needs a login, or its login has expired"
    if isinstance(oauth, AuthorizationRequiredError) and oauth.challenge and oauth.challenge.insufficient_scope:
        problem, notes = "needs a login with more scopes", _load_notes(server.url)
        with suppress(ReelierError):
            _save_notes(server.url, notes._replace(scopes=tuple({*notes.scopes, *oauth.challenge.scopes})))
    elif server.oauth.client_id and not server.oauth.client_secret:
        problem += f" (a client's secret, if it has one, is read from {SECRET_VARIABLE})"
    return NeedsLogin(f"the server {server.name} {problem}", remedy=f"Run: {shlex.join(words)}")


async def log_in(server: Server, open_url: Callable[[str], None]) -> None:
    async def visit(url: str) -> None:
        # A daemon, because some browsers return only when they are closed.
        threading.Thread(target=open_url, args=(url,), daemon=True).start()

    try:
        issuer = await _issuer(server.url) if server.oauth.client_id else ""
        settings, steps = _settings(server, issuer), _Scopes(server.oauth.scopes)
        browser = BrowserAuth(
            _CLIENT,
            store=_store(),
            server_settings=settings,
            steps=steps,
            open_url=visit,
            http_client_factory=_http_client,
        )
        await browser.for_server(server.url).authorize()
    except PreRegistrationRequiredError:
        message = f"cannot log in to {server.name}: it admits only clients that were registered beforehand"
        remedy = "Give its config an oauth.clientId and an oauth.callbackPort, or a token as an Authorization header."
        raise ReelierError(message, remedy=remedy) from None
    except (OAuthError, httpx2.HTTPError, OSError, ValueError) as error:
        raise ReelierError(f"cannot log in to {server.name}: {explain(error)}") from None
    if issuer or _notes_path(server.url).exists():
        _save_notes(server.url, _Notes(issuer))


async def _issuer(url: str) -> str:
    discovery = await BrowserAuth(_CLIENT, http_client_factory=_http_client).for_server(url).discover()
    return discovery.authorization_server.issuer


def _http_client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=ProxiedTransport())


def _settings(server: Server, issuer: str) -> dict[str, ServerSettings]:
    oauth, client = server.oauth, None
    if oauth.client_id and issuer:
        client = RegisteredClient(issuer=issuer, client_id=oauth.client_id, client_secret=oauth.client_secret or None)
    redirect = oauth.redirect_uri or None
    return {server.url: ServerSettings(client=client, redirect_uri=redirect, allow_fixed_redirect_uri=bool(redirect))}


def _notes_path(url: str) -> Path:
    return config_dir() / "logins" / f"{hashlib.sha256(url.encode()).hexdigest()}.notes"


def _load_notes(url: str) -> _Notes:
    try:
        notes = json.loads(read_text(_notes_path(url), limit=1 << 20))
        return _Notes(str(notes["issuer"]), tuple(map(str, notes["scopes"])))
    except (ReelierError, ValueError, KeyError, TypeError):
        return _Notes()


def _save_notes(url: str, notes: _Notes) -> None:
    write_atomic(_notes_path(url), json.dumps(notes._asdict()), private=True)


def _store() -> FileOAuthStore:
    return FileOAuthStore(config_dir() / "logins", encryption_key=None)
