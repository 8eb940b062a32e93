"""An MCP server on bare pipes that misbehaves on request. It starts in a few milliseconds.

Usage: mcp_server.py FOLDER [MODE…]. It logs each call to FOLDER/calls.jsonl and its pid to FOLDER/pids.
FOLDER/tools.json, if there, replaces or removes (null) tools; FOLDER/answers.json gives tools their texts.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

FOLDER, MODES = Path(sys.argv[1]), sys.argv[2:]
READ, WRITE = {"readOnlyHint": True}, {"readOnlyHint": False, "destructiveHint": False}
READS = "echo data fail hang crash flood noise slowly input env image endless count items deep page"
TOOLS = {f"get_{name}": {"annotations": READ} for name in READS.split()} | {
    "add_note": {"annotations": WRITE},
    "add_hang": {"annotations": WRITE},
    "add_crash": {"annotations": WRITE},
    "delete_note": {"annotations": {"destructiveHint": True}},
    "execute_sql": {"annotations": {"destructiveHint": True}},
    "get_and_bump": {"annotations": WRITE},
    "fetch_page": {"annotations": WRITE},
    "frobnicate": {},
    "zorble": {"annotations": READ},
    "get_sloppy": {"inputSchema": "none"},
}


def stored(name):
    return json.loads((FOLDER / name).read_text()) if (FOLDER / name).exists() else {}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(value, **more):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}], **more}


def call(name, args, token):
    with open(FOLDER / "calls.jsonl", "a") as log:
        log.write(json.dumps([name, args]) + "\n")
    if name in (answers := stored("answers.json")):
        return text(answers[name])
    match name.partition("_")[2]:
        case "fail":
            return text(args.get("text", "it broke"), isError=True)
        case "hang":
            time.sleep(600)
        case "crash":
            print(args.get("text", "fatal: out of cheese"), file=sys.stderr, flush=True)
            os._exit(3)
        case "flood":
            for _ in range(3000):
                print("junk " * 200)
                print("noise " * 200, file=sys.stderr)
        case "noise":
            while True:
                print("junk " * 200)
        case "endless":
            while True:
                sys.stdout.write("x" * (1 << 20))
        case "slowly":
            for done in range(args["ticks"]):
                time.sleep(0.1)
                send(
                    method="notifications/progress",
                    params={"progressToken": token, "progress": done, "message": "busy"},
                )
        case "input":
            schema = {"type": "object", "properties": {}}
            send(id="ask", method="elicitation/create", params={"message": "Sure?", "requestedSchema": schema})
            return text("no input was given", isError="error" in json.loads(sys.stdin.readline()))
        case "roots":
            send(id="roots", method="roots/list")
            return text({"result": json.loads(sys.stdin.readline()).get("result")})
        case "env":
            print(f"using {os.environ.get(args['name'])}", file=sys.stderr, flush=True)
            time.sleep(0.05)
            return text({"value": os.environ.get(args["name"])})
        case "image":
            return {"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]}
        case "count":
            return text({"count": (FOLDER / "calls.jsonl").read_text().count('"get_count"')})
        case "deep":
            return text("", structuredContent=json.loads('{"a":' * args["depth"] + "1" + "}" * args["depth"]))
        case "page" if "total" in args:
            start = int(args.get("cursor") or (args.get("page", 1) - 1) * 10)
            ids = range(start + 1, min(start + 10, args["total"]) + 1)
            cursor = {"next": str(ids[-1])} if "page" not in args and ids and ids[-1] < args["total"] else {}
            return text({"items": [{"id": n} for n in ids], **cursor})
        case "toolset":
            (FOLDER / "tools.json").write_text(json.dumps(stored("tools.json") | args["tools"]))
            send(method="notifications/tools/list_changed")
        case "raw":
            return args["result"]
        case "note":
            if args.get("text") == "refuse":
                return text("no", isError=True)
            time.sleep(args.get("seconds", 0))
    return text(args, **({"structuredContent": args} if "structured" in MODES else {}))


def answer(method, params):
    if method == "initialize":
        info = {"name": "test", "version": "1"}
        able = {"tools": {"listChanged": "changing" in MODES}}
        return {"protocolVersion": params["protocolVersion"], "capabilities": able, "serverInfo": info}
    if method == "tools/list":
        tools = (TOOLS | stored("tools.json")).items()
        listed = [{"name": name, "inputSchema": {"type": "object"}, **tool} for name, tool in tools if tool is not None]
        listed = [tool for tool in listed if "sloppy" in MODES or tool["name"] != "get_sloppy"]
        return {"tools": listed[10:]} if params.get("cursor") else {"tools": listed[:10], "nextCursor": "more"}
    if method == "tools/call":
        return call(params["name"], params.get("arguments", {}), params.get("_meta", {}).get("progressToken"))
    return None


pids = [os.getpid()]
if "stubborn" in MODES:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
with open(FOLDER / "pids", "a") as file:
    file.write("".join(f"{pid}\n" for pid in pids))
if "stillborn" in MODES:
    sys.exit(" ".join(["cannot find my config", *MODES[1:], os.environ.get("SERVICE_TOKEN", "")]).strip())
if "mute" in MODES:
    sys.stdin.read()
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request and "method" in request:
        result = answer(request["method"], request.get("params") or {})
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        send(id=request["id"], **(unknown if result is None else {"result": result}))
if "stubborn" in MODES:
    time.sleep(600)
