"""What the environment says about reaching a host: its proxy, and the certificates to trust.

httpx reads the same variables, but fails on `[::1]` or `fd00::/8` in NO_PROXY, and matches no address range.
"""

import ipaddress
from urllib.parse import urlsplit

SETTINGS_REMEDY = "Check the *_PROXY and SSL_CERT_* variables."

_MOST_CAUSES = 10
_PORTS = {"http": 80, "https": 443}
_UNKNOWN_ISSUER = {2, 18, 19, 20, 21, 27}
"""OpenSSL's codes for a certificate that leads to no trusted authority."""


def proxy_for(url: str) -> str | None:
    """The URL of the proxy for a request, or None if it goes direct."""
    from urllib.request import getproxies

    settings, parts = getproxies(), urlsplit(url)
    proxy = settings.get(parts.scheme) or settings.get("all")
    if not proxy:
        return None
    host, port = (parts.hostname or "").rstrip("."), parts.port or _PORTS.get(parts.scheme)
    entries = settings.get("no", "").lower().replace(",", " ").split()
    if any(_exempts(entry, parts.scheme, host, port) for entry in entries):
        return None
    # GNOME writes socks:// for SOCKS 5.
    return proxy.replace("socks://", "socks5://", 1) if "://" in proxy else f"http://{proxy}"


def refused_certificate(error: BaseException) -> str:
    """The message for an error that a refused certificate caused. It is empty for any other."""
    import ssl

    cause: BaseException | None = error
    for _ in range(_MOST_CAUSES):
        if isinstance(cause, ssl.SSLCertVerificationError):
            why = f"its certificate was refused: {getattr(cause, 'verify_message', '') or cause}"
            if getattr(cause, "verify_code", None) in (*_UNKNOWN_ISSUER, None):
                return f"{why}; to trust it, set SSL_CERT_FILE to a PEM file of its authority"
            return f"{why}; trusting it with SSL_CERT_FILE does not cure that"
        cause = cause and (cause.__cause__ or cause.__context__)
    return ""


def _exempts(entry: str, scheme: str, host: str, port: int | None) -> bool:
    """Whether an entry of NO_PROXY covers a host. One that cannot be read covers none."""
    only_scheme, _, name = entry.rpartition("://")
    if only_scheme not in ("", "all", scheme):
        return False
    if name.count(":") == 1 or "]:" in name:
        name, _, only_port = name.rstrip("/").rpartition(":")
        if only_port != str(port):
            return False
    name = name.replace("[", "").replace("]", "").rstrip("./")
    if name == "*":
        return True
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False)
    except ValueError:
        name = name.removeprefix("*")
        return bool(name) and (host.endswith(name) if name.startswith(".") else f".{host}".endswith(f".{name}"))
