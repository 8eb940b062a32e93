import random

import pytest
from markdown_it import MarkdownIt

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.language.filters.markdown import LINES, TABLE
from reelier_tui.skill.language.filters.rows.find import ROWS

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~&$#-+=!.: \n\ta1", "___", "---", "1. ", "<b>", "&amp;", "[a](b)", "http://x.test", "    "]


def texts(seed, count):
    rng = random.Random(seed)
    made = ("".join(rng.choices(PIECES, k=rng.randint(1, 6))) for _ in range(count))
    return [text for text in made if text.strip()]


def parsed(text):
    tokens = PARSER.parse(text)
    inline = [token.children for token in tokens if token.type == "inline"]
    marks = [child.type for children in inline for child in children if child.type != "text"]
    return [token.type for token in tokens] + marks, ["".join(c.content for c in children) for children in inline]


def test_ordinary_values_stay_readable():
    items = [
        {"plan": "pro_plan", "a": {"day": "2026-03-01"}, "n": "19.50"},
        {"plan": "a-b", "a": {"day": None}, "n": -2},
    ]
    assert TABLE.build(("Plan = plan", "a.day", "n"))(items) == (
        "| Plan | a.day | n |\n|---|---|---|\n| pro_plan | 2026-03-01 | 19.50 |\n| a-b |  | -2 |"
    )
    assert LINES.build(())(["19.50", -2, "#12", "Hi!"]) == "19.50\n-2\n#12\nHi!"
    assert LINES.build((r"{{{.}}}\n`{}`",))(["a*"]) == "{a\\*}\n`a*`"
    assert LINES.build(())(["https://x.test"]) == "https\\://x.test"


def test_an_empty_list():
    assert [TABLE.build(("a",))([]), TABLE.build(())([]), LINES.build(())([])] == ["| a |\n|---|", "", ""]


def test_errors_name_the_item():
    for apply in TABLE.build(("a",)), LINES.build(("{a}",)), TABLE.build(()):
        with pytest.raises(ReelierError, match="item 2"):
            apply([{"a": 1}, 2])
    with pytest.raises(ReelierError, match="lone"):
        LINES.build(("{a",))


def test_cells_stay_text_and_can_be_read_back():
    values = texts(1, 500)
    plain = [" ".join(value.split()) for value in values]
    table = TABLE.build(())([{"a": value, "b": "x"} for value in values])
    kinds, cells = parsed(table)
    assert kinds == parsed(TABLE.build(())([{"a": "x", "b": "x"}] * len(values)))[0]
    assert cells[2::2] == plain
    assert [row["a"] for row in ROWS.build(())(table)] == plain


@pytest.mark.parametrize("template", ["{}", "* {}", "1. {}: {}", "## {}", "> {}{}", "[{}]({})", "[x]{}", "{}[x](y)"])
def test_lines_stay_text(template):
    apply = LINES.build((template,))
    kinds, plain = parsed(apply(["Z", "Z"]))
    for value in texts(template, 200):
        expected = [text.replace("Z", " ".join(value.split())) for text in plain]
        assert parsed(apply([value, value])) == (kinds, expected), value
