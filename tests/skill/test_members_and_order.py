import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.reorder import moved
from tests.support.world import skill_text, step

TEXTS = st.text('ab ,:"]}\\\n', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | TEXTS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner)
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(TEXTS, VALUES, max_size=4), VALUES)
def test_adding_or_removing_an_argument_changes_no_other(args, value):
    skill = parse_skill(skill_text("job", step("get_echo", args)))
    draft = Draft(skill)
    draft.add_argument(1, ("new",), value)
    assert list(draft.done().step(1).args.items()) == [*args.items(), ("new", value)]
    for key in args:
        draft = Draft(skill)
        draft.remove_argument(1, (key,))
        rest = {other: one for other, one in args.items() if other != key}
        assert draft.done().text == skill.text.replace(json.dumps(args), json.dumps(rest))


def test_a_repeated_key_goes_whole_and_a_bare_action_takes_an_argument():
    text = skill_text("job", step("get_echo"), step("get_data"))
    draft = Draft(parse_skill(text.replace("echo {}", 'echo {"a": 1, "b": 2, "a": 3}').replace("data {}", "data")))
    draft.remove_argument(1, ("a",))
    draft.add_argument(2, ("c",), 4)
    assert [one.args for one in draft.done().steps] == [{"b": 2}, {"c": 4}]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_step_moves_with_its_prose_and_what_needs_it_follows(ending):
    text = skill_text("job", step("get_a"), step("get_b"), step("get_c", {}, "needs: 1"))
    skill = parse_skill(text.replace("### Step 2", "About a.\n\n### Step 2").rstrip().replace("\n", ending))
    after = moved(skill, 1, 1)
    assert [one.tool for one in after.steps] == ["get_b", "get_a", "get_c"] and after.step(3).needs == (2,)
    assert after.text.index("Step 2") < after.text.index("About a.")
    assert moved(after, 2, -1).text == moved(moved(skill, 3, -1), 2, 1).text == skill.text


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        (step("get_a", {}, "bind: x = json.x"), step("get_b", {"x": "{{x}}"}), "step 2 uses x"),
        (step("get_a"), step("get_b", {}, "needs: 1"), "step 2 needs step 1"),
        (step("get_a", {"x": "{{x}}"}), step("get_b", {}, "bind: x = json.x"), "would get another x"),
        (step("get_a", {}, "bind: x = json.x"), step("get_b", {}, "bind: x = json.x"), "both bind x"),
    ],
)
def test_a_move_that_would_change_a_value_is_refused(first, second, why):
    with pytest.raises(ReelierError, match=why):
        moved(parse_skill(skill_text("job", first, second)), 2, -1)
