"""Seeded properties of the path language."""

import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import dump_json, same
from reelier_tui.skill.bullets.when import read_condition
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.holes import escape, find_holes, rename_in_holes
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.paths import path_text
from reelier_tui.skill.result import Result
from tests.skill.examples import JSON, TEXT, format_2, scope, step

STAGES = [
    *[".a", ".b", ".0", ".length", ".*", "..a", "[*]", "[0]", "[-1]", "[1:]", "['a']", "[?@]", "[?@.a > 1.50]"],
    *["[?@.a == {{v.b}}]", "[?@ <= '{{v}}']", "[?search(@.b, <<v.b>>)]", "[?@.a[?@ > $.a]]", "|json", "|jsonl"],
    *[
        "|number",
        "|first",
        "|max",
        "|min(a)",
        "|sort",
        "|sort(-a)",
        "|flat",
        "|count",
        "|sum",
        "|unique",
        "|join(', ')",
    ],
    *["|table", "|table(a, B = b)", "|lines", "|lines('{a}) }}')", "|rows", "|css(p)", "|jq('.[]?')"],
]
NOISE = [*"{}[]()<>|.,:'\"\\?@$*!=`  é\0", "{{", "}}", "<<", ">>", "|text", "|url", "|unix", ", max 3", "run", "v"]
VALUES = [
    None,
    True,
    1,
    1.5,
    "",
    "7",
    "a,b\n1,2",
    "<p>x",
    '{"a": [1]}',
    [],
    [1, "2"],
    [[1], None],
    {"a": [1], "b": "("},
]
PLACES = [
    "- assert: json# > 1",
    "- assert: json == {{v#}}",
    "- bind: x = all json#",
    "- bind: x = json#",
    "- each: i in v#, max 5",
    "- when: v# length > 0",
    "- when: v# >= {{v#}}",
    "- pages: c = json#",
    "## Output\n- o = z#: a",
]


def paths(rng, noise):
    pieces = rng.choices(STAGES, k=rng.randint(1, 4))
    text = "".join(pieces)
    for _ in range(noise):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(NOISE) + text[at + rng.randint(0, 2) :]
    return text


def with_text(text, line="- keep: a"):
    bullet, rest = ("- keep: a", line) if line.startswith("#") else (line, "")
    return format_2("## Inputs\n- v", step(1, f"get {dump_json({'a': text})}", "- bind: z = json", bullet), rest)


def evaluate(skill, value):
    first, known, pages = skill.step(1), scope(v=value, z=value, c=1), [Result(200, dump_json(value))] * 2
    uses = [
        lambda: known.fill(first.args),
        lambda: first.each and known.items(first.each.source),
        lambda: skill.warnings,
    ]
    uses += [lambda one=one: one.evaluate_pages(pages, known, str) for one in first.checks]
    uses += [lambda one=one, n=n: one.value_of_pages(pages[:n], known) for one in first.binds for n in (1, 2)]
    uses += [lambda one=one: one.holds(known) for one in first.conditions]
    uses += [lambda one=one: known.collected(one.source) for one in skill.outputs]
    for use in uses:
        with suppress(ReelierError):
            use()


@pytest.mark.parametrize("place", [*PLACES, "action"])
def test_any_path_is_read_or_refused_with_a_line_a_caret_and_a_remedy(place, count=200):
    rng, read = random.Random(place), 0
    for _ in range(count):
        path = paths(rng, rng.choice([0, 0, 1, 2]))
        text = (
            with_text(f"{{{{v{path}}}}}")
            if place == "action"
            else with_text("", re.sub("(?<=\\w)#", lambda _, p=path: p, place))
        )
        try:
            skill = parse_skill(text)
        except ReelierError as error:
            assert error.line and error.remedy and str(error).endswith("^"), path
            continue
        read += 1
        for value in rng.sample(VALUES, 2):
            evaluate(skill, value)
            evaluate(skill, [{"a": value, "b": rng.choice(VALUES)}, {"a": rng.choice(VALUES), "b": "x"}])
    assert read > count / 3


def test_a_hole_reads_back_as_written_and_survives_a_rename():
    rng = random.Random(2)
    for _ in range(300):
        path = paths(rng, 0)
        text = f"a {{{{v{path}|text}}}} }}}} b"
        (hole,) = find_holes(parse_skill(with_text(text)).step(1).args["a"])
        assert (hole.text, hole.filters[-1]) == (text[2:-5], "text")
        assert hole.path == f"v{path}" or not hole.stages
        renamed = rename_in_holes(text, "v", "other")
        assert (renamed, rename_in_holes(renamed, "other", "v")) == (re.sub(r"\bv\b", "other", text), text)


SYNTAX = TEXT | st.lists(st.sampled_from([*NOISE, *STAGES, "{{v.a}}", "{{env.TOKEN}}", "' || @ != '"])).map("".join)


@given(SYNTAX)
def test_escaped_text_has_no_path_hole_and_no_warning(text):
    skill = parse_skill(with_text(escape(text)))
    assert (scope(v={"a": 1}).fill(skill.step(1).args), skill.warnings) == ({"a": text}, ())


@given(SYNTAX)
def test_a_value_never_becomes_syntax(text):
    known = scope(v={"a": text}, rows=[{"k": text + "x", "n": 1}, {"k": text, "n": 2}])
    assert known.fill("{{v.a}}") == text
    for test in ("@.k == {{v.a}}", "@.k == '{{v.a}}'", '@.k == "{{v.a}}"', "@.k <= {{v.a}}", "match(@.k, {{v.a}})"):
        assert known.fill(f"{{{{rows[?{test}].n|json}}}}") == 2, test
    for test in ("== {{v.a}}", '== "{{v.a}}"', 'contains "{{v.a}}"', "matches /^{{v.a}}$/"):
        assert read_condition(f"rows[1].k {test}").holds(known), test


@given(st.lists(TEXT, min_size=1, max_size=3), JSON)
def test_any_key_can_be_named(keys, value):
    document = value
    for key in reversed(keys):
        document = {key: document}
    assert same(scope(v=document).fill(f"{{{{{path_text('v', tuple(keys))}|json}}}}"), value)
    assert same(
        read_bind(f"x = {path_text('json', tuple(keys))}").value(Result(200, dump_json(document)), scope()), value
    )


@pytest.mark.parametrize(
    "text",
    [
        *(piece * 20_000 for piece in ("{{v[", "<<v.", "<<v[>>", "{{v|lines('", "{{v|table(", "{{v[?@ == '")),
        "{{v" + "|json" * 20_000 + " x}}",
        "{{v|lines('" + "{a}" * 50_000 + "')}}",
        "{{v[?@ == " * 19 + "!" + "]}}" * 19,
    ],
    ids=lambda text: text[:14],
)
def test_a_long_text_is_read_in_one_pass(text):
    """Each takes minutes if a failed hole is read again from every opener."""
    with suppress(ReelierError):
        assert "".join(hole.text for hole in find_holes(text)) in ("", text)
    with suppress(ReelierError):
        assert parse_skill(with_text(text)).step(1).args["a"] == text
