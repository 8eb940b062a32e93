"""`reelier servers`, `reelier mcp` and `reelier serve`."""

import asyncio
import os
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import closing, suppress
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.cli.flags import options_from, project_from, server_options, trust_option, write_options
from reelier_tui.cli.printing import Printer, complain, error_text, json_option
from reelier_tui.cli.terminal import Terminal
from reelier_tui.replay.gate import NotGranted
from reelier_tui.workspace.running import Runner
from reelier_tui.workspace.servers import Listed, list_servers, login_server


@click.command("servers")
@click.argument("action", required=False, type=click.Choice(["login"]), metavar="[login NAME]")
@click.argument("name", required=False, metavar="")
@click.option("--check", is_flag=True, help="Start each server, to see whether it answers.")
@server_options
@trust_option
@json_option
def servers_command(action: str | None, name: str | None, check: bool, **flags: Any) -> int:
    """Show the configured MCP servers, or log in to a remote one."""
    project, out = project_from(flags), Printer()
    if action:
        if not name:
            raise click.UsageError("login takes the name or the URL of a server.")
        remote = login_server(project, name)
        state = Terminal().run(project, lambda runner: runner.log_in(remote, _open_browser, trust=flags["trust"]))
        Printer(sys.stderr if flags["as_json"] else None).line(("Logged in. ", "bold green"), f"The server {state}.")
        return 0
    servers, problems = list_servers(project)
    answers = Terminal().run(project, lambda runner: _ping_all(runner, servers, flags["trust"])) if check else []
    states = answers or [(not server.state, server.state) for server in servers]
    if flags["as_json"]:
        listed = [
            {"name": s.name, "agent": s.agent or None, "source": s.source, "target": s.target, "state": state}
            | ({"answers": ok} if check else {})
            for s, (ok, state) in zip(servers, states, strict=True)
        ]
        out.json({"servers": listed, "errors": [error_text(problem) for problem in problems]})
    else:
        source = None
        for server, (ok, state) in zip(servers, states, strict=True):
            if source != (source := server.source):
                out.line((one_line(source), "bold"), (f"  {server.agent}", "dim"))
            shown = (f"  {one_line(state, 600)}", "green" if ok else "yellow")
            out.line(f"  {one_line(server.name)}  ", (one_line(server.target), "dim"), shown)
        if not servers:
            out.line("No agent's config defines an MCP server. Pass one to run with --wrap or --mcp-config.")
        for problem in problems:
            complain(problem)
    return 1 if not all(ok for ok, _ in answers) else 0


async def _ping_all(runner: Runner, servers: list[Listed], trust: bool) -> list[tuple[bool, str]]:
    async def ping(listed: Listed) -> tuple[bool, str]:
        try:
            return True, await runner.ping(listed.server, trust=trust)
        except NotGranted:
            return False, "needs a grant: check it at a terminal, or pass --trust"
        except ReelierError as error:
            return False, error_text(error)

    # Those that may ask for a grant go one at a time.
    asking = {index: await ping(server) for index, server in enumerate(servers) if server.state}
    others = iter(await asyncio.gather(*(ping(server) for server in servers if not server.state)))
    return [asking.get(index) or next(others) for index in range(len(servers))]


def _open_browser(url: str) -> None:
    import webbrowser

    Printer(sys.stderr).line("Log in with your browser. If none opens, visit:\n", url)
    webbrowser.open(url)


@click.command("mcp")
@click.option("--wrap", multiple=True, required=True, metavar="CMD", help="The command line of an MCP server.")
@click.option("--record", metavar="NAME", help="Record from the first call, without being asked by the agent.")
def mcp_command(record: str | None, **flags: Any) -> int:
    """Stand between any agent and its MCP servers, and record the calls to .reelier/traces."""
    from reelier_tui.agent.proxy import Proxy

    def to_client(line: bytes) -> None:
        with suppress(OSError):
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()

    project = project_from(flags)
    proxy = Proxy(project, to_client, Printer(sys.stderr).line)
    Terminal().run(project, lambda _: proxy.run(_input_lines(), record))
    return 0


async def _input_lines() -> AsyncIterator[bytes]:
    reader, writer = await asyncio.open_connection(sock=_input_socket()[0], limit=sys.maxsize)
    with closing(writer):
        async for line in reader:
            if line := line.rstrip(b"\r\n"):
                yield line


def _input_socket() -> tuple[socket.socket, Callable[[], None]]:
    """Standard input, and a way to end it early. Nothing can interrupt a read of the real one."""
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


@click.command("serve")
@server_options
@write_options
def serve_command(**flags: Any) -> int:
    """Offer find, scan, compile, replay and diff to an agent, as MCP tools confined to this project."""
    from reelier_tui.agent.server import build_server

    writes, terminal = options_from(flags).writes, Terminal()
    reading, terminal.on_stop = _input_socket()
    with reading, reading.makefile() as sys.stdin:
        terminal.run(project_from(flags), lambda runner: build_server(runner, writes).run_stdio_async())
    return 0
