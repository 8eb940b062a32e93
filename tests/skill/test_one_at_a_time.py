"""`each: …, one at a time`: how it is read, kept by edits, and written by the compiler."""

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.parse import parse_skill
from tests.support.world import skill_text, step


def looping(each, tool="get_echo"):
    args = {"url": "http://127.0.0.1/{{id}}"}
    return parse_skill(skill_text("job", step("get_data", {}, "bind: ids = json"), step(tool, args, f"each: {each}")))


@pytest.mark.parametrize(
    ("each", "limit"),
    [
        ("id in ids, one at a time", None),
        ("id in ids, max 1,000, one at a time", 1000),
        ("id in ids|unique ,one  at a time", None),
        ("id in ids, max 3,\n  one at\n  a time", 3),
        ("`id in ids[?@ != 'a'], one at a time`", None),
    ],
)
def test_it_is_read_as_format_2(each, limit):
    skill = looping(each)
    assert (skill.format, skill.step(2).each.max, skill.goes_one_at_a_time(skill.step(2))) == (2, limit, True)


def test_the_same_words_in_a_filter_are_text():
    assert not looping("id in ids[?@ != ', one at a time']").step(2).each.one_at_a_time


@pytest.mark.parametrize("ending", [", one at a time, max 3", " one at a time", ", one at time", ", two at a time"])
def test_a_slip_is_told_the_form(ending):
    with pytest.raises(ReelierError) as raised:
        looping(f"id in ids{ending}")
    assert ", max 20, one at a time" in raised.value.remedy


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (Draft.upgrade, "id in ids, one at a time"),
        (lambda draft: draft.add(2, "when", "ids length > 0"), "id in ids, one at a time"),
        (lambda draft: draft.set_meta("format", "2"), "id in ids, one at a time"),
        (lambda draft: draft.set(2, "each", "id in ids, max 9"), "id in ids, max 9, one at a time"),
        (lambda draft: draft.set(2, "each", "id in ids, one at a time"), "id in ids, one at a time"),
        (lambda draft: (draft.rename("ids", "keys"), draft.upgrade()), "id in keys, one at a time"),
        (lambda draft: (draft.remove(draft.skill.step(2).bullet("each")), draft.upgrade()), None),
        (lambda draft: draft.retitle(2, "Look"), "id in ids"),
    ],
)
def test_an_mcp_loop_of_format_1_goes_one_at_a_time_after_any_edit(edit, expected):
    draft = Draft(looping("id in ids"))
    edit(draft)
    edited = draft.done()
    bullet = edited.step(2).bullet("each")
    assert (bullet and bullet.value, edited.goes_one_at_a_time(edited.step(2))) == (expected, bool(expected))


def test_an_http_loop_of_format_1_is_left_as_it_is():
    draft = Draft(looping("id in ids", "http.get"))
    draft.upgrade()
    assert draft.done().step(2).bullet("each").value == "id in ids"


def recording(world, tool, *before, name="session", ids=("ord_31c8", "ord_77f2", "ord_90ab"), **more):
    calls = [(tool, {"order_id": one, **more}, {"id": one, "total": 7}) for one in ids]
    listing = ("list_orders", {}, [{"id": one} for one in ids])
    return world.transcript(*before, listing, *calls, prompt="Get each order", name=name)


def loop_of(world):
    [each] = [one.each for one in parse_skill((world.project / "job.skill.md").read_text()).steps if one.each]
    return each


@pytest.mark.parametrize(
    ("other", "more", "expected"),
    [
        ("list_open_pages", {}, False),
        ("get_current_user", {}, False),
        ("browser_snapshot", {}, True),
        ("get_active_tab", {}, True),
        ("use_database", {}, True),
        ("get_shop", {"sessionId": "main"}, True),
    ],
)
def test_the_compiler_writes_it_for_a_server_with_state(world, other, more, expected):
    path = recording(world, "get_order", (other, {}, "fine"), **more)
    assert world.cli("from-session", path, "--name", "job", "--out", "job.skill.md", "--accept").code == 0
    assert loop_of(world).one_at_a_time is expected


def test_an_update_keeps_it(world):
    world.cli("from-session", recording(world, "get_order"), "--name", "job", "--out", "job.skill.md", "--accept")
    path = world.project / "job.skill.md"
    written = loop_of(world).source.text
    path.write_text(path.read_text().replace(f" in {written}\n", f" in {written}, one at a time\n"))
    later = recording(world, "get_order", name="later", ids=("ord_11aa", "ord_22bb"), expand=True)
    assert world.cli("from-session", later, "--update", "job").code == 0
    assert loop_of(world).one_at_a_time
    assert '"expand": true' in path.read_text()


def test_a_file_that_does_not_say_its_format_keeps_its_loop_in_turn_when_an_edit_says_it():
    draft = Draft(looping("id in ids, max 9"))
    draft.retitle(2, "Look")
    edited = draft.done()
    assert (edited.meta("format"), edited.step(2).bullet("each").value) == ("2", "id in ids, max 9, one at a time")
