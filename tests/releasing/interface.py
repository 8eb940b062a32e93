"""All that a user's scripts can rely on, one fact a line, as the program that is imported has it."""

import inspect
import json
import shutil
import sys

import click

import reelier_tui
from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import config_dir
from reelier_tui.cli import main
from reelier_tui.tui import app
from reelier_tui.workspace.settings import load_settings
from tests.agent.clients import pipes
from tests.support.world import REELIER, step, write

_SETTINGS = {"variables": '"angle"', "from_shell": "true", "keys": '{replay = "ctrl+r"}'}
_USERS_NAMES = ("args", "outputs")
"""The keys under these are the skill's own."""


def interface(world):
    return sorted({*_flags(), *_python(), *_settings(), *_json_keys(world), *_mcp_tools(world)})


def _flags():
    context = click.Context(group := main._reelier)
    yield from (f"flag reelier {name}" for param in group.params for name in param.opts)
    for name in (*group.list_commands(context), "compile"):
        yield f"command {name}"
        for param in group.get_command(context, name).params:
            if isinstance(param, click.Option):
                for flag in (*param.opts, *param.secondary_opts):
                    yield f"flag {name} {flag}{'' if param.is_flag else ' VALUE'}"
                    yield from [f"flag {name} {flag} repeats"] * param.multiple
                    yield from (f"flag {name} {flag} {choice}" for choice in getattr(param.type, "choices", ()))


def _python():
    for name in reelier_tui.__all__:
        yield f"python {name}"
        if callable(value := getattr(reelier_tui, name)):
            for index, param in enumerate(inspect.signature(value).parameters.values()):
                place = "keyword" if param.kind is param.KEYWORD_ONLY else index
                yield f"python {name} {param.replace(annotation=param.empty)} {place}"
    yield from (f"python ReelierError.{name}" for name in vars(ReelierError("")))


def _settings():
    config_dir().mkdir(parents=True, exist_ok=True)
    path, plain = config_dir() / "settings.toml", load_settings()
    for key, value in _SETTINGS.items():
        path.write_text(f"{key} = {value}\n")
        if load_settings() != plain:
            yield f"setting {key}"
    path.unlink()
    contexts = getattr(app, "CONTEXTS", None) or sys.modules["reelier_tui.tui.keys"].CONTEXTS
    yield from (f"setting keys.{command.name}" for table in contexts.values() for command in table)


def _json_keys(world):
    def keys(*args):
        ran = world.cli(*args, "--json")
        assert ran.out, ran.err
        label = " ".join([args[0], *(arg for arg in args if str(arg) in ("--dry-run", "--check", "--list"))])
        return (f"json {label} {path}" for path in _paths(json.loads(ran.out)))

    team = {"team": {"id": "tm-48213"}}
    session = world.transcript(("get_data", {}, team), ("get_echo", {"team": "tm-48213"}, {}), ("frobnicate", {}, {}))
    world.answers(get_data=team | {"ids": [1, 2], "old": 1})
    yield from keys("scan", "--all")
    yield from keys("from-session", session, "--name", "made")
    yield from keys("check", "made")
    yield from keys("resolve", "made", "--accept")
    world.skill(
        step("get_data", {}, "assert: json.old == 1", "bind: ids = json.ids"),
        step("get_echo", {"id": "{{id}}"}, "each: id in ids", "assert: status == 200"),
        write("add_note", {"text": "hello"}),
        front="recorded_ms: 5\nrecorded_tokens: 7\n",
        after="\n## Output\n\n- ids\n",
    )
    yield from keys("list")
    yield from keys("run", "job", "--dry-run")
    yield from keys("run", "job", "--allow-writes", "--as-of", "2026-03-02")
    yield from keys("run", "job")
    yield from keys("diff", "job")
    world.answers(get_data=team | {"ids": [1, 2], "new": 1})
    yield from keys("run", "job")
    yield from keys("diff", "job")
    yield from keys("servers")
    yield from keys("servers", "--check")
    world.cli("push", "job", "--to", "receipts")
    (receipt,) = world.project.glob("receipts/*.json")
    yield from (f"json receipt {path}" for path in _paths(json.loads(receipt.read_text("utf-8"))))
    shutil.rmtree(receipt.parent)
    world.answers(get_data=team | {"ids": [1, 2], "old": 1})


def _mcp_tools(world):
    (session,) = world.home.glob(".claude/projects/*/*.jsonl")
    calls = {
        "reelier_find": {},
        "reelier_scan": {},
        "reelier_compile": {"path": str(session), "name": "served"},
        "reelier_replay": {"skill": "job"},
        "reelier_diff": {"skill": "job"},
    }
    for command in (["serve"], ["mcp", "--wrap", world.command()]):
        with pipes(*REELIER, *command) as client:
            for tool in _own_tools(client):
                name, schema = tool["name"], tool["inputSchema"]
                yield f"tool {command[0]} {name}"
                for argument in schema.get("properties", ()):
                    yield f"tool {command[0]} {name} {argument}"
                    yield from [f"tool {command[0]} {name} {argument} optional"] * (
                        argument not in schema.get("required", ())
                    )
                if name in calls:
                    answer = client.call(name, **calls[name])["result"]["structuredContent"]
                    yield from (f"json {name} {path}" for path in _paths(answer))


def _own_tools(client):
    tools = json.loads(client.ask("tools/list"))["result"]["tools"]
    return [tool for tool in tools if tool["name"].startswith("reelier_")]


def _paths(value, at=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, f"{at}[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{at}.{key}"
            yield from () if key in _USERS_NAMES else _paths(inner, f"{at}.{key}")
