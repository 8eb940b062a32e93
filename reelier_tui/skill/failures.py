"""Recognises an error that came as a success, and tells a lost login or an outage from other failures."""

import re
from enum import StrEnum
from typing import NamedTuple

from reelier_tui.base.values import MISSING, Json, as_text, parse_json
from reelier_tui.skill.result import Result
from reelier_tui.skill.sign_in import is_sign_in_page, leads_to_login, page_titles

SUCCESS_KEYS = ("success", "ok", "succeeded", "successful")
ERROR_NOTES = frozenset({"error", "errors", "message", "code", "status", "detail", "details", "type", "request_id"})

_WRAPPERS = ("result", "content", "text", "response", "output", "data")
_OWN_IDS = ("id", "key", "number", "uuid", "sha")
_ID = re.compile(rf"^(?:{'|'.join(_OWN_IDS)}|name|(?!request|trace|correlation)\w+(?:_id|Id))$")
_STATES = ("status", "state", "conclusion", "level")
_ERROR_KEYS = ("error", "errors", "errormessage", "errormsg", "errmsg", "iserror")
_NO_ERROR = ("", "none", "null", "ok", "success", "no error", "false", "0")
_LOOKED_AT = 2000
_MESSAGE_LINES, _MESSAGE_CHARACTERS = 4, 600

# The long patterns are compiled when first used, since that would slow every start.
_STATUS = r"(?:\b(?:http|status|code|error|returned|responded with)\W{0,4}|^\W*)"
_LOGIN = (
    r"unauthori[sz]ed|unauthenticated|forbidden|access denied|bad credentials|not.authed|invalid.(?:auth|grant)"
    r"|not (?:authenticated|authori[sz]ed|(?:logged|signed) in)"
    r"|(?:(?:proxy )?authentication|authori[sz]ation|auth|log-?in|sign.?in).(?:is |has )?(?:required|failed|error)"
    r"|requires authentication"
    r"|(?:invalid|expired|missing|incorrect|revoked)(?: or \w+)?.(?:(?:access|auth|api|bearer).)?"
    r"(?:token|api.?key|credentials)"
    r"|(?:(?:access|auth|api).)?(?:token|api.?key|credentials|session|login).(?:(?:has|have|is|are|was) )?(?:been )?"
    r"(?:expired|invalid|revoked|timed out)"
    r"|(?:please|must|need to) (?:be )?(?:log(?:ged)? ?in|sign(?:ed)?.?in|re-?authenticate|authenticated?)"
    r"|(?:log|sign) ?in (?:again|to continue)"
)
_UNAVAILABLE = (
    r"rate.?limit(?:ed|s?.(?:has been |was )?(?:exceeded|reached|hit))|too many requests|throttled"
    r"|(?:exceeded|hit|reached) (?:\w+ ){1,3}(?:rate.?limit|quota)|(?:quota|resource).(?:exceeded|exhausted)"
    r"|(?:usage|request|daily|monthly) limit (?:exceeded|reached)"
    r"|(?:service|server|temporarily|currently).(?:is )?(?:temporarily |currently )?(?:unavailable|overloaded|busy)"
    r"|bad gateway|gateway time-?out|(?:down for|under|undergoing) (?:scheduled )?maintenance"
    r"|(?:request|connection|operation) (?:timed out|timeout)|connection (?:refused|reset)|(?:please )?try again later"
)
_SAYS_LOGIN = rf"(?i)\b(?:{_LOGIN})|{_STATUS}40[137]\b"
_SAYS_UNAVAILABLE = (
    rf"(?i)\b(?:{_UNAVAILABLE}|rate.?limit|timed out|deadline.exceeded|econnre(?:fused|set)|etimedout"
    rf"|(?:could not|cannot|unable to|failed to) connect)|{_STATUS}(?:429|50[234])\b"
)
# Marks before the first word, unless they make it an item of a list.
_OPENING = r"(?![-*+•>] |[#!]\d|[|\[] *[{'(\d])\W{0,8}"
# What follows a phrase tells a message ("Forbidden.") from a title that starts alike ("Forbidden Planet").
_REFUSAL = (
    rf"(?i){_OPENING}(?:sorry\W+)?(?:(?:http\S* )?[45]\d\d\W{{1,3}})?"
    r"(?:(?:your?|you['’](?:ve|re)|the|this|api|is|are|have|being) ){0,3}"
    rf"(?:{_LOGIN}|{_UNAVAILABLE}|internal server error|bad request|not found|permission denied|something went wrong)"
    r"(?: *(?:[^\w\s]|\n|$)| (?:for|to|please|try|retry|after|by|due|again|first|or|and)\b)"
    rf"|{_OPENING}(?:http(?: error)?|(?:request failed with )?status(?: code)?|error)\W{{1,3}}[45]\d\d\b"
)
_PLAIN_ERROR = re.compile(r"\s*(?:Error: |Error (?:executing|calling) |MCP error )")
_SOURCE = r"(?:(?:\w+ )?api|sql|database|query|syntax|tool|server|internal|http|network|connection|unexpected|fatal) "
_ERROR = (
    rf"{_OPENING}(?:(?i:(?:{_SOURCE})?error|fatal|exception|failed|failure)(?: ?[(\[]?-?\w{{0,20}}\d[)\]]?)?"
    r"(?:\**:(?! *(?:none|\d+)\b(?! [A-Z]))|\]|!|\.? *(?:\n|$))|Traceback \(most"
    r"|Error (?!handling|reporting|logging|tracking|monitoring)(?:[a-z]+ing|while|occurred|response)\b)"
)
_COULD_NOT = (
    rf"(?i){_OPENING}(?:sorry\W+)?(?:(?:i|we) (?:was |were )?)?"
    r"(?:(?:could ?n[o'’]t|cannot|can['’]t|unable to|failed to) \w|an? (?:\w+ )?error (?:has )?occurred"
    r"|[\w.]+(?:error|exception):|error (?:in|from|at|on) "
    r"|(?:the |your )?(?:request|query|search|operation|call|command|send|sending|delivery) (?:has )?failed\b"
    r"|(?:the |your )?(?:\w+ )?(?:was |could )?not (?:be )?(?:sent|delivered|saved|created|updated|posted)(?:[.:]|$))"
)


