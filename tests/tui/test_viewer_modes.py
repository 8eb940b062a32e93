"""The viewer's modes and its search, without a screen."""

import json
import random
import re
from itertools import pairwise

import pytest

from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.result import Media, Result
from reelier_tui.tui.viewer.borders import sparkline
from reelier_tui.tui.viewer.document import Document
from reelier_tui.tui.viewer.parts import roots_of
from reelier_tui.tui.viewer.raw import wrapped
from reelier_tui.tui.viewer.search import Matches
from reelier_tui.tui.widgets.lines import cells, fit, plain

WORDS = ["pear", "fig", "İz", "日本語", "two\nlines", 'see {"in": ["fig"]}', '{"all": 1}', "", "a\tb", "]", "\x1b[2J"]
TICKETS = {
    "total": 3,
    "data": {"tickets": [{"key": "B", "n": 10, "who": {"name": "zed"}}, {"key": "a", "n": 9}, {"key": "C", "n": None}]},
}


def document(result, width=80):
    result = result if isinstance(result, Result) else Result(body=json.dumps(result))
    return Document(roots_of(result), result, (width, 20))


def rows(shown, width=80):
    return [plain(fit(shown.mode.draw(row, width, False), width)).rstrip() for row in range(shown.mode.count)]


def any_value(rng, depth=0):
    if depth < 2 or (depth < 4 and rng.random() < 0.5):
        items = [any_value(rng, depth + 1) for _ in range(rng.randrange(not depth, 5))]
        return items if rng.random() < 0.5 else {rng.choice(WORDS) + str(n): item for n, item in enumerate(items)}
    return rng.choice([*WORDS, 7, 1.5, True, None])


@pytest.mark.parametrize("seed", range(40))
def test_any_result_keeps_its_cursor_and_its_matches_in_every_mode(seed):
    rng = random.Random(seed)
    shown = document(any_value(rng), width=200)
    for _ in range(30):
        shown.row = rng.randrange(shown.mode.count)
        act = rng.randrange(5)
        if act == 0:
            shown.switch(rng.choice(shown.names))
        elif act == 1 and shown.mode.name == "Tree":
            shown.row = shown.tree.fold_all(shown.row, folded=rng.random() < 0.5)
        elif act == 2:
            shown.search("FIG", None)
            for _ in range(shown.matches.total):
                shown.next_match(rng.choice((1, -1)))
                assert "fig" in rows(shown, 200)[shown.row]
            shown.search("", None)
        else:
            shown.sideways(rng.choice((1, -1)))
        assert len(rows(shown)) > shown.row
        if node := shown.node:
            shown.row = shown.mode.go_to(node)
            assert shown.node.path == node.path


def test_a_search_counts_what_is_folded_and_leaves_no_trail():
    shown = document({"rows": [{"id": n, "tag": "Fig" if n % 100 == 7 else "x"} for n in range(300)], "end": "fig"})
    before = rows(shown)
    shown.search("fig", None)
    seen = []
    for by in (1, 1, 1, -1):
        seen.append((shown.found, shown.path))
        shown.next_match(by)
    assert seen == [(f"{n + 1} of 4", f"json.rows.{n}07.tag".replace(".00", ".")) for n in range(3)] + [
        ("4 of 4", "json.end")
    ]
    shown.next_match(1)
    assert rows(shown) == before


def test_a_match_deep_in_a_long_text_is_brought_into_view():
    shown = document([{"text": "word " * 500 + "needle" + " word" * 500}])
    shown.search("needle", None)
    for name in shown.names:
        shown.switch(name)
        assert (shown.found, "needle" in rows(shown)[shown.row]) == ("1 of 1", True)


@pytest.mark.parametrize("seed", range(30))
def test_matches_are_those_of_a_plain_scan_in_both_directions(seed):
    rng = random.Random(seed)
    text, sought = ("".join(rng.choices("aab", k=k)) for k in (60, rng.randint(1, 3)))
    expected = list(enumerate((found.start() for found in re.finditer(sought, text)), 1))
    matches, seen = Matches(text, sought, 0), []
    for by in [1] * len(expected) + [-1] * len(expected):
        seen.append((matches.number, matches.at))
        matches.step(by)
    assert seen == expected + expected[:1] + expected[:0:-1]


def test_a_table_finds_the_list_in_a_wrapper_and_sorts_it_with_blanks_last():
    shown = document(TICKETS)
    shown.switch("Table")
    assert plain(shown.mode.header(80)).split() == ["#", "key", "n", "who"]
    orders = []
    for by in (0, 1, 0, 0):
        shown.sideways(by)
        shown.sort()
        orders.append("".join(row.split()[1] for row in rows(shown)))
    assert orders == ["aBC", "aBC", "BaC", "BaC"]
    assert (shown.path, json.loads(shown.as_json())) == ("json.data.tickets.0.n", TICKETS["data"]["tickets"][0])


