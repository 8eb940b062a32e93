"""The Tools view against real servers: calling by hand, its guards, and making steps of calls."""

import json
import os
import signal
import webbrowser

import httpx
import pytest

from reelier_tui.replay.options import Options, Writes
from reelier_tui.tui.views.tools.drawing import paragraphs
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import Runner, finish
from tests.servers.guarded import Guarded
from tests.support.world import step
from tests.tui.driving import workbench

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
READ, WRITE = {"readOnlyHint": True}, {"readOnlyHint": False, "destructiveHint": False}
WRITING = Options(writes=Writes(everywhere=True))


def taking(hints, description="", **types):
    schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}}
    return {"annotations": hints, "description": description, "inputSchema": schema}


@pytest.fixture
def world(world):
    world.tools(
        get_echo=taking(READ, "Says back what it is told.", text="string"),
        get_page=taking(READ, total="integer", cursor="string"),
        get_data=taking(READ, id="string"),
        add_note=taking(WRITE, text="string"),
    )
    return world


async def start(ui):
    await ui.press("5")
    await ui.sees("starts it")
    await ui.press("enter")
    await ui.sees("● test")


async def call(ui, tool, text=""):
    """From anywhere in Tools, go to a tool, type into its first field and send."""
    view = ui.app.view
    view.focus_pane(view.list)
    view.refill(view.sources[0].desks[tool])
    await ui.press("enter")
    await ui.type(text)
    await ui.press("enter")


async def replays(world):
    project = Project(world.project)
    async with Runner(project) as runner:
        return (await finish(runner.replay(find_skill(project, "job"), Options()))).record.passed


async def idle(ui):
    await ui.until(lambda: not ui.app.view.row.busy, "the call to end")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_a_call_starts_a_skill_that_replays(world, size):
    async with workbench(world.project, size=size) as ui:
        await ui.press("5")
        await ui.sees("○ test", "HTTP request")
        assert not world.pids
        await ui.press("enter")
        await ui.sees("● test", "get_echo")
        await ui.press("/")
        await ui.type("says back")
        await ui.press("enter enter")
        await ui.type("hi {{x}}")
        await ui.press("enter")
        await ui.sees("✓ ok", "add as step")
        await ui.press("+")
        await ui.sees("Name the skill")
        await ui.type("job")
        await ui.press("enter")
        await ui.sees("1 Get echo", "+ add  E each")
        assert ui.app.stage.current == "skills"
    assert await replays(world)
    assert world.calls == [("get_echo", {"text": "hi {{x}}"})] * 2
    assert not world.alive


async def test_what_was_typed_stays_and_earlier_calls_come_back(world):
    async with workbench(world.project) as ui:
        await start(ui)
        await call(ui, "get_echo", "first")
        await ui.sees('text="first"')
        await call(ui, "get_page", "3")
        await ui.sees("total=3")
        await call(ui, "get_echo", " again")
        await ui.sees('text="first again"')
        ui.app.view.focus_pane(ui.app.view.calls)
        await ui.press("down down enter enter")
        await ui.until(lambda: len(world.calls) == 4)
        assert world.calls[-1] == ("get_echo", {"text": "first"})
        await idle(ui)
        await ui.press("u")
        assert ui.app.view.form.draft.value() == {"text": "first again"}


async def test_a_write_needs_writes_on_for_its_tool(world):
    async with workbench(world.project) as ui:
        await start(ui)
        await call(ui, "add_note", "hello")
        await ui.sees("add_note is a write, and writes are off")
        await ui.press("w")
        await ui.sees("Only on test:add_note")
        assert not world.calls
        await ui.press("space enter g")
        await ui.sees("✓ ok")
        await call(ui, "get_and_bump")
        await ui.sees("not sent: get_and_bump is a write", "w twice")
    assert world.calls == [("add_note", {"text": "hello"})]


async def test_a_destructive_call_needs_its_typed_name(world):
    async with workbench(world.project, options=WRITING) as ui:
        await start(ui)
        await call(ui, "delete_note")
        await ui.sees("Confirm this one call")
        await ui.press("y enter escape")
        await ui.sees("not confirmed")
        await ui.press("F")
        await ui.sees("stays destructive")
        assert not world.calls
        await ui.press("g")
        await ui.sees("Confirm this one call")
        await ui.type("delete_note")
        await ui.press("enter")
        await ui.sees("✓ ok")
    assert world.called == ["delete_note"]


