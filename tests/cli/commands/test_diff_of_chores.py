"""`diff`, `freeze` and `--update` on skills with pages, loops and conditions, against real servers."""

import json

import pytest

from tests.support.world import step, write

OK = "assert: status == 200"


class Shop:
    """Rows in pages of two, each also at its own address. `changed` replaces a row."""

    def __init__(self, web):
        self.count, self.changed = 5, {}
        web.answers["/rows"] = self.page
        web.answers["/row"] = lambda query: self.row(int(query["id"]))

    def row(self, n):
        return self.changed.get(n, {"id": n, "title": f"Row {n}"})

    def page(self, query):
        ids = range(1, self.count + 1)[int(query["page"]) * 2 - 2 :][:2]
        return {"rows": list(map(self.row, ids))} if ids else {}


@pytest.fixture
def shop(world, web):
    world.skill(
        step(
            "http.get",
            {"url": web.url + "/rows?page={{page}}"},
            "pages: page from 1",
            "bind: rows = all json.rows[*]",
            title="List",
        ),
        step("http.get", {"url": web.url + "/row?id={{row.id}}"}, "each: row in rows", OK, title="Open"),
        step("get_echo", {"n": "{{rows|count|json}}"}, "when: rows length > 6", "bind: n = json.n", title="Warn"),
        step("get_data", {"n": "{{n|json}}"}, OK, title="Follow"),
    )
    return Shop(web)


def verdicts(world, *flags):
    ran = world.cli("diff", "job", "--json", *flags)
    return ran.code, [one["verdict"] for one in ran.json.get("steps", ())]


def test_counts_and_conditions_are_no_drift_and_the_report_says_what_it_compared(world, shop):
    half = (0, ["same", "same", "not compared", "not compared"])
    world.run()
    for shop.count in (1, 4, 9):
        assert verdicts(world, "--run") == half
    out = world.cli("diff", "job").out
    assert "2 of 4 steps compared" in out and "this run is its baseline" in out
    world.cli("freeze", "job")
    shop.count = 2
    assert verdicts(world, "--run") == half
    assert "rows length > 6" in world.cli("diff", "job").out
    world.cli("freeze", "job")
    shop.count = 8
    assert verdicts(world, "--run") == (0, ["same"] * 4)


@pytest.mark.parametrize("data_is_kept", [True, False])
def test_a_change_past_the_baselines_last_page_is_drift_and_is_shown(world, shop, data_is_kept):
    shop.count = 2
    world.run()
    world.cli("freeze", "job")
    for path in [] if data_is_kept else (world.project / ".reelier" / "bodies").rglob("*.json"):
        path.unlink()
    shop.count, shop.changed = 41, {41: {"id": 41, "name": "Last"}}
    ran = world.cli("diff", "job", "--run")
    assert ran.code == 1
    assert "step 1: json.rows[*].title is gone (name is new) in page 21" in ran.out
    assert "step 2: json.title is gone (name is new) in item 41" in ran.out
    shown = ['"name": "Last"', "── page 21"] if data_is_kept else ["name: string"]
    assert all(text in ran.out for text in shown)


@pytest.mark.parametrize("part", [("--only", 1), ("--only", 2), ("--up-to", 1)])
def test_a_partial_run_is_no_baseline_and_hides_no_drift(world, shop, part):
    world.run(*part)
    assert verdicts(world)[0] == 2 and world.cli("freeze", "job").code == 2
    assert not (world.project / "job.baseline.json").exists()
    world.run()
    shop.changed = {1: {"id": 1, "title": 7}}
    whole = world.run().json["number"]
    shop.changed = {}
    assert world.run(*part).code == 0
    ran = world.cli("diff", "job")
    assert ran.code == 1 and f"Run {whole + 1} is newer, but was partial." in ran.out
    assert verdicts(world, "--against", whole + 1)[0] == 2
    out = world.cli("freeze", "job").out
    assert f"Run {whole} is now the baseline" in out and "is newer, but was partial." in out


def test_a_looped_write_is_compared_when_it_is_sent(world):
    world.skill(
        step("get_page", {"total": "{{total|json}}"}, "pages: cursor = json.next", "bind: rows = all json.items[*]"),
        write("add_note", {"id": "{{row.id|json}}"}, "each: row in rows, max 30", OK),
        before="## Inputs\n\n- total = 12\n\n",
    )
    world.run("--allow-writes")
    assert verdicts(world, "--run", "--allow-writes") == (0, ["same", "same"])
    assert verdicts(world, "--run", "--var", "total=3") == (0, ["same", "not compared"])
    assert verdicts(world, "--run", "--var", "total=0", "--allow-writes") == (0, ["same", "not compared"])
    world.answers(add_note={"id": "x"})
    assert verdicts(world, "--run", "--allow-writes") == (1, ["same", "drifted"])


def test_a_transcript_with_other_counts_is_the_same_and_updates_nothing(world):
    path = world.skill(
        step("get_page", {"total": 25}, "pages: cursor = json.next", "bind: rows = all json.items[*]"),
        write("add_note", {"id": "{{row.id|json}}"}, "each: row in rows[?@.id > 20], max 30", OK),
        step("get_echo", {"text": "{{rows|count}} rows"}, "when: rows length > 99", OK),
        front="format: 2\n",
    )
    text = path.read_text()
    pages = [
        ("get_page", {"total": 25}, {"items": [{"id": 1}], "next": "1"}),
        ("get_page", {"total": 25, "cursor": "1"}, {"items": [{"id": 21}, {"id": 22}], "next": "22"}),
        ("get_page", {"total": 25, "cursor": "22"}, {"items": []}),
    ]
    transcript = world.transcript(*pages, *(("add_note", {"id": n}, json.dumps({"id": n})) for n in (21, 22)))
    assert verdicts(world, "--session", transcript) == (0, [*["same"] * 5, "not compared"])
    ran = world.cli("from-session", transcript, "--update", "job", "--json")
    assert (ran.code, ran.json["notes"], ran.json["questions"], path.read_text()) == (0, [], [], text)
    assert verdicts(world, "--run", "--allow-writes") == (0, ["same", "same", "not compared"])
    assert verdicts(world, "--against", "recording") == (0, ["same", "same", "not compared"])
