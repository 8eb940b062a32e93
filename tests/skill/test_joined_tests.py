import pytest

from reelier_tui.skill.parse import parse_skill
from reelier_tui.skill.result import Result
from tests.skill.examples import scope


def skill_with(bullet, version=2):
    front = "---\nname: small\ndescription: Small\n" + "format: 2\n" * (version == 2) + "---\n"
    step = f"## Steps\n### Step 1 — Read\n- intent: Read\n- action: read {{}}\n- {bullet}\n- effect: read\n"
    return parse_skill(front + step)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("bullet", "remedy"),
    [
        ('assert: body not contains "a" and body not contains "b"', "its own assert"),
        ('assert: body not contains "a" AND not contains "b"', "its own assert"),
        ('assert: body not contains "a", and "b"', "its own assert"),
        ('assert: body not contains "a"&&json.state == "b"', "its own assert"),
        ('assert: body not contains "C:\\" and json.n > 0 and body contains "b"', "its own assert"),
        ('assert: body not contains "a and body not contains b"', "its own assert"),
        ('assert: json.state != "a and json.state != b"', "its own assert"),
        ('assert: json.rows[?@.a == "x"].b not contains "a" or "b"', "one pattern"),
        ("assert: body matches /a|b/i and body matches /c/", "its own assert"),
        ("assert: body matches /a/ || /b/", "one pattern"),
        ("bind: ids = all body match /a(\\d)/ and body match /b(\\d)/", "one pattern"),
    ],
)
def test_two_tests_in_one_operand_get_a_warning(bullet, remedy, version):
    skill = skill_with(bullet, version)
    (warning,) = skill.warnings
    assert remedy in warning.text and skill.text.split("\n")[warning.line - 1] == f"- {bullet}"


@pytest.mark.parametrize(
    "bullet",
    [
        'assert: body contains "salt and pepper"',
        'assert: body contains "saved and status is open"',
        'assert: body contains "he said "hi" and left"',
        'assert: body contains ""order": "android", "or": 1"',
        'assert: body contains ""operator": "and", "n": 1"',
        'assert: json.words == ["a", "or", "b"]',
        'assert: json.text == "say \\"yes\\" or \\"no\\""',
        'assert: body matches /say "yes" or "no"/',
        "assert: body matches /read and/or write/",
        "assert: body matches /a\\/ or b/",
        'assert: json.rows[?@.a == "x" && @.b == "y"].c == "z"',
        "assert: result is not an error",
    ],
)
def test_one_test_gets_none(bullet):
    assert skill_with(bullet).warnings == ()


def test_the_operand_keeps_its_meaning():
    (check,) = skill_with('assert: body contains "a" and "b"', 1).step(1).checks
    assert [check.evaluate(Result(200, body), scope()).ok for body in ('a" and "b', "a b")] == [True, False]
