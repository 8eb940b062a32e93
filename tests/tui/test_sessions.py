import json
import re

from reelier_tui.tui.messages import ShowTranscript
from tests.support.world import step
from tests.tui.driving import workbench

TEAMS = {"teams": [{"id": "team_81f3aa", "name": "Mobile"}, {"id": "team_2d172c", "name": "Platform"}]}
CALLS = [
    ("get_data", {}, TEAMS),
    ("get_echo", {"team": "team_2d172c", "since": "2026-03-04"}, {"total": 3}),
    ("add_note", {"on": "team_2d172c"}, {"success": True}),
]


async def test_an_empty_machine_says_what_to_do_in_every_view(world):
    async with workbench(world.project, size=(80, 24)) as ui:
        await ui.sees("No transcripts yet.", "Looked in ~/.claude/projects", "ctrl+t  Try the demo", "READ-ONLY")
        assert "compile" not in ui.lines[-1] and "filter" not in ui.lines[-1]
        for key, advice in [("2", "No skills yet."), ("3", "There is no skill in project."), ("4", "Compile a skill")]:
            await ui.press(key)
            await ui.sees(advice)
        await ui.press("r")
        await ui.sees("there is no skill yet")


async def test_picked_calls_become_a_skill_and_browsing_starts_nothing(world):
    world.transcript(*CALLS, prompt="Check the Platform team")
    async with workbench(world.project) as ui:
        await ui.sees("Check the Platform team", "3 picked")
        await ui.press("enter down down")
        await ui.sees('"since": "2026-03-04"')
        await ui.until(lambda: any(re.search(r"total\W+3", line) for line in ui.lines))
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
        await ui.press("1 X enter")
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


async def test_rows_keep_what_tells_them_apart(world):
    lead = "Go through the backlog of the platform team and close each issue that is older than"
    folder = "/srv/a/very/long/path/to/the/folder/of/the/release/notes"
    pages = [("get_echo", {"repo": "acme/atlas", "page": page}, {}) for page in (41, 42)]
    files = [("get_data", {"path": f"{folder}/{name}/of/a/year/that/is/long/past.md"}, {}) for name in ("may", "june")]
    world.transcript(CALLS[0], prompt=f"{lead} a week", name="one")
    path = world.transcript(*pages, *files, prompt=f"{lead} a month", name="two")
    async with workbench(world.project, size=(80, 24), transcript=str(path)) as ui:
        await ui.sees("4 picked", "PROMPT", "ARGUMENTS", "a week", "a month", "page 41", "page 42", "/may/", "/june/")
        assert "acme/atlas" not in ui.text


async def test_a_transcript_is_opened_by_its_path_and_its_result_is_browsed(world):
    big = {"note": "needle", "rows": list(range(20_000))}
    world.transcript(("get_data", {}, big), prompt="From a colleague").rename(world.project / "sent.jsonl")
    (world.project / "junk.json").write_text("[1]")
    async with workbench(world.project, size=(80, 24)) as ui:
        await ui.sees("No transcripts yet.")
        ui.app.view.post_message(ShowTranscript(world.project / "junk.json"))
        await ui.sees("not a transcript")
        await ui.press("ctrl+o")
        await ui.type("sent.jsonl")
        await ui.press("enter")
        await ui.sees("From a colleague", "1 picked")
        await ui.press("enter down t")
        await ui.sees("needle")
        await ui.move_to("note")
        await ui.press("y")
        await ui.until(lambda: ui.app.clipboard == "needle")
        await ui.press("escape")
        assert ui.app.view.pane is ui.app.view.calls


def test_a_file_that_is_no_transcript_is_named_as_such(world):
    (world.project / "notes.tsv").write_text("a\tb\n")
    ran = world.cli("notes.tsv")
    assert ran.code == 2 and "not a transcript" in ran.err


async def test_with_no_transcript_the_way_to_the_skills_leads(world):
    world.skill(step("get_echo"))
    async with workbench(world.project, size=(80, 24)) as ui:
        await ui.sees("No transcripts yet.", "Show this project's 1 skill")