class Cause(StrEnum):
    """Why a step failed, where that is no change in the API."""

    LOGIN = "login"
    UNAVAILABLE = "unavailable"
    """An outage or a rate limit."""


class Failure(NamedTuple):
    what: str
    said: Json = None
    """The part of the result that shows it. It is not redacted."""
    cause: Cause | None = None


class NoError(NamedTuple):
    """The test `is not an error`, which is of a whole result."""

    is_content: bool = False
    """Whether the result is somebody's content, such as a log, which may itself read like an error."""

    def failure(self, result: Result) -> Failure | None:
        if leads_to_login(result):
            return Failure("a redirect to a login", cause=Cause.LOGIN)
        if (result.status or 0) >= 400:
            return Failure(f"status {result.status}")
        later_blocks = () if self.is_content else result.blocks[1:]
        # The result keeps its parsed body, which is so not parsed again.
        is_parsed = (result.body or "").startswith(("{", "[")) and result.json is not result.structured
        in_body = self._in(result.json, 1) if is_parsed and result.json is not MISSING else self._in(result.body)
        return in_body or self._in(result.structured) or _in_later_blocks(list(later_blocks))

    def _in(self, value: Json, depth: int = 0) -> Failure | None:
        if depth > 6:
            return None
        if isinstance(value, str):
            inner = parse_json(value) if value.lstrip().startswith(("{", "[", '"')) else MISSING
            return self._in_text(value) if inner is MISSING else self._in(inner, depth + 1)
        if isinstance(value, list):
            texts = [item.get("text") for item in value if isinstance(item, dict) and item.get("type") == "text"]
            are_blocks = texts and all(isinstance(item, dict) and "id" not in item for item in value)
            return (self._in(texts[0], depth + 1) or _in_later_blocks(texts[1:])) if are_blocks else None
        if not isinstance(value, dict):
            return None
        if found := self._in_object(value):
            return found
        is_envelope = all(key in _WRAPPERS or key in ERROR_NOTES or key in (*SUCCESS_KEYS, "isError") for key in value)
        inside = [value[key] for key in _WRAPPERS if is_envelope and key in value]
        inside = inside or [item for item in value.values() if len(value) == 1 and isinstance(item, dict)]
        return next(filter(None, (self._in(item, depth + 1) for item in inside)), None)

    def _in_object(self, value: dict[str, Json]) -> Failure | None:
        errors = {key: item for key, item in value.items() if _is_error_field(key, item)}
        if self.is_content:
            return _reported("error", value["error"]) if "error" in errors and value.keys() <= ERROR_NOTES else None
        notes = [value[key] for key in ("message", "detail", "msg", "reason", "status") if key in value]
        for key in SUCCESS_KEYS:
            if value.get(key) is False:
                return Failure(f'"{key}": false', next(iter([*errors.values(), *notes]), None), _said([errors, notes]))
        failures = [_reported(key, item) for key, item in errors.items()]
        if _is_record(value):
            # A job or a ticket may have an error of its own.
            return next((one for one in failures if one.cause and not _has_state(value)), None)
        if failures:
            return failures[0]._replace(cause=_said([errors, notes]))
        if _has_error_status(value):
            return Failure("an error status", notes[0] if notes else None, _said([value]))
        return next(
            filter(None, (self._in_text(note) for note in notes if isinstance(note, str) and " " in note)), None
        )

    def _in_text(self, text: str) -> Failure | None:
        if is_sign_in_page(text):
            return Failure("a sign-in page", cause=Cause.LOGIN)
        if title := next((one for one in page_titles(text)[:1] if re.match(_REFUSAL, one)), None):
            return Failure("an error page", title, cause_in(title))
        start = text[:_LOOKED_AT].strip()
        is_message = len(start) <= _MESSAGE_CHARACTERS and start.count("\n") < _MESSAGE_LINES
        is_error = (
            _PLAIN_ERROR.match(start)
            or (not self.is_content and re.match(_ERROR, start))
            or (is_message and (re.match(_REFUSAL, start) or re.match(_COULD_NOT, start)))
        )
        return Failure("an error message", text, cause_in(start)) if is_error else None


