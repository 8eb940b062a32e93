"""Outputs in the formats that other programs read."""

import csv
import io
import json

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reelier_tui.skill.parse import parse_skill
from reelier_tui.workspace.outputs import formatted
from tests.support.world import skill_text, step

SKILL = parse_skill(skill_text("job", step("get_data", {}, "bind: rows = json"), after="\n## Output\n\n- rows\n"))
TEXTS = st.text("ab1 =+-@|\\`*_[]()<>!#&;\"',\t\r\n\x1b＝", max_size=12)
CELLS = TEXTS | st.integers() | st.none() | st.lists(TEXTS, max_size=2)
ROWS = st.lists(st.fixed_dictionaries({"key": CELLS, "=odd|name": CELLS}), min_size=1, max_size=3)


@given(ROWS)
def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(rows):
    head, *lines = table = list(csv.reader(io.StringIO(formatted({"rows": rows}, SKILL, "csv"), newline="")))
    assert [len(line) for line in table] == [2] * (len(rows) + 1)
    for cell in (cell for line in table for cell in line):
        assert not cell.lstrip().startswith(tuple("=+-@＝")) or cell[1:].isdigit()
    for row, line in zip(rows, lines, strict=True):
        assert type(row["key"]) is not int or line[head.index("key")] == str(row["key"])


@given(ROWS)
def test_markdown_is_one_table_of_plain_text(rows):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(formatted({"rows": rows}, SKILL, "md"))
    assert sum(token.type == "td_open" for token in tokens) == 2 * len(rows)
    assert {child.type for token in tokens for child in token.children or ()} == {"text"}


@given(ROWS)
def test_json_gives_the_values_back(rows):
    assert json.loads(formatted({"rows": rows}, SKILL, "json")) == {"rows": rows}
