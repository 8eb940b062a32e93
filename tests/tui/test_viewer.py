"""The result viewer under Pilot, on what real servers answered."""

import asyncio
import base64
import io
import json

import pytest
from PIL import Image

from reelier_tui.replay.options import Options
from tests.support.web import Reply
from tests.support.world import step
from tests.tui.driving import workbench

TICKETS = [{"key": f"T-{n}", "points": (n * 5) % 7, "owner": {"login": f"user{n}"}} for n in range(1, 5)]


async def replay(world):
    return await asyncio.to_thread(world.run)


async def outputs_of(world):
    return (await asyncio.to_thread(world.cli, "run", "job", "--output", "json")).json


async def open_result(ui, sign="Tree"):
    await ui.sees("get_")
    await ui.press("t")
    await ui.sees(sign)


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_one_value_is_found_in_five_megabytes_and_asserted_on(world, size):
    rows = [{"id": f"row-{n}", "text": "word " * 30, "owner": {"state": "fine"}} for n in range(25_000)]
    rows[18_342]["owner"]["state"] = "suspended"
    assert len(json.dumps(rows)) > 5_000_000
    world.answers(get_data={"rows": rows})
    path = world.skill(step("get_data"))
    assert (await replay(world)).code == 0
    async with workbench(world.project, skill=path, size=size) as ui:
        await open_result(ui)
        await ui.press("/ s u s p enter")
        await ui.sees("1 of 1", 'state: "suspended"', "json.rows.18342.owner.state")
        await ui.press("a")
        await ui.sees("its value")
        await ui.press("enter")
        await ui.sees('Asserts json.rows[?@.id == "row-18342"].owner.state == "suspended"')
    world.answers(get_data={"rows": rows[18_400:18_300:-1]})
    assert (await replay(world)).code == 0
    rows[18_342]["owner"]["state"] = "fine"
    world.answers(get_data={"rows": rows[18_300:18_400]})
    assert (await replay(world)).code == 1


async def test_a_table_sorts_copies_and_gives_an_output(world):
    world.answers(get_data={"total": 4, "tickets": TICKETS})
    path = world.skill(step("get_data"))
    await replay(world)
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await open_result(ui)
        await ui.press("t l s s")
        await ui.sees("points↓", "json.tickets.3.points")
        copies = []
        for key in ("y", "Y", '"'):
            await ui.press(key)
            copies.append(ui.app.clipboard)
        assert copies == ["6", "json.tickets.3.points", json.dumps(TICKETS[3], indent=2)]
        await ui.press("h b")
        await ui.sees("Which item?")
        await ui.press("down enter enter o enter")
        await ui.sees("owner.login")
        await ui.press("down down space down space enter")
        await ui.sees("tickets is an output")
    assert "ticket_key = json.tickets.3.key" in path.read_text()
    assert (await outputs_of(world))["tickets"][0] == {"key": "T-1", "points": 5, "owner.login": "user1"}


async def test_a_check_that_fails_on_the_result_is_asked_about(world):
    world.answers(get_data={"total": 4})
    path = world.skill(step("get_data", {}, "assert: json.total is number"))
    await replay(world)
    async with workbench(world.project, skill=path) as ui:
        await open_result(ui)
        await ui.press("down a > 9 enter")
        await ui.sees("It fails on this result")
        await ui.press("n")
        await ui.loses("It fails")
    assert "9" not in path.read_text()


async def test_the_output_of_a_paged_or_a_looped_step_is_one_table(world):
    path = world.skill(
        step(
            "get_page",
            {"total": 25, "cursor": "{{cursor}}"},
            "pages: cursor = json.next",
            "bind: ids = all json.items[*].id",
        ),
        step("get_echo", {"id": "{{id}}", "tags": [{"name": "a", "n": 1}, {"name": "b", "n": 2}]}, "each: id in ids"),
        front="format: 2\n",
    )
    assert (await replay(world)).code == 0
    async with workbench(world.project, skill=path) as ui:
        await open_result(ui)
        await ui.press("/ i d enter o enter")
        await ui.sees("items is an output")
        await ui.press("escape escape")
        await ui.move_to("get_echo")
        await ui.press("t / n a m e enter o enter")
        await ui.sees("one table over all the items")
        await ui.press("down space enter")
        await ui.sees("tags is an output")
    outputs = await outputs_of(world)
    assert outputs["items"] == [{"id": n} for n in range(1, 26)]
    assert outputs["tags"] == [{"id": n, "name": name} for n in range(1, 26) for name in "ab"]


