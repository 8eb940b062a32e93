import sys
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import MISSING
from reelier_tui.skill.edit import Draft
from reelier_tui.skill.parse import parse_skill
from tests.skill.examples import FRONT, FULL, step


def meaning(text):
    skill = parse_skill(text)
    steps = [
        (s.title, s.intent, s.server, s.tool, s.args, s.effect, s.keep, s.needs, s.timeout, s.each, s.until)
        for s in skill.steps
    ]
    checks = [[check.text for check in (*s.checks, *s.binds)] for s in skill.steps]
    inputs, outputs = [i[:3] for i in skill.inputs.values()], [o[:2] for o in skill.outputs]
    return skill.name, skill.description, skill.zone, inputs, outputs, steps, checks


def test_every_part_is_read():
    skill = parse_skill(FULL)
    _, late, track = skill.steps
    assert skill.description == "Late parcels: where are they? #1 on Mondays"
    assert str(skill.zone) == "Europe/Berlin"
    assert [i[:3] for i in skill.inputs.values()] == [
        ("depot", "Köln", "where they left from"),
        ("courier", MISSING, ""),
    ]
    assert (late.line, late.server, late.tool, late.until, late.timeout) == (
        26,
        "shipping",
        "list_parcels",
        (300, 10),
        30,
    )
    assert late.args["filter"] == {"since": "{{today-7d}}", "by": ["{{courier}}", 2]}
    assert (track.is_http, track.each.item, track.each.items, track.needs) == (True, "id", "ids", (1, 2))
    assert skill.sources == {1: {}, 2: {"depot_id": 1}, 3: {"ids": 2}}
    assert (skill.dependents(1), skill.outputs[0].name, skill.notes) == ([2, 3], "places", ())


def test_a_hole_that_no_earlier_step_binds_is_an_input():
    skill = parse_skill(
        FRONT + step(1, 'a {"x": "<<late>> {{today}} {{env.A}}"}') + step(2, "b", "- bind: late = json.x")
    )
    assert (list(skill.inputs), skill.angled) == (["late"], True)


SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "indented": lambda text: textwrap.indent(text, "\t"),
    "loose lists": lambda text: text.replace("\n- ", "\n\n- "),
    "stars": lambda text: text.replace("\n- ", "\n*   "),
    "hyphens": lambda text: text.replace("—", "-"),
    "en dashes": lambda text: text.replace("—", "–"),
    "capitals": lambda text: text.replace("- assert:", "- Assert:").replace("- effect:", "- **EFFECT:**"),
    "backticks": lambda text: text.replace("list_depots {}", "`list_depots {}`"),
    "wrapped action": lambda text: text.replace(' "filter": {', '\n    "filter": {\n  '),
    "wrapped check": lambda text: text.replace("length > 0", "length\n  > 0"),
    "comments": lambda text: text.replace("== 200", "== 200 <!-- why -->\n<!--\n- assert: status == 1\n-->"),
    "fenced example": lambda text: text.replace("A note", "```\n### Step 7 — No\n- nothing\n```\nA note"),
    "quoted front matter": lambda text: text.replace("name: parcels", 'name: "parcels"'),
    "yaml": lambda text: text.replace("description: ", "tags:\n- a\n- b\ndescription: >-\n  "),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_means_the_same_and_saves_back(way):
    text = SAVED[way](FULL)
    assert meaning(text) == meaning(FULL)
    assert Draft(parse_skill(text)).done().text == text


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("---\nname", "name", 1, "does not start with front matter"),
        ("name: parcels\n", "", 1, "has no name"),
        ("Europe/Berlin", "Berlin", 4, "not a time zone"),
        ("timezone: Europe/Berlin", 'manifest: {"v": 2, "tools": []}', 4, "manifest cannot be read"),
        ('"Köln"', "Köln", 11, "default of depot is not JSON"),
        ("- courier", '- depot = "Bonn"', 12, "two defaults"),
        ("### Step 1", "#### Step 1", 19, "in no step"),
        ("- intent: Find the depot\n", "", 16, "step 1 has no intent"),
        ("list_depots {}", "list_depots {“a”: 1}", 19, "curly quotes"),
        ("list_depots {}", 'list_depots {\n  "a": {{a}}}', 20, "each hole inside a string"),
        ("list_depots {}", 'list_depots {}\n  {"a": 1}', 19, "follows the arguments"),
        ("list_depots {}", 'list_depots {"a": NaN}', 19, "not a JSON number"),
        ("list_depots {}", 'list_depots {"a": ' + "[" * 200 + "]" * 200 + "}", 19, "100 levels"),
        ("- assert: status", "- asert: status", 20, "Did you mean assert:"),
        ("- assert: status", "-assert: status", 20, "assert is not a bullet"),
        ("- assert: status", "  assert: status", 20, "assert is not a bullet"),
        ("- bind: depot_id", "2. bind: depot_id", 21, "bind is not a bullet"),
        ("status == 200", "status = 200", 20, "not a test"),
        ("{{depot}}].id", "{{depot}}.id", 21, "never closed"),
        ("- effect: read", "- effect: write", 22, "not an effect"),
        ("<!-- and a comment -->", "\n```", 25, "fence is never closed"),
        ("Step 2", "Step 4", 26, "where step 2 should"),
        ("today-7d", "today-7x", 29, "bad offset"),
        ("5m every 10s", "5m", 30, "not a wait"),
        ("timeout: 30", "timeout: 0", 31, "not a length of time"),
        ("- timeout: 30", "- server: other", 31, "a second server"),
        ("[*].id\n- effect: read", "[*].id\n- effect: destructive", 30, "reads only"),
        ('{"url"', '{"uri"', 39, 'needs a "url"'),
        ("needs: 1, 2", "needs: 3", 41, "an earlier step"),
        ("/at (\\w+)/", "/at \\w+/", 42, "no group"),
        ("- places", "- plaices", 47, "no step binds"),
    ],
)
def test_an_error_names_its_line_and_cause(old, new, line, message):
    with pytest.raises(ReelierError, match=message) as raised:
        parse_skill(FULL.replace(old, new, 1))
    assert raised.value.line == line


SLIPS = st.sampled_from(
    [*'\n\r\t -:"`{}[]()\\/|=#*\x00\ud800²٣', "{{", "<<", "---", "<!--", "```", "\n- ", "9" * 12, ""]
)


@settings(max_examples=800)
@given(st.lists(st.tuples(st.integers(0, len(FULL)), st.integers(0, 12), SLIPS), min_size=1, max_size=3))
def test_a_damaged_file_gives_a_skill_or_a_located_error(slips):
    text = FULL
    for at, length, slip in slips:
        text = text[:at] + slip + text[at + length :]
    try:
        skill = parse_skill(text)
    except ReelierError as error:
        assert 1 <= error.line <= text.count("\n") + text.count("\r") + 1
    else:
        assert skill.text == text
        assert skill.names >= skill.inputs.keys()


def test_the_work_grows_linearly_with_the_steps():
    def calls(count):
        steps = (step(n, f'get {{"a": "<<v{n - 1}>>"}}', f"- bind: v{n} = json.a") for n in range(1, count + 1))
        text, events = FRONT + "".join(steps), []
        sys.setprofile(lambda *_: events.append(1))
        try:
            assert list(parse_skill(text).inputs) == ["v0"]
        finally:
            sys.setprofile(None)
        return len(events)

    calls(1)
    assert calls(500) <= 10.5 * calls(50)
