from dataclasses import replace
from xml.etree import ElementTree

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reelier_tui.base.text import one_line
from reelier_tui.receipts.export import junit, markdown
from reelier_tui.receipts.record import Write
from tests.receipts.examples import ABORTED, FAILED, LOOPED, MARKUP, PARTIAL, PASSED, START, TOKEN, looped, titled


def totals(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_junit_counts_what_it_holds():
    root = ElementTree.fromstring(junit([PASSED, FAILED, ABORTED]))
    assert [totals(element) for element in (root, *root)] == [[7, 1, 1, 1], [2, 0, 0, 0], [4, 1, 0, 1], [1, 0, 1, 0]]


def test_junit_says_where_and_why_a_step_failed():
    _, unchecked, failed, skipped = ElementTree.fromstring(junit([FAILED])).iter("testcase")
    assert failed.attrib == {
        "name": "Step 3: Search its tickets",
        "classname": "triage",
        "time": "0.011",
        "file": FAILED.path,
        "line": "31",
    }
    assert failed.find("failure").get("message") == FAILED.steps[2].failures[0]
    assert skipped.find("skipped").get("message") == FAILED.steps[3].reason
    assert unchecked.findtext("system-out") == "unchecked: the step has no assertions\nthe write was sent"


def test_a_run_whose_steps_were_all_skipped_is_not_green():
    root = ElementTree.fromstring(junit([replace(ABORTED, steps=FAILED.steps[3:], reason="no step ran")]))
    assert root.find(".//error").get("message") == "no step ran"


@given(st.text(st.characters(exclude_categories=())))
@example("]]>\x00\x1b[31m\ufffe\ud800<&")
def test_junit_is_well_formed_whatever_the_text(text):
    record = replace(titled(text), skill=text, path=text, notes=(text,))
    assert totals(ElementTree.fromstring(junit([record]).encode())) == [1, 0, 0, 0]


def test_markdown_summary():
    assert markdown([replace(FAILED, as_of=START)]).splitlines() == [
        "### ✗ triage: failed",
        "",
        "1 passed, 1 failed, 1 unchecked, 1 skipped · 19 ms, 0 tokens (recorded run: 1 min 34 s, 11,820 tokens)",
        "",
        "- `Dates were filled as of 2026-03-09T09:00:00Z, not from the clock.`",
        "",
        "| | Step | Tool | Outcome | Time | Notes |",
        "|--:|---|---|---|--:|---|",
        "| 1 | Find the team | `list_teams` | ✓ passed | 4 ms |  |",
        "| 2 | Leave a note | `add_note` | • unchecked | 3 ms | the write was sent |",
        "| 3 | Search its tickets | `search_tickets` | ✗ failed | 11 ms | "
        '`json.total is number, got "PRIVATE-total"` |',
        "| 4 | Open the first | `get_ticket` | ○ skipped |  | PRIVATE reason |",
    ]


@given(st.text("ab `|\\*_[]()<>#!&;:.@-\n", min_size=1).filter(str.strip))
@example(MARKUP)
def test_a_title_stays_text_in_its_own_cell(title):
    tokens = MarkdownIt().enable("table").parse(markdown([titled(title)]))
    cells = [tokens[index + 1].children for index, token in enumerate(tokens) if token.type == "td_open"]
    (shown,) = cells[1]
    assert shown.type in ("text", "code_inline")
    assert shown.content == one_line(title, 500)
    assert cells[2][0].content == "list_teams"


def test_exports_hold_no_secret():
    records = [titled(TOKEN), looped(None, label=TOKEN)]
    assert TOKEN not in junit(records) + markdown(records)


def test_junit_has_the_pages_and_each_item_of_a_looped_write():
    root = ElementTree.fromstring(junit([LOOPED]))
    paged, written, _ = root.iter("testcase")
    assert totals(root) == [3, 0, 0, 1]
    assert paged.findtext("system-out") == "7 pages"
    assert written.findtext("system-out").splitlines()[-3:] == [
        'may have happened: t.id = PRIVATE-3 {"id": "PRIVATE-3"}',
        'not sent: t.id = PRIVATE-4 {"id": "PRIVATE-4"}',
        'not sent: t.id = PRIVATE-5 {"id": "PRIVATE-5"}',
    ]


def test_a_partial_run_is_marked():
    whole, partial = ElementTree.fromstring(junit([PASSED, PARTIAL]))
    assert whole.find("properties") is None
    assert partial.find("properties/property").attrib == {"name": "partial", "value": "true"}
    summary = markdown([PARTIAL])
    assert summary.startswith("### ✓ triage: passed (partial run)\n")
    assert "step 2 alone, with the binds of run 11" in summary


def test_a_long_loop_is_cut_in_the_summary_but_never_its_write_in_doubt():
    summary = markdown([looped(*[Write.SENT] * 3000, Write.MAY_HAVE_HAPPENED, *[None] * 1999)])
    assert '| 3001 | `t.id = PRIVATE-3001` | ! may have happened | `{"id": "PRIVATE-3001"}` |' in summary
    assert summary.count("→ sent") == summary.count("○ not sent") == 50
    assert "2,950 more sent, 1,949 more not sent" in summary


def test_an_item_stays_text_in_its_own_cell():
    tokens = MarkdownIt().enable("table").parse(markdown([looped(None, label=MARKUP + "\n# x")]))
    cells = [tokens[index + 1].children for index, token in enumerate(tokens) if token.type == "td_open"]
    assert [[part.type for part in cell] for cell in cells[-4:]] == [["text"], ["code_inline"]] * 2
    assert MARKUP in cells[-3][0].content
