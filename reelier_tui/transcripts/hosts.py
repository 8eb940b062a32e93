"""Narrows a recording to the requests of one API."""

from collections.abc import Collection
from dataclasses import replace
from urllib.parse import urlsplit

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.transcripts.recording import Call, Kind, Recording

_DEFAULT_PORTS = {"http": 80, "https": 443}


def title_for(host: str) -> str:
    """The title of a recording that has requests and no prompt."""
    return f"Requests to {host}"


def only_hosts(recording: Recording, hosts: Collection[str]) -> Recording:
    """Leaves out the HTTP requests to other hosts. Each host is a name, `NAME:PORT` or a URL."""
    addresses = [_address(call) for call in recording.calls if call.kind is Kind.HTTP and call.replayable]
    seen = [address for address in dict.fromkeys(addresses) if address[0]]
    kept = []
    for host in hosts:
        name, port = _split(host if "://" in host else f"//{host}")
        if not (matches := [address for address in seen if address[0] == name and port in (None, address[1])]):
            known = one_line(", ".join(map(_written, seen)), 400)
            message = f"no request to {one_line(host, 80)} can be replayed"
            raise ReelierError(message, path=recording.path, remedy=f"Its hosts are {known}." if seen else "")
        kept += matches

    def narrowed(call: Call) -> Call:
        is_other = call.kind is Kind.HTTP and _address(call) not in kept
        return replace(call, left_out="it goes to another host") if is_other else call

    tasks = tuple(replace(task, calls=tuple(map(narrowed, task.calls))) for task in recording.tasks)
    is_untitled = kept and recording.title == title_for(seen[0][0])
    return replace(recording, tasks=tasks, title=title_for(kept[0][0]) if is_untitled else recording.title)


def _address(call: Call) -> tuple[str, int | None]:
    return _split(str(call.args.get("url")))


def _split(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return "", None


def _written(address: tuple[str, int | None]) -> str:
    name, port = address
    return (f"[{name}]" if ":" in name else name) + ("" if port in (None, *_DEFAULT_PORTS.values()) else f":{port}")
