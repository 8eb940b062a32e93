"""An MCP server that never parses a number: it answers with `answer.json` and logs each call's bytes."""

import json
import sys
from pathlib import Path


def reply(line, folder):
    request = json.loads(line, parse_int=lambda text: int(text[:9]))
    if "id" not in request:
        return None
    if request["method"] == "initialize":
        info = {"capabilities": {"tools": {}}, "serverInfo": {"name": "raw", "version": "1"}}
        result = json.dumps({"protocolVersion": request["params"]["protocolVersion"], **info})
    elif request["method"] == "tools/list":
        names = ("get_text", "get_structured")
        result = json.dumps({"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]})
    else:
        with open(folder / "received", "ab") as log:
            log.write(line.strip() + b"\n")
        answer = (folder / "answer.json").read_text()
        result = f'{{"content": [],\r"structuredContent": {answer}}}'
        if request["params"]["name"] == "get_text":
            result = json.dumps({"content": [{"type": "text", "text": answer}]})
    return f'{{"jsonrpc": "2.0", "id": {json.dumps(request["id"])}, "result": {result}}}'


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        if text := reply(line, Path(sys.argv[1])):
            print(text.replace("\r", " "), flush=True)
