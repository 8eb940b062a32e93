"""Shares a script's output out among its requests, and reads each share as a response."""

import re
from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus

from reelier_tui.base.values import MISSING, Json, dump_json, parse_json, read_json_at
from reelier_tui.skill.failures import ERROR_NOTES
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.builder import cut_at_word
from reelier_tui.transcripts.shell.script import Refused, Sent

_MAX_EXCERPT = 60_000
_HEAD = re.compile(r"\s*HTTP/[\d.]+ (\d{3})[^\n]*(?:\n|\Z)((?:[\w-]+:[^\n]*(?:\n|\Z))*)(?:\r?\n)?")
_METER = re.compile(
    r" *% Total +% Received[^\n]*\n *Dload +Upload[^\n]*\n?"
    r"(?:\s*\d+ +[\d.]+[kMG]? +\d+ [ \d.:kMG-]{40,70}(?:\n|\Z|(?=\r)))*"
)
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
_REDIRECT_PAGE = re.compile(
    r"(?i)<title>\s*(?:30\d|redirect|moved)|\A(?:\w+\. )?redirecting|>(?:found|see other|moved \w+)</a>"
)


def shares(parts: Sequence[Sent | Refused | str | None], printed: str) -> list[str | None]:
    """What each part printed, or None where that cannot be told from its neighbours' output."""
    printed = _METER.sub("", printed)
    found: list[str | None] = [None] * len(parts)
    at, waiting = 0, list[int]()

    def settle(text: str) -> None:
        if all(isinstance(parts[n], Sent) for n in waiting):
            for n, piece in zip(waiting, _split(text, len(waiting)), strict=False):
                found[n] = piece
        waiting.clear()

    marks = [part.strip() for part in parts if isinstance(part, str)]
    for n, part in enumerate(parts):
        if not isinstance(part, str):
            waiting += [n] if not isinstance(part, Sent) or _prints(part) else []
        elif mark := part.strip():
            # A mark that is also in a response, or in a longer mark, could be found at the wrong place.
            places = [place.start() for place in re.finditer(re.escape(mark), printed)]
            if len(places) != sum(other.count(mark) for other in marks) or (place := printed.find(mark, at)) < 0:
                waiting.append(n)
                continue
            settle(printed[at:place].strip("\n"))
            at = place + len(mark)
    settle(printed[at:].strip("\n") if marks else printed[at:])
    return found


def _prints(sent: Sent) -> bool:
    return sent.shown and (sent.request.prints_body or sent.request.prints_head or bool(sent.request.trailer))


def _split(text: str, count: int) -> list[str]:
    """The text as so many responses in a row, or nothing if it does not fall into that many."""
    if count == 1:
        return [text]
    pieces = [piece for piece in re.split(r"(?=HTTP/[\d.]+ \d{3}\b)", text) if piece.strip()]
    if len(pieces) == count and all(map(_HEAD.match, pieces)):
        return pieces
    pieces, text, at = [], text.strip(), 0
    while at < len(text) and len(pieces) <= count:
        try:
            _, end = read_json_at(text, at)
        except ValueError:
            return []
        pieces.append(text[at:end])
        at = len(text) - len(text[end:].lstrip())
    return pieces if len(pieces) == count else []


