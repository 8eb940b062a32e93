"""GitHub Copilot CLI: a log of events, with those of sub-agents inline."""

import re

from reelier_tui.base.values import Json, parse_json, same
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import invocations, results
from reelier_tui.transcripts.builder import RecordingBuilder
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import LineFilter, Record, Source

_FAMILIES = ("session", "assistant", "user", "system", "tool", "permission", "subagent", "hook", "skill", "model")
_CUT = re.compile(r"\AOutput too large to read at once|<output too long - dropped \d+")
_LINE_FILTER = LineFilter(
    re.compile(
        rb'\{"type": ?"(?:tool\.execution_(?:complete()|start())|assistant\.|system\.|hook\.|session\.(?:usage|binary))'
    ),
    (b"mcpServerName", b"web_fetch"),
)


def _recognises(record: Record) -> bool:
    kinds = ("session.start", "user.message", "assistant.message", "tool.execution_start")
    return record.get("type") in kinds and isinstance(record.get("data"), dict)


def _read(source: Source, builder: RecordingBuilder) -> None:
    events = _Events(builder)
    builder.read(source, events.take, _LINE_FILTER)
    tasks = builder.tasks[1:]
    # Older versions give only the session's total, which cannot be shared out among several tasks.
    if len(tasks) == 1 and not tasks[0].tokens:
        builder.add_tokens("session", events.total_tokens)


class _Events:
    def __init__(self, builder: RecordingBuilder) -> None:
        self.builder = builder
        self.denied: set[str] = set()
        self.total_tokens = 0

    def take(self, event: Record) -> None:
        builder, kind, data, at = self.builder, event["type"], event.get("data") or {}, event.get("timestamp")
        if kind == "tool.execution_start":
            self.start(data, at)
        elif kind == "tool.execution_complete":
            self.complete(data, at)
        elif kind == "assistant.message":
            builder.say(data.get("content") or "", at)
        elif kind == "user.message":
            by_agent = event.get("agentId") or data.get("agentId") or data.get("isAutopilotContinuation")
            if not by_agent and data.get("source") in (None, "user"):
                builder.prompt(data["content"], at)
        elif kind == "session.start":
            builder.set_metadata(cwd=(data.get("context") or {}).get("cwd"))
        elif kind == "session.title_changed":
            builder.set_metadata(title=data.get("title"))
        elif kind == "session.usage_record":
            builder.add_tokens(event["id"], _tokens(data["usage"]))
        elif kind == "session.shutdown":
            self.total_tokens = sum(_tokens(model["usage"]) for model in (data.get("modelMetrics") or {}).values())
        elif kind == "permission.completed":
            if data["result"]["kind"].startswith("denied") and "toolCallId" in data:
                self.denied.add(data["toolCallId"])
        elif kind == "abort":
            builder.interrupt()
        elif kind.partition(".")[0] not in _FAMILIES:
            builder.unread += 1

    def start(self, data: Record, at: Json) -> None:
        key, name, args = data["toolCallId"], data.get("toolName"), data.get("arguments") or {}
        if "mcpServerName" not in data:
            self.builder.call(
                key, invocations.fetch(data["toolName"], args, name == "web_fetch" and args.get("url")), at
            )
            return
        server, tool = data["mcpServerName"], data.get("mcpToolName")
        if isinstance(server, str) and isinstance(tool, str) and tool:
            self.builder.call(key, invocations.mcp(server, tool, args), at)
        else:
            # It is listed, but a step cannot be made of half a name.
            self.builder.call(key, invocations.mcp(None, name or "(unnamed)", args), at)
            self.builder.answer(key, Outcome.NO_RESULT)

    def complete(self, data: Record, at: Json) -> None:
        key, result = data["toolCallId"], data.get("result") or {}
        if (call := self.builder.open_call(key)) is None:
            return
        if data["success"] is False:
            error = data.get("error") or {}
            denied = key in self.denied or error.get("code") in ("denied", "rejected")
            self.builder.answer(
                key, Outcome.DENIED if denied else Outcome.FAILED, results.failure(error.get("message", "")), at
            )
        elif data["success"] is not True:
            raise TypeError("success is true or false")
        elif call.script:
            self.builder.answer(key, Outcome.OK, Result(excerpt=result.get("content") or ""), at)
        elif call.invocation.kind is Kind.MCP:
            self.builder.answer(key, Outcome.OK, _result(result), at)
        else:
            self.builder.answer(key, Outcome.OK, results.inexact(result.get("content") or ""), at)


def _tokens(usage: Record) -> int:
    return int(usage.get("inputTokens") or 0) + int(usage.get("outputTokens") or 0)


def _result(result: Record) -> Result:
    structured, text = result.get("structuredContent"), result.get("content")
    if blocks := result.get("contents"):
        return results.from_blocks(blocks, structured)
    # Blocks on either side of an image are run together, and where they parted is lost.
    if text is None or _CUT.search(text) or result.get("binaryResultsForLlm"):
        return results.inexact(text or "", structured)
    own, gap, appended = text.rpartition("\n\n")
    if gap and structured is not None and same(parse_json(appended), structured):
        text = own
    return results.exact(text, structured)


READER = Reader(Agent.COPILOT, _recognises, _read)
