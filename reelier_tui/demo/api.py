"""The demo's HTTP API, on loopback: Atlas's builds and services."""

import json
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

from reelier_tui.base.values import Json
from reelier_tui.demo import data
from reelier_tui.demo.world import BadRequest, Snapshot, World

HOST = "127.0.0.1"


def answer(snapshot: Snapshot, path: str) -> Json:
    match [unquote(part) for part in path.strip("/").split("/")]:
        case [""]:
            return {"routes": ["/builds/{branch}/latest", "/builds/{branch}/{number}", "/services", "/services/{name}"]}
        case ["builds", branch, which] if which in ("latest", str(data.build(snapshot, branch)["number"])):
            build = data.build(snapshot, branch)
            return {"result" if snapshot.broken and name == "status" else name: value for name, value in build.items()}
        case ["services"]:
            return {"services": [_service(snapshot, name) for name in data.SERVICES]}
        case ["services", name]:
            return _service(snapshot, name)
    raise BadRequest("There is nothing here. GET / lists the routes.")


@contextmanager
def serving_api(world: World, port: int = 0) -> Iterator[str]:
    """Serve from a thread, and give the base URL. Port 0 is any free one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            world.log("GET", {"path": self.path})
            try:
                status, value = 200, answer(world.snapshot(), urlsplit(self.path).path)
            except BadRequest as refusal:
                status, value = 404, {"error": str(refusal)}
            body = json.dumps(value, indent=2).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Log nothing, since the default writes to stderr over the workbench."""

    with _Server((HOST, port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_address[1]}"
        finally:
            server.shutdown()


class _Server(socketserver.ThreadingTCPServer):
    """A plain TCP server. Not HTTPServer, whose lookup of the host's name can take seconds with no network."""

    allow_reuse_address = True
    daemon_threads = True


def _service(snapshot: Snapshot, name: str) -> dict[str, Json]:
    version = data.release(snapshot, name)["version"]
    return {"name": name, "version": version, "status": "up", "p95_ms": data.latency(snapshot, name)}
