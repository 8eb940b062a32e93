"""The form takes keys in order, and says at the field why it refuses."""

from contextlib import asynccontextmanager

from textual import events

from reelier_tui.tui.forms.dialog import FormDialog
from reelier_tui.workspace.forms.draft import Draft
from tests.tui.driving import workbench
from tests.tui.test_inputs import ahead
from tests.workspace.test_forms import HOLES

SCHEMA = {
    "properties": {
        "query": {"type": "string", "description": "What [/to] look for"},
        "limit": {"type": "integer", "maximum": 50, "default": 10},
        "state": {"enum": ["open", "in progress", "in review"]},
        "labels": {"type": "array", "items": {"type": "string"}},
        "owner": {"type": ["string", "null"]},
    },
    "required": ["query"],
}


@asynccontextmanager
async def filling(world, schema=SCHEMA):
    """Yields the driver, and a list that gets the form's answer."""
    async with workbench(world.project, size=(80, 24)) as ui:
        answers = []

        async def ask():
            answers.append(await ui.app.ask(FormDialog("Search", Draft(schema, holes=HOLES))))

        asking = ui.app.tasks.start(ask)
        await ui.sees("Search", "enter ok")
        yield ui, answers
        await asking.wait()


async def test_a_description_stands_under_its_box_and_the_caret_moves_no_text(world):
    async with filling(world) as (ui, _):
        await ui.sees("What [/to] look for")
        texts = ("required", "What [/to]", "left out, so 10")
        assert len({next(line.index(text) for line in ui.lines if text in line) for text in texts}) == 1
        await ui.press("x enter")


async def test_keys_typed_far_ahead_land_in_their_fields(world):
    async with filling(world) as (ui, answers):
        await ui.sees("What [/to] look for", "left out, so 10")
        ahead(ui, *"q1 {{us", "tab", "tab", "right", "backspace", "5", "tab", *"in r", "tab", "a", "tab")
        ui.app.post_message(events.Paste("b c\n"))
        ahead(ui, "tab", "tab", "ctrl+n", "ctrl+n", "enter")
    assert answers == [
        {"query": "q1 {{user}}", "limit": 15, "state": "in review", "labels": ["a", "b c"], "owner": None}
    ]


async def test_a_refusal_takes_the_cursor_to_the_field_and_json_edits_come_back(world):
    async with filling(world) as (ui, answers):
        await ui.press("tab 9 9 tab space space enter")
        await ui.sees("▸ query*", "✗ needs a value", "✗ must be at most 50", "99")
        await ui.press("a ctrl+j c up end b ctrl+f")
        await ui.sees('"query": "ab\\nc"', '"state": "in progress"')
        await ui.press("up end backspace ctrl+f")
        await ui.sees("this is not JSON")
        await ui.press("backspace , ctrl+f")
        await ui.sees("query*")
        await ui.press("enter")
    assert answers == [{"query": "ab\nc", "limit": 9, "state": "in progress"}]


async def test_a_long_form_follows_its_cursor_and_a_click_moves_it(world):
    async with filling(world, {"properties": {f"field{n}": {"type": "string"} for n in range(40)}}) as (ui, answers):
        await ui.press("shift+tab z")
        await ui.sees("▸ field39")
        y = next(y for y, line in enumerate(ui.lines) if "field36" in line)
        await ui.pilot.click(offset=(40, y))
        await ui.press("y enter")
    assert answers == [{"field36": "y", "field39": "z"}]
