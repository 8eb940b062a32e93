"""The demo's servers by themselves: `python -m reelier_tui.demo.server`. They listen on loopback only."""

import argparse
import logging
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.demo.api import HOST, serving_api
from reelier_tui.demo.world import World
from reelier_tui.skill.clock import read_time

API_PORT = 8765


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(argv)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        with ExitStack() as stack, suppress(KeyboardInterrupt):
            world = World(options.state or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reelier-"))))
            world.set(day=options.day, broken=options.broken, start=options.start and read_time(options.start))
            if options.transport == "api":
                port = API_PORT if options.port is None else options.port
                print(stack.enter_context(serving_api(world, port)), flush=True)
                while True:
                    # Short, since a signal that lands on another thread does not end a sleep.
                    time.sleep(1)
            if options.api_port is not None:
                print("API on", stack.enter_context(serving_api(world, options.api_port)), file=sys.stderr, flush=True)
            _serve_tracker(world, options.transport, options.port or 0)
    except (OSError, OverflowError) as error:
        parser.exit(2, f"cannot serve: {error}. Choose another port.\n")
    except ReelierError as error:
        parser.exit(2, f"{error}\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m reelier_tui.demo.server", description=__doc__)
    add = parser.add_argument
    add("--transport", choices=("stdio", "http", "sse", "api"), default="stdio", help="api is the HTTP API alone")
    add("--port", type=int, help=f"by default any free one, and {API_PORT} for api; the URL is printed")
    add("--api-port", type=int, help="serve the HTTP API too, on this port")
    add("--state", type=Path, help="the folder for the state and the log of calls; by default a temporary one")
    add("--day", type=int, help="the day to show, counted from 0")
    add("--start", metavar="TIME", help="when day 0 is; by default now")
    add("--broken", action=argparse.BooleanOptionalAction, help="retype and rename some fields")
    return parser


def _serve_tracker(world: World, transport: str, port: int) -> None:
    from reelier_tui.demo.tracker import Tracker, log

    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    tracker = Tracker(world)
    if transport == "stdio":
        tracker.run()
        return
    import uvicorn

    app, path = (tracker.sse_app(), "/sse") if transport == "sse" else (tracker.streamable_http_app(), "/mcp")
    with socket.create_server((HOST, port)) as listener:
        # Without it, each small reply waits some 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(f"http://{HOST}:{listener.getsockname()[1]}{path}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)).run([listener])


if __name__ == "__main__":
    main()
