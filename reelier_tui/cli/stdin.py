"""Standard input as a stream that a signal can end, for `mcp` and `serve`."""

import asyncio
import os
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import closing, suppress


async def input_lines() -> AsyncIterator[bytes]:
    reader, writer = await asyncio.open_connection(sock=input_socket()[0], limit=sys.maxsize)
    with closing(writer):
        async for line in reader:
            if line := line.rstrip(b"\r\n"):
                yield line


def input_socket() -> tuple[socket.socket, Callable[[], None]]:
    """A socket fed from standard input, and a function that ends it. A read of stdin cannot be interrupted."""
    reading, writing = socket.socketpair()

    def hang_up() -> None:
        with suppress(OSError):
            writing.shutdown(socket.SHUT_WR)

    def copy() -> None:
        with suppress(OSError):
            while data := os.read(0, 1 << 16):
                writing.sendall(data)
        hang_up()

    threading.Thread(target=copy, daemon=True).start()
    return reading, hang_up
