import pytest

from reelier_tui.skill.identity import StepKey, match_keys, rekeyed, step_keys
from reelier_tui.skill.parse import parse_skill
from tests.skill.examples import FRONT, step


def skill(steps):
    """Each word is a step: its tool, its title and its argument, a letter each."""
    texts = (step(n, f'{tool} {{"id": "{arg}"}}', title=title) for n, (tool, title, arg) in enumerate(steps.split(), 1))
    return parse_skill(FRONT + "".join(texts))


@pytest.mark.parametrize(
    ("now", "matched"),
    [
        pytest.param("gA1 gB2 sC3", {0: 0, 1: 1, 2: 2}, id="unchanged"),
        pytest.param("gB2 sC3", {0: 1, 1: 2}, id="first dropped"),
        pytest.param("sC3 gB2 gA1", {0: 2, 1: 1, 2: 0}, id="reordered"),
        pytest.param("gX2", {0: 1}, id="retitled"),
        pytest.param("gB9", {0: 1}, id="other arguments"),
        pytest.param("gX8 gY9", {0: 0, 1: 1}, id="both edited"),
        pytest.param("gX9", {}, id="in doubt"),
        pytest.param("gN7 gA1 gB2", {1: 0, 2: 1}, id="inserted"),
        pytest.param("xA1", {}, id="another tool"),
    ],
)
def test_a_step_is_known_again_after_edits(now, matched):
    assert match_keys(step_keys(skill("gA1 gB2 sC3")), step_keys(skill(now))) == matched


def test_rekeying_follows_edits_and_remembers_a_dropped_step():
    stored = rekeyed(step_keys(skill("gA1 gB2")), skill("gX2"))
    assert match_keys(stored, step_keys(skill("gX9"))) == {0: 1}
    assert match_keys(stored, step_keys(skill("gA1 gX2"))) == {0: 0, 1: 1}


def test_a_key_survives_json():
    (key,) = step_keys(skill("gA1"))
    assert StepKey.from_json(key.to_json()) == key
