"""The values that a response gives under a name, for the client to send back: outside JSON, where paths find them."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from reelier_tui.base.values import MISSING
from reelier_tui.safety.secret_cookies import names_credential
from reelier_tui.safety.secret_names import is_weak, looks_random
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Kind
from reelier_tui.transcripts.request_fields import SentField

_NAME = re.compile(r"[\w.:$\[\]-]+")
_TAG = re.compile(r"""<([A-Za-z][\w:.-]*+)((?:[^<>"']|"[^"]{0,100000}+"|'[^']{0,100000}+')*+)>([^<]*+)""")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
_IN_SCRIPT = r"""["']?\s*[:=]\s*["']([^"'\s]+)["']"""
_ASSIGNED = re.compile(rf"(?<![\w-])([\w-]{{4,60}}+){_IN_SCRIPT}")
_ID_OR_CURSOR = re.compile(r"(?i)-id$|next|cursor|page|continuation|location|link")
"""The names of values that loops and pages are made from, and that so are left to the compiler's questions."""
_LINE = re.compile(r"(?m)^([\w-]{1,40})(=|: ?)(\S+)\r?$")


class Offered(NamedTuple):
    name: str
    value: str
    paths: tuple[str, ...]
    """Bind expressions that may fetch it, the plainest first."""
    is_hidden_field: bool = False
    is_content: bool = False
    """Whether it stands in a body's text, where it may be one item of a list."""

    @property
    def is_token(self) -> bool:
        return names_credential(self.name) and not is_weak(self.value) and "://" not in self.value

    def explains(self, sent: SentField) -> bool:
        """Whether a field with the same value is this one sent back, and no coincidence."""
        place = sent.location[0]
        if self.is_hidden_field and sent.name == self.name and (place == "body" or looks_random(self.value)):
            return True
        if is_weak(self.value) or "://" in self.value:
            return False
        if self.is_token or not looks_random(self.value):
            return self.is_token
        if place == "headers" or names_credential(sent.name):
            return True
        return not (self.is_content or self.is_hidden_field or _ID_OR_CURSOR.search(self.name))


def offered_values(result: Result) -> Iterator[Offered]:
    """Those of the body come first, then those of headers and cookies."""
    body = result.body or ""
    if result.json is MISSING:
        is_markup = body.lstrip("\ufeff \t\r\n").startswith("<")
        yield from (one for one in (_in_markup(body) if is_markup else _in_text(body)) if one.value)
    for root, values in (("header", result.headers), ("cookie", result.cookies)):
        for name, value in values.items():
            if value and re.fullmatch(r"[\w-]+" if root == "header" else r"[\w.-]+", name):
                yield Offered(name, value, (f"{root}.{name}",))
                if unquote(value) != value:
                    yield Offered(name, unquote(value), (f"{root}.{name}|urldecode",))
                if root == "header" and (token := re.fullmatch(r"[A-Za-z]+ (\S+)", value)):
                    yield Offered(name, token[1], (rf"header.{name} match /^\w+ (\S+)$/",))


def offered_by(call: Call) -> list[Offered]:
    """Of an MCP tool's result, which is more often prose than protocol, only the tokens in markup count."""
    if call.kind is Kind.HTTP:
        return list(offered_values(call.result))
    body = call.result.body or ""
    found = _in_markup(body) if body.lstrip().startswith("<") else ()
    return [one for one in found if one.is_token and looks_random(one.value)]


def _in_text(text: str) -> Iterator[Offered]:
    if re.fullmatch(r"\s*\S+\s*", text):
        yield Offered("", text.strip(), (r"body match /^\s*(\S+)\s*$/",), is_content=True)
        for name, value in re.findall(r"(?:^|&)([\w-]+)=([^&\s]+)", text):
            root = "body|urldecode" if "%" in value else "body"
            yield Offered(name, unquote(value), (rf"{root} match /(?:^|&){name}=([^&\s]+)/",), is_content=True)
    for name, sign, value in _LINE.findall(text):
        yield Offered(name, value, (rf"body match /^{name}{sign}(\S+)/m",), is_content=True)


def _in_markup(text: str) -> Iterator[Offered]:
    form = ""
    for tag, inside, content in _TAG.findall(text):
        attributes = {key: html.unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(inside)}
        lowered = {key.lower(): value for key, value in attributes.items()}
        name, kind, element = lowered.get("name", ""), tag.lower(), tag.replace(":", "|")
        if kind == "form":
            key = next((key for key in ("id", "action") if re.fullmatch(r"[\w./:-]+", lowered.get(key, ""))), "")
            form = f'form[{key}="{lowered[key]}"] ' if key else ""
        elif kind == "input" and _NAME.fullmatch(name) and lowered.get("type", "").lower() == "hidden":
            field = f'input[name="{name}"]'
            yield Offered(name, lowered.get("value", ""), _selected("value", field, form + field), True)
        elif kind == "meta" and _NAME.fullmatch(name):
            yield Offered(name, lowered.get("content", ""), _selected("content", f'meta[name="{name}"]'))
        else:
            for key, value in attributes.items():
                if names_credential(key) and re.fullmatch(r"[\w-]+", key):
                    yield Offered(key.removeprefix("data-"), value, _selected(key, f"{element}[{key}]"))
            if kind == "script":
                for key, value in _ASSIGNED.findall(content):
                    if names_credential(key):
                        yield Offered(key, value, (rf"body match /\b{key}{_IN_SCRIPT}/",))
            elif re.fullmatch(r"\s*\S+\s*", content):
                yield Offered(
                    tag.rpartition(":")[2], html.unescape(content.strip()), _selected("", element), is_content=True
                )


def _selected(attribute: str, *selectors: str) -> tuple[str, ...]:
    """A page may repeat a field in each of its forms, and the bind then fails only if they differ."""
    paths = [f"body|css('{one}', {attribute})" if attribute else f"body|css('{one}')" for one in selectors]
    return tuple(f"{path}|unique[*]" for path in paths) if attribute else tuple(paths)
