"""Codex, in its three generations: bare items, items in an envelope with events, and paginated."""

import re

from reelier_tui.base.values import MISSING, Json, as_text, parse_json
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import invocations, results
from reelier_tui.transcripts.builder import Invocation, RecordingBuilder, parse_time
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import LineFilter, Record, Source

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_BOOKKEEPING = ("turn_context", "compacted", "world_state", "token_usage_record", "session_state")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output", "tool_search_output")
_SILENT_ITEMS = ("reasoning", "ghost_snapshot", "compaction", "compaction_summary", "image_generation_call")
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_INJECTED = re.compile(r"\s*(<[a-z_ ]+>|# AGENTS\.md instructions)")
_CUT = re.compile(r"…\d+ (?:chars|tokens) truncated…|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]")
_NOTHING = Result()
_LINE_FILTER = LineFilter(
    re.compile(
        rb'\{[^y]*+ype": ?"(?:turn_context"|compacted"|world_state"|token_usage_record"|[^{]*+\{"type": ?"(?:'
        rb'token_count"|agent_|reasoning"|custom_tool_call"|exec_command_|patch_apply_|task_complete"'
        rb'|(?:function|custom_tool)_call_output"()|function_call"()|message",[^\[]*?"role": ?"(?!user)'
        rb'|item_completed",[^{]*+\{"type": ?"(?!McpToolCall|UserMessage)))'
    ),
    (b"__",),
)


def _recognises(record: Record) -> bool:
    if record.get("type") in _ENVELOPES:
        return isinstance(record.get("payload"), dict)
    return (
        "record_type" in record
        or (record.get("type") == "function_call" and "call_id" in record)
        or (record.get("type") == "message" and "role" in record and isinstance(record.get("content"), list))
    )


def _read(source: Source, builder: RecordingBuilder) -> None:
    builder.read(source, _Rollout(builder).take, _LINE_FILTER)


