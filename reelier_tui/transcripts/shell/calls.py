"""Turns an agent's shell call into the `http.*` calls that it made."""

from collections.abc import Iterator
from dataclasses import replace

from reelier_tui.base.text import plural
from reelier_tui.base.values import Json, leaves, map_strings, too_deep
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Kind, Outcome
from reelier_tui.transcripts.shell import output
from reelier_tui.transcripts.shell.failures import failure
from reelier_tui.transcripts.shell.model import Request
from reelier_tui.transcripts.shell.script import Refused, Sent, follow
from reelier_tui.transcripts.shell.shares import Share, shares
from reelier_tui.transcripts.shell.words import VARIABLE, Unknowable
from reelier_tui.transcripts.shell.wrappers import Printed, unwrap

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


def requests_in(call: Call, script: str, printed: str) -> list[Call]:
    """The calls that stand for a shell call: one for each request, and itself if it did more.

    A request that the text does not give stays a shell call, with the reason.
    """
    followed, shown = follow(script), unwrap(printed)
    if call.outcome is Outcome.OK:
        call = replace(call, outcome=shown.outcome)
    calls: list[Call] = []
    for part, share in zip(followed.parts, shares(followed.parts, shown.text), strict=True):
        own = replace(call, id=f"{call.id}/{len(calls) + 1}", said="" if calls else call.said, secrets=followed.secrets)
        try:
            if isinstance(part, Refused):
                raise Unknowable(part.reason)
            if isinstance(part, Sent):
                calls.append(_http_call(own, part, share, shown))
        except Unknowable as error:
            calls.append(replace(own, left_out=f"a shell command whose request is not known: {error}"))
    return [*calls, call] if not calls or (followed.does_more and any(c.kind is Kind.HTTP for c in calls)) else calls


def with_count(call: Call, script: str, printed: str) -> list[Call]:
    """The shell call as it is, but for a reason that says how many requests could be read from it."""
    count = sum(found.replayable for found in requests_in(call, script, printed))
    reason = f"a shell command, in which --from-shell finds {plural(count, 'request')}"
    return [replace(call, left_out=reason, requests=count) if count else call]


def _http_call(call: Call, sent: Sent, share: Share, shown: Printed) -> Call:
    args, holes = _arguments(sent.request)
    result, reason = Result(), ""
    if call.outcome is Outcome.OK:
        result = output.response(sent, share.text, whole=shown.whole) if share.own else result
        reason = failure(sent, result, share, shown)
    jq = sent.filtered.jq
    is_kept = share.own and shown.whole and output.is_all_kept(sent, share.text)
    return replace(
        call,
        kind=Kind.HTTP,
        tool=f"http.{sent.request.method.lower()}",
        args=args,
        outcome=Outcome.FAILED if reason else call.outcome,
        result=result,
        paginated=sent.request.paginated,
        holes=holes,
        secrets={**call.secrets, **({sent.request.password: "PASSWORD"} if sent.request.password else {})},
        jq=jq and jq._replace(kept=is_kept),
        from_shell=True,
        left_out=reason,
    )


def _arguments(request: Request) -> tuple[dict[str, Json], tuple[str, ...]]:
    """A step's arguments with a hole for each variable, and those holes."""
    if request.method not in _METHODS:
        raise Unknowable("no step has its method")
    if request.body is not None and request.method in ("GET", "HEAD"):
        raise Unknowable(f"a {request.method} step has no body")
    args: dict[str, Json] = {"url": request.url}
    args |= ({"headers": request.headers} if request.headers else {}) | (
        {} if request.body is None else {"body": request.body}
    )
    if too_deep(args):
        raise Unknowable("its body is nested too deeply")
    hole = r"{{env.\1\2}}"
    holes = tuple(dict.fromkeys(found.expand(hole) for text in _texts(args) for found in VARIABLE.finditer(text)))
    if any(one in text for one in holes for text in _texts(args)):
        raise Unknowable("it holds text that reads as one of its variables")
    return map_strings(args, lambda text: VARIABLE.sub(hole, text)), holes


def _texts(args: Json) -> Iterator[str]:
    return (leaf for _, leaf in leaves(args) if isinstance(leaf, str))
