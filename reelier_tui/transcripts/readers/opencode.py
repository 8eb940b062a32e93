"""OpenCode: messages and their parts, whichever of its stores they come from."""

import re
from collections.abc import Iterable
from pathlib import Path

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.servers import folders
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import invocations, results
from reelier_tui.transcripts.builder import Invocation, RecordingBuilder
from reelier_tui.transcripts.reader import Reader
from reelier_tui.transcripts.readers import opencode_stores as stores
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import Record, Source, path_parts, side_file

_OWN_TOOLS = ("apply_patch", "plan_enter", "plan_exit", "list_mcp_resources", "read_mcp_resource")


def _recognises(record: Record) -> bool:
    is_export = isinstance(record.get("info"), dict) and isinstance(record.get("messages"), list)
    return is_export or ("projectID" in record and str(record.get("id")).startswith("ses"))


def _read(source: Source, builder: RecordingBuilder) -> None:
    servers = invocations.ServerNames(builder)

    def take(sessions: Iterable[stores.StoredSession]) -> None:
        subagents = []
        for index, session in enumerate(sessions):
            own = builder.for_subagent() if index else builder
            own.set_metadata(title=_title(session.info), cwd=session.info.get("directory"))
            _Session(own, servers, source.path, session.info.get("revert")).read(session.messages)
            subagents += [own] if index else []
        builder.merge_subagents(subagents)

    if source.is_database:
        take(stores.in_database(source))
    else:
        builder.read(source, lambda record: take(stores.in_file(source.path, record)))


def _title(info: Record) -> Json:
    return None if str(info.get("title")).startswith("New session - ") else info.get("title")


class _Session:
    def __init__(self, builder: RecordingBuilder, servers: invocations.ServerNames, path: Path, revert: Json) -> None:
        self.builder, self.servers, self.path = builder, servers, path
        self.undone_from = (revert.get("partID") or revert.get("messageID")) if isinstance(revert, dict) else None
        self.mark: tuple[int, int] | None = None

    def read(self, messages: Iterable[Json]) -> None:
        self.builder.feed(messages, self.message)
        if self.mark:
            self.builder.rewind(self.mark)

    def reach(self, key: Json) -> None:
        if key and key == self.undone_from:
            self.mark = self.builder.position()

    def message(self, message: Record) -> None:
        builder, info, parts = self.builder, message["info"], message["parts"]
        times = info.get("time") or {}
        self.reach(info.get("id"))
        if info["role"] == "user":
            typed = [part for part in parts if part["type"] == "text" and not part.get("synthetic")]
            if text := results.text_of(typed):
                # `opencode run` puts quotes round a prompt with spaces in it.
                builder.prompt(text[1:-1] if re.fullmatch(r'"[^"]*"', text) else text, times.get("created"))
        elif info["role"] == "assistant":
            builder.set_metadata(cwd=(info.get("path") or {}).get("cwd"))
            said = builder.pop_said()
            for part in parts:
                if isinstance(part, dict) and part.get("type") == "text":
                    said = part.get("text") or said
                builder.feed([{"part": part, "said": said, "at": times.get("created")}], self.part)
            builder.touch(times.get("completed"))
            if (info.get("error") or {}).get("name") == "MessageAbortedError":
                builder.interrupt()
            tokens = info.get("tokens") or {}
            counts = [
                *(tokens.get(name) for name in ("input", "output", "reasoning")),
                *(tokens.get("cache") or {}).values(),
            ]
            builder.add_tokens(info.get("id") or object(), tokens.get("total") or sum(count or 0 for count in counts))

    def part(self, placed: Record) -> None:
        builder, part = self.builder, placed["part"]
        self.reach(part.get("id"))
        if part["type"] == "text":
            builder.conclude(part.get("text") or "")
        if part["type"] != "tool":
            return
        key, state = part.get("callID") or part["id"], part["state"]
        times = state.get("time") or part.get("time") or {}
        invocation = self.invocation(part.get("tool") or part["name"], state.get("input") or {})
        builder.say(placed["said"])
        builder.call(key, invocation, times.get("start") or times.get("created") or placed["at"])
        ended = times.get("end") or times.get("completed")
        if (state.get("metadata") or {}).get("toolCalls"):
            builder.note(results.CODE_MODE)
        if state["status"] == "completed":
            builder.answer(key, Outcome.OK, self.result(invocation, state), ended)
        elif state["status"] == "error":
            error = state["error"] if isinstance(state["error"], str) else state["error"]["message"]
            denied = re.search(r"user (?:rejected permission|has specified a rule|dismissed)", error[:100])
            stopped = re.match(r"Tool execution (?:aborted|interrupted)", error)
            outcome = Outcome.DENIED if denied else Outcome.INTERRUPTED if stopped else Outcome.FAILED
            builder.answer(key, outcome, results.failure(error), ended)

    def invocation(self, name: str, args: Json) -> Invocation:
        if "_" in name and name not in _OWN_TOOLS and isinstance(args, dict):
            if named := self.servers.split(name, "_"):
                return invocations.mcp(*named, args)
            self.builder.note(
                f"{one_line(name, 80)} is left out: no server in OpenCode's config fits it. If it is an MCP tool,"
                " add its server there."
            )
        return invocations.fetch(name, args, name == "webfetch" and args.get("url"))

    def result(self, invocation: Invocation, state: Record) -> Result:
        text = state["output"] if "output" in state else results.text_of(state.get("content"))
        if self.builder.skim or invocation.kind not in (Kind.MCP, Kind.HTTP):
            return Result(excerpt=text)
        # Text blocks on either side of an attachment were joined in OpenCode's own way.
        changed = state.get("attachments")
        if invocation.kind is Kind.HTTP:
            media = re.search(r"\(([^()]*)\)$", state.get("title") or "")
            changed = changed or not media or ("html" in media[1] and state["input"].get("format") != "html")
        metadata = state.get("metadata") or {}
        whole = self.spilled(metadata.get("outputPath")) if metadata.get("truncated") else text
        if changed or whole is None or whole == "[Old tool result content cleared]":
            return results.inexact(text)
        return results.exact(whole)

    def spilled(self, named: Json) -> str | None:
        if not isinstance(named, str):
            return None
        beside = self.path.parent / "tool-output"
        return side_file(beside if beside.is_dir() else folders.opencode_data() / "tool-output", path_parts(named)[-1])


READER = Reader(Agent.OPENCODE, _recognises, _read, frozenset({"part", "session_message"}), stores.sessions)
