"""Claude Code: JSON lines, with sub-agents and large results in a folder named after the session."""

import re
from dataclasses import replace
from pathlib import Path

from reelier_tui.base.values import MISSING, Json, parse_json
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import invocations, results
from reelier_tui.transcripts.builder import RecordingBuilder
from reelier_tui.transcripts.discovery import session_file, subagent_files
from reelier_tui.transcripts.prompts import typed_part
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import MALFORMED, LineFilter, Record, Source, path_parts, side_file

_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
"""The record types that carry a title, each with its key. A later one overrides an earlier one."""
_BOOKKEEPING = frozenset(
    {"system", "progress", "attachment", "queue-operation", "last-prompt", "mode", "permission-mode", "tag", "result"}
    | {"tools-used", "call-started", "cost-state", "atis-latch", "pr-link", "worktree-state", "content-replacement"}
    | {"attribution-snapshot", "bridge-session"}
)
_BOOKKEEPING_FAMILIES = ("api-request", "file-history-", "agent-")
_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NOT_TYPED = ("<local-command-", "<bash-", "<task-notification", "<system-reminder", "<ide_", "Caveat: The messages")
_DENIALS = ("The user doesn't want to", "Permission to use ", "Permission for this ", "Claude requested permissions")
_SPILLED = re.compile(r"<persisted-output>|Error: result \([^)]*\) exceeds maximum allowed tokens")
_BACKGROUNDED = re.compile(r"\AMCP tool .*background|\A[^{\[]*still running.*moved to the background")
_ADDED_BLOCKS = ("[Image: source: ", "[Resource from ", "[Resource link: ", "[Audio from ", "<system-reminder>")
_LINE_FILTER = LineFilter(
    re.compile(
        # The first object inside a record is its message, or else its attachment or its data.
        rb'\{"type": ?"(?:file-history-|api-request|queue-operation|last-prompt|tools-used|permission-mode|system")'
        rb'|\{[^{]*+(?:(?<="attachment":)|\{(?:"role": ?"user", ?"content": ?'
        rb'\[\{"(?:tool_use_id"|type": ?"tool_result")()|[^{]*?"role": ?"assistant"())|(?<="data":)())'
    ),
    (b"mcp__", b"WebFetch"),
)


