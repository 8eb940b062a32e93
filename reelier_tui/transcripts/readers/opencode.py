"""OpenCode: messages and their parts, whichever of its stores they come from."""

import re
from collections.abc import Iterable
from pathlib import Path

from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json
from reelier_tui.servers import folders
from reelier_tui.skill.result import Result
from reelier_tui.transcripts import results, uses
from reelier_tui.transcripts.draft import Draft, Reader, Use
from reelier_tui.transcripts.readers import opencode_stores as stores
from reelier_tui.transcripts.recording import Kind, Outcome
from reelier_tui.transcripts.source import Record, Source, path_parts, side_file

_OWN_TOOLS = ("apply_patch", "plan_enter", "plan_exit", "list_mcp_resources", "read_mcp_resource")


def _recognises(record: Record) -> bool:
    is_export = isinstance(record.get("info"), dict) and isinstance(record.get("messages"), list)
    return is_export or ("projectID" in record and str(record.get("id")).startswith("ses"))


def _read(source: Source, draft: Draft) -> None:
    servers = uses.Servers(draft)

    def take(sessions: Iterable[stores.Stored]) -> None:
        helpers = []
        for index, session in enumerate(sessions):
            own = Draft(draft.agent, draft.skim) if index else draft
            own.describe(title=_title(session.info), cwd=session.info.get("directory"))
            _Session(own, servers, source.path, session.info.get("revert")).read(session.messages)
            helpers += [own] if index else []
        draft.adopt(helpers)

    if source.is_database:
        take(stores.in_database(source))
    else:
        draft.read(source, lambda record: take(stores.in_file(source.path, record)))


def _title(info: Record) -> Json:
    return None if str(info.get("title")).startswith("New session - ") else info.get("title")


class _Session:
    def __init__(self, draft: Draft, servers: uses.Servers, path: Path, revert: Json) -> None:
        self.draft, self.servers, self.path = draft, servers, path
        self.undone_from = (revert.get("partID") or revert.get("messageID")) if isinstance(revert, dict) else None
        self.mark: tuple[int, int] | None = None

    def read(self, messages: Iterable[Json]) -> None:
        self.draft.feed(messages, self.message)
        if self.mark:
            self.draft.rewind(self.mark)

    def reach(self, key: Json) -> None:
        if key and key == self.undone_from:
            self.mark = self.draft.mark()

    def message(self, message: Record) -> None:
        draft, info, parts = self.draft, message["info"], message["parts"]
        times = info.get("time") or {}
        self.reach(info.get("id"))
        if info["role"] == "user":
            typed = [part for part in parts if part["type"] == "text" and not part.get("synthetic")]
            if text := results.text_of(typed):
                # `opencode run` puts quotes round a prompt with spaces in it.
                draft.prompt(text[1:-1] if re.fullmatch(r'"[^"]*"', text) else text, times.get("created"))
        elif info["role"] == "assistant":
            draft.describe(cwd=(info.get("path") or {}).get("cwd"))
            said = draft.hush()
            for part in parts:
                if isinstance(part, dict) and part.get("type") == "text":
                    said = part.get("text") or said
                draft.feed([{"part": part, "said": said, "at": times.get("created")}], self.part)
            draft.active(times.get("completed"))
            if (info.get("error") or {}).get("name") == "MessageAbortedError":
                draft.interrupt()
            tokens = info.get("tokens") or {}
            counts = [
                *(tokens.get(name) for name in ("input", "output", "reasoning")),
                *(tokens.get("cache") or {}).values(),
            ]
            draft.spend(info.get("id") or object(), tokens.get("total") or sum(count or 0 for count in counts))

    def part(self, placed: Record) -> None:
        draft, part = self.draft, placed["part"]
        self.reach(part.get("id"))
        if part["type"] != "tool":
            return
        key, state = part.get("callID") or part["id"], part["state"]
        times = state.get("time") or part.get("time") or {}
        use = self.use(part.get("tool") or part["name"], state.get("input") or {})
        draft.say(placed["said"])
        draft.call(key, use, times.get("start") or times.get("created") or placed["at"])
        ended = times.get("end") or times.get("completed")
        if (state.get("metadata") or {}).get("toolCalls"):
            draft.note(results.CODE_MODE)
        if state["status"] == "completed":
            draft.answer(key, Outcome.OK, self.result(use, state), ended)
        elif state["status"] == "error":
            error = state["error"] if isinstance(state["error"], str) else state["error"]["message"]
            denied = re.search(r"user (?:rejected permission|has specified a rule|dismissed)", error[:100])
            stopped = re.match(r"Tool execution (?:aborted|interrupted)", error)
            outcome = Outcome.DENIED if denied else Outcome.INTERRUPTED if stopped else Outcome.FAILED
            draft.answer(key, outcome, results.failure(error), ended)

    def use(self, name: str, args: Json) -> Use:
        if "_" in name and name not in _OWN_TOOLS and isinstance(args, dict):
            if named := self.servers.split(name, "_"):
                return uses.mcp(*named, args)
            self.draft.note(
                f"{one_line(name, 80)} is left out: no server in OpenCode's config fits it. If it is an MCP tool,"
                " add its server there."
            )
        return uses.fetch(name, args, name == "webfetch" and args.get("url"))

    def result(self, use: Use, state: Record) -> Result:
        text = state["output"] if "output" in state else results.text_of(state.get("content"))
        if self.draft.skim or use.kind not in (Kind.MCP, Kind.HTTP):
            return Result(excerpt=text)
        # Text blocks on either side of an attachment were joined in OpenCode's own way.
        changed = state.get("attachments")
        if use.kind is Kind.HTTP:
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


READER = Reader("opencode", _recognises, _read, frozenset({"part", "session_message"}), stores.sessions)
