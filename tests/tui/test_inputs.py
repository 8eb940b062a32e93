"""A replay's inputs are one form, and its other questions work for any skill."""

import asyncio
import json

from textual import events

from reelier_tui.safety.grants import Grant, Kind
from reelier_tui.skill.parse import parse_skill
from reelier_tui.tui.prompts import Prompts
from reelier_tui.workspace.library import open_skill
from reelier_tui.workspace.running import finish
from tests.support.world import skill_text, step, write
from tests.tui.driving import workbench

KEY = "ghp_" + "aB3dE6gH9j" * 4


def ahead(ui, *keys):
    """Send keys with no pause between them, as a fast typist's terminal does."""
    for key in keys:
        ui.app.post_message(events.Key(key, key if len(key) == 1 else None))


async def test_all_inputs_are_one_form_that_shows_each_call_and_no_secret(world):
    args = {"who": "{{who}}", "password": "{{word}}"}
    path = world.skill(step("get_echo", args), step("get_echo", {"about": "on {{topic}}", "by": "{{who}}"}))
    async with workbench(world.project, skill=path, size=(80, 24)) as ui:
        await ui.press("r")
        await ui.sees("Inputs of job", "who*", "word*", "topic*", '"about": "on {{topic}}"')
        ahead(ui, *"Ana", "enter", *"hunter22", "tab", *"rain")
        await ui.sees('step 2    get_echo {"about": "on rain", "by": "Ana"}', "••••••••", '"password": "{{word}}"')
        assert "hunter22" not in ui.text and world.calls == []
        await ui.press("enter")
        await ui.until(lambda: len(world.calls) == 2)
    assert [args for _, args in world.calls] == [
        {"who": "Ana", "password": "hunter22"},
        {"about": "on rain", "by": "Ana"},
    ]


async def test_answers_are_offered_after_a_restart_but_secrets_are_not_kept(world):
    path = world.skill(write("add_note", {"text": "{{words}}", "password": "{{word}}", "ref": "{{ref}}"}))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("w space enter r")
        await ui.sees("Inputs of job", "new line")
        await ui.press("a ctrl+j b tab p w 1 2 tab")
        ui.app.post_message(events.Paste(KEY + "\n"))
        await ui.sees("•" * len(KEY))
        assert KEY[:10] not in ui.text
        await ui.press("enter")
        await ui.until(lambda: world.records())
    [stored] = (world.project / ".reelier/inputs").iterdir()
    assert json.loads(stored.read_text()) == {"words": "a\nb"}
    async with workbench(world.project, skill=path) as ui:
        await ui.press("w space enter r")
        await ui.sees('write add_note {"text": "a\\nb"')
        await ui.press("enter")
        await ui.sees("needs a value")
        await ui.press("x enter y enter")
        await ui.until(lambda: len(world.calls) == 2)
    sent = [{"text": "a\nb", "password": "pw12", "ref": KEY}, {"text": "a\nb", "password": "x", "ref": "y"}]
    assert [args for _, args in world.calls] == sent


async def test_the_recorded_value_is_shown_and_one_key_takes_it(world):
    transcript = world.transcript(("get_echo", {"q": "team:Mobile is open"}, '{"ok": true}'))
    assert (await asyncio.to_thread(world.cli, "from-session", transcript, "--name", "job")).code == 0
    [path] = world.project.rglob("job.skill.md")
    path.write_text(path.read_text().replace('"team:Mobile is', '"team:{{team}} is'))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("recorded  Mobile")
        await ui.press("right 2 enter")
        await ui.until(lambda: world.calls)
    assert world.calls == [("get_echo", {"q": "team:Mobile2 is open"})]


async def test_a_value_that_the_run_would_refuse_is_refused_at_its_field(world):
    path = world.skill(step("get_echo", {"id": "{{id}}", "since": "{{last_success}}"}, "each: id in ids"))
    async with workbench(world.project, skill=path) as ui:
        await ui.press("r")
        await ui.sees("Inputs of job")
        await ui.press("7 tab x enter")
        await ui.sees("must be a JSON list", "must be a date or a time")
        await ui.press("escape")
        await ui.sees("not replayed")
    assert world.calls == []


async def test_inputs_are_set_for_later_replays_and_left_out_again(world):
    args = {"team": "{{team}}", "most": "{{most|json}}"}
    path = world.skill(step("get_echo", args), before='## Inputs\n\n- team = "Mobile" — whose\n- most = 10\n\n')
    async with workbench(world.project, skill=path) as ui:
        state = ui.app.state
        for keys, kept in (
            ("W e b tab x enter backspace 3 enter", {"team": "Web", "most": "3"}),
            ("backspace enter", {"most": "3"}),
        ):
            editing = ui.app.tasks.start(lambda: Prompts(state, ui.app.ask).edit_inputs(state.file()))
            await ui.sees("Inputs of job", "whose")
            await ui.press(keys)
            await editing.wait()
            assert state.options_for(state.file()).variables == kept


async def test_a_skill_that_is_not_the_current_one_gets_its_own_inputs(world):
    current, other = world.skill(step("get_data")), world.skill(step("get_echo", {"who": "{{who}}"}), name="other")
    async with workbench(world.project, skill=current) as ui:
        state = ui.app.state
        file = open_skill(state.project, other)
        running = ui.app.tasks.start(lambda: finish(ui.app.runner.replay(file, state.options)))
        await ui.sees("Inputs of other")
        await ui.press("B o enter")
        await running.wait()
        assert (state.options_for(file).variables, state.options_for(state.file()).variables) == ({"who": "Bo"}, {})


async def test_with_no_skill_long_questions_keep_what_to_press_in_view(world):
    [call] = parse_skill(skill_text("call", step("delete_note", effect="destructive"))).steps
    async with workbench(world.project, size=(80, 24)) as ui:
        prompts, answers = Prompts(ui.app.state, ui.app.ask), []

        async def ask():
            answers.append(await prompts.confirm(call, {"ids": list(range(60))}, "destructive"))
            answers.append(await prompts.grant([Grant(Kind.READ, (f"tool{n}", "test"), "a call") for n in range(30)]))

        asking = ui.app.tasks.start(ask)
        await ui.sees("delete_note on test", "Type delete_note to send it.", "esc send nothing")
        await ui.type("delete_note")
        await ui.press("enter")
        await ui.sees("Treat tool0 on test as a read", "It is remembered", "y grant")
        await ui.press("enter n")
        await asking.wait()
    assert answers == ["delete_note", False]
