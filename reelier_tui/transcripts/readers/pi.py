"""pi: a tree of entries, in which going back starts a new branch. OpenClaw writes the same lines."""

import re
from collections.abc import Iterable

from reelier_tui.base.values import MISSING, Json, parse_json
from reelier_tui.servers import folders
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import invocations, results
from reelier_tui.transcripts.builder import CallDraft, Invocation, RecordingBuilder, TaskDraft
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import Record, Source

_BOOKKEEPING = ("model_change", "thinking_level_change", "compaction", "branch_summary", "label", "usage")
_CUT = re.compile(
    r"(?i)\b\d[\d,]* (?:chars|characters|bytes|tokens|lines) (?:truncated|omitted)"
    r"|\[[^\]\n]{0,40}truncated|full output(?: saved to)?: "
)


def _recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return "id" in record and ("cwd" in record or "version" in record)
    return record.get("type") == "message" and isinstance(record.get("message"), dict)


def read(source: Source, builder: RecordingBuilder) -> None:
    path = source.path.absolute()
    if path.name.startswith("openclaw") or any(path.is_relative_to(folder) for folder in folders.openclaw()):
        builder.agent = Agent.OPENCLAW
    tree = _Tree(builder)
    builder.read(source, tree.take)
    tree.prune()


def read_entries(entries: Iterable[Json], builder: RecordingBuilder) -> None:
    tree = _Tree(builder)
    builder.feed(entries, tree.take)
    tree.prune()


class _Tree:
    def __init__(self, builder: RecordingBuilder) -> None:
        self.builder, self.servers = builder, invocations.ServerNames(builder)
        self.parents: dict[str, str | None] = {}
        self.made: dict[str, list[CallDraft | TaskDraft]] = {}

    def take(self, record: Record) -> None:
        builder, kind = self.builder, record["type"]
        if isinstance(record.get("id"), str) and isinstance(record.get("parentId", 0), str | None):
            self.parents[record["id"]] = record["parentId"]
        if kind == "message":
            made = self.message(record["message"], record.get("timestamp"))
            self.made.setdefault(record.get("id", ""), []).extend(made)
        elif kind == "session":
            builder.set_metadata(cwd=record.get("cwd"))
        elif kind == "session_info":
            builder.set_metadata(title=record.get("name"))
        elif kind in ("custom", "custom_message"):
            if record.get("customType", "").startswith("openclaw"):
                builder.agent = Agent.OPENCLAW
        elif kind not in _BOOKKEEPING:
            builder.unread += 1

    def prune(self) -> None:
        """Mark the entries that are not ancestors of the last one as rewound, unless the chain is broken."""
        standing, key = set(), next(reversed(self.parents), None)
        while key is not None:
            if key in standing or key not in self.parents:
                return
            standing.add(key)
            key = self.parents[key]
        # With one root there is one tree. Several roots may as well be a writer that does not link its entries.
        if sum(parent is None for parent in self.parents.values()) == 1:
            for key in self.parents.keys() - standing:
                for made in self.made.get(key, ()):
                    made.rewound = True

    def message(self, message: Record, at: Json) -> list[CallDraft | TaskDraft]:
        builder, role, at = self.builder, message["role"], at or message.get("timestamp")
        if role == "user":
            builder.prompt(results.text_of(message["content"]), at)
            return [builder.tasks[-1]]
        if role == "toolResult":
            self.answer(message, at)
        if role != "assistant":
            return []
        content = message["content"]
        builder.say(results.text_of(content), at)
        calls = [block for block in content if block["type"] == "toolCall"] if isinstance(content, list) else []
        made: list[CallDraft | TaskDraft] = [
            builder.call(call["id"], self.invocation(call["name"], call.get("arguments") or {}), at) for call in calls
        ]
        if message.get("stopReason") == "aborted":
            builder.interrupt()
        builder.add_tokens(object(), (message.get("usage") or {}).get("totalTokens", 0))
        return made

    def invocation(self, name: str, args: Json) -> Invocation:
        if "__" in name:
            return self.servers.invocation(name, args)
        if name == "mcp" and args.get("tool"):
            # The adapter's one tool. Its result will give the real names.
            inner = args.get("args") or {}
            inner = parse_json(inner) if isinstance(inner, str) else inner
            if inner is not MISSING:
                return invocations.mcp(args.get("server"), args["tool"], inner)
        return invocations.fetch(name, args, name == "web_fetch" and args.get("url"))

    def answer(self, message: Record, at: Json) -> None:
        builder, key, content = self.builder, message["toolCallId"], message.get("content")
        details = message["details"] if isinstance(message.get("details"), dict) else {}
        if message.get("nestedCalls") or details.get("nestedCalls"):
            builder.note(results.CODE_MODE)
        if (entry := builder.open_call(key)) is None:
            return
        text, kind = results.text_of(content), entry.invocation.kind
        if kind is Kind.MCP and details.get("server") and details.get("tool"):
            builder.update_call(key, invocations.mcp(details["server"], details["tool"], entry.invocation.args))
        if message.get("isError") or (kind is Kind.MCP and details.get("error")):
            stopped = re.match(r"(?:Operation|Request was|Command) aborted|Skipped due to", text)
            denied = re.match(r"(?:Tool execution was b|B)locked", text)
            outcome = Outcome.INTERRUPTED if stopped else Outcome.DENIED if denied else Outcome.FAILED
            builder.answer(key, outcome, results.failure(text), at)
        elif kind is Kind.SHELL:
            builder.answer(key, Outcome.OK, Result(excerpt=text), at)
        elif kind is Kind.MCP:
            builder.answer(key, Outcome.OK, _result(text, content, details), at)
        else:
            status = details.get("status") if type(details.get("status")) is int else 200
            builder.answer(key, Outcome.OK, results.inexact(text, status=status), at)


def _result(text: str, content: Json, details: Record) -> Result:
    structured = details.get("structuredContent")
    if (
        details.get("fullOutputPath")
        or details.get("truncated")
        or "[MCP text output truncated" in text
        or (len(text) > 8000 and _CUT.search(text))
    ):
        return results.inexact(text, structured)
    return results.exact(text, structured, results.media_in(content))


READER = Reader(Agent.PI, _recognises, read)
