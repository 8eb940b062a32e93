"""Serves the proxy over HTTP, since the suite speaks nothing else and the proxy speaks only stdio."""

import json
import queue
import subprocess
import threading
from contextlib import suppress

from tests.support.web import Handler, Web

VERSION = "io.modelcontextprotocol/protocolVersion"
SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId"
STATUSES = {-32601: 404, -32602: 400, -32020: 400, -32021: 400, -32022: 400}


class Bridge(Web):
    def __init__(self, command, modern, **where):
        super().__init__(Relay)
        self.modern = modern
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **where)
        self.waiting = {}
        """For each open request, by its id, the messages for its stream."""
        threading.Thread(target=self.route, daemon=True).start()

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait()
        super().__exit__()

    def send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def route(self):
        for message in map(json.loads, self.process.stdout):
            if "method" in message:
                newest = next(reversed(self.waiting), None)
                stream = self.waiting.get(meta_of(message).get(SUBSCRIPTION, newest))
            else:
                stream = self.waiting.pop(message["id"], None)
            if stream:
                stream.put(message)


class Relay(Handler):
    def do_GET(self):
        self.reply(405)

    do_DELETE = do_GET

    def do_POST(self):
        bridge, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "method" not in request or "id" not in request:
            bridge.send(request)
            return self.reply(202)
        version = meta_of(request).get(VERSION)
        if bridge.modern and version and version != self.headers["mcp-protocol-version"]:
            error = {"code": -32020, "message": "Header mismatch"}
            return self.reply(400, {"jsonrpc": "2.0", "id": request["id"], "error": error})
        stream = bridge.waiting[request["id"]] = queue.Queue()
        bridge.send(request)
        message = stream.get()
        if "method" not in message:
            return self.reply(
                STATUSES.get(message.get("error", {}).get("code"), 200) if bridge.modern else 200, message
            )
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("connection", "close")
        self.end_headers()
        with suppress(OSError):
            while True:
                self.wfile.write(f"data: {json.dumps(message)}\n\n".encode())
                self.wfile.flush()
                if "method" not in message:
                    break
                message = stream.get()
        return None

    def reply(self, status, message=None):
        data = json.dumps(message).encode() if message else b""
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        if not self.server.modern:
            self.send_header("mcp-session-id", "only")
        self.end_headers()
        self.wfile.write(data)


def meta_of(message):
    return (message.get("params") or {}).get("_meta") or {}
