"""The demo's state, kept in a folder so that the MCP server, the HTTP API and the workbench all see one world."""

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from pathlib import Path

from reelier_tui.base.files import write_atomic
from reelier_tui.base.values import Json


class ChangeKind(StrEnum):
    """The writes that the tracker accepts."""

    COMMENT = "comment"
    DELETE = "delete"
    PRIORITY = "priority"


class BadRequest(Exception):
    """A request that the tracker or the API cannot serve. Its message is sent to the caller."""


@dataclass(frozen=True)
class Snapshot:
    """The demo's day, time and broken switch, from which all its data is generated."""

    day: int
    now: datetime
    broken: bool

    @property
    def today(self) -> date:
        return self.now.date()


@dataclass(frozen=True)
class World:
    folder: Path

    def snapshot(self) -> Snapshot:
        state = self._state()
        start = datetime.fromisoformat(state["start"]) if state["start"] else datetime.now(UTC)
        return Snapshot(state["day"], start.astimezone(UTC) + timedelta(days=state["day"]), state["broken"])

    def set(self, *, day: int | None = None, broken: bool | None = None, start: datetime | None = None) -> None:
        """Change the given settings. `start` fixes the time of day 0, which is otherwise the current time."""
        given = {"day": day, "broken": broken, "start": start.isoformat() if start else None}
        state = self._state() | {name: value for name, value in given.items() if value is not None}
        write_atomic(self.folder / "state.json", json.dumps(state), durable=False)

    def log(self, tool: str, args: dict[str, Json]) -> None:
        self._append("calls", {"tool": tool, "args": args})

    def calls(self) -> list[dict[str, Json]]:
        """Every call received, oldest first: its `day`, `tool` and `args`. An HTTP request's tool is its method."""
        return self._read("calls")

    def change(self, kind: ChangeKind, **details: Json) -> None:
        self._append("changes", {"kind": kind, **details})

    def changes(self, kind: ChangeKind, day: int) -> list[dict[str, Json]]:
        return [change for change in self._read("changes") if (change["kind"], change["day"]) == (kind, day)]

    def _state(self) -> dict[str, Json]:
        path = self.folder / "state.json"
        return {"day": 0, "broken": False, "start": None} | (json.loads(path.read_bytes()) if path.exists() else {})

    def _append(self, name: str, entry: dict[str, Json]) -> None:
        with (self.folder / f"{name}.jsonl").open("ab") as file:
            file.write(json.dumps({"day": self._state()["day"], **entry}).encode() + b"\n")

    def _read(self, name: str) -> list[dict[str, Json]]:
        path = self.folder / f"{name}.jsonl"
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []
