import csv
import io
import random

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.language.filters.rows.find import ROWS

rows = ROWS.build(())
RECORDS = [{"a": "1", "b": "x y"}, {"a": "2", "b": ""}]
PSQL = " a |  b\n---+-----\n 1 | x y\n 2 |\n(2 rows)"
BOXED = "+---+-----+\n| a | b   |\n+---+-----+\n| 1 | x y |\n| 2 |     |\n+---+-----+"
MARKDOWN = "| a | b |\n|:--|--:|\n| 1 | x y |\n| 2 | |"
TABLES = ["a,b\n1,x y\n2,", "a;b\r\n1;x y\r\n2;", "a\tb\n1\tx y\n2\t", PSQL, BOXED, MARKDOWN, repr(RECORDS)]


@pytest.mark.parametrize("around", ["{}", "\ufeff{}\n", "Well, here:\n\n{}\n\nDone, thanks.", "See:\n```\n{}\n```\nOk"])
@pytest.mark.parametrize("table", TABLES)
def test_every_kind_of_table(table, around):
    assert rows(around.format(table)) == RECORDS


@pytest.mark.parametrize("text", ["[]", [], "a,b\n", "| a |\n|---|", " a | b\n---+---\n(0 rows)", "Rows:\n[]"])
def test_no_rows(text):
    assert rows(text) == []


@pytest.mark.parametrize(
    "text",
    [
        *("", "Error: relation does not exist", "Sorry, no data", "Hello, world", "No, sorry.\nPlease, retry."),
        *("Query failed,try again", "Total 1,234 rows", "a,b\n1,2\n\n(5 rows)", "a,b c.\nx,1\ny,2"),
        *("a,b\n1", "a,a\n1,2", 'a,b\n1,"x', "a,b\n1,2\n\n3,4", "a,b;c\n1,2;3", "1,2\n3,4", "```\na,b\n1,2"),
        *(PSQL.rpartition("\n")[0], BOXED.rpartition("\n")[0], MARKDOWN[:-6], f"{MARKDOWN}\n\n{MARKDOWN}"),
        *(f"{MARKDOWN}\n... 40 more rows", f"{MARKDOWN}\n\nShowing 2 of 42", "bad array: []", '{"error": "x"}'),
        *("Error: [{'msg': 'x'}]", "[{'a': open('x')}]", "[{'a': 1}, ...]", "[{'a': 1, 'a': 2}]", "[{**a}]", 5),
    ],
)
def test_what_is_no_whole_table_fails(text):
    with pytest.raises(ReelierError):
        rows(text)


def test_python_literals():
    key = "12345678-1234-5678-1234-567812345678"
    text = (
        "[{'n': Decimal('1.50'), 'f': -2.5, 'at': datetime.datetime(2026, 1, 2, 3, 4, tzinfo=datetime.timezone.utc), "
        f"'day': datetime.date(2026, 1, 2), 'id': UUID('{key}'), 'é': (None, True, -1, 0.25)}}]"
    )
    assert rows(text) == [
        {
            "n": 1.5,
            "f": -2.5,
            "at": "2026-01-02T03:04:00+00:00",
            "day": "2026-01-02",
            "id": key,
            "é": [None, True, -1, 0.25],
        }
    ]
    for end in range(len(text)):
        with pytest.raises(ReelierError):
            rows(text[:end])


def test_written_records_come_back():
    rng = random.Random(2)
    for _ in range(300):
        pieces = [*"ab1 ,;\"'\n|[]{}é", "[{", ": "]
        records = [{k: "".join(rng.choices(pieces, k=rng.randint(0, 5))) for k in "abc"} for _ in range(3)]
        text = io.StringIO()
        csv.writer(text).writerows(["abc", *(record.values() for record in records)])
        assert rows(text.getvalue()) == rows(repr(records)) == records
