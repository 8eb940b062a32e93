"""Filling an HTTP step so that no value can become URL syntax."""

import re
from urllib.parse import quote, urlsplit

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text
from reelier_tui.skill.holes import Hole, Scope, find_holes

HTTP_TOOLS = ("http.get", "http.head", "http.post", "http.put", "http.patch", "http.delete")

_IN_HOST = re.compile(r"[^/?#]*(?://[^/?#]*)?")
_PATH_CHARACTERS = "/:@!$&'()*+,;="


def fill_arguments(tool: str, args: dict[str, Json], scope: Scope) -> dict[str, Json]:
    filled: dict[str, Json] = scope.fill(args)
    if tool in HTTP_TOOLS:
        filled["url"] = fill_url(args["url"], scope)
    return filled


def host_holes(template: str) -> list[Hole]:
    """The holes that the author put where they choose the host: a base, or as in `https://{{team}}.example.com`."""
    chosen, before, end = [], "", 0
    for hole in find_holes(template):
        literal = template[end : hole.start]
        before, end = before + literal, hole.end
        if hole.start == 0 or (_IN_HOST.fullmatch(before) and literal.endswith(("//", ".", ":", "-", "@"))):
            chosen.append(hole)
        before += "x"
    return chosen


def fill_url(template: str, scope: Scope) -> str:
    choose_host = host_holes(template)
    url, end = "", 0
    in_path = []
    for hole in find_holes(template):
        url, end = url + template[end : hole.start], hole.end
        value = as_text(scope.value(hole))
        encoded = "%" if "url" in hole.filters else ""
        if hole.start == 0 or not hole.name:
            url += value
        elif "?" in url or "#" in url:
            url += quote(value, safe=encoded, errors="replace")
        elif _IN_HOST.fullmatch(url) and not value.startswith("/"):
            if value and not (hole in choose_host and re.fullmatch(r"[\w.-]+(:\d+)?", value)):
                raise ReelierError(f"the value of {hole.text} would change the URL's host")
            url += value
        elif hole in choose_host and _IN_HOST.fullmatch(url):
            raise ReelierError(f"the value of {hole.text} is not a part of a host name")
        else:
            start = len(url)
            url += quote(value, safe=_PATH_CHARACTERS + encoded, errors="replace")
            in_path.append((hole, start, len(url)))
    url += template[end:]
    for dots in re.finditer(r"(?<=/)\.\.?(?=[/?#]|$)", url):
        for hole, start, stop in in_path:
            if start <= dots.end() and dots.start() <= stop:
                raise ReelierError(f"the value of {hole.text} would add {dots[0]} to the URL's path")
    return url


def origin(url: str) -> str:
    """A URL's scheme, host and port, which say who receives the request."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https"):
        raise ReelierError(f"{url[:200]!r} is not an http or https URL")
    host = f"[{host}]" if ":" in host else host
    usual = port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{host}" if usual else f"{parts.scheme}://{host}:{port}"
