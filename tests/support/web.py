"""A loopback HTTP server that answers as its path says, and remembers what it was sent."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    body: str


class Reply(NamedTuple):
    value: object
    headers: dict
    status: int = 200


class Web(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, handler=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.host = self.url.removeprefix("http://")
        self.seen = []
        self.answers = {}
        """By path: bytes, a text, a value to send as JSON, a Reply, or a function from the query to one of those."""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def log_message(self, *_):
        pass

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        self.server.seen.append(Seen(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        url = urlsplit(self.path)
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        if url.path in ("/drip", "/endless"):
            return self.stream(*((b".", 0.05) if url.path == "/drip" else (b"x" * (1 << 20), 0)))
        value = self.server.answers.get(url.path, {"path": url.path, "query": query})
        if url.path == "/mirror":
            value = {"target": self.path, "words": " ".join(self.headers.values()).replace("=", " = ").split()}
        value = value(query) if callable(value) else value
        value, headers, status = value if isinstance(value, Reply) else Reply(value, {})
        data = value if isinstance(value, bytes) else (value if isinstance(value, str) else json.dumps(value)).encode()
        self.send_response(int(query.get("status", 302 if "to" in query else status)))
        for name, text in headers.items():
            self.send_header(name, text)
        self.send_header("location", query.get("to", "/"))
        self.send_header("set-cookie", "session=abcdef0123456789")
        for name in query.keys() & {"content-type", "content-encoding"}:
            self.send_header(name, query[name])
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        return self.wfile.write(b"" if self.command == "HEAD" else data)

    def stream(self, chunk, pause):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.close_connection = True
        with suppress(OSError):
            while True:
                self.wfile.write(chunk)
                self.wfile.flush()
                time.sleep(pause)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer
