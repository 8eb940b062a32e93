"""Gemini CLI: one JSON document, or a log in which a message is written again as it changes."""

import re

from reelier_tui.base.values import Json, as_text
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import invocations, results
from reelier_tui.transcripts.builder import Invocation, RecordingBuilder
from reelier_tui.transcripts.discovery import subagent_files
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import LineFilter, Record, Source, path_parts, side_file

_DISPLAY_NAME = re.compile(r"(\S+) \((.+) MCP Server\)")
_WRAPPED = re.compile(r"(?s)<untrusted_context>\n(.*?)\n</untrusted_context>")
_CUT = ("Output too large.", "<tool_output_masked>", "Tool output was too large")
_LINE_FILTER = LineFilter(
    re.compile(
        rb'\{"\$set": ?\{"lastUpdated": ?"[^"]*"\}'
        rb'|\{[^y]*+ype": ?"(?:user", ?"content": ?\[\{"functionResponse"|gemini"()())'
    ),
    (b"MCP Server)", b"web_fetch"),
)
_ALL_BUT_REWINDS = LineFilter(re.compile(rb'(?!\{ ?"\$rewindTo")'))


def _recognises(record: Record) -> bool:
    return ("sessionId" in record and "projectHash" in record) or record.get("type") == "gemini" or "$set" in record


def _read(source: Source, builder: RecordingBuilder) -> None:
    project = next((folder.parent for folder in source.path.absolute().parents[:2] if folder.name == "chats"), None)
    if project:
        builder.set_metadata(cwd=(side_file(project, ".project_root") or "").strip())
    _Chat(builder, source).read()
    builder.merge_subagents(_Chat(builder.for_subagent(), Source(path)).read() for path in subagent_files(source.path))


class _Chat:
    def __init__(self, builder: RecordingBuilder, source: Source) -> None:
        self.builder, self.source = builder, source
        self.marks: dict[str, tuple[int, int]] = {}
        """The builder's position at each message's first appearance, for rewinds."""

    def read(self) -> RecordingBuilder:
        # A rewind may name any message, so a chat that has one is read in full.
        rewinds = self.builder.skim and any(self.source.records(_ALL_BUT_REWINDS))
        self.builder.read(self.source, self.take, None if rewinds else _LINE_FILTER)
        return self.builder

    def take(self, record: Record) -> None:
        if "$rewindTo" in record:
            self.builder.rewind(self.marks[record["$rewindTo"]])
        elif "$set" in record or "sessionId" in record:
            fields = record.get("$set", record)
            self.builder.set_metadata(title=fields.get("summary"))
            # A later list follows a rewind or a compaction: the calls that it drops were still made, and what it
            # adds in the user's name is a summary.
            first = len(self.builder.tasks) == 1
            self.builder.feed(fields.get("messages", ()), lambda message: self.message(message, typed=first))
        else:
            self.message(record)

    def message(self, message: Record, *, typed: bool = True) -> None:
        builder, kind, at = self.builder, message["type"], message.get("timestamp")
        key = message.get("id") or f"#{len(self.marks)}"
        is_new = key not in self.marks
        self.marks.setdefault(key, builder.position())
        if kind == "user":
            text = results.text_of(message.get("displayContent") or message["content"])
            if typed and is_new and text and not text.startswith(("<session_context>", "<state_snapshot>", "System: ")):
                builder.prompt(text.partition("\n--- Content from referenced files ---")[0], at)
        elif kind == "gemini":
            if is_new:
                builder.say(results.text_of(message.get("content")), at)
            calls = message.get("toolCalls") or ()
            # All are made before any is answered, so that parallel calls share the words before them.
            builder.feed(calls, lambda call: self.call(call, at))
            builder.feed((call for call in calls if isinstance(call, dict)), self.answer)
            builder.add_tokens(key, (message.get("tokens") or {}).get("total", 0))
        elif kind not in ("info", "error", "warning"):
            builder.unread += 1

    def call(self, call: Record, at: Json) -> None:
        entry = self.builder.calls.get(call["id"])
        if entry is None:
            self.builder.call(call["id"], _invocation(call), at)
        elif not entry.answered:
            self.builder.update_call(call["id"], _invocation(call))

    def answer(self, call: Record) -> None:
        key, status, at = call.get("id", ""), call.get("status"), call.get("timestamp")
        if (entry := self.builder.open_call(key)) is None or status not in ("success", "error", "cancelled"):
            return
        responses = [
            part["functionResponse"]["response"] for part in call.get("result") or () if "functionResponse" in part
        ]
        response = responses[0] if responses else {}
        text = as_text(response.get("error") or response.get("output") or "")
        if status == "cancelled":
            denied = re.search(r"denied|did not allow", text)
            self.builder.answer(key, Outcome.DENIED if denied else Outcome.INTERRUPTED, results.failure(text), at)
        elif status == "error" or "error" in response:
            denied = re.match(r"Tool execution (?:for .* )?denied", text)
            self.builder.answer(key, Outcome.DENIED if denied else Outcome.FAILED, results.failure(text), at)
        elif entry.invocation.kind is Kind.MCP and not self.builder.skim:
            self.builder.answer(
                key, Outcome.OK, self.result(text, call.get("resultDisplay"), len(call.get("result") or ())), at
            )
        else:
            self.builder.answer(key, Outcome.OK, Result(excerpt=text) if entry.script else results.inexact(text), at)

    def result(self, output: str, display: Json, parts: int) -> Result:
        """Recover an MCP result from the model's `output`, in which each text block is wrapped in a tag.

        `display` is what the user saw. It stays whole when the output is cut.
        """
        shown = display if isinstance(display, str) else ""
        if output.startswith(_CUT):
            named = re.search(r"full output see: (.+)", output[:2000])
            place = path_parts(named[1])[-2:] if named else []
            whole = side_file(self.source.path.absolute().parent.parent / "tool-outputs", *place) if place else None
            if whole is None:
                return results.inexact(shown or output)
            output = whole
        if output == f"<untrusted_context>\n{shown}\n</untrusted_context>":
            return results.exact(shown)
        media = "Also returned: media" if parts > 1 else ""
        if blocks := _WRAPPED.findall(output):
            # The wrapper escapes some text, so it counts only where the display agrees.
            agreed = all(block in shown for block in blocks) or not shown
            return results.exact("\n".join(blocks), media=media) if agreed else results.inexact(shown)
        if media or output in ("", "Tool execution succeeded."):
            return results.inexact(shown or output)
        return results.exact(output)


def _invocation(call: Record) -> Invocation:
    name, args = call["name"], call.get("args") or {}
    if named := _DISPLAY_NAME.fullmatch(call.get("displayName") or ""):
        return invocations.mcp(named[2], named[1], args)
    if name != "web_fetch":
        return invocations.built_in(name, args)
    urls = {url.rstrip(".,;:!?)") for url in re.findall(r"""https?://[^\s"'<>`]+""", args.get("prompt", ""))}
    return invocations.fetch(name, args, args.get("url") or (urls.pop() if len(urls) == 1 else None))


READER = Reader(Agent.GEMINI, _recognises, _read)
