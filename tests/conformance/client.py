"""The client that the suite starts: a replay's own connection, and a login whenever that asks for one."""

import asyncio
import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import httpx

from reelier_tui.replay.errors import Aborted
from reelier_tui.replay.transport.connections import Connections
from reelier_tui.replay.transport.login import log_in
from reelier_tui.safety.secrets import Redactor
from reelier_tui.servers.configs import wrapped
from reelier_tui.servers.model import OAuth

LOGINS = 3
SECONDS = 20
SAMPLES = {"number": 2, "integer": 2, "boolean": True, "object": {}, "array": []}


def browse(url):
    """A browser whose user agrees to everything, and which stays on loopback."""
    while url and httpx.URL(url).host in ("localhost", "127.0.0.1"):
        url = httpx.get(url, trust_env=False).headers.get("location")


def calls_for(tools, context):
    if "toolCalls" in context:
        return [(call["name"], call["arguments"]) for call in context["toolCalls"]]
    if os.environ["MCP_CONFORMANCE_SCENARIO"] == "json-schema-2020-12-preservation":
        focal, echo = tools
        return [(echo, {"schema": tools[focal]["inputSchema"]})]
    fields = {name: tool["inputSchema"].get("properties", {}) for name, tool in tools.items()}
    return [(name, {key: SAMPLES.get(field.get("type"), "x") for key, field in fields[name].items()}) for name in tools]


async def call_tools(server, context):
    connections = Connections(Path.cwd())
    try:
        connection = await connections.connect(server, SECONDS, Redactor())
        for name, args in calls_for(connection.tools, context):
            print(await connection.call(name, args, SECONDS, print, read=True))
    finally:
        await connections.close()


async def main(url):
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    server = replace(wrapped(url), oauth=OAuth(context.get("client_id", ""), context.get("client_secret", "")))
    for _ in range(LOGINS):
        try:
            return await call_tools(server, context)
        except Aborted as error:
            if "servers login" not in (error.remedy or ""):
                raise
        await log_in(server, browse)
    return await call_tools(server, context)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["REELIER_HOME"] = home
        asyncio.run(main(sys.argv[-1]))
