import json

from tests.tui.driving import workbench

TEAMS = {"teams": [{"id": "team_81f3aa", "name": "Mobile"}, {"id": "team_2d172c", "name": "Platform"}]}
CALLS = [
    ("get_data", {}, TEAMS),
    ("get_echo", {"team": "team_2d172c", "since": "2026-03-04"}, {"total": 3}),
    ("add_note", {"on": "team_2d172c"}, {"success": True}),
]


async def test_an_empty_machine_says_what_to_do_in_every_view(world):
    async with workbench(world.project, size=(80, 24)) as ui:
        await ui.sees("No transcripts yet.", "reelier demo", "READ-ONLY")
        for key, advice in [("2", "None yet."), ("3", "There is no skill to replay."), ("4", "Compile a skill")]:
            await ui.press(key)
            await ui.sees(advice)
        await ui.press("r")
        await ui.sees("there is no skill yet")


async def test_picked_calls_become_a_skill_and_browsing_starts_nothing(world):
    world.transcript(*CALLS, prompt="Check the Platform team")
    async with workbench(world.project) as ui:
        await ui.sees("Check the Platform team", "3 picked")
        await ui.press("enter down down")
        await ui.sees('"since": "2026-03-04"', '"total": 3')
        await ui.press("down space")
        await ui.sees("2 picked")
        await ui.press("c ctrl+u")
        await ui.type("my job")
        await ui.sees("Saves my-job.skill.md")
        await ui.press("enter")
        await ui.sees("Question 1 of 2")
    text = (world.project / "my-job.skill.md").read_text()
    assert "get_echo" in text and "add_note" not in text
    assert world.pids == []


async def test_a_name_that_is_taken_is_refused(world):
    world.transcript(*CALLS)
    (world.project / "job.skill.md").write_text("mine")
    async with workbench(world.project) as ui:
        await ui.sees("3 picked")
        await ui.press("c ctrl+u j o b enter")
        await ui.sees("job.skill.md exists", "Name the skill")
    assert (world.project / "job.skill.md").read_text() == "mine"


async def test_the_filter_reaches_prompts_and_tools(world):
    world.transcript(("get_data", {}, "a"), prompt="Count the zebras", name="one")
    world.transcript(("get_weather", {}, "b"), prompt="Plan the picnic", name="two")
    async with workbench(world.project) as ui:
        await ui.sees("2 of 2")
        for word, found, gone in [("zebra", "zebras", "picnic"), ("weather", "picnic", "zebras")]:
            await ui.type("/" + word)
            await ui.sees("1 of 2", found)
            await ui.loses(gone)
            await ui.press("escape")
            await ui.sees("2 of 2")


async def test_transcripts_appear_and_grow_by_themselves(world):
    world.transcript(CALLS[0], name="first")
    async with workbench(world.project) as ui:
        await ui.sees("1 picked")
        world.transcript(*CALLS, name="first")
        await ui.sees("3 picked")
        world.transcript(CALLS[0], prompt="A later task", name="second")
        await ui.sees("A later task", "2 of 2")


async def test_a_covered_task_is_marked_and_a_bad_line_is_counted(world):
    path = world.transcript(*CALLS)
    world.cli("from-session", path, "--name", "daily")
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:3], "{not json\n", *lines[3:]]))
    async with workbench(world.project) as ui:
        await ui.sees("✓ daily", "1 line unread")


async def test_a_skill_is_compared_with_and_updated_from_a_new_transcript(world):
    world.cli("from-session", world.transcript(*CALLS, prompt="Check Platform"), "--name", "job", "--accept")
    changed = ("get_echo", CALLS[1][1] | {"full": True}, {"total": 3})
    newer = world.transcript(CALLS[0], changed, CALLS[2], prompt="Check Platform", name="newer")
    baseline = world.project / "job.baseline.json"
    before = baseline.read_bytes()
    async with workbench(world.project, transcript=str(newer)) as ui:
        await ui.sees("3 picked", "✓ job")
        await ui.press("D enter")
        await ui.sees("DRIFTED", "step 2: arguments", '"full": true')
        await ui.press("1 U enter")
        await ui.sees("Update job", '"full": true')
        await ui.press("y")
        await ui.sees("full: true")
        assert baseline.read_bytes() != before
        updated = baseline.read_bytes()
        await ui.press("u")
        await ui.until(lambda: baseline.read_bytes() == before)
        await ui.press("U")
        await ui.until(lambda: baseline.read_bytes() == updated)
    action = next(line for line in (world.project / "job.skill.md").read_text().splitlines() if "get_echo {" in line)
    assert json.loads(action.partition("get_echo ")[2]) == {
        "team": "{{team_id}}",
        "since": "{{today-7d}}",
        "full": True,
    }


def test_a_file_that_is_no_transcript_is_named_as_such(world):
    (world.project / "notes.tsv").write_text("a\tb\n")
    ran = world.cli("notes.tsv")
    assert ran.code == 2 and "not a transcript" in ran.err
