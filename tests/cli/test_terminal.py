"""The commands on a real pseudo-terminal: colour, prompts, Ctrl-C and a closed window."""

import json
import os
import re
import signal
import sys

import pytest

from tests.support.terminal import Terminal
from tests.support.world import REELIER, step, wait_for, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX terminal")


def started(*args, columns=80, piped=False, **env):
    return Terminal([*REELIER, *args], os.environ | {"TERM": "xterm"} | env, size=(24, columns), piped=piped)


@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_inputs_and_grants_are_asked_for_beside_a_clean_pipe(world, web, monkeypatch, term):
    monkeypatch.setenv("MY_VALUE", "from-the-environment")
    headers = {"Authorization": "Bearer {{token}}", "X-Thing": "{{env.MY_VALUE}}"}
    world.skill(step("http.get", {"url": web.url + "/{{team}}", "headers": headers}))
    terminal = started("run", "job", "--json", piped=True, TERM=term)
    terminal.answer("Value of team:", "Web é\n")
    terminal.answer("Value of token:", "typed-unseen\n")
    terminal.answer("[y/N]:", "y\n")
    code, text = terminal.end()
    out = terminal.process.stdout.read()
    assert (code, out[0], json.loads(out)["passed"]) == (0, "{", True)
    assert f"Send the environment variable MY_VALUE to {web.url}" in text and "typed-unseen" not in text
    assert ("\x1b[J" in text.split("Value of team:")[0]) == (term != "dumb")
    assert (web.seen[0].path, web.seen[0].headers["authorization"]) == ("/Web%20%C3%A9", "Bearer typed-unseen")
    assert world.run("--var", "team=a", "--var", "token=b").code == 0


@pytest.mark.parametrize("keys", ["ac\x1b[Db\r", "abx\x7fc\r", "\x1b[200~abc\r\n\x1b[201~\r"])
def test_a_value_can_be_edited_or_pasted_with_its_line_end(world, web, keys):
    world.skill(step("http.get", {"url": web.url + "/{{who}}"}))
    terminal = started("run", "job")
    terminal.answer("Value of who:", keys)
    assert (terminal.end()[0], web.seen[0].path) == (0, "/abc")


@pytest.mark.parametrize(("keys", "said"), [("\n", "no value for who"), ("\x03", "cancelled"), ("\x04", "cancelled")])
def test_no_answer_at_a_prompt_sends_nothing(world, web, keys, said):
    world.skill(step("http.get", {"url": web.url + "/{{who}}"}))
    terminal = started("run", "job")
    terminal.answer("Value of who:", keys)
    code, text = terminal.end()
    assert (code, web.seen) == (2, []) and said in text and "Traceback" not in text


@pytest.mark.parametrize(("keys", "sent"), [("http.delete\n", 1), ("y\n", 0), ("\x03", 0)])
def test_a_destructive_step_shows_its_call_and_wants_its_name(world, web, keys, sent):
    world.skill(step("http.delete", {"url": web.url + "/{{id}}"}, effect="destructive"))
    terminal = started("run", "job", "--allow-writes", "--var", "id=77")
    terminal.answer("Type http.delete to send it", keys)
    code, text = terminal.end()
    assert (len(web.seen), code) == (sent, 0 if sent else 2) and f"{web.url}/77" in text


@pytest.mark.parametrize("at_prompt", [False, True])
def test_a_closed_terminal_leaves_a_receipt_and_no_child(world, at_prompt):
    world.configure("stubborn")
    world.skill(step("delete_note", effect="destructive") if at_prompt else write("add_hang"))
    terminal = started("run", "job", "--allow-writes")
    wait_for(lambda: b"Enter to skip it:" in terminal.output or world.calls)
    terminal.close()
    assert (terminal.process.wait(30), world.alive, len(world.calls)) == (2, [], int(not at_prompt))
    assert [record["reason"] for record in world.records()] == ["cancelled"]


@pytest.mark.skipif(sys.platform != "linux", reason="signals one thread")
@pytest.mark.parametrize("at_prompt", [False, True])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_interrupts_no_call_still_ends_the_run(world, at_prompt, number):
    world.skill(step("delete_note", effect="destructive") if at_prompt else write("add_hang"))
    with started("run", "job", "--allow-writes") as terminal:
        wait_for(lambda: b"Enter to skip it:" in terminal.output or world.calls)
        terminal.signal_a_worker(number)
        assert (terminal.end()[0], world.alive, len(world.calls)) == (2, [], int(not at_prompt))
    assert [record["reason"] for record in world.records()] == ["cancelled"]


def test_ctrl_c_ends_the_run_and_starts_no_further_skill(world, web):
    world.skill(step("http.get", {"url": web.url + "/drip"}), name="a")
    world.skill(step("http.get", {"url": web.url}), name="b")
    terminal = started("run", ".")
    wait_for(lambda: web.seen)
    terminal.answer("… 1 http.get", "\x03")
    code, text = terminal.end()
    assert (code, len(web.seen), world.records("b")) == (2, 1, [])
    assert "ABORTED" in text and world.records("a")[0]["reason"] == "cancelled"


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_is_for_terminals_that_want_it(world, web, env, coloured):
    world.skill(step("http.get", {"url": web.url}, "bind: row = json"), after="\n## Output\n\n- row\n")
    _, text = started("run", "job", **env).end()
    assert bool(re.search(r"\x1b\[[\d;]*m", text)) == coloured


@pytest.mark.parametrize("columns", [80, 160])
def test_a_diff_is_side_by_side_on_a_wide_terminal(world, web, columns):
    world.skill(step("http.get", {"url": web.url + "/"}))
    for total in (3, "3"):
        web.answers["/"] = {"name": "日本語" * 20, "total": total}
        world.run()
    _, text = started("diff", "job", columns=columns, NO_COLOR="1").end()
    assert bool(re.search(r'- +"total": 3 +│ \+ +"total": "3"', text)) == (columns == 160)
