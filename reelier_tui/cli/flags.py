"""Arguments and flags that several commands share."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.workspace.project import Project

if TYPE_CHECKING:
    from reelier_tui.replay.options import Options

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
_DAY = 86400


def combine(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def complete_skill(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Shell completion for a skill's name. A shell inserts these unquoted, so only plain words are offered."""
    from reelier_tui.skill.model import SUFFIX
    from reelier_tui.workspace.library import skill_paths

    project = Project(Path.cwd())
    paths = skill_paths(project.root)
    names = [path.name.removesuffix(SUFFIX) for path in paths if path.name.startswith(typed)]
    words = names or [project.shown(path) for path in paths]
    return sorted({word for word in words if word.startswith(typed) and re.fullmatch(r"[\w./][\w./-]*", word)})


def _seconds(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value <= _DAY:
        raise click.BadParameter(f"give more than 0 seconds and at most {_DAY}.")
    return value


def _level_zero(ctx: click.Context, param: click.Parameter, value: str | None) -> None:
    if value not in (None, "0"):
        from reelier_tui.cli.npm_hints import FLAGS

        raise click.BadParameter(f"only 0 is accepted. {FLAGS['--max-level']}")


skill_argument = click.argument("skill", shell_complete=complete_skill)
trust_option = click.option("--trust", is_flag=True, help="Grant what the skill asks for, this once. For CI.")
as_of_option = click.option("--as-of", metavar="TIME", help="Fill dates as if it were this date or time.")
server_options = combine(
    click.option("--wrap", multiple=True, metavar="CMD", help="The command line or URL of an MCP server to use."),
    click.option("--mcp-config", multiple=True, type=PATH, metavar="FILE", help="A file that defines MCP servers."),
)
write_options = combine(
    click.option("--allow-writes", is_flag=True, help="Send writes. A destructive step still needs a person."),
    click.option("--allow-writes-on", multiple=True, metavar="SERVER[:TOOL]", help="Send only these writes."),
)
run_options = combine(
    click.option("--var", multiple=True, metavar="NAME=VALUE", help="Give an input."),
    server_options,
    write_options,
    trust_option,
    as_of_option,
    click.option("--timeout", type=float, callback=_seconds, metavar="S", help="Seconds that a call may take."),
    click.option(
        "--retries", type=click.IntRange(0, 20), metavar="N", help="More tries for a read after an outage: 2."
    ),
    click.option("--jobs", type=int, metavar="N", help="How many items of a read loop go at a time: 8."),
    # The npm package's name for a replay with no model, which every replay here is.
    click.option("--max-level", hidden=True, expose_value=False, callback=_level_zero),
    click.option("--keep-going", is_flag=True, help="Run the steps that do not need a failed one."),
    click.option("--ignore-manifest", is_flag=True, help="Run although a tool's schema has changed."),
    click.option("--acknowledge", is_flag=True, help="Say that you have looked into the writes of a failed run."),
)


def project_from(flags: Mapping[str, Any]) -> Project:
    return Project(Path.cwd(), flags.get("wrap", ()), flags.get("mcp_config", ()))


def options_from(flags: Mapping[str, Any]) -> "Options":
    from reelier_tui.replay.options import JOBS, RETRIES, Options, Writes
    from reelier_tui.skill.clock import read_time

    variables = {}
    for pair in flags.get("var", ()):
        name, equals, value = pair.partition("=")
        if not equals:
            raise ReelierError("a --var has no =", remedy="Write it as --var NAME=VALUE.")
        variables[name.strip()] = value
    if flags.get("as_of"):
        read_time(flags["as_of"])
    return Options(
        variables,
        Writes(flags.get("allow_writes", False), flags.get("allow_writes_on", ())),
        trust=flags.get("trust", False),
        timeout=flags.get("timeout"),
        as_of=flags.get("as_of"),
        ignore_manifest=flags.get("ignore_manifest", False),
        keep_going=flags.get("keep_going", False),
        retries=RETRIES if flags.get("retries") is None else flags["retries"],
        up_to=flags.get("up_to"),
        only=flags.get("only"),
        jobs=JOBS if flags.get("jobs") is None else flags["jobs"],
    )


shell_option = click.option(
    "--from-shell/--no-from-shell", default=None, help="Read curl and gh api commands as the requests that they made."
)
