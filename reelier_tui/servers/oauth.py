"""The OAuth settings in a remote server's definition, in any agent's layout."""

import os
from urllib.parse import urlsplit

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text
from reelier_tui.servers.agents import Agent
from reelier_tui.servers.model import OAuth
from reelier_tui.servers.variables import Expansion

SECRET_VARIABLE = "MCP_CLIENT_SECRET"
"""Where Claude Code takes a client's secret from. It keeps none in its config."""

_CALLBACKS: dict[Agent | None, tuple[str, int, str]] = {
    Agent.GEMINI: ("localhost", 7777, "/oauth/callback"),
    Agent.OPENCODE: ("127.0.0.1", 19876, "/mcp/oauth/callback"),
    Agent.CODEX: ("127.0.0.1", 0, "/callback"),
}
_USUAL_CALLBACK = ("localhost", 0, "/callback")
_LAST_PORT = 65535


def oauth_of(entry: dict[str, Json], agent: Agent | None, expansion: Expansion) -> OAuth:
    """Keys match in any case, with or without underscores: `clientId`, `client_id`, `CLIENT_ID`."""
    tables = [table for key in ("auth", "oauth") if isinstance(table := entry.get(key), dict)]
    given = {key.lower().replace("_", ""): value for table in tables for key, value in table.items()}

    def text(*keys: str) -> str:
        return next((expansion.fill(as_text(given[key])) for key in keys if given.get(key)), "")

    client_id, port = text("clientid"), text("callbackport")
    if port and not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) <= _LAST_PORT):
        raise ReelierError("its OAuth callback port is not a port number")
    host, usual_port, path = _CALLBACKS.get(agent, _USUAL_CALLBACK)
    redirect = text("redirecturi", "callbackurl")
    if not redirect and (client_id or port):
        redirect = f"http://{host}:{port or usual_port}{path}"
    scopes = given.get("scopes") or given.get("scope") or entry.get("scopes") or []
    words = " ".join(map(as_text, scopes)) if isinstance(scopes, list) else as_text(scopes)
    secret = text("clientsecret") or (os.environ.get(SECRET_VARIABLE, "") if client_id else "")
    return OAuth(client_id, secret, _with_port(redirect, port), tuple(expansion.fill(words).split()))


def _with_port(redirect: str, port: str) -> str:
    try:
        url = urlsplit(redirect)
        return url._replace(netloc=f"{url.netloc}:{port}").geturl() if port and url.port is None else redirect
    except ValueError:
        raise ReelierError("its OAuth redirect URI is not a URL") from None
