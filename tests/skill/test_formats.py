"""What tells format 1 from format 2, and the errors and warnings of a file. Format 1's values are those of 0.1.0."""

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import dump_json
from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result
from tests.skill.examples import FRONT, format_2, scope, step

FIRST = step(1, "list {}", "- bind: rows = json")


def second(*bullets, text="", effect="read"):
    return step(2, f"get {dump_json({'a': text})}", *bullets, effect=effect)


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        (
            "{{rows.0}} <<rows[0]>> {{run.uuid}} {{rows|table(a)}}",
            "{{rows.0}} <<rows[0]>> {{run.uuid}} {{rows|table(a)}}",
        ),
        ("{{rows.{{rows}}}} {{{rows}}}", "{{rows.[1,2]}} {[1,2]}"),
        ("{{rows|join|json}}", "1,2"),
        ("{{rows|json|json}}", [1, 2]),
    ],
)
def test_format_1_fills(text, filled):
    skill = parse_skill(FRONT + FIRST + second(text=text))
    assert (skill.format, scope(rows=[1, 2]).fill(skill.step(2).args["a"])) == (1, filled)


@pytest.mark.parametrize(
    ("bind", "document", "old", "new"),
    [
        ("json|first", [1, 2], [1, 2], 1),
        ("json[*]|min(a).a", [{"a": "7"}, {"a": ""}], "", "7"),
        ("all json[?@ > 5]", ["7", 8], [8], ["7", 8]),
        ("all json[?@ == 0.10000000000000001]", [0.1], [0.1], []),
        ("all json[*].a", [{"a": 1}, {}], [1], [1]),
        ("json.a[?@ == $.b]", {"a": [1, 2], "b": 2}, 2, 2),
        ("json.a|json[?@ == $[1]]", {"a": "[1, 2]"}, 2, 2),
        ("json[*].0|first", [{"0": "key"}], "key", "key"),
        ("json[0].a.length", [{"a": [1, 2]}], 2, 2),
    ],
)
def test_a_bind_in_both_formats(bind, document, old, new):
    body = step(1, "get {}", f"- bind: x = {bind}")
    binds = [parse_skill(text).step(1).binds[0] for text in (FRONT + body, format_2(body))]
    assert [one.value(Result(200, dump_json(document)), scope()) for one in binds] == [old, new]


@pytest.mark.parametrize(
    ("rest", "version"),
    [
        (second("- when: rows length > 0"), 2),
        (second("- each: r in rows, max 5"), 2),
        (second("- bind: n = json|count"), 2),
        (second(text="{{rows|count}}"), 2),
        (second("- each: r in rows\n  |sort"), 1),
        (second("when: rows length > 0"), 1),
        (second() + "## Output\n- rows[0]\n", 1),
    ],
)
def test_a_file_is_in_format_2_if_format_1_refuses_it(rest, version):
    assert parse_skill(FRONT + FIRST + rest).format == version


