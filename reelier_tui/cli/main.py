"""The `reelier` command: picks a subcommand, loads only that one, and turns errors into exit codes."""

import atexit
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.version import VERSION
from reelier_tui.cli.commands import ALIASES, COMMANDS

_OWN_FLAGS = ("-h", "--help", "--version")


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (name := ALIASES.get(cmd_name, cmd_name)) not in COMMANDS:
            return None
        module = importlib.import_module(f"reelier_tui.cli.commands.{name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "."
        if first not in (*COMMANDS, *ALIASES, *_OWN_FLAGS) and not ctx.resilient_parsing:
            if not first.startswith("-") and not os.path.exists(first.partition("#")[0]):
                _refuse_misspelling(ctx, first)
            args = ["open", *args]
        return super().parse_args(ctx, args)


def _refuse_misspelling(ctx: click.Context, word: str) -> None:
    from difflib import get_close_matches

    from reelier_tui.cli.npm_hints import hint

    if said := hint(word):
        raise ReelierError(said)
    if near := get_close_matches(word, COMMANDS, 1, cutoff=0.75):
        ctx.fail(f"No such command {word!r}. Did you mean {near[0]}?")


@click.group(
    cls=_LazyGroup, subcommand_metavar="[PATH] | COMMAND …", context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(VERSION, prog_name="reelier-tui")
def _reelier() -> None:
    """Compile an AI agent's tool calls into skills, replay them with no model, and see what drifted.

    With no command, opens the workbench on a project, a skill or a transcript. `reelier open --help` lists its
    flags.
    """


def main(argv: Sequence[str] | None = None) -> int:
    """Carry out a command, and give its exit code. Without `argv`, it is this process's own command."""
    code: int | None = None

    def leave() -> None:
        # Freeing each module and object in turn would add up to a tenth to a command's time.
        with suppress(OSError, ValueError, AttributeError):
            if code is not None:
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(code)

    if argv is None:
        # Exit handlers run newest first, so all that the command registers run before this one.
        atexit.register(leave)
    code = _exit_code(argv)
    return code


def _exit_code(argv: Sequence[str] | None) -> int:
    from reelier_tui.cli import printing

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return int(_reelier.main(argv, prog_name="reelier", standalone_mode=False) or 0)
    except click.NoSuchOption as error:
        from reelier_tui.cli.npm_hints import hint

        (click.UsageError(said, error.ctx) if (said := hint(error.option_name)) else error).show()
    except click.ClickException as error:
        error.show()
    except ReelierError as error:
        printing.print_error(error)
    except (click.Abort, KeyboardInterrupt):
        printing.print_error(ReelierError("cancelled"))
    except OSError as error:
        printing.print_error(ReelierError(error.strerror or str(error), path=error.filename))
    except Exception as error:
        # Python's own exit code would read as a failed step, and its traceback could quote a secret.
        printing.print_crash(error)
    return 2
