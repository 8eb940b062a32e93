"""The live server: MCP and plain HTTP for whichever workflow, day and break the scene file names."""

import inspect
import json
import os
import socket
import sys
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import anyio
import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from tests.benchmarks.tomorrow import more_workflows, open_workflows
from tests.benchmarks.tomorrow.breaks import BREAKS
from tests.benchmarks.tomorrow.workflow import Blocks, Both

WORKFLOWS = {workflow.__name__: workflow for workflow in (*open_workflows.WORKFLOWS, *more_workflows.WORKFLOWS)}


class Scene(NamedTuple):
    """What the benchmark and the server share, through a folder."""

    folder: Path

    def set(self, workflow, broken=None):
        index = BREAKS.index(broken) if broken else None
        scene = [type(workflow).__name__, workflow.day, workflow.now.isoformat(), index]
        (self.folder / "scene.json").write_text(json.dumps(scene))
        (self.folder / "calls.jsonl").write_text("")

    def get(self):
        name, day, now, index = json.loads((self.folder / "scene.json").read_text())
        return WORKFLOWS[name](day, datetime.fromisoformat(now)), None if index is None else BREAKS[index]

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls.jsonl").read_text().splitlines()]

    def receive(self, tool, args):
        """Log a call. Gives the workflow to answer it, and the break that applies to it."""
        with (self.folder / "calls.jsonl").open("a") as log:
            log.write(json.dumps([tool, args]) + "\n")
        workflow, broken = self.get()
        workflow.looks = self.calls().count([tool, args])
        return workflow, broken if broken and args.get("path", tool).endswith(broken.tool) else None


class Server(MCPServer):
    def __init__(self, scene):
        super().__init__("work", log_level="CRITICAL")
        self.scene = scene

    async def list_tools(self):
        workflow, broken = self.scene.get()
        tools = []
        for name, tool in workflow.tools().items():
            kind = broken.kind if broken and broken.tool == name else ""
            names = [*inspect.signature(tool).parameters][1:] + ["workspace"] * (kind == "new required argument")
            schema = {"type": "object", "properties": {one: {} for one in names}, "required": names}
            hints = ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=False)
            tools += [] if kind == "tool removed" else [Tool(name=name, input_schema=schema, annotations=hints)]
        return tools

    async def call_tool(self, name, arguments, context=None):
        workflow, broken = self.scene.receive(name, arguments)
        if broken and not broken.change:
            if broken.kind == "crash":
                os._exit(1)
            await anyio.sleep(30 if broken.kind == "hang" else 0)
            raise ToolError("the request could not be served")
        answer = workflow.tools()[name](workflow, **arguments)
        change = broken.change if broken else lambda value: value
        if isinstance(answer, Both):
            return CallToolResult(content=[_block(answer.text)], structured_content=change(answer.structured))
        return CallToolResult(content=list(map(_block, answer if isinstance(answer, Blocks) else [change(answer)])))

    async def answer_http(self, request):
        body = json.loads(await request.body() or "null")
        args = {"path": request.url.path, "query": dict(request.query_params), "body": body}
        workflow, broken = self.scene.receive(request.method, args)
        if broken and broken.kind == "crash":
            # The connection drops with the promised body unsent.
            return Response(headers={"content-length": "100"})
        if broken and not broken.change:
            await anyio.sleep(30 if broken.kind == "hang" else 0)
            return JSONResponse({"message": "no"}, 404 if broken.kind == "tool removed" else 500)
        answer = workflow.route(request.method, **args)
        answer = broken.change(answer) if broken else answer
        return HTMLResponse(answer) if isinstance(answer, str) else JSONResponse(answer)


def _block(value):
    return TextContent(type="text", text=value if isinstance(value, str) else json.dumps(value))


def main(transport, folder):
    server = Server(Scene(Path(folder)))
    if transport == "stdio":
        server.run()
        return
    app = server.streamable_http_app()
    app.router.routes.append(Route("/{path:path}", server.answer_http, methods=["GET", "POST"]))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