def test_a_table_is_of_the_list_under_the_cursor_and_scrolls_sideways():
    shown = document({"long": [{"a": 1}] * 9, "wide": [{f"column{n}": f"cell{n}" for n in range(40)}]})
    shown.search("cell0", None)
    shown.search("", None)
    shown.switch("Table")
    while shown.sideways(1):
        pass
    assert (shown.path, rows(shown)[0].split()[-1]) == ("json.wide.0.column39", "cell39")


def test_what_the_table_lacks_is_found_in_the_tree():
    shown = document(TICKETS)
    shown.switch("Table")
    shown.search("total", None)
    assert (shown.mode.name, shown.path) == ("Tree", "json.total")
    shown.search("zed", None)
    assert (shown.mode.name, shown.path) == ("Table", "json.data.tickets.0.who")


@pytest.mark.parametrize(
    ("result", "texts"),
    [
        (Result(200, "plain words\n\nsecond"), ["plain words", "second", "200"]),
        (Result(body='Found: {"a": [1234]}'), ["Found:", "1234"]),
        (Result(body='{"id": 11}\n{"id": 22}'), ["11", "22"]),
        (Result(body='{"price": 1.10}', headers={"etag": "abc", "x.odd": "kept"}), ["1.10", "abc", "kept"]),
        (Result(body="words", structured={"more": "data"}), ["words", "data"]),
        (Result(body="", resources=[{"uri": "a://b"}], links=[{"uri": "c://d"}]), ["a://b", "c://d"]),
        (Result(excerpt="the first part"), ["agent kept it", "the first part"]),
        (Result(200, "", excerpt="1 image block"), ["1 image block"]),
        (Result(200, "\ufffdPNG", headers={"content-type": "image/png"}), ["Only a live call"]),
        (Result(200), ["The result was not kept."]),
        (Result(200, ""), ["It is empty."]),
        (Result(body="null"), ["null"]),
    ],
)
def test_every_part_of_a_result_is_visible(result, texts):
    shown = document(result)
    for name in ("Tree", "Raw"):
        shown.switch(name)
        assert [text for text in texts if text not in "\n".join(rows(shown))] == []


@pytest.mark.parametrize("count", [300, 120_000])
def test_wrapping_loses_no_character_and_overruns_no_row(count):
    text = "".join(random.Random(count).choices([*WORDS[:5], " ", " ", "x" * 30], k=count)) + "\n"
    starts, _ = wrapped(text, 37)
    assert (starts[0], starts[-1], starts) == (0, len(text), sorted(set(starts)))
    assert max(cells(text[a:b].rstrip("\n")) for a, b in pairwise(starts[:3000])) <= 37


def test_a_course_has_a_bar_a_run_and_its_range():
    assert sparkline([5, 90, None, 115, 140], 4) == "▁·▅█ 90…140"
    assert (sparkline([3, 3], 9), sparkline([None, 3], 9)) == ("▄▄ always 3", "")


def test_a_file_that_holds_a_secret_is_left_out_and_none_is_stored():
    clean, telling = Media("image/png", b"\x89PNG"), Media("image/svg+xml", b"<text>s3cret-0123456789</text>")
    shown = document(Redactor(["s3cret-0123456789"]).result(Result(200, "", media=(telling, clean))))
    assert (shown.pictures.media, shown.result.to_json()) == ((clean,), {"status": 200, "body": ""})


def test_a_column_of_objects_sorts_by_what_it_shows():
    shown = document([{"who": {"name": name}} for name in ("zed", "Bo", "ana")])
    shown.switch("Table")
    shown.sort()
    assert [row.split()[0] for row in rows(shown)] == ["2", "1", "0"]


def test_a_wider_table_brings_back_its_first_columns():
    shown = document([{key: key * 20 for key in "abcde"}])
    shown.switch("Table")
    while shown.sideways(1):
        pass
    assert "aaa" not in rows(shown, 60)[0]
    assert "aaa" in rows(shown, 200)[0]


def test_a_records_title_is_in_view_whether_it_is_open_or_folded():
    user = {f"u{n}": n for n in range(23)}
    issue = {"id": 25, "url": "http://" + "x" * 60, "user": user, "title": "Broken"} | dict.fromkeys("abcdef")
    assert 'title: "Broken"' in rows(document(issue))[4]
    assert any("▹ 1  title: Broken, id: 25" in row for row in rows(document([issue, issue])))