async def test_an_unknown_tool_goes_only_with_a_grant(world):
    async with workbench(world.project) as ui:
        await start(ui)
        await call(ui, "frobnicate")
        await ui.sees("This needs your grant")
        await ui.press("n")
        await ui.sees("not sent: it is not known to be a read")
        assert not world.calls
        await ui.press("g")
        await ui.sees("This needs your grant")
        await ui.press("y")
        await ui.sees("✓ ok")


async def test_a_hung_write_is_cancelled_and_holds_writes_until_acknowledged(world):
    async with workbench(world.project, options=WRITING) as ui:
        await start(ui)
        await call(ui, "add_hang")
        await ui.until(lambda: world.called == ["add_hang"])
        await ui.press("2")
        await ui.until(lambda: ui.app.stage.current == "skills")
        await ui.press("5 escape")
        await ui.sees("may have happened", "Writes are held")
    async with workbench(world.project, options=WRITING) as ui:
        await start(ui)
        await call(ui, "add_note", "hello")
        await ui.sees("not sent", "Writes are held: add_hang on test")
        await call(ui, "get_echo")
        await ui.sees("✓ ok")
        await ui.press("ctrl+a y")
        await call(ui, "add_note")
        await ui.until(lambda: world.called == ["add_hang", "get_echo", "add_note"])
        await idle(ui)
    assert not world.alive


async def test_a_server_that_dies_shows_its_log_and_comes_back(world):
    async with workbench(world.project) as ui:
        await start(ui)
        await call(ui, "get_crash")
        await ui.sees("exited with code 3", "fatal: out of cheese", "○ test")
        await ui.press("+")
        await ui.sees("only a call that succeeded")
        await call(ui, "get_echo", "back")
        await ui.sees("✓ ok", "● test")
        os.kill(world.pids[-1], signal.SIGKILL)
        await ui.press("p")
        await ui.until(lambda: len(world.pids) == 3 and not ui.app.view.source.busy)
        assert world.alive == world.pids[-1:]
        assert ui.app.view.form.draft.value() == {"text": "back"}


async def test_a_start_is_granted_can_be_cancelled_and_says_why_it_failed(world):
    world.configure("mute", in_project=True)
    async with workbench(world.project) as ui:
        await ui.press("5")
        await ui.sees("needs a grant")
        await ui.press("enter")
        await ui.sees("This needs your grant")
        assert not world.pids
        await ui.press("y")
        await ui.until(lambda: world.pids)
        await ui.press("escape")
        await idle(ui)
        assert not world.alive
        world.configure("stillborn", env={"SERVICE_TOKEN": SECRET})
        (world.project / ".mcp.json").unlink()
        await ui.press("5")
        await ui.sees("stillborn")
        await ui.press("enter")
        await ui.sees("did not start", "cannot find my config")
        assert SECRET[4:14] not in ui.text


async def test_no_secret_reaches_the_screen_or_a_file(world, monkeypatch):
    monkeypatch.setenv("MY_WORD", word := "quite-unremarkable-value")
    async with workbench(world.project) as ui:
        await start(ui)
        await call(ui, "get_echo")
        await idle(ui)
        ui.app.view.form.paste(f"{{{{env.MY_WORD}}}} {SECRET}")
        await ui.press("enter")
        await ui.sees("This needs your grant")
        screens = ui.text
        await ui.press("y")
        await ui.sees("[redacted]", "✓ ok")
        screens += ui.text
        await ui.press("+")
        await ui.sees("Name the skill")
        await ui.press("enter")
        await ui.sees("The secret of step 1 is not in the file: set GITHUB_TOKEN")
        screens += ui.text
        text = ui.app.state.file().skill.text
    assert world.calls[-1] == ("get_echo", {"text": f"{word} {SECRET}"})
    assert '"{{env.MY_WORD}} {{env.GITHUB_TOKEN}}"' in text
    files = (path for path in (*world.project.rglob("*"), *world.home.rglob("*")) if path.is_file())
    stored = "".join(path.read_text(errors="replace") for path in files if world.folder not in path.parents)
    assert not [secret for secret in (word, SECRET[4:14]) if secret in screens + stored]


