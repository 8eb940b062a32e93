"""Standard error says when an output was masked, and only then."""

import json

import pytest

from tests.support.world import step

ROWS = [{"name": "ci", "api_key": "Zq8xV2mK9pLw4Tn7Rb3c", "passcode": 482913, "note": "[redacted]"}]


@pytest.mark.parametrize(
    ("output", "is_masked"), [("rows", True), ("rows: name, passcode", True), ("rows: name", False), ("", True)]
)
def test_a_masked_output_is_announced(world, output, is_masked):
    world.answers(get_data=ROWS)
    world.skill(step("get_data", {}, "bind: rows = json"), after=output and f"\n## Output\n\n- {output}\n")
    ran = world.cli("run", "job", "--output", "json")
    assert (ran.code, "was masked" in ran.err) == (0, is_masked)
    assert "482913" not in ran.out


def test_a_weak_value_from_the_environment_is_sent_and_masked_only_in_its_argument(world, monkeypatch):
    monkeypatch.setenv("WORD", "sunshine")
    world.answers(get_data={"weather": "sunshine", "note": "[redacted]"})
    world.skill(step("get_data", {"second": "{{env.WORD}}"}))
    ran = world.cli("run", "job", "--output", "json", "--trust")
    assert (json.loads(ran.out)["result"]["weather"], "was masked" in ran.err) == ("sunshine", False)
    assert "sunshine" in json.dumps(world.calls)
    assert "sunshine" not in world.cli("run", "job", "--dry-run").out