@pytest.mark.parametrize(
    ("rest", "message", "under_the_caret"),
    [
        (second(text="{{rows|cuont}}"), "Did you mean |count?", "cuont"),
        (second(text="<<rows|cuont(a)>>"), "unknown filter", "cuont"),
        (second(text="{{rows[?@.a = 1]}}"), "not valid JSONPath", "[?@"),
        (second(text="{{rows[0}}"), "never closed", "[0"),
        (second(text="{{rows.a b}}"), "breaks off", "b}}"),
        (second(text="{{rows|table(a}}"), "never closed", "table"),
        (second(text="{{rows|sort(a, b)}}"), "|sort(name)", "sort"),
        (second(text="{{rows|lines('* {{a}}')}}"), "single braces", "lines"),
        (second(text="{{rows|lines('it's {a}, isn't it')}}"), "closing quote", "lines"),
        (second(text="{{rows|join(‘, ’)}}"), "curly quotes", "join"),
        (second(text="{{rows.a|unix}}"), "for the clock", "unix"),
        (second(text="{{run.id}}"), "run.uuid and run.project", "run"),
        (second("- bind: x = json|jq('.[')"), "jq cannot read", "jq"),
        (second("""- bind: x = json|jq('select(.a == "{{rows}}")')"""), "not filled", "jq"),
        (second("- bind: x = body|css(a[)"), "|css", "css"),
        (second("- bind: x = json\n  |cuont"), "unknown filter", "cuont"),
        (second("- bind: x = json[?@.a == “b”]"), "curly quotes", "[?@"),
        (second("- when: rows[_].a[_] > 1"), "Markdown formatter", "[_]"),
        (second(r"- each: r in rows\[*\].a"), "Markdown formatter", "\\["),
        (second() + "## Output\n- rows\\[*\\].a\n", "Markdown formatter", "\\["),
        (second("- each: r of rows"), "each: item in items", "r of"),
        (second("- each: r in rows max 5"), ", max 20", "max"),
        (second("- each: r in rows, max 0"), "from 1 up", ", max"),
        (second("- each: r in rows", effect="idempotent-write"), "only with max", ""),
        (second("- each: r in rows, max 5", effect="destructive"), "never looped", "r in"),
        (second("- pages: p from 1", text="{{p}}", effect="idempotent-write"), "for reads only", "p from"),
        (second("- pages: p from 1"), "Put {{p|json}} in it", "p from"),
        (second("- pages: p from 0 by 0", text="{{p}}"), "unexpected", "by"),
        (second("- pages: p = next", text="{{p}}"), "Start with status", "next"),
        (second("- pages: p = json.next,", text="{{p}}"), "unexpected", ","),
        (second("- pages: link"), "no Link header", "link"),
        (second("- pages: all"), "page from 1", "all"),
        (second("- when: rows"), "no test", ""),
        (second("- when: rows.a == open"), "double quotes", "=="),
        (second('- when: rows.a contains "x" and rows.b contains "y"'), "its own when", "and"),
        (second("- when: rows.a > 1\n  or rows.b > 1"), "one condition", "or"),
        (second("– when: rows length > 0"), "not a bullet", "when"),
        (second("- wehn: rows length > 0"), "Did you mean when", "wehn"),
        (second("- open: nope"), "no argument", "nope"),
        (second() + "## Output\n- n = rows|cuont\n", "unknown filter", "cuont"),
        (second() + "## Output\n- n = rwos|count\n", "no step binds", "rwos"),
        (second() + "## Output\n- n = rows[?@ > {{least}}]\n", "Declare it", "{{least"),
        (second() + "## Output\n- n = rows[0]\n- n = rows[1]\n", "two outputs", "n = rows[1]"),
    ],
)
def test_an_error_has_its_line_a_caret_and_a_remedy(rest, message, under_the_caret):
    text = format_2(FIRST, rest)
    with pytest.raises(ReelierError) as raised:
        parse_skill(text)
    said, shown, caret = str(raised.value).split("\n")
    assert message in said and raised.value.remedy
    assert shown[len(caret) - 1 :].startswith(under_the_caret) if under_the_caret else len(caret) > len(shown)
    assert shown.split()[0] in text.split("\n")[raised.value.line - 1]


@pytest.mark.parametrize(
    ("version", "rest", "warning"),
    [
        (1, second(text="{{rows.0}}"), "{{rows.0}} stays text. To make it a hole, add format: 2"),
        (1, second(text="{{run.uuid}}"), "add format: 2"),
        (1, second(text="{{user.name}} {{rows}"), None),
        (1, second() + "## Output\n- n = rows|count\n", "To make it an output, add format: 2"),
        (1, second("– when: rows length > 0"), "this when is no bullet"),
        (2, second(text="{{row.a}}"), "row is no bind, input or item. Did you mean rows?"),
        (2, second(text="{{rows}"), "not a whole hole"),
        (2, second("- each: r in rows[?@.a == '{{row.a}}']"), "{{row.a}} stays text"),
        (2, second("- when: rowss length > 0"), "takes rowss as an input, since no step binds it. Did you mean rows?"),
        (2, second("- when: n > 0", "- bind: n = json"), "takes n as an input"),
        (2, second("- when: n > 0") + "## Inputs\n- n\n", None),
        (2, second("When: every Monday", text='{{"{{"}}user.name}}'), None),
        (2, second() + "## Output\n- rows — all of them\n", "no output"),
    ],
)
def test_warnings(version, rest, warning):
    skill = parse_skill(format_2(FIRST, rest) if version == 2 else FRONT + FIRST + rest)
    assert [warning in found.text for found in skill.warnings] == ([True] if warning else [])
