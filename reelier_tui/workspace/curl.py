"""A redacted HTTP request as a curl command, with a shell variable for each masked secret."""

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import UNPRINTABLE
from reelier_tui.base.values import Json, as_text
from reelier_tui.safety.secrets import MASK, variable_for

_FRAMING = ("content-length", "transfer-encoding")
_NAME_BEFORE = re.compile(r"""([\w.-]+)\\?["']?\s*[=:]\s*\\?["']?\Z""")
_PASSWORD_BEFORE = re.compile(r"(?:\A|://)[^/:@\s]*:\Z")
_HOLE = re.compile(r"\{\{\s*(?:env\.([A-Za-z_]\w*)\s*|.*?)\}\}", re.ASCII)


class Curl(NamedTuple):
    command: str
    variables: list[str]
    """The shell variables to set before running it."""


def as_curl(tool: str, args: Mapping[str, Json], written: Mapping[str, Json] = {}) -> Curl:
    """`written` is the step's arguments with their holes, whose `{{env.NAME}}` name the variables."""
    shell, method = _Words(), tool.removeprefix("http.").upper()
    url, body = as_text(args.get("url", "")), args.get("body")
    headers = {name: as_text(value).strip() for name, value in _headers(args).items() if name.lower() not in _FRAMING}
    names = {name.lower() for name in headers}
    flags = ["--head"] if method == "HEAD" else [] if method == "GET" and body is None else ["-X", shlex.quote(method)]
    flags += ["-L"] if method in ("GET", "HEAD") else []
    flags += ["--globoff"] if re.search(r"[\[\]{}]", url.replace(MASK, "")) else []
    flags += ["--compressed"] if "accept-encoding" in names else []
    flags += ["--url"] if url.startswith("-") else []
    parts = [" ".join(["curl", *flags, shell.word(url.replace(" ", "%20"), written.get("url"))])]
    for name, value in headers.items():
        template = _headers(written).get(name)
        if name.lower() == "authorization" and (login := re.fullmatch(r"(?i)basic (.*:.*)", value)):
            parts.append(f"-u {shell.word(login[1], template and as_text(template)[6:])}")
        else:
            parts.append(f"-H {shell.word(value, template, name, f'{name}: ' if value else f'{name};')}")
    if body is not None:
        if "content-type" not in names:
            # Without a type of ours, curl would call the body a form.
            parts.append("-H Content-Type:" if isinstance(body, str) else "-H 'Content-Type: application/json'")
        parts.append(f"--data-raw {shell.word(as_text(body), written.get('body'))}")
    return Curl(" \\\n  ".join(parts), list(dict.fromkeys(shell.variables)))


class _Words:
    """Quotes words for a shell, and gives each masked secret a variable of its own."""

    def __init__(self) -> None:
        self.variables: list[str] = []

    def word(self, text: str, template: Json, header: str = "", lead: str = "") -> str:
        pieces = text.split(MASK)
        word = _quoted(lead + pieces[0])
        for index, after in enumerate(pieces[1:], 1):
            before = MASK.join(pieces[:index])
            name = _written_name(as_text(template or ""), before, MASK.join(pieces[index:]))
            self.variables.append(name or self._fresh(_likely_name(before[-200:], header)))
            word += f'"${{{self.variables[-1]}}}"{_quoted(after)}'
        return word or "''"

    def _fresh(self, name: str) -> str:
        names = (name if count == 1 else f"{name}_{count}" for count in range(1, len(self.variables) + 2))
        return next(one for one in names if one not in self.variables)


def _headers(args: Mapping[str, Json]) -> Mapping[str, Json]:
    return headers if isinstance(headers := args.get("headers"), dict) else {}


def _written_name(template: str, before: str, after: str) -> str:
    """The variable of the one hole that stands between the same texts as a mask."""
    texts, names = (parts := _HOLE.split(template))[::2], parts[1::2]
    fitting = {
        name
        for name, left, right in zip(names, texts, texts[1:], strict=False)
        if name
        and (before.endswith(left) if left else not before)
        and (after.startswith(right) if right else not after)
    }
    return fitting.pop() if len(fitting) == 1 else ""


def _likely_name(before: str, header: str) -> str:
    named = _NAME_BEFORE.search(before)
    name = variable_for("password" if _PASSWORD_BEFORE.search(before) else named[1] if named else header)
    return name if re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) else "SECRET"


def _quoted(text: str) -> str:
    if "\0" in text:
        raise ReelierError("the request holds a NUL character, which no shell can pass to curl")
    if not UNPRINTABLE.search(text):
        return text and shlex.quote(text)
    # A terminal would act on a pasted control character.
    escaped = re.sub(r"['\\]", r"\\\g<0>", text)
    return (
        "$'" + UNPRINTABLE.sub(lambda m: "".join(f"\\x{b:02x}" for b in m[0].encode(errors="replace")), escaped) + "'"
    )