def response(sent: Sent, text: str, *, whole: bool) -> Result:
    """The response that a request's output shows. `whole` is false if the agent cut the output."""
    request, status, headers = sent.request, None, dict[str, str]()
    exact = whole and request.exact and not sent.filtered.changed
    if not request.exact and (statuses := re.findall(r"(?m)^< HTTP/[\d.]+ (\d{3})", text)):
        status = int(statuses[-1])
    # Redirects and `100 Continue` each print a head of their own.
    while request.prints_head and (head := _HEAD.match(text)):
        status, headers, text = int(head[1]), {}, text[head.end() :]
        for name, _, value in (line.partition(":") for line in head[2].splitlines()):
            name, value = name.lower(), value.strip()
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
    headers.pop("set-cookie", None)
    exact = exact and (status is not None or not request.prints_head)
    if request.trailer.replace("\\n", "").strip():
        if trailer := _trailer(request.trailer, text):
            text, status = text[: trailer.start()], int(code) if (code := trailer.groupdict().get("status")) else status
        exact = exact and trailer is not None and not re.match(r"%\{(?!http_code|response_code)", request.trailer)
    is_redirect = 300 <= status < 400 if status else len(text) < 1000 and _REDIRECT_PAGE.search(text)
    if is_redirect and request.method in ("GET", "HEAD"):
        return Result(excerpt="Redirected. A replay follows the redirect.")
    result = Result(status, headers=headers if not sent.filtered.changed else {})
    if exact and request.prints_body and text.strip():
        return replace(result, body=_as_one_page(text) if request.paginated else text)
    return replace(result, excerpt=cut_at_word(text, _MAX_EXCERPT))


def is_all_kept(sent: Sent, text: str) -> bool:
    """Whether the excerpt of this output holds all that became of the body, and nothing else."""
    request = sent.request
    return request.exact and request.prints_body and not request.trailer.strip() and len(text) <= _MAX_EXCERPT


def _as_one_page(text: str) -> str:
    """Pages that were printed one after another: lists joined into one, or else the first page."""
    pages = Result(body=text).documents
    if len(pages) < 2:
        return text
    return dump_json([item for page in pages for item in page] if all(isinstance(p, list) for p in pages) else pages[0])


def _trailer(form: str, text: str) -> re.Match[str] | None:
    """Where the text ends in what a `--write-out` form prints."""
    pattern = ""
    for n, piece in enumerate(re.split(r"%\{([\w.]+)\}", re.sub(r"\\[nrt]", "\n", form).rstrip())):
        if n % 2 == 0:
            pattern += r"\s*".join(map(re.escape, re.split(r"\s+", piece)))
        elif piece in ("http_code", "response_code") and "<status>" not in pattern:
            pattern += r"(?P<status>\d{3})"
        else:
            pattern += r"[\d.,]+" if re.match("time_|size_|speed_|num_", piece) else r"[^\n]{0,200}?"
    return re.compile(pattern + r"\s*\Z").search(text, max(0, len(text) - 600))


def failure(sent: Sent, result: Result, printed: str) -> str:
    """Why a request failed although the script exited 0, or "". `printed` may hold others' output."""
    text = result.body or result.excerpt
    if result.status is not None:
        if result.status == 0:
            return "it got no answer"
        return f"it was answered with status {result.status}" if result.status >= 400 else ""
    if re.search(rf"(?m)^(?!curl: \(23\))(?:{sent.program.complaint})", printed):
        return f"{sent.program.words[0]} reported an error"
    if sent.fallback and sent.fallback in printed:
        return "the command printed its own message for a failure"
    if sent.filtered.changed and re.search(
        r"(?m)^(?:jq: (?:parse )?error|parse error:|Expecting value:|Traceback \()", printed
    ):
        return "its response was not what the command expected"
    if sent.filtered.jq and text.split() and set(text.split()) == {"null"}:
        return "jq found nothing in its response"
    value = parse_json(text)
    if _ERROR_PAGE.search(text[:1500]) if value is MISSING else _is_error(value):
        return "its response is an error message"
    return ""


def _is_error(value: Json) -> bool:
    if not isinstance(value, dict) or not value.keys() <= _ERROR_KEYS:
        return False
    codes = (str(value.get(key)) for key in ("status", "statusCode", "status_code", "code"))
    words = (str(value.get(key)) for key in ("message", "detail", "msg"))
    is_flagged = value.get("error") or value.get("errors") or "documentation_url" in value
    return (
        bool(is_flagged) or any(re.fullmatch(r"[45]\d\d", c) for c in codes) or any(map(_ERROR_MESSAGE.search, words))
    )
