"""Decides how a recording's cookies reach a replay: through the jar, or written into the step."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reelier_tui.safety.effects import effect_to_file
from reelier_tui.safety.secret_names import Naming, naming
from reelier_tui.skill.model import Effect
from reelier_tui.skill.sign_in import is_login_url
from reelier_tui.transcripts.recording import Call, Kind, Recording
from reelier_tui.transcripts.request_fields import sent_fields

COOKIE_HEADER = ("headers", "cookie")


class CookiePlan(NamedTuple):
    calls: list[Call]
    """The steps' calls. A cookie that no earlier step set is in its call's Cookie header."""
    uses_jar: bool
    needs: dict[int, list[int]]
    """By step, the earlier steps that make its cookies what they were."""


def plan_cookies(recording: Recording, steps: Sequence[Call]) -> CookiePlan:
    from_server = {pair for call in recording.calls for pair in call.result.cookies.items()}
    # An export may have had its cookies taken out, and a login is then the only sign of them.
    is_stripped = recording.agent == "har" and not from_server and not any(call.cookies for call in recording.calls)
    calls, needs, uses_jar = [], {}, False
    makers: dict[str, list[int]] = {}
    held: dict[str, str] = {}
    logins: list[int] = []
    # Some sites write their session cookie anew in every response, and a write that does so is no login.
    reads = (call for call in recording.calls if call.kind is Kind.HTTP and call.cookies and not _writes(call))
    rolling = {
        name for call in reads for name, new in call.result.cookies.items() if call.cookies.get(name, new) != new
    }
    for n, call in enumerate(steps, 1):
        carried = {name for name, value in call.cookies.items() if name in held and (name, value) in from_server}
        older = "; ".join(f"{name}={value}" for name, value in sorted(call.cookies.items()) if name not in carried)
        headers = {**call.args.get("headers", {}), "cookie": older} if older else None
        calls.append(replace(call, args={**call.args, "headers": headers}) if headers else call)
        if needed := {step for name in carried for step in makers[name]} | set(logins):
            needs[n] = sorted(needed)
        is_redirected = bool(call.result.route and call.result.cookies)
        uses_jar = uses_jar or bool(carried or logins) or is_redirected
        if call.kind is not Kind.HTTP:
            continue
        is_login = _is_login(call)
        logins = [n] if is_login and is_stripped else logins
        # A login may bless the cookie that it was sent, and set no new one.
        changed = {name for name, value in call.result.cookies.items() if held.get(name) != value}
        for name in changed | (carried if is_login else set()):
            if name not in makers or is_login or (name not in rolling and _writes(call)):
                makers[name] = [n]
        held |= call.result.cookies
    return CookiePlan(calls, uses_jar, needs)


def _writes(call: Call) -> bool:
    return effect_to_file(call.tool, call.args, call.annotations) is not Effect.READ


def _is_login(call: Call) -> bool:
    fields = (sent.name for sent in sent_fields(call.args) if sent.location[0] == "body")
    return _writes(call) and (is_login_url(call.args["url"]) or Naming.PASSWORD in map(naming, fields))
