"""A scripted stand-in for an agent: it makes real calls, and writes them down as Claude Code does."""

import json
import time
import uuid
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reelier_tui.base.values import MISSING, Json, parse_json
from reelier_tui.skill.clock import iso

if TYPE_CHECKING:
    from mcp import Client


@dataclass
class ScriptedAgent:
    """Makes calls and logs them as a Claude Code transcript. No model runs, so there are no token counts."""

    client: "Client"
    server: str
    cwd: Path
    start: datetime
    session: str = field(default_factory=lambda: str(uuid.uuid4()))
    _records: list[dict[str, Json]] = field(default_factory=list)
    _began: float = field(default_factory=time.monotonic)

    def prompt(self, prompt: str) -> None:
        self._add("user", prompt)

    def say(self, words: str) -> None:
        self._add("assistant", [{"type": "text", "text": words}])

    async def call(self, tool: str, /, **args: Json) -> Json:
        """Call an MCP tool. Returns its structured content, or else its text, parsed if it is JSON."""
        use = self._use(f"mcp__{self.server}__{tool}", args)
        result = await self.client.session.call_tool(tool, args)
        texts = [block.text for block in result.content if block.type == "text"]
        text = "\n".join(texts)
        if result.is_error:
            self._answer(use, text, failed=True)
        elif (structured := result.structured_content) is not None:
            self._answer(use, json.dumps(structured), mcpMeta={"structuredContent": structured})
            return structured
        else:
            self._answer(use, [{"type": "text", "text": one} for one in texts])
        return _read(text)

    def fetch(self, url: str, prompt: str) -> Json:
        use = self._use("WebFetch", {"url": url, "prompt": prompt})
        parts = urlsplit(url)
        connection = HTTPConnection(parts.netloc, timeout=10)
        try:
            connection.request("GET", url.removeprefix(f"http://{parts.netloc}"))
            response = connection.getresponse()
            body = response.read()
        finally:
            connection.close()
        text = body.decode()
        details = {"url": url, "code": response.status, "codeText": response.reason, "bytes": len(body), "result": text}
        self._answer(use, text, failed=response.status >= 400, toolUseResult=details)
        return _read(text)

    def shell(self, command: str, output: str) -> None:
        self._answer(self._use("Bash", {"command": command}), output)

    def save(self, path: Path, title: str) -> None:
        head = {"type": "custom-title", "customTitle": f"{title} (scripted)", "sessionId": self.session}
        path.write_bytes("".join(json.dumps(record) + "\n" for record in (head, *self._records)).encode())

    def _use(self, name: str, args: dict[str, Json]) -> str:
        use = f"toolu_{uuid.uuid4().hex[:24]}"
        self._add("assistant", [{"type": "tool_use", "id": use, "name": name, "input": args}])
        return use

    def _answer(self, use: str, content: Json, *, failed: bool = False, **beside: Json) -> None:
        block = {"type": "tool_result", "tool_use_id": use, "content": content} | ({"is_error": True} if failed else {})
        self._add("user", [block], **beside)

    def _add(self, role: str, content: Json, **beside: Json) -> None:
        author = {"id": f"msg_{uuid.uuid4().hex[:24]}", "model": "scripted"} if role == "assistant" else {}
        self._records.append(
            {
                "parentUuid": self._records[-1]["uuid"] if self._records else None,
                "isSidechain": False,
                "type": role,
                "uuid": str(uuid.uuid4()),
                "sessionId": self.session,
                "timestamp": iso(self.start + timedelta(seconds=time.monotonic() - self._began), "milliseconds"),
                "cwd": str(self.cwd),
                "message": {"role": role, **author, "content": content},
                **beside,
            }
        )


def _read(text: str) -> Json:
    return text if (value := parse_json(text)) is MISSING else value
