"""Pushing a skill's runs to a ledger, each once and in order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import write_atomic
from reelier_tui.base.values import Json, dump_json, parse_json
from reelier_tui.receipts.ledger_client import Ledger, LedgerResponse
from reelier_tui.receipts.share import shareable
from reelier_tui.receipts.signing import Signer
from reelier_tui.receipts.state import append_lines, saving, take_lock
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.digest import digest
from reelier_tui.skill.model import Skill

FORMAT = 2
"""The cursor's format. Only the line that stands for earlier runs needs it, and all others are written in format 1."""
KEPT_MARKS = 500

_REJECTED_FOR_GOOD = (400, 413)


class PushKind(StrEnum):
    SKILL = "skill"
    RUN = "run"
    REJECTED = "rejected"
    """A run that the ledger will never accept."""


class Pushed(NamedTuple):
    """The outcome of one request to the ledger."""

    kind: PushKind
    url: str
    body: str
    """The request's body, character for character."""
    link: str
    message: str


class _Request(NamedTuple):
    kind: PushKind
    label: str
    mark: str
    """The digest under which the cursor file records it as sent."""
    body: str


def push(
    skill: Skill,
    records: Sequence[Mapping[str, Json]],
    state: Path,
    signer: Signer,
    *,
    share: bool = False,
    dry_run: bool = False,
) -> Iterator[Pushed]:
    """Send the skill and its unsent runs, yielding each request's outcome. Raises ReelierError if it must stop.

    A dry run yields the same requests, needs no key, and neither sends nor saves anything.
    """
    ledger = Ledger.from_environment()
    if dry_run:
        for request in _requests(skill, records, _settled(state, ledger.url, records), signer, ledger, share):
            url = ledger.endpoint(request.kind)
            yield Pushed(request.kind, url, request.body, "", f"would send {request.label}")
        return
    with ledger.connect() as post, _locked(state):
        for request in _requests(skill, records, _settled(state, ledger.url, records), signer, ledger, share):
            url = ledger.endpoint(request.kind)
            try:
                pushed = _outcome(request, url, post(url, request.body))
            except ReelierError as error:
                remedy = f"{error.remedy} The next push resumes there.".lstrip()
                raise ReelierError(f"stopped at {request.label}: {error.message}", remedy=remedy) from None
            append_lines(state, [_line(ledger.url, request.mark)])
            yield pushed
        _shorten(state, ledger.url, skill, records)


def _requests(
    skill: Skill, records: Sequence[Mapping[str, Json]], settled: set[str], signer: Signer, ledger: Ledger, share: bool
) -> Iterator[_Request]:
    redactor = Redactor([ledger.key])
    text = redactor.text(skill.text)
    label = "the skill file" if text == skill.text else "the skill file, with its secrets masked"
    upload = _Request(
        PushKind.SKILL, label, skill.sha256, dump_json({"name": redactor.text(skill.name), "skillMd": text})
    )
    for position, record in enumerate(records, 1):
        if (mark := digest(record)) in settled:
            continue
        shared = shareable(record)
        if upload.mark not in settled:
            settled.add(upload.mark)
            yield upload
        body = signer.sign(shared) | ({"share": True} if share else {})
        yield _Request(PushKind.RUN, f"run {shared.get('number', position)}", mark, dump_json(body))


def _outcome(request: _Request, url: str, answer: LedgerResponse) -> Pushed:
    if answer.status == 202 or (request.kind == PushKind.SKILL and 200 <= answer.status < 300):
        known_as = f" as {answer.id}" if answer.id and request.kind == PushKind.RUN else ""
        return Pushed(request.kind, url, request.body, answer.link, f"sent {request.label}{known_as}")
    if request.kind == PushKind.RUN and answer.status in _REJECTED_FOR_GOOD:
        message = f"{request.label} was rejected for good: the ledger answered {answer.words}"
        return Pushed(PushKind.REJECTED, url, request.body, "", message)
    remedy = ""
    if answer.status in (401, 403):
        remedy = "Check REELIER_CLOUD_KEY."
    elif 300 <= answer.status < 400:
        remedy = "The key follows no redirect: set REELIER_CLOUD_URL to the ledger's own address."
    raise ReelierError(f"the ledger answered {answer.words}", remedy=remedy)


# The cursor is a line for each request that a ledger has settled. Appending keeps a long push linear, and a line
# that a crash tore costs only that one request again.


def _line(url: str, mark: str) -> dict[str, Json]:
    return {"format": 1, "ledger": url, "settled": mark}


def _settled(state: Path, url: str, records: Sequence[Mapping[str, Json]]) -> set[str]:
    lines = [line for line in _lines(state) if line.get("ledger") == url]
    marks = {str(line.get("settled")) for line in lines}
    if any(line.get("earlier") for line in lines):
        digests = [digest(record) for record in records]
        marks.update(digests[: next((index for index, mark in enumerate(digests) if mark in marks), 0)])
    return marks


def _shorten(state: Path, url: str, skill: Skill, records: Sequence[Mapping[str, Json]]) -> None:
    """Once a ledger has every run, name only the newest, and let one line stand for all that came before those."""
    lines = _lines(state)
    own = [line for line in lines if line.get("ledger") == url]
    if len(own) > 2 * KEPT_MARKS and records:
        kept = [line for line in lines if line.get("ledger") != url]
        kept += [{"format": FORMAT, "ledger": url, "earlier": True}]
        kept += [line for line in own if line.get("settled") == skill.sha256]
        kept += [_line(url, digest(record)) for record in records[-KEPT_MARKS:]]
        write_atomic(state, "".join(f"{dump_json(line)}\n" for line in kept), private=True)


def _lines(state: Path) -> list[dict[str, Json]]:
    try:
        lines = state.read_text(encoding="utf-8", errors="replace").split("\n")
    except FileNotFoundError:
        return []
    except OSError as error:
        raise ReelierError(f"cannot read what was pushed: {error.strerror}", path=state) from None
    entries = [entry for entry in map(parse_json, lines) if isinstance(entry, dict)]
    if any(entry.get("format") not in (1, FORMAT) for entry in entries):
        raise ReelierError("a newer Reelier wrote this record of pushes", path=state, remedy="Upgrade to go on.")
    return entries


@contextmanager
def _locked(state: Path) -> Iterator[None]:
    with saving(state):
        state.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not (lock := take_lock(state.with_name(state.name + ".lock"), wait=0)):
        raise ReelierError("another push of this skill is under way", remedy="Wait for it to end.")
    try:
        yield
    finally:
        lock.release()
