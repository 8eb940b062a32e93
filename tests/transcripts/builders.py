"""Transcripts in each agent's format, written from one script of prompts and calls."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


@dataclass(frozen=True)
class Step:
    """A call of an MCP tool or, with no server, of the shell."""

    server: str | None
    tool: str
    args: dict = field(default_factory=dict)
    text: str = "done"
    outcome: str = "ok"
    said: str = ""


def iso(seconds):
    return (START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def epoch_ms(seconds):
    return int((START.timestamp() + seconds) * 1000)


def line(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(map(line, records)).encode())
    return str(path)


def blocks(text):
    return [{"type": "text", "text": text}]


def timed(script):
    """Each item with its id and its second. A call is answered one second later, and its reply costs 110 tokens."""
    return [(item, f"c{index}", 2 * index) for index, item in enumerate(script)]


def claude(role, content, at=0, *, message=None, **fields):
    envelope = {"parentUuid": None, "isSidechain": False, "type": role}
    body = {"role": role, "content": content, **(message or {})}
    return envelope | {"message": body, "timestamp": iso(at), "cwd": "/atlas", "sessionId": "s1"} | fields


def claude_call(key, name, args=None, at=1, **fields):
    return claude("assistant", [{"type": "tool_use", "id": key, "name": name, "input": args or {}}], at, **fields)


def claude_result(key, content, at=2, *, error=False, **fields):
    block = {"tool_use_id": key, "type": "tool_result", "content": content} | ({"is_error": True} if error else {})
    return claude("user", [block], at, **fields)


def claude_code(script):
    for item, key, at in timed(script):
        if isinstance(item, str):
            yield claude("user", item, at, uuid=key)
            continue
        reply = {"id": f"m{key}", "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 10}}
        name = f"mcp__{item.server}__{item.tool}" if item.server else "Bash"
        yield claude("assistant", blocks(item.said), at, message=reply)
        yield claude_call(key, name, item.args, at, message=reply)
        if item.outcome == "ok":
            yield claude_result(key, blocks(item.text), at + 1, toolUseResult=blocks(item.text))
        elif item.outcome != "no result":
            text = "The user doesn't want to proceed with this tool use." if item.outcome == "denied" else item.text
            yield claude_result(key, text, at + 1, error=True)


def rollout(envelope, kind, at=0, **payload):
    return {"timestamp": iso(at), "type": envelope, "payload": ({"type": kind} if kind else {}) | payload}


def codex(script):
    yield rollout("session_meta", None, id="s1", cwd="/atlas")
    yield rollout("response_item", "message", role="user", content=blocks("<environment_context>…"))
    for item, key, at in timed(script):
        if isinstance(item, str):
            yield rollout("response_item", "message", at, role="user", content=blocks(item))
            yield rollout("event_msg", "user_message", at, message=item)
            continue
        name = {"name": item.tool, "namespace": f"mcp__{item.server}".replace("-", "_")}
        name = name if item.server else {"name": "exec_command"}
        usage = {"total_token_usage": {"total_tokens": 110 * at}, "last_token_usage": {"total_tokens": 110}}
        yield rollout("response_item", "message", at, role="assistant", content=blocks(item.said))
        yield rollout("response_item", "function_call", at, **name, arguments=json.dumps(item.args), call_id=key)
        yield from [rollout("event_msg", "token_count", at, info=usage)] * 2
        if item.outcome == "no result":
            continue
        if item.server:
            result = {"Ok": {"content": blocks(item.text), "isError": item.outcome == "failed"}}
            result = {"Err": "user rejected MCP tool call"} if item.outcome == "denied" else result
            called = {"server": item.server, "tool": item.tool, "arguments": item.args}
            yield rollout("event_msg", "mcp_tool_call_end", at + 1, call_id=key, invocation=called, result=result)
        output = f"Wall time: 1 seconds\nOutput:\n{item.text}"
        yield rollout("response_item", "function_call_output", at + 1, call_id=key, output=output)


def gemini(script):
    yield {"sessionId": "ab12cd34-0000", "projectHash": "0", "startTime": iso(0)}
    for item, key, at in timed(script):
        head = {"id": f"m{key}", "timestamp": iso(at)}
        if isinstance(item, str):
            yield head | {"type": "user", "content": [{"text": item}]}
            continue
        message = head | {"type": "gemini", "content": item.said, "tokens": {"total": 110}}
        name = f"mcp_{item.server}_{item.tool}" if item.server else "run_shell_command"
        shown = f"{item.tool} ({item.server} MCP Server)" if item.server else "Shell"
        call = {"id": key, "name": name, "args": item.args, "status": "scheduled", "displayName": shown}
        yield message
        yield message | {"toolCalls": [call]}
        if item.outcome == "no result":
            continue
        status, response = {
            "ok": ("success", {"output": f"<untrusted_context>\n{item.text}\n</untrusted_context>"}),
            "failed": ("error", {"error": item.text}),
            "denied": ("cancelled", {"error": "[Operation Cancelled] Reason: User denied execution."}),
        }[item.outcome]
        parts = [{"functionResponse": {"id": key, "name": name, "response": response}}]
        ended = {"status": status, "timestamp": iso(at + 1), "result": parts, "resultDisplay": item.text}
        yield message | {"toolCalls": [call | ended]}
        yield {"id": f"r{key}", "timestamp": iso(at + 1), "type": "user", "content": parts}
        yield {"$set": {"lastUpdated": iso(at + 1)}}


def event(kind, at=0, **data):
    return {"type": kind, "data": data, "id": f"{kind}-{at}", "timestamp": iso(at)}


def copilot(script):
    yield event("session.start", context={"cwd": "/atlas"})
    for item, key, at in timed(script):
        if isinstance(item, str):
            yield event("user.message", at, content=item)
            continue
        names = {"toolName": f"{item.server}-{item.tool}", "mcpServerName": item.server, "mcpToolName": item.tool}
        names = names if item.server else {"toolName": "bash"}
        yield event("session.usage_record", at, usage={"inputTokens": 100, "outputTokens": 10, "cacheReadTokens": 60})
        yield event("assistant.message", at, content=item.said, toolRequests=[{"toolCallId": key}])
        yield event("tool.execution_start", at, toolCallId=key, arguments=item.args, **names)
        if item.outcome == "denied":
            yield event("permission.completed", at, toolCallId=key, result={"kind": "denied-interactively-by-user"})
        if item.outcome != "no result":
            end = {"result": {"content": item.text}} if item.outcome == "ok" else {"error": {"message": item.text}}
            yield event("tool.execution_complete", at + 1, toolCallId=key, success=item.outcome == "ok", **end)


def pi_entry(key, parent, role, content, at=0, **fields):
    message = {"role": role, "content": content, **fields}
    return {"type": "message", "id": key, "parentId": parent, "timestamp": iso(at), "message": message}


def pi(script):
    yield {"type": "session", "version": 3, "id": "s1", "timestamp": iso(0), "cwd": "/atlas"}
    parent = None
    for item, key, at in timed(script):
        if isinstance(item, str):
            yield pi_entry(key, parent, "user", blocks(item), at)
            parent = key
            continue
        name = f"mcp__{item.server}__{item.tool}" if item.server else "bash"
        content = [*blocks(item.said), {"type": "toolCall", "id": key, "name": name, "arguments": item.args}]
        yield pi_entry(key, parent, "assistant", content, at, usage={"totalTokens": 110})
        parent = key
        if item.outcome != "no result":
            text, parent = "Tool execution was blocked" if item.outcome == "denied" else item.text, f"r{key}"
            yield pi_entry(
                parent, key, "toolResult", blocks(text), at + 1, toolCallId=key, isError=item.outcome != "ok"
            )


def opencode_messages(script, start=0):
    for item, key, second in timed(script):
        at = start + second
        info = {"id": f"msg_{at:04}", "time": {"created": epoch_ms(at)}}
        if isinstance(item, str):
            yield {"info": info | {"role": "user"}, "parts": blocks(item)}
            continue
        state = {"input": item.args, "time": {"start": epoch_ms(at), "end": epoch_ms(at + 1)}} | {
            "ok": {"status": "completed", "output": item.text},
            "failed": {"status": "error", "error": item.text},
            "denied": {"status": "error", "error": "The user rejected permission to use this specific tool call."},
            "no result": {"status": "running"},
        }[item.outcome]
        name = f"{item.server}_{item.tool}" if item.server else "bash"
        tokens = {"input": 40, "output": 10, "reasoning": 0, "cache": {"read": 60, "write": 0}}
        parts = [*blocks(item.said), {"type": "tool", "tool": name, "callID": f"{key}-{start}", "state": state}]
        yield {"info": info | {"role": "assistant", "tokens": tokens}, "parts": parts}


def opencode(script):
    yield {"info": {"id": "ses_1", "directory": "/atlas"}, "messages": list(opencode_messages(script))}


OPENCODE_TABLES = """
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, revert, time_updated);
CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, data);
CREATE TABLE IF NOT EXISTS session_message (id, session_id, type, seq, time_updated, data);
"""


def opencode_session(path, key, script, *, parent=None, revert=None, start=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(OPENCODE_TABLES)
        row = [key, parent, "/atlas", "New session - today", revert and json.dumps(revert), epoch_ms(start)]
        database.execute("INSERT OR REPLACE INTO session VALUES (?, ?, ?, ?, ?, ?)", row)
        for message in opencode_messages(script, start):
            name, at = key + message["info"].pop("id"), message["info"]["time"]["created"]
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", [name, key, at, at, line(message["info"])])
            for index, part in enumerate(message["parts"]):
                database.execute("INSERT INTO part VALUES (?, ?, ?, ?)", [f"{name}-{index}", name, key, line(part)])


def configure_opencode(home, *servers):
    entries = {name: {"type": "local", "command": ["serve"]} for name in servers}
    write(home / ".config/opencode/opencode.json", [{"mcp": entries}])


FORMATS = {
    "claude-code": (claude_code, ".claude/projects/-atlas/{}.jsonl"),
    "codex": (codex, ".codex/sessions/2026/03/02/rollout-{}.jsonl"),
    "gemini": (gemini, ".gemini/tmp/atlas/chats/session-2026-{}.jsonl"),
    "copilot": (copilot, ".copilot/session-state/{}/events.jsonl"),
    "pi": (pi, ".pi/agent/sessions/--atlas--/{}.jsonl"),
    "openclaw": (pi, ".openclaw/agents/main/sessions/{}.jsonl"),
    "opencode": (opencode, "exports/{}.json"),
}


def record(home, agent, script, name="s1"):
    """Write the script where, and as, the agent would."""
    build, place = FORMATS[agent]
    if agent == "opencode":
        configure_opencode(home, *{item.server for item in script if not isinstance(item, str) and item.server})
    return write(home / place.format(name), build(script))
