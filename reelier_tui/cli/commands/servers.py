"""`reelier servers`."""

import asyncio
import sys
from typing import Any

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.cli.flags import project_from, server_options, trust_option
from reelier_tui.cli.printing import Printer, error_text, json_option, print_error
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
def command(action: str | None, name: str | None, check: bool, **flags: Any) -> int:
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
            print_error(problem)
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