def _recognises(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    known = isinstance(kind, str) and (kind in _TITLES or kind in _BOOKKEEPING or kind.startswith("file-history-"))
    return known and not record.keys().isdisjoint(("sessionId", "leafUuid", "messageId"))


def _read(source: Source, builder: RecordingBuilder) -> None:
    session = session_file(source.path)
    folder, servers = session.with_suffix(""), invocations.ServerNames(builder)
    log = _Log(builder, folder, servers)
    log.read(source)
    if session == source.path and (paths := subagent_files(session)):
        builder.merge_subagents(_Log(builder.for_subagent(), folder, servers).read(Source(path)) for path in paths)
    # These come last, since a sub-agent's own file holds more of the same calls.
    if log.subagents:
        builder.merge_subagents(subagent.builder for subagent in log.subagents.values())


class _Log:
    def __init__(self, builder: RecordingBuilder, folder: Path, servers: invocations.ServerNames) -> None:
        self.builder, self.folder, self.servers = builder, folder, servers
        self.titles: dict[str, Json] = {}
        self.prompts: set[str] = set()
        self.branches: dict[str, tuple[int, int]] = {}
        self.subagents: dict[str, _Log] = {}
        """What `progress` records tell of each sub-agent."""

    def read(self, source: Source) -> RecordingBuilder:
        self.builder.read(source, self.take, _LINE_FILTER)
        for kind in _TITLES:
            self.builder.set_metadata(title=self.titles.get(kind))
        return self.builder

    def take(self, record: Record) -> None:
        kind = record["type"]
        if kind == "assistant":
            self.reply(record)
        elif kind == "user":
            self.user(record)
        elif kind == "progress":
            self.progress(record)
        elif kind in _TITLES:
            self.titles[kind] = record.get(_TITLES[kind])
        elif kind not in _BOOKKEEPING and not kind.startswith(_BOOKKEEPING_FAMILIES):
            self.builder.unread += 1

    def progress(self, record: Record) -> None:
        """Read the sub-agent's own record that a `progress` record wraps, if it wraps one."""
        data = record.get("data")
        if not isinstance(data, dict) or not isinstance(inner := data.get("message"), dict):
            return
        if inner.get("type") not in ("user", "assistant"):
            return
        key = str(data.get("agentId") or record.get("parentToolUseID"))
        if key not in self.subagents:
            # A scan keeps a result's line only while the session's builder waits for it.
            builder = replace(self.builder.for_subagent(), waiting=self.builder.waiting)
            self.subagents[key] = _Log(builder, self.folder, self.servers)
        self.subagents[key].take({"timestamp": record.get("timestamp"), **inner})

    def reply(self, record: Record) -> None:
        builder, message, at = self.builder, record["message"], record.get("timestamp")
        builder.set_metadata(cwd=record.get("cwd"))
        content = message["content"]
        blocks: list[Record] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in blocks:
            if block["type"] == "text":
                builder.say(block["text"], at)
            elif block["type"] == "tool_use":
                name, args = block["name"], block.get("input") or {}
                if name.startswith("mcp__"):
                    builder.call(block["id"], self.servers.invocation(name, args), at)
                else:
                    builder.call(block["id"], invocations.fetch(name, args, name == "WebFetch" and args.get("url")), at)
        if not builder.skim and (usage := message.get("usage")):
            reply = (message.get("id") or record.get("uuid") or object(), record.get("requestId"))
            builder.add_tokens(reply, sum(usage.get(name) or 0 for name in _USAGE))

    def user(self, record: Record) -> None:
        content = record["message"]["content"]
        answers = [] if isinstance(content, str) else [block for block in content if block["type"] == "tool_result"]
        for block in answers:
            # What the record says beside the message cannot be shared out among several results.
            self.answer(block, record if len(answers) == 1 else {}, record.get("timestamp"))
        if not answers:
            self.builder.set_metadata(cwd=record.get("cwd"))
            self.prompt(record, [content] if isinstance(content, str) else [results.text_of([b]) for b in content])

    def prompt(self, record: Record, texts: list[str]) -> None:
        builder = self.builder
        text = "\n".join(text for text in map(typed_part, texts) if not text.startswith(_NOT_TYPED)).strip()
        if text.startswith("[Request interrupted"):
            builder.interrupt()
            return
        briefing = record.get("isSidechain") and len(builder.tasks) > 1
        if not text or briefing or record.get("isMeta") or record.get("isCompactSummary"):
            return
        if uuid := record.get("uuid"):
            if uuid in self.prompts:
                return
            self.prompts.add(uuid)
        # Only a rewind gives two prompts one parent. Parallel calls fork the chain too, so it is not followed.
        if parent := record.get("parentUuid"):
            if parent in self.branches:
                builder.rewind(self.branches[parent])
            self.branches[parent] = builder.position()
        if text.startswith("<command-"):
            text = " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", text))
        builder.prompt(text, record.get("timestamp"))

    def answer(self, block: Record, record: Record, at: Json) -> None:
        builder, key, content = self.builder, block["tool_use_id"], block.get("content")
        if (call := builder.open_call(key)) is None:
            return
        text, kind = results.text_of(content), call.invocation.kind
        if block.get("is_error") and not _SPILLED.match(text):
            denied = record.get("toolDenialKind") or text.startswith(_DENIALS)
            stopped = text.startswith("[Request interrupted") or "AbortError" in text[:60]
            outcome = Outcome.INTERRUPTED if stopped else Outcome.DENIED if denied else Outcome.FAILED
            builder.answer(key, outcome, results.failure(text), at)
        elif kind is Kind.HTTP:
            details = record.get("toolUseResult")
            status = int(details.get("code", 200)) if isinstance(details, dict) else 200
            outcome = Outcome.OK if 200 <= status < 300 else Outcome.FAILED
            builder.answer(key, outcome, results.inexact(text, status=status), at)
        elif kind is not Kind.MCP:
            builder.answer(key, Outcome.OK, Result(excerpt=text), at)
        elif "background" in text[:300] and _BACKGROUNDED.search(text[:300]):
            builder.answer(key, Outcome.NO_RESULT, results.failure(text), at)
        elif builder.skim:
            builder.answer(key, Outcome.OK)
        else:
            builder.answer(key, Outcome.OK, self.result(content, text, record.get("mcpMeta")), at)

    def result(self, content: Json, text: str, meta: Json) -> Result:
        structured = meta.get("structuredContent") if isinstance(meta, dict) else None
        if _SPILLED.match(text):
            return (self.spilled(text) if structured is None else None) or results.inexact(text, structured)
        if structured is not None and isinstance(content, str):
            # The structured content was stored in place of the server's text.
            return results.inexact("", structured)
        if "[OUTPUT TRUNCATED" in text[-2000:] or re.fullmatch(r"\(\S+ completed with no output\)", text):
            return results.inexact(text, structured)
        if isinstance(content, list):
            own = [block for block in content if not str(block.get("text")).lstrip().startswith(_ADDED_BLOCKS)]
            text, content = results.text_of(own), own
        if text.rstrip().endswith("</system-reminder>"):
            return results.inexact(text, structured)
        return results.from_blocks(_as_sent(content), structured)

    def spilled(self, stub: str) -> Result | None:
        """Read a large result from the file that its stub names, in this session's folder or a forked parent's."""
        named = re.search(r"saved to:? (.+?\.(?:txt|json))\b", stub)
        if not named:
            return None
        parts = path_parts(named[1])[-3:]
        text = side_file(self.folder, "tool-results", parts[-1])
        if text is None and parts[1:2] == ["tool-results"]:
            text = side_file(self.folder.parent, *parts)
        if text is None:
            return None
        if "Format: JSON with schema" in stub:
            return None if (value := parse_json(text)) is MISSING else results.inexact(stub, value)
        if "Format: JSON array" not in stub and not named[1].endswith(".json"):
            return results.exact(text)
        try:
            blocks = parse_json(text)
            return results.from_blocks(_as_sent(blocks)) if all(block["type"] for block in blocks) else None
        except MALFORMED:
            return None


READER = Reader(Agent.CLAUDE_CODE, _recognises, _read)


def _as_sent(content: Json) -> Json:
    """Claude Code rewrites an embedded resource or a link as a text block. This turns those back."""

    def restored(block: Json) -> Json:
        text = block.get("text") if block.get("type") == "text" else None
        if isinstance(text, str) and (found := re.match(r"\[Resource from [^\]\n]{1,200}? at (\S+)\] ", text)):
            rest = text[found.end() :]
            kept = {"text": rest} if rest and not rest.startswith("Binary content (") else {}
            return {"type": "resource", "resource": {"uri": found[1], **kept}}
        if isinstance(text, str) and (found := re.match(r"\[Resource link: ([^\n]{0,500}?)\] (\S+)", text)):
            return {"type": "resource_link", "uri": found[2], "name": found[1]}
        return block

    return list(map(restored, content)) if isinstance(content, list) else content