def cause_of(result: Result, *, is_http: bool) -> Cause | None:
    """The cause that the result of a failed step shows."""
    status, said = result.status or 0, _said([result.body, result.structured])
    if status == 403 and (said is Cause.UNAVAILABLE or result.headers.get("x-ratelimit-remaining") == "0"):
        return Cause.UNAVAILABLE
    if status in (401, 403, 407):
        return Cause.LOGIN
    if status in (429, 502, 503, 504) or 520 <= status <= 530:
        return Cause.UNAVAILABLE
    if status == 500 and not is_http:
        return said
    found = NoError().failure(result)
    return found.cause if found else None


def cause_in(message: str) -> Cause | None:
    """The cause that an error message names."""
    start = message[:_LOOKED_AT]
    login, unavailable = re.search(_SAYS_LOGIN, start), re.search(_SAYS_UNAVAILABLE, start)
    # Some servers word a rate limit as "403 Forbidden".
    if unavailable and not (login and "limit" not in unavailable[0].lower()):
        return Cause.UNAVAILABLE
    return Cause.LOGIN if login else None


def _said(parts: list[Json]) -> Cause | None:
    return cause_in("\n".join(as_text(part)[:_LOOKED_AT] for part in parts if part))


def _reported(key: str, said: Json) -> Failure:
    return Failure(f'an error in "{key}"', said, _said([said]))


def _in_later_blocks(texts: list[Json]) -> Failure | None:
    """Blocks after the first are often the items of a list, so only the plainest error counts there."""
    text = next((text for text in texts if isinstance(text, str) and _PLAIN_ERROR.match(text)), None)
    return Failure("an error message", text, cause_in(text)) if text else None


def _is_error_field(key: str, value: Json) -> bool:
    """A number under such a key is a count or a measure."""
    if key.replace("_", "").lower() not in _ERROR_KEYS:
        return False
    if isinstance(value, dict):
        return any(item and as_text(item).lower() not in _NO_ERROR for item in value.values())
    if isinstance(value, str):
        return value.strip().lower() not in _NO_ERROR
    return value is True or (isinstance(value, list) and bool(value))


def _has_error_status(value: dict[str, Json]) -> bool:
    """Whether the object has an error's status, and a message or an empty list where the answer would be."""
    codes = (value.get(key) for key in ("status", "code", "statusCode", "status_code"))
    is_error = any(code in ("error", "ERROR") or (isinstance(code, int) and 400 <= code < 600) for code in codes)
    return is_error and ("message" in value or [] in value.values())


def _has_state(value: dict[str, Json]) -> bool:
    return any(isinstance(state := value.get(key), str) and state.lower() != "error" for key in _STATES)


def _is_record(value: dict[str, Json]) -> bool:
    """Whether the object is a thing with an identity and more to it. An error may echo the id that was asked for."""
    filled = {key for key, item in value.items() if item}
    if _has_state(value):
        return any(_ID.search(key) for key in filled)
    others = (key for key in filled - ERROR_NOTES - {"jsonrpc"} if not _ID.search(key))
    return not filled.isdisjoint(_OWN_IDS) and any(not _is_error_field(key, value[key]) for key in others)
