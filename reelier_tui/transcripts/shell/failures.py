"""Tells from a script's output that a request failed, although the script exited 0."""

import re
from http import HTTPStatus

from reelier_tui.base.values import MISSING, Json, parse_json
from reelier_tui.skill.failures import ERROR_NOTES
from reelier_tui.skill.result import Result, json_series
from reelier_tui.transcripts.shell.output import HEAD, trailer_pattern
from reelier_tui.transcripts.shell.script import Sent
from reelier_tui.transcripts.shell.shares import Share
from reelier_tui.transcripts.shell.wrappers import Printed

_ERRORS = "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)
_ERROR_PAGE = re.compile(
    rf"(?i)\A\s*(?:[45]\d\d:? )?(?:{_ERRORS}|page not found)\.?\s*\Z|<(?:title|h1)>\s*(?:[45]\d\d\W+(?:{_ERRORS})|"
    rf"(?:{_ERRORS}|Error(?: response)?)\s*<)|\A\s*Cannot (?:GET|POST|PUT|PATCH|DELETE) /"
)
_ERROR_MESSAGE = re.compile(
    rf"(?i)\b(?:{_ERRORS}|bad credentials|not authenticated|(?:requires|missing) auth|rate limit exceeded|access denied"
    r"|validation failed|(?:invalid|expired) (?:\w+ ){0,2}(?:token|key|credentials)|is required|does not exist)"
)
_ERROR_KEYS = ERROR_NOTES | {"documentation_url", "url", "statusCode", "status_code", "title", "type", "path", "msg"}
_FILTER_ERROR = re.compile(r"(?m)^(?:jq: (?:parse )?error|parse error:|Expecting value:|Traceback \()")
_OBJECT = re.compile(r"\{(?:[^{}]|\{[^{}]*\}){1,1000}+\}")
_NOT_AS_WRITTEN = "what was printed is not what the command prints"


def failure(sent: Sent, result: Result, share: Share, printed: Printed) -> str:
    """Why the request is taken to have failed, or ""."""
    if result.status is not None:
        return _bad_status(result.status)
    name = sent.program.words[0]
    if re.match(rf"[^\n{{\[<]{{0,60}}\b{name}\b[^\n]{{0,30}}(?:blocked|not allowed|command not found)", printed.text):
        return f"{name} was not run"
    # Error 23 only says that `head` had read enough.
    if re.search(rf"(?m)^(?!curl: \(23\))(?:{sent.program.complaint})", share.text):
        return f"{name} reported an error"
    if sent.fallback and sent.fallback in printed.text:
        return "the command printed its own message for a failure"
    if sent.filtered.changed and _FILTER_ERROR.search(share.text):
        return "its response was not what the command expected"
    if share.derailed and printed.whole:
        return _NOT_AS_WRITTEN
    if share.own:
        return _in_own_output(sent, result, share.text.strip(), whole=printed.whole)
    return _in_shared_output(sent, share.text) if sent.prints else ""


def _bad_status(status: int) -> str:
    return "it got no answer" if status == 0 else f"it was answered with status {status}" if status >= 400 else ""


def _in_own_output(sent: Sent, result: Result, text: str, *, whole: bool) -> str:
    request, (jq, changed, reworked) = sent.request, sent.filtered
    if not text:
        is_expected = request.prints_head or (request.method == "GET" and not (jq or reworked or sent.checked))
        return "it printed nothing, and nothing shows that it was answered" if is_expected else ""
    if whole and request.exact:
        lacks_head = request.prints_head and not changed and not HEAD.match(text)
        lacks_json = jq and not (jq.raw or jq.cut or request.prints_head) and json_series(text) is MISSING
        if lacks_head or (lacks_json and not request.trailer):
            return _NOT_AS_WRITTEN
    if jq and set(text.split()) == {"null"}:
        return "jq found nothing in its response"
    body = result.body or result.excerpt
    value = parse_json(body)
    is_error = _ERROR_PAGE.search(body[:1500]) if value is MISSING else _is_error(value)
    return "its response is an error message" if is_error else ""


def _in_shared_output(sent: Sent, text: str) -> str:
    statuses = re.findall(r"HTTP/[\d.]+ (\d{3})", text) if sent.request.prints_head else []
    if "<status>" in (pattern := trailer_pattern(sent.request.trailer)):
        statuses += re.findall(rf"(?m)(?<![\w.:]){pattern}\s*$", text)
    objects = (parse_json(found) for found in _OBJECT.findall(text)) if sent.request.prints_body else ()
    if any(_bad_status(int(status)) for status in statuses) or any(map(_is_error, objects)):
        return "the command printed an error that may be this request's"
    return ""


def _is_error(value: Json) -> bool:
    if not isinstance(value, dict) or not value.keys() <= _ERROR_KEYS:
        return False
    codes = (str(value.get(key)) for key in ("status", "statusCode", "status_code", "code"))
    words = (str(value.get(key)) for key in ("message", "detail", "msg"))
    return bool(
        value.get("error")
        or value.get("errors")
        or "documentation_url" in value
        or any(re.fullmatch(r"[45]\d\d", code) for code in codes)
        or any(map(_ERROR_MESSAGE.search, words))
    )
