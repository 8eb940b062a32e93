"""Reads what a request printed as its response."""

import re
from dataclasses import replace

from reelier_tui.base.values import dump_json
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.builder import cut_at_word
from reelier_tui.transcripts.shell.script import Sent

_MAX_EXCERPT = 60_000
HEAD = re.compile(r"\s*HTTP/[\d.]+ (\d{3})[^\n]*(?:\n|\Z)((?:[\w-]+:[^\n]*(?:\n|\Z))*)(?:\r?\n)?")
_REDIRECT_PAGE = re.compile(
    r"(?i)<title>\s*(?:30\d|redirect|moved)|\A(?:\w+\. )?redirecting|>(?:found|see other|moved \w+)</a>"
)


def response(sent: Sent, text: str, *, whole: bool) -> Result:
    """The response that a request's output shows. `whole` is false if the agent cut the output."""
    request, status, headers = sent.request, None, dict[str, str]()
    exact = whole and request.exact and not sent.filtered.changed
    if not request.exact and (statuses := re.findall(r"(?m)^< HTTP/[\d.]+ (\d{3})", text)):
        status = int(statuses[-1])
    # Redirects and `100 Continue` each print a head of their own.
    while request.prints_head and (head := HEAD.match(text)):
        status, headers, text = int(head[1]), {}, text[head.end() :]
        for name, _, value in (line.partition(":") for line in head[2].splitlines()):
            name, value = name.lower(), value.strip()
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
    headers.pop("set-cookie", None)
    exact = exact and (status is not None or not request.prints_head)
    if pattern := trailer_pattern(request.trailer):
        if trailer := re.compile(rf"{pattern}\s*\Z").search(text, max(0, len(text) - 600)):
            text, status = text[: trailer.start()], int(code) if (code := trailer.groupdict().get("status")) else status
        # A figure of any length that touches the body leaves the border unknown.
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


def trailer_pattern(form: str) -> str:
    """A pattern for what a `--write-out` form prints, with the group `status`. Empty if it prints only space."""
    pattern, spaced = "", re.sub(r"\\[nrt]", "\n", form).rstrip()
    for n, piece in enumerate(re.split(r"%\{([\w.]+)\}", spaced)):
        if n % 2 == 0:
            pattern += r"\s*".join(map(re.escape, re.split(r"\s+", piece)))
        elif piece in ("http_code", "response_code") and "<status>" not in pattern:
            pattern += r"(?P<status>\d{3})"
        else:
            pattern += r"[\d.,]+" if re.match("time_|size_|speed_|num_", piece) else r"[^\n]{0,200}"
    return pattern
