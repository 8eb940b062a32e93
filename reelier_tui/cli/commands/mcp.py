"""`reelier mcp`."""

import sys
from contextlib import suppress
from typing import Any

import click

from reelier_tui.cli.flags import project_from
from reelier_tui.cli.printing import Printer
from reelier_tui.cli.stdin import input_lines
from reelier_tui.cli.terminal import Terminal


@click.command("mcp")
@click.option("--wrap", multiple=True, required=True, metavar="CMD", help="The command line of an MCP server.")
@click.option("--record", metavar="NAME", help="Record from the first call, without being asked by the agent.")
@click.option("--allow-writes", is_flag=True, help="Lift the policy's rules that say unless: --allow-writes.")
def command(record: str | None, allow_writes: bool, **flags: Any) -> int:
    """Stand between any agent and its MCP servers, and record the calls to .reelier/traces."""
    from reelier_tui.agent.proxy import Proxy

    def to_client(line: bytes) -> None:
        with suppress(OSError):
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()

    project = project_from(flags)
    proxy = Proxy(project, to_client, Printer(sys.stderr).line, allow_writes=allow_writes)
    Terminal().run(project, lambda _: proxy.run(input_lines(), record))
    return 0
