"""The `reelier` command: picks a subcommand, loads only that one, and turns errors into exit codes."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

import click

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.version import VERSION

_COMMANDS = {
    "demo": ("demo", "Try the workbench on a scratch project with live local servers."),
    "scan": ("scanning", "List the transcripts that have calls to replay."),
    "from-session": ("compiling", "Compile a transcript, trace or HAR file into a skill."),
    "list": ("skills", "Find the project's skills, best match first."),
    "check": ("skills", "Report errors and open questions, calling nothing."),
    "resolve": ("compiling", "Answer a skill's open questions."),
    "run": ("running", "Replay skills, with no model."),
    "diff": ("diffing", "Say SAME or DRIFTED for a skill's latest run."),
    "freeze": ("diffing", "Make the latest passing run the baseline."),
    "push": ("sharing", "Share signed receipts."),
    "verify": ("sharing", "Check a signed receipt, offline."),
    "servers": ("serving", "Show the configured MCP servers, or log in to one."),
    "mcp": ("serving", "Record any agent through a proxy."),
    "serve": ("serving", "Offer Reelier to an agent as MCP tools."),
    "open": ("opening", "Open the workbench. This is what plain `reelier [PATH]` does."),
}
_ALIASES = {"compile": "from-session"}
_OWN_FLAGS = ("-h", "--help", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (name := _ALIASES.get(cmd_name, cmd_name)) not in _COMMANDS:
            return None
        module = importlib.import_module(f"reelier_tui.cli.{_COMMANDS[name][0]}")
        command: click.Command = getattr(module, f"{name.replace('-', '_')}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "."
        if first not in (*_COMMANDS, *_ALIASES, *_OWN_FLAGS) and not ctx.resilient_parsing:
            if not first.startswith("-") and not os.path.exists(first.partition("#")[0]):
                _refuse_misspelling(ctx, first)
            args = ["open", *args]
        return super().parse_args(ctx, args)


def _refuse_misspelling(ctx: click.Context, word: str) -> None:
    from difflib import get_close_matches

    if near := get_close_matches(word, _COMMANDS, 1, cutoff=0.75):
        ctx.fail(f"No such command {word!r}. Did you mean {near[0]}?")


@click.group(
    cls=_Commands, subcommand_metavar="[PATH] | COMMAND …", context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(VERSION, prog_name="reelier-tui")
def _reelier() -> None:
    """Compile an AI agent's tool calls into skills, replay them with no model, and see what drifted.

    With no command, opens the workbench on a project, a skill or a transcript.
    """


def main(argv: Sequence[str] | None = None) -> int:
    from reelier_tui.cli import printing

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return int(_reelier.main(argv, prog_name="reelier", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except ReelierError as error:
        printing.complain(error)
    except (click.Abort, KeyboardInterrupt):
        printing.complain(ReelierError("cancelled"))
    except OSError as error:
        printing.complain(ReelierError(error.strerror or str(error), path=error.filename))
    except Exception as error:
        # Python's own exit code would read as a failed step, and its traceback could quote a secret.
        printing.show_defect(error)
    return 2
