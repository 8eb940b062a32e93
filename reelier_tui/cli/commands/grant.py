"""`reelier grant`."""

import sys
from collections.abc import Iterable
from typing import Any

import click

from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.cli.flags import complete_skill, options_from, project_from, server_options
from reelier_tui.cli.printing import Printer, command_for, json_option
from reelier_tui.cli.terminal import Terminal, print_grants
from reelier_tui.safety import grants_env
from reelier_tui.safety.grants import Grant, Stored
from reelier_tui.workspace import granting
from reelier_tui.workspace.library import SkillFile, find_skill
from reelier_tui.workspace.running import Runner, check_variables


@click.command("grant")
@click.argument("skill", required=False, shell_complete=complete_skill)
@click.option("--list", is_flag=True, help="Show the stored grants of the skill, or of the project.")
@click.option("--revoke", is_flag=True, help="Take them back.")
@click.option("--export", is_flag=True, help=f"Print them as a value for {grants_env.VARIABLE}.")
@click.option("--var", multiple=True, metavar="NAME=VALUE", help="Give an input that decides a step's host.")
@server_options
@json_option
def command(skill: str | None, **flags: Any) -> int:
    """Ask for each grant that a skill lacks, calling no tool. Or list, revoke or export grants."""
    actions = [name for name in ("list", "revoke", "export") if flags[name]]
    if len(actions) > 1:
        raise click.UsageError("give only one of --list, --revoke and --export.")
    if not actions and skill is None:
        raise click.UsageError("give a skill, or one of --list, --revoke and --export.")
    project, options = project_from(flags), options_from(flags)
    file = None if skill is None else find_skill(project, skill)
    if file:
        check_variables([file], list(options.variables))
    if file and not actions:
        outcome = Terminal().run(project, lambda runner: granting.grant_skill(runner, file, options))
        _report(file, outcome, as_json=flags["as_json"])
        return 2 if outcome.lacking else 0
    passed, runner = grants_env.tokens(), Runner(project)
    stored = granting.stored_grants(runner, file, options)
    if flags["export"]:
        _export(stored, as_json=flags["as_json"])
        return 0
    if flags["revoke"]:
        granting.revoke(runner, stored)
    out, shown = Printer(), [one.shown for one in stored]
    if flags["as_json"]:
        out.json({"revoked" if flags["revoke"] else "grants": _as_json(shown)})
    elif shown:
        out.line(("Revoked:" if flags["revoke"] else "Granted:", "bold"))
        print_grants(out, shown)
    else:
        out.line(f"No grant is stored for this {'skill' if file else 'project'}.")
    if passed:
        Printer(sys.stderr).line(f"{grants_env.VARIABLE} also holds {plural(len(passed), 'grant')}, while it is set.")
    return 0


def _report(file: SkillFile, outcome: granting.Outcome, *, as_json: bool) -> None:
    out = Printer()
    if as_json:
        out.json({"granted": _as_json(outcome.given), "lacking": _as_json(outcome.lacking), "notes": outcome.notes})
        return
    if outcome.lacking:
        out.line(("Not granted:", "bold yellow"))
        print_grants(out, outcome.lacking)
    for note in outcome.notes:
        out.line(note)
    if outcome.lacking:
        out.line("To grant that, run this at a terminal: ", (command_for("grant", file), "bold"))
    else:
        out.line(f"Gave {plural(len(outcome.given), 'grant')}." if outcome.given else "There is nothing to grant.")


def _export(stored: list[Stored], *, as_json: bool) -> None:
    value, err = granting.export(stored), Printer(sys.stderr)
    if as_json:
        Printer().json({"value": value, "grants": _as_json(one.shown for one in stored if one.key)})
    else:
        Printer().line(value)
    if left := [one.shown for one in stored if not one.key]:
        err.line("Left out, since they were stored with a secret masked and no skill uses them now:")
        print_grants(err, left)
    elif not stored:
        err.line("There is no stored grant to export.")


def _as_json(grants: Iterable[Grant]) -> list[Json]:
    return [
        {"kind": grant.kind.value, "text": grant.text, "detail": grant.detail, "definition": grant.definition or None}
        for grant in dict.fromkeys(grants)
    ]
