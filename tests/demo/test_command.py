import re
import subprocess

from reelier_tui.demo.finish import JOBS, compile_job, finish
from reelier_tui.demo.project import scratch_project
from reelier_tui.workspace.servers import list_servers
from tests.support.world import REELIER
from tests.tui.driving import workbench


def test_headless_goes_from_same_to_drifted_and_leaves_nothing(home, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    out = subprocess.check_output([*REELIER, "demo", "--headless"], text=True)
    assert re.findall(r"(?m)^(SAME|DRIFTED)", out) == ["SAME", "SAME", "DRIFTED"]
    assert "ticket_details  3 rows" in out and "ticket_details  4 rows" in out
    assert [*home.iterdir(), *tmp_path.iterdir()] == []


def test_it_reads_none_of_the_users_servers(world):
    with scratch_project() as demo:
        assert [listed.name for listed in list_servers(demo.project)[0]] == ["tracker"]


def test_without_a_terminal_it_names_the_way_out():
    done = subprocess.run([*REELIER, "demo"], capture_output=True, text=True)
    assert done.returncode == 2 and "--headless" in done.stderr


async def test_a_newcomer_sees_the_table_then_same_then_drifted():
    with scratch_project() as demo:
        for name in JOBS:
            finish(compile_job(demo, name))
        extras = {"Advance a day": demo.advance_day, "Break the API": demo.toggle_break}
        async with workbench(demo.project, extras=extras, size=(120, 30)) as ui:
            await ui.sees("Morning triage (scripted)", "✓ morning-triage")
            await ui.press("2 r")
            await ui.sees("ticket_details: 3 rows", "= SAME")
            await ui.palette("Advance a day")
            await ui.press("r")
            await ui.sees("ticket_details: 4 rows", "= SAME")
            await ui.palette("Break the API")
            await ui.press("r")
            await ui.sees("FAILED", 'got "4" (string)')
            await ui.press("d")
            await ui.sees("DRIFTED", "step 3: json.total was number, now string")


async def test_the_tutorial_as_it_is_written():
    with scratch_project() as demo:
        async with workbench(demo.project) as ui:
            await ui.sees("8 picked")
            await ui.press("enter down c t r i a g e enter")
            await ui.sees("Question 1 of 4")
            await ui.press("enter enter enter enter")
            await ui.sees("no open questions")
            await ui.press("r")
            await ui.sees("ticket_details: 3 rows", "1 skipped", "= SAME")
            demo.advance_day()
            demo.toggle_break()
            await ui.press("r")
            await ui.sees("Step 3: total was number, now string", "≠ DRIFTED")
            await ui.press("d")
            await ui.sees("step 3: json.total was number, now string")
            await ui.press("i")
            await ui.sees("DRIFTED", "json.status", "renamed to result")
