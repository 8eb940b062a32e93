"""Files as people save them, files that a clone brings, and skills that are wrong in every way."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.world import step, write


def as_on_windows(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\r", b"").replace(b"\n", b" \t\r\n"))


def test_a_bom_crlf_trailing_spaces_and_comments_change_nothing(world):
    transcript = world.transcript(
        ("get_data", {}, {"id": "tm_8f3a91c2"}), ("get_echo", {"id": "tm_8f3a91c2"}, {"id": "x"})
    )
    world.cli("from-session", transcript, "--name", "job")
    clean = (world.project / "job.skill.md").read_bytes()
    as_on_windows(transcript)
    world.cli("from-session", transcript, "--name", "job", "--force")
    assert (world.project / "job.skill.md").read_bytes() == clean
    config = world.project / "servers.json"
    config.write_text(f'{{\n\t// Ours\n\t"mcpServers": {{"test": {json.dumps(world.definition())},}},\n}}\n')
    for path in (config, world.project / "job.skill.md", world.project / "job.baseline.json"):
        as_on_windows(path)
    world.answers(get_data={"id": "tm_00000new"})
    ran = world.cli("diff", "job", "--run", "--json", "--mcp-config", config)
    assert (ran.code, ran.json["compared"], world.calls[1]) == (0, 2, ("get_echo", {"id": "tm_00000new"}))


def test_another_encoding_is_named_as_the_cause(world):
    path = world.skill(step("get_data"))
    path.write_bytes(path.read_text(encoding="utf-8").encode("utf-16"))
    assert "job.skill.md:1: the file is not UTF-8. Save it as UTF-8." in world.run().err


@pytest.mark.parametrize("link", [".reelier", ".reelier/runs", ".reelier/runs/job.jsonl", "job.baseline.json"])
def test_a_link_that_a_clone_brings_leads_no_file_out_of_the_project(world, web, link):
    world.skill(step("http.get", {"url": web.url}))
    (outside := world.home / "outside").mkdir()
    (world.project / link).parent.mkdir(parents=True, exist_ok=True)
    (world.project / link).symlink_to(outside / "file" if "json" in link else outside)
    assert "this is a link" in world.run().err + world.cli("freeze", "job").err
    assert list(outside.iterdir()) == []


def test_a_run_that_cannot_keep_its_receipt_says_so_before_any_call(world, web):
    world.skill(step("http.get", {"url": web.url}))
    (world.project / ".reelier").write_text("a file in the folder's place")
    ran = world.run()
    assert (ran.code, web.seen) == (2, []) and ".reelier" in ran.err


def test_damaged_state_costs_only_itself(world, web):
    world.skill(step("http.get", {"url": web.url}), write("http.post", {"url": web.url}))
    world.cli("run", "job", "--allow-writes")
    saved = shutil.copytree(world.project / ".reelier", world.home / "saved")
    for file in [path for path in saved.rglob("*.json*") if path.is_file()]:
        for content in (file.read_bytes()[:40], bytes(9), b"[]\n", b'{"format": 1, "steps": 7}\n'):
            shutil.rmtree(world.project / ".reelier")
            shutil.copytree(saved, world.project / ".reelier")
            (world.project / ".reelier" / file.relative_to(saved)).write_bytes(content)
            assert world.cli("diff", "job").code in (0, 2)
            ran = world.cli("diff", "job", "--run", "--allow-writes")
            assert "PASSED" in ran.out
            assert file.name in ran.err if file.parent.name == "baselines" else ran.code == 0


@pytest.mark.parametrize(
    ("args", "value"),
    [
        ({"headers": {"X-A": "{{v}}"}}, "日本"),
        ({"headers": {"bad name": "{{v}}"}}, "a"),
        ({"headers": {"X-A": "{{v|json}}"}}, "[1, null]"),
        ({"body": "{{v|json}}"}, "7"),
        ({"body": "{{v}}"}, "\udcff"),
    ],
)
def test_odd_values_in_a_request_are_sent_or_fail_their_step_unsent(world, web, args, value):
    world.skill(write("http.post", {"url": web.url, **args}))
    done = world.run("--allow-writes", "--var", f"v={value}").step(1)
    expected = (None, "sent") if web.seen else ("bad request", None)
    assert (done.get("fault"), done.get("writeState")) == expected


HOLES = st.sampled_from(["{{a}}", "{{a|json}}", "<<b>>", "{{x}}", "{{env.V}}", "{{today-999999d}}", "{{last_success}}"])
TEXTS = st.lists(
    HOLES | st.sampled_from(["http://", "h.test", "/", "..", "?", ":", "[", "@", "é", " "]), max_size=5
).map("".join)
VALUES = st.recursive(
    TEXTS | st.none() | st.integers(), lambda inner: st.dictionaries(TEXTS, inner, max_size=2), max_leaves=3
)
BULLETS = [
    "bind: x = json.a",
    "each: x in a",
    "each: b in x",
    "until: 1s every 1s",
    "needs: 1",
    "approve: x",
    "timeout: 0",
]
STEPS = st.builds(
    lambda tool, args, bullets, effect: step(tool, args, *bullets, effect=effect),
    st.sampled_from(["http.get", "http.post", "get_data", "frobnicate"]),
    st.fixed_dictionaries({"url": TEXTS.map("http://".__add__) | VALUES}, optional={"headers": VALUES, "body": VALUES}),
    st.lists(st.sampled_from(BULLETS), max_size=1),
    st.sampled_from(["read", "idempotent-write"]),
)


@settings(max_examples=120)
@given(st.lists(STEPS, min_size=1, max_size=2), TEXTS | VALUES.map(json.dumps))
def test_a_dry_run_of_any_skill_gives_a_plan_or_a_located_error(world, steps, value):
    world.skill(*steps)
    ran = world.run("--dry-run", "--allow-writes", *(["--var", f"a={value}"] if "{{a" in str(steps) else []))
    assert (
        len(ran.json["steps"]) == len(steps) if ran.code == 0 else "job.skill.md:" in ran.err or "no input" in ran.err
    )
