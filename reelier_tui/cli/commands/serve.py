"""`reelier serve`."""

import sys
from typing import Any

import click

from reelier_tui.cli.flags import options_from, project_from, server_options, write_options
from reelier_tui.cli.stdin import input_socket
from reelier_tui.cli.terminal import Terminal


@click.command("serve")
@server_options
@write_options
def command(**flags: Any) -> int:
    """Offer find, scan, compile, replay and diff to an agent, as MCP tools confined to this project."""
    from reelier_tui.agent.server import build_server

    writes, terminal = options_from(flags).writes, Terminal()
    reading, terminal.on_stop = input_socket()
    with reading, reading.makefile() as sys.stdin:
        terminal.run(project_from(flags), lambda runner: build_server(runner, writes).run_stdio_async())
    return 0
