"""The traces that `reelier mcp --wrap` records."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, as_text
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import invocations, results
from reelier_tui.transcripts.builder import Invocation, RecordingBuilder, parse_time
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import Record, Source

FORMAT = 1


def _recognises(record: Record) -> bool:
    return record.get("t") in ("meta", "note", "call", "result")


def _read(source: Source, builder: RecordingBuilder) -> None:
    annotations: dict[str, Json] = {}

    def take(line: Record) -> None:
        if line["t"] == "meta":
            if line.get("format", FORMAT) > FORMAT:
                message = f"this trace has format {line['format']}, and this version reads format {FORMAT}"
                raise ReelierError(message, path=source.path, remedy="Upgrade reelier-tui.")
            builder.set_metadata(cwd=line.get("cwd"))
            builder.prompt(line.get("name") or "", line.get("startedAt"))
            annotations.update(line.get("toolAnnotations") or {})
        elif line["t"] == "note":
            builder.say(line["text"], line.get("ts"))
        elif line["t"] == "call":
            tool, server, args = line["tool"], line.get("server"), line.get("args") or {}
            is_http = tool.startswith("http.") and server is None
            invocation = Invocation(Kind.HTTP, tool, args) if is_http else invocations.mcp(server, tool, args)
            entry = builder.call(str(line["i"]), invocation, line.get("ts"))
            entry.annotations = dict(line.get("annotations", annotations.get(tool)) or {})
            # A note is about one call, even when the next is made before this is answered.
            builder.pop_said()
        elif line["t"] != "result":
            builder.unread += 1
        elif called := builder.open_call(key := str(line["i"])):
            outcome, result = _result(line.get("body"), called.invocation.kind)
            start, ms = parse_time(called.at), line.get("ms")
            ended = start.timestamp() * 1000 + ms if start and ms else None
            said = builder.pop_said()
            builder.answer(key, outcome if line["ok"] is True else Outcome.FAILED, result, ended, ms)
            builder.restore_said(said)

    builder.read(source, take)


def _result(body: Json, kind: Kind) -> tuple[Outcome, Result]:
    if isinstance(body, dict) and kind is Kind.HTTP and type(body.get("status")) is int:
        return Outcome.OK, Result(body["status"], body["body"] if isinstance(body.get("body"), str) else None)
    if isinstance(body, dict) and (isinstance(body.get("content"), list) or "structuredContent" in body):
        return results.from_mcp(body)
    return Outcome.OK, results.inexact("" if body is None else as_text(body), status=200 if kind is Kind.MCP else None)


READER = Reader(Agent.TRACE, _recognises, _read)