async def test_a_number_shows_its_course_and_follows_its_item(world):
    path = world.skill(step("get_data"))
    for day, total in enumerate((90, 115, 140)):
        teams = [{"name": "web", "open": day}, {"name": "api", "open": 50}]
        world.answers(get_data={"total": total, "teams": teams[:: -1 if day == 1 else 1]})
        await replay(world)
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await open_result(ui)
        await ui.press("down")
        await ui.sees("json.total ▁▅█ 90…140")
        await ui.press("/ o p e n enter")
        await ui.sees("json.teams.0.open ▁▅█ 0…2")


async def test_all_folds_and_opens_and_a_long_value_is_read_whole(world):
    world.answers(get_data={"tickets": TICKETS, "note": "[bold]" + "long " * 60 + "the end"})
    path = world.skill(step("get_data"))
    await replay(world)
    async with workbench(world.project, skill=path, size=(120, 50)) as ui:
        await open_result(ui)
        await ui.press("-")
        await ui.loses("T-1")
        await ui.press("-")
        await ui.sees('login: "user4"')
        await ui.move_to("note")
        await ui.press("enter")
        await ui.sees("the end")


@pytest.mark.parametrize("over", ["mcp", "http"])
async def test_an_image_is_previewed_and_saved(world, web, over):
    Image.new("RGB", (30, 20), "red").save(file := io.BytesIO(), "PNG")
    png, text = file.getvalue(), base64.b64encode(file.getvalue()).decode()
    web.answers["/logo"] = Reply(png, {"content-type": "image/png"})
    blocks = [{"type": "image", "data": data, "mimeType": "image/png"} for data in (text, "AAAA")]
    raw = step("get_raw", {"result": {"content": blocks}})
    world.tools(get_raw={"annotations": {"readOnlyHint": True}})
    path = world.skill(raw if over == "mcp" else step("http.get", {"url": f"{web.url}/logo"}))
    (world.project / "image.png").write_text("mine")
    async with workbench(world.project, skill=path, size=(160, 30)) as ui:
        await ui.sees("sends it")
        await ui.press("g")
        await ui.sees(f"image/png  {len(png)} B  30 × 20", "▀" * 30)
        await ui.press("t ctrl+s")
        await ui.sees("image-2.png")
        await ui.press("enter")
        await ui.sees("Saved")
        if over == "mcp":
            await ui.press("down")
            await ui.sees("no preview")
    assert (world.project / "image-2.png").read_bytes() == png


async def test_a_request_is_copied_as_curl_without_its_secret(world, web, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "s3cret-0123456789-abcdef")
    args = {"url": f"{web.url}/orders", "headers": {"Authorization": "Bearer {{env.SHOP_TOKEN}}"}}
    async with workbench(world.project, skill=world.skill(step("http.get", args)), options=Options(trust=True)) as ui:
        await ui.sees("sends it")
        await ui.press("g")
        await ui.sees('path: "/orders"')
        await ui.press("t C")
        await ui.sees("Set SHOP_TOKEN")
        assert ui.app.clipboard == f"""curl -L {web.url}/orders \\\n  -H 'Authorization: Bearer '"${{SHOP_TOKEN}}\""""


@pytest.mark.parametrize(("view", "keys", "sign"), [("replay", "r", "PASSED"), ("diff", "4", "get_data")])
async def test_a_value_is_bound_without_leaving_the_view(world, view, keys, sign):
    world.answers(get_data={"total": 4})
    path = world.skill(step("get_data", {}, "assert: status == 200"))
    await replay(world)
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.sees("get_data")
        await ui.press(keys)
        await ui.sees(sign)
        await ui.press("t")
        await ui.sees("total: 4")
        await ui.press("down b enter")
        await ui.sees("Step 1 binds total")
        await ui.press("a")
        await ui.sees("Asserts json.total is number")
        assert ui.app.stage.current == view
    assert "bind: total = json.total" in path.read_text()


async def test_a_check_that_is_cut_in_its_option_is_told_whole(world):
    world.answers(get_data={"items": [{"name": f"Widget number {n}", "owner": {"city": f"City {n}"}} for n in (1, 2)]})
    path = world.skill(step("get_data"))
    await replay(world)
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await open_result(ui)
        await ui.press("/ y space 2 enter a")
        await ui.sees("its value", 'json.items[?@.name == "Widget number 2"].owner.city == "City 2"')


async def test_a_table_is_not_carried_to_another_skill(world):
    path = world.skill(step("get_data"))
    world.skill(step("get_data"), name="other")
    for name, total in (("job", 4), ("other", 9)):
        world.answers(get_data={"total": total, "tickets": TICKETS})
        await asyncio.to_thread(world.cli, "run", name)
    async with workbench(world.project, skill=path, size=(200, 50)) as ui:
        await open_result(ui, "total: 4")
        await ui.press("t")
        await ui.loses("total: 4")
        ui.app.view.list.step(1)
        await ui.sees("total: 9")
