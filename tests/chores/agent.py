"""The scripted agent: it calls the real MCP servers, and keeps a transcript as Claude Code writes one."""

import json
import uuid
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, time, timedelta

from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client

from tests.chores.programs import environment


class ToolError(Exception):
    """A tool answered with an error."""


@contextmanager
def connected(servers, folder):
    """Gives a function that calls a tool, and returns its text blocks, structured content and failure."""
    with start_blocking_portal() as portal, ExitStack() as exits:
        log = exits.enter_context((folder / "servers.log").open("a"))
        clients = {}
        for name, server in servers.items():
            target = server.get("url")
            if target is None:
                env = environment(folder) | server.get("env", {})
                target = stdio_client(StdioServerParameters(**server | {"env": env}, cwd=folder), errlog=log)
            clients[name] = exits.enter_context(portal.wrap_async_context_manager(Client(target, mode="legacy")))

        def call(server, tool, arguments):
            try:
                result = portal.call(clients[server].call_tool, tool, arguments)
            except MCPError as error:
                return [f"MCP error {error.code}: {error.message}"], None, True
            return [block.text for block in result.content], result.structured_content, result.is_error

        yield call


class Agent:
    def __init__(self, call, world, today):
        self._call, self._world, self.today, self.files = call, world, today, world.files
        self.calls = []
        self._messages = [("user", world.prompt, {})]

    def ago(self, days):
        return (self.today - timedelta(days)).isoformat()

    def say(self, words):
        self._messages.append(("assistant", [{"type": "text", "text": words}], {}))

    def text(self, server, tool, /, **arguments):
        self.calls.append((server, tool, arguments))
        answer = json.dumps(self._call(server, tool, arguments))
        # What the servers stamp with their own clock is dated with the rest of the transcript.
        texts, structured, failed = json.loads(answer.replace(f"{datetime.now(UTC).date()}T", f"{self.today}T"))
        key = f"toolu_{uuid.uuid4().hex[:24]}"
        use = {"type": "tool_use", "id": key, "name": f"mcp__{server}__{tool}", "input": arguments}
        result = {"type": "tool_result", "tool_use_id": key, "content": [{"type": "text", "text": t} for t in texts]}
        if failed:
            result |= {"content": "\n".join(texts), "is_error": True}
        meta = {} if structured is None else {"mcpMeta": {"structuredContent": structured}}
        self._messages += [("assistant", [use], {}), ("user", [result], meta)]
        if failed:
            raise ToolError("\n".join(texts))
        return "\n".join(texts)

    def gitea(self, tool, /, **arguments):
        # The server sends an empty list as no content.
        return json.loads(self.text("gitea", tool, owner=self._world.job.owner, **arguments) or "[]")

    def every_page(self, tool, /, limit=50, **arguments):
        items, page = [], 0
        while len(items) == page * limit:
            page += 1
            items += self.gitea(tool, **arguments, page=page, limit=limit)
        return items

    def query(self, sql):
        return json.loads(self.text("postgres", "query", sql=sql))

    def filesystem(self, tool, /, **arguments):
        return self.text("filesystem", tool, **arguments)

    def memory(self, tool, /, **arguments):
        return json.loads(self.text("memory", tool, **arguments))

    def transcript(self, project):
        session, parent, lines = str(uuid.uuid4()), None, []
        start = datetime.combine(self.today, time(14, 20))
        for place, (role, content, meta) in enumerate(self._messages):
            message = {"role": role, "content": content}
            if role == "assistant":
                message |= {"id": f"msg_{place:04}", "usage": {"input_tokens": 2400, "output_tokens": 120}}
            stamp = (start + timedelta(seconds=2 * place)).isoformat(timespec="milliseconds") + "Z"
            line = {"type": role, "uuid": str(uuid.uuid4()), "parentUuid": parent, "isSidechain": False} | meta
            lines.append(line | {"sessionId": session, "cwd": str(project), "timestamp": stamp, "message": message})
            parent = line["uuid"]
        return "".join(json.dumps(line) + "\n" for line in lines)
