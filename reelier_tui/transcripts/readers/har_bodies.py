"""A request's body as it was sent. Exporters drop, cut and encode bodies, and the sent length shows when they did."""

import base64
import json
import re
from contextlib import suppress
from email.message import Message
from typing import NamedTuple
from urllib.parse import urlencode

from reelier_tui.base.values import MISSING, Json, parse_json
from reelier_tui.skill.result import json_series
from reelier_tui.transcripts.readers.har_fields import amount
from reelier_tui.transcripts.source import Record

_MISSING = "the export lacks its body"
_CUT = "the export has only part of its body"
_NO_FILE = "the export lacks the file that it uploaded"
_NOT_TEXT = "its body is not UTF-8 text"
_ALTERED = "the export changed its body"

_BOUNDARY = "----ReelierFormBoundary"
_EMPTY_FILE = r'(?i:filename)\*?=(?!"")[^\r\n]+\r?\n(?:[^\r\n]+\r?\n){0,8}\r?\n(?:\r?\n)?--'
_PERCENT_ENCODED = re.compile(r"(?:[\w.~*!'()+-]|%[0-9A-Fa-f]{2})*", re.ASCII)


class LostBody(Exception):
    """The body cannot be sent as it was. The message says why."""


class Body(NamedTuple):
    content: Json
    """Text, or the object or array of a JSON body."""
    content_type: str


def body_of(request: Record, headers: dict[str, str]) -> Body | None:
    """The request's body, or None if it had none. Raises LostBody."""
    posted = request.get("postData") or {}
    media = headers.get("content-type") or str(posted.get("mimeType") or "")
    length = amount(headers.get("content-length"))
    size = amount(request.get("bodySize")) if length is None else length
    if not (posted.get("text") or posted.get("params")):
        implied = media and request["method"].lower() in ("post", "put", "patch") and size is None
        if size or (length is None and (implied or "transfer-encoding" in headers or _is_multipart(media))):
            raise LostBody(_MISSING)
        return None
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise LostBody("its body was compressed")
    if "truncated" in str(posted.get("comment")).lower():
        raise LostBody(_CUT)
    if posted.get("text"):
        text = _decoded(posted, length)
        _check_whole(text, media, length, size)
        value = parse_json(text) if "json" in media else None
        return Body(value if isinstance(value, dict | list) else text, media)
    if _is_multipart(media):
        return _multipart(posted["params"], media, size)
    if media and "urlencoded" not in media.lower():
        raise LostBody(_MISSING)
    return Body(_form(posted["params"], size), media or "application/x-www-form-urlencoded")


def _is_multipart(media: str) -> bool:
    return media.lower().startswith("multipart/")


def _parameter(media: str, name: str) -> str:
    message = Message()
    message["content-type"] = media
    return str(message.get_param(name, ""))


def _decoded(posted: Record, length: float | None) -> str:
    text = posted["text"]
    if not isinstance(text, str):
        raise LostBody(_ALTERED)
    encoding, data = str(posted.get("encoding") or posted.get("_encoding") or "").lower(), None
    if encoding == "base64" or (length and len(text) > length):
        with suppress(ValueError):
            data = base64.b64decode("".join(text.split()), validate=True)
    if encoding == "base64" and data is None:
        raise LostBody(_CUT)
    try:
        # Some exporters write base64 and do not say so.
        is_base64 = data is not None and (encoding == "base64" or len(data) == length)
        return (data if data is not None and is_base64 else text.encode()).decode()
    except UnicodeError:
        raise LostBody(_NOT_TEXT) from None


def _check_whole(text: str, media: str, length: float | None, size: float | None) -> None:
    """`length` is the Content-Length that was sent. `size` may be the exporter's own count, which is looser."""
    kept = len(text.encode())
    if kept == length:
        return
    charset = _parameter(media, "charset").lower()
    if "\ufffd" in text or "\0" in text or (not text.isascii() and charset not in ("", "utf-8", "utf8")):
        raise LostBody(_NOT_TEXT)
    if _is_multipart(media):
        boundary = _parameter(media, "boundary")
        if re.search(_EMPTY_FILE + re.escape(boundary), text):
            raise LostBody(_NO_FILE)
        if f"--{boundary}--" not in text:
            raise LostBody(_CUT)
    if "json" in media and text.lstrip().startswith(("{", "[")):
        if json_series(text) is MISSING:
            raise LostBody(_CUT)
        if _is_respaced(text, length):
            return
    if size and kept < size:
        raise LostBody(_CUT)
    if length is not None:
        raise LostBody(_ALTERED)


def _is_respaced(text: str, length: float | None) -> bool:
    """Whether this JSON would have that length with other spacing and escapes."""
    try:
        value = json.loads(text)
        tight = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
        return length is not None and len(tight) <= length <= len(json.dumps(value, indent=4)) + 1
    except (ValueError, RecursionError):
        return False


def _fields(params: list[Record]) -> list[tuple[str, str]]:
    fields = [(str(param["name"]), "" if param.get("value") is None else str(param["value"])) for param in params]
    if any(re.search("[\ufffd\ud800-\udfff]", name + value) for name, value in fields):
        raise LostBody(_NOT_TEXT)
    return fields


def _form(params: list[Record], size: float | None) -> str:
    """Chrome keeps a form's fields percent-encoded, and other exporters decode them."""
    fields = _fields(params)
    as_kept, encoded = "&".join(f"{name}={value}" for name, value in fields), urlencode(fields)
    if size and len(as_kept) == size and re.fullmatch("[!-~]*", as_kept) and as_kept.count("&") == len(fields) - 1:
        return as_kept
    if size:
        # Clients differ in what they escape, but none escapes letters or digits.
        escapable = sum(len(re.findall(rb"[^A-Za-z0-9]", (name + value).encode())) for name, value in fields)
        if size > len(as_kept.encode()) + 2 * escapable:
            raise LostBody(_CUT)
        return encoded
    if not all(_PERCENT_ENCODED.fullmatch(part) for field in fields for part in field):
        return encoded
    if "+" in as_kept and "%" not in as_kept:
        raise LostBody("the export does not show whether a + in its form is a space")
    return as_kept


def _multipart(params: list[Record], media: str, size: float | None) -> Body:
    if not (boundary := _parameter(media, "boundary")):
        boundary, media, size = _BOUNDARY, f"{media}; boundary={_BOUNDARY}", None
    text = ""
    for param, (name, value) in zip(params, _fields(params), strict=True):
        file = param.get("fileName")
        if value == "(binary)" or (file and not value):
            raise LostBody(_NO_FILE)
        text += f'--{boundary}\r\nContent-Disposition: form-data; name="{_quoted(name)}"'
        text += "" if file is None else f'; filename="{_quoted(file)}"'
        text += f"\r\nContent-Type: {_quoted(param['contentType'])}" if param.get("contentType") else ""
        text += f"\r\n\r\n{value}\r\n"
    text += f"--{boundary}--\r\n"
    if size and len(text.encode()) < size:
        raise LostBody(_CUT)
    return Body(text, media)


def _quoted(text: str) -> str:
    """Escapes a name in a part's header as browsers do."""
    return text.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
