"""Writes a trace: the redacted calls and results that the proxy saw, as JSON lines."""

import itertools
import os
from collections import deque
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from reelier_tui.base.files import file_name
from reelier_tui.base.values import Json, dump_json, value_at
from reelier_tui.receipts.state import append_lines, saving
from reelier_tui.safety.recorded_secrets import is_issued
from reelier_tui.safety.secret_requests import request_keys
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.clock import iso
from reelier_tui.transcripts.readers.trace import FORMAT
from reelier_tui.workspace.project import Project


class Trace:
    def __init__(
        self, project: Project, name: str, servers: Sequence[str], annotations: Mapping[str, Json], redactor: Redactor
    ) -> None:
        self._redactor = redactor
        self._lines = itertools.count()
        self._results: deque[Json] = deque(maxlen=50)
        """The latest results, which may have issued what looks like a key."""
        self.calls = 0
        for count in itertools.count(1):
            self.path = project.state.writable("traces", f"{file_name(redactor.text(name))}-{count}.jsonl")
            with saving(self.path):
                try:
                    os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
                    break
                except FileExistsError:
                    continue
        meta = {"name": name, "startedAt": _now(), "wrapped": list(servers), "toolAnnotations": dict(annotations)}
        self._write("meta", {"format": FORMAT, "cwd": str(project.cwd), **meta})

    def note(self, text: str) -> None:
        self._write("note", {"ts": _now(), "text": text})

    def call(self, server: str, tool: str, args: Json, annotations: Json) -> int:
        self._redactor.learn_from(args)
        for at, (start, end, _) in request_keys(args):
            if not is_issued(key := value_at(args, at)[start:end], map(dump_json, self._results)):
                self._redactor.learn(key)
        # The compiler turns each mask into a variable, whereas a null in a secret's place would be sent.
        args = self._redactor.value(args, nulls=False)
        named = {"server": server, "tool": tool, "annotations": annotations}
        self._write("call", {"i": self.calls, "ts": _now(), **named, "args": args})
        self.calls += 1
        return self.calls - 1

    def result(self, index: int, answer: Mapping[str, Json], ms: float) -> None:
        body = answer.get("result")
        if not isinstance(body, dict):
            error = answer.get("error")
            text = str(error.get("message")) if isinstance(error, dict) else ""
            body = {"content": [{"type": "text", "text": text}], "isError": True}
        ok = not body.get("isError") and body.get("resultType", "complete") == "complete"
        self._results.append(body)
        self._write("result", {"i": index, "ok": ok, "ms": round(ms), "body": body})

    def _write(self, kind: str, fields: Mapping[str, Json]) -> None:
        append_lines(self.path, [{"t": kind, "seq": next(self._lines), **self._redactor.value(dict(fields))}])


def _now() -> str:
    return iso(datetime.now(UTC), "milliseconds")