class _Rollout:
    def __init__(self, builder: RecordingBuilder) -> None:
        self.builder, self.servers = builder, invocations.ServerNames(builder)
        self.started: Json = None
        self.own_from = 0
        """A sub-agent's lines before this ordinal are a copy of its parent's."""
        self.turn_ids: set[str] = set()
        self.copying = False
        self.has_prompt_events = False

    def take(self, record: Record) -> None:
        kind, at = record.get("type"), record.get("timestamp")
        if kind == "session_meta":
            self.meta(record["payload"])
        elif kind in _BOOKKEEPING or record.get("ordinal", self.own_from) < self.own_from:
            pass
        elif kind == "event_msg":
            self.event(record["payload"], at)
        elif kind == "response_item":
            self.item(record["payload"], at)
        elif kind is not None:
            self.item(record, at)
        elif "record_type" not in record:
            # The oldest files have one time, in a header with no type.
            self.started = record["timestamp"]

    def meta(self, meta: Record) -> None:
        if self.builder.cwd is None:
            self.own_from = int(meta.get("subagent_history_start_ordinal") or 0)
            if meta.get("history_base"):
                self.builder.note("This session continues another, whose calls are in that session's own file.")
            elif meta.get("forked_from_id"):
                self.builder.note("This session is a fork: it starts with a copy of its parent's tasks.")
        self.builder.set_metadata(cwd=meta.get("cwd"))

    def event(self, event: Record, at: Json) -> None:
        builder, kind = self.builder, event["type"]
        if kind == "task_started" and (turn := event.get("turn_id")):
            self.copying = turn in self.turn_ids
            self.turn_ids.add(turn)
        elif self.copying and kind != "thread_rolled_back":
            return
        elif kind == "user_message":
            self.prompt(event["message"], at)
        elif kind == "item_completed":
            self.completed(event["item"], event.get("started_at_ms"), at)
        elif kind == "mcp_tool_call_end":
            result = event["result"]
            self.finished(event["call_id"], event["invocation"] | event, result.get("Ok"), result.get("Err"), None, at)
        elif kind == "token_count" and (info := event.get("info")):
            # Events repeat, and a fork copies them, but the running total names each reply once.
            builder.add_tokens(info["total_token_usage"]["total_tokens"], info["last_token_usage"]["total_tokens"])
        elif kind == "turn_aborted":
            builder.interrupt()
            builder.touch(at)
        elif kind == "task_complete":
            builder.touch(at)
        elif kind == "thread_name_updated":
            builder.set_metadata(title=event.get("thread_name"))
        elif kind == "thread_rolled_back" and (count := event.get("num_turns", 1)) > 0:
            standing = [index for index, turn in enumerate(builder.tasks) if index and not turn.rewound]
            before = standing[-count:][0] - 1
            builder.rewind((before, len(builder.tasks[before].calls)))

    def prompt(self, text: str, at: Json) -> None:
        if not self.has_prompt_events:
            # Until now prompts were taken from the model's input, where this one stands too.
            self.has_prompt_events = True
            while len(self.builder.tasks) > 1 and not self.builder.tasks[-1].calls:
                self.builder.tasks.pop()
        self.builder.prompt(text.rpartition("## My request for Codex:")[2], at)

    def completed(self, item: Record, started: Json, at: Json) -> None:
        if item["type"] == "UserMessage":
            self.prompt(results.text_of(item["content"]), at)
        elif item["type"] == "McpToolCall":
            error = (item.get("error") or {}).get("message") or (item.get("status") == "failed" and "failed")
            self.finished(item["id"], item, item.get("result"), error, started, at)

    def finished(self, key: str, call: Record, result: Json, error: Json, started: Json, at: Json) -> None:
        """Record an MCP call's end event.

        It has the real names and the whole result, so it overrides what the model was shown.
        """
        builder, took = self.builder, call.get("duration")
        ms = took["secs"] * 1000 + took["nanos"] / 1e6 if took else None
        if not started and not builder.skim and (ended := parse_time(at)):
            started = ended.timestamp() * 1000 - (ms or 0)
        invocation = invocations.mcp(call.get("server"), call.get("tool") or "(unnamed)", call.get("arguments"))
        entry = builder.update_call(key, invocation, started or at)
        entry.annotations = {hint: call[hint] for hint in _HINTS if isinstance(call.get(hint), bool)}
        if not call.get("tool") or not (result or error):
            outcome, kept = Outcome.NO_RESULT, _NOTHING
        elif result:
            outcome, kept = (results.outcome_of(result), _NOTHING) if builder.skim else results.from_mcp(result)
            outcome = Outcome.FAILED if error else outcome
            if (body := kept.body or "").startswith('{"content":') and _CUT.search(body):
                kept = results.inexact(body, status=kept.status)
        else:
            outcome, kept = _refusal(error) or Outcome.FAILED, results.failure(error)
        builder.answer(key, outcome, kept, at, ms)

    def item(self, item: Record, at: Json) -> None:
        builder, kind = self.builder, item["type"]
        if self.copying or kind in _SILENT_ITEMS:
            return
        if kind in _CALLS:
            key = item.get("call_id") or item["id"]
            if key not in builder.calls:
                builder.call(key, self.invocation(item), at or self.started)
        elif kind in _OUTPUTS:
            self.output(item["call_id"], item.get("output"), at)
        elif kind == "web_search_call":
            action, key = item.get("action") or {}, item.get("id") or f"web-{len(builder.calls)}"
            opened = action.get("type") == "open_page" and action.get("url")
            builder.call(key, invocations.fetch("web_search", action, opened), at)
            builder.answer(key, Outcome.OK if item.get("status") == "completed" else Outcome.FAILED)
        elif kind != "message":
            builder.unread += 1
        elif item["role"] == "assistant":
            builder.say(results.text_of(item["content"]), at)
        elif item["role"] == "user" and not self.has_prompt_events:
            text = results.text_of(item["content"])
            if not _INJECTED.match(text):
                builder.prompt(text, at or self.started)
            elif folder := re.search(r"<cwd>(.*?)</cwd>", text):
                builder.set_metadata(cwd=folder[1])

    def invocation(self, item: Record) -> Invocation:
        name, namespace = item.get("name") or item["type"].removesuffix("_call"), item.get("namespace") or ""
        args = item.get("arguments", item.get("input", item.get("action")))
        if isinstance(args, str) and item["type"] == "function_call":
            parsed = parse_json(args or "{}")
            args = args if parsed is MISSING else parsed
        if namespace.startswith("mcp__"):
            name = f"{namespace.removesuffix('__')}__{name}"
        is_mcp = "__" in name and item["type"] == "function_call" and isinstance(args, dict)
        return self.servers.invocation(name, args) if is_mcp else invocations.built_in(name, args)

    def output(self, key: str, output: Json, at: Json) -> None:
        """Record the output that the model was shown. An MCP call with no end event has only this."""
        if (entry := self.builder.open_call(key)) is None:
            return
        failed = isinstance(output, dict) and output.get("success") is False
        text = results.text_of(output.get("content") if isinstance(output, dict) else output)
        is_mcp = entry.invocation.kind is Kind.MCP
        if outcome := _refusal(text):
            self.builder.answer(key, outcome, results.failure(text), at)
        elif failed or text.startswith(("err: ", "tool call error", "tool call failed", "unsupported call")):
            self.builder.answer(key, Outcome.FAILED, results.failure(text), at)
        elif is_mcp:
            self.builder.answer(key, *_rendered(text), at)
        else:
            code = re.search(r'(?:exited with code |^Exit code: |"exit_code":)(-?\d+)', text[:200] + text[-100:])
            self.builder.answer(key, Outcome.FAILED if code and int(code[1]) else Outcome.OK, Result(excerpt=text), at)


def _refusal(text: str) -> Outcome | None:
    head = as_text(text)[:120]
    if re.search(r"user (?:rejected|cancelled) MCP tool call|^(?:exec command |patch )?rejected by user", head):
        return Outcome.DENIED
    return Outcome.INTERRUPTED if re.search(r"(?m)^aborted(?: by user|$)", head) else None


def _rendered(text: str) -> tuple[Outcome, Result]:
    text = re.sub(r"\AWall time: .*\nOutput:\n?", "", text)
    if _CUT.search(text):
        return Outcome.OK, results.inexact(text)
    value = parse_json(text)
    blocks = value.get("content") if isinstance(value, dict) else value
    if blocks and isinstance(blocks, list) and all(isinstance(b, dict) and b.get("type") == "text" for b in blocks):
        return results.from_mcp(value if isinstance(value, dict) else {"content": blocks})
    return Outcome.OK, results.exact(text)


READER = Reader(Agent.CODEX, _recognises, _read)