async def test_a_hole_is_filled_from_the_skill_and_undo_takes_the_step_back(world):
    world.answers(get_items={"sprint": {"id": "SPR-4711"}})
    path = world.skill(step("get_items", {}, "bind: sprint_id = json.sprint.id"), after="\nMy own note.\n")
    before = path.read_text()
    assert await replays(world)
    async with workbench(world.project, skill=path) as ui:
        await start(ui)
        await call(ui, "get_data", "{{sprint_id}}")
        await ui.sees("✓ ok")
        assert world.calls[-1] == ("get_data", {"id": "SPR-4711"})
        await ui.press("+")
        await ui.sees("Add get_data to", "as step 2")
        await ui.press("enter")
        await ui.sees("2 Get data")
        assert path.read_text().startswith(before) and json.dumps({"id": "{{sprint_id}}"}) in path.read_text()
        await ui.press("u")
        await ui.sees("Undid: add step 2")
        assert path.read_text() == before


def test_a_description_is_joined_only_where_it_was_wrapped():
    long = "The returned object is the standard payload, with an additional"
    assert paragraphs(f"{long}\n    ``notes`` field.\n\nMore.") == [f"{long} ``notes`` field.", "More."]
    for own in ("- an item", "1. a step", "owner: its name", "limit (int): how many", "| a | b |"):
        assert paragraphs(f"{long}\n  {own}") == [long, own]


async def test_undo_takes_a_new_skill_back(world):
    async with workbench(world.project) as ui:
        await start(ui)
        await call(ui, "get_echo", "hi")
        await ui.sees("✓ ok")
        await ui.press("+ enter")
        await ui.sees("1 Get echo")
        path = ui.app.state.current
        await ui.press("u")
        await ui.sees("Undid: start the skill")
        assert [one.name for one in world.project.iterdir() if "skill" in one.name or "baseline" in one.name] == []
        await ui.press("U")
        await ui.sees("Redid")
        assert path.exists() and ui.app.state.current == path


async def test_a_request_that_writes_is_offered_by_its_host(world, web):
    async with workbench(world.project) as ui:
        await ui.press("5")
        await ui.sees("starts it")
        await ui.press("down enter")
        ui.app.view.form.paste(f"{web.url}/notes")
        await ui.press("up")
        await ui.type("POST")
        await ui.press("enter")
        await ui.sees("not sent: http.post is a write")
        await ui.press("w")
        await ui.sees(f"Only on {web.host}:http.post")
        assert not web.seen
        await ui.press("space enter g")
        await ui.sees("✓ 200")
    assert [seen[:2] for seen in web.seen] == [("POST", "/notes")]


async def test_a_server_that_wants_a_login_gets_one(world, monkeypatch):
    monkeypatch.setattr(webbrowser, "open", lambda url: httpx.get(url, follow_redirects=True, trust_env=False))
    with Guarded() as server:
        world.configure(docs={"type": "http", "url": server.url})
        async with workbench(world.project) as ui:
            await ui.press("5 enter")
            await ui.sees("Log in to docs?")
            await ui.press("y")
            await ui.sees("● docs", "get_page")
            await call(ui, "get_page")
            await ui.sees("✓ ok", "hello")
            assert not any(token in ui.text for token in server.issued)


async def test_a_skill_that_was_taken_back_leaves_nothing_for_the_next_of_its_name(world):
    async with workbench(world.project) as ui:
        await start(ui)
        for text in ("first", "second"):
            await call(ui, "get_echo", text)
            await ui.sees("+ add as step")
            await ui.press("+")
            await ui.sees("Name the skill")
            await ui.type("job")
            await ui.press("enter")
            await ui.sees("1 Get echo", f"text: {'first' * (text == 'second')}{text}")
            await ui.press("u")
            await ui.sees("Undid: start the skill job")
            await ui.press("5")
    assert not list(world.project.glob("*.skill.md"))
