"""What an answer would do. The answers are written out here, so that these tests hold for any kind of question."""

import pytest

from reelier_tui.base.values import MISSING
from reelier_tui.compiler.analysis.literals import Use
from reelier_tui.compiler.questions.model import Answer, Argument, Bullet, NewInput, NewOutput, Question
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review

ROWS = {"rows": [{"plan": "pro", "n": 4}, {"plan": "team", "n": 0}]}
LATER = {"rows": [{"plan": "solo", "n": 0}]}
BIND = Bullet(1, "bind", "rows = json.rows")
RECORDED, LATEST = "On the recording", "Now, on the latest run"


@pytest.fixture
def previewed(world):
    """Previews an answer to a skill that was recorded on ROWS, and has since run on `later`."""
    calls = [("get_data", {}, ROWS), ("get_echo", {"text": "first"}, {"ok": 1}), ("get_echo", {"text": "next"}, [7])]
    world.cli("from-session", world.transcript(*calls), "--name", "job")

    def preview(later=LATER, **edit):
        if later:
            world.answers(get_data=later, get_echo={"ok": 1})
            world.run("--up-to", 2)
        previews = Review(find_skill(Project(world.project), "job")).previews("2026-05-20")
        question, answer = Question("q", 2, "origin", "?", (Use(2, ("text",), 0, 5),)), Answer("a", "typed", **edit)
        found = previews.consequences(question, answer, everywhere=True)
        shown = {title: [(one.summary, *one.details) for one in some] for title, some in found.items()}
        return previews.summary(question, answer), shown

    return preview


def test_a_date_is_shown_as_of_the_recording_and_as_of_now(previewed):
    now, shown = previewed(fills=("{{today-1d}}",))
    assert (now, shown) == ("2026-05-19", {RECORDED: [("2026-03-10",)], LATEST: [("2026-05-19",)]})


def test_a_text_is_shown_with_its_table(previewed):
    _, shown = previewed(
        arguments=(Argument(2, ("text",), "{{rows[*].n|sum}} in all\n\n{{rows|table}}"),), bullets=(BIND,)
    )
    assert {"4 in all", "| pro | 4 |", "| team | 0 |"} < set(shown[RECORDED][0])
    assert {"0 in all", "| solo | 0 |"} < set(shown[LATEST][0])


def test_a_condition_is_shown_with_the_value_that_decides_it(previewed):
    now, shown = previewed(bullets=(BIND, Bullet(2, "when", "rows.0.n > 0")))
    assert shown == {
        RECORDED: [("true, so the step runs", "rows.0.n is 4")],
        LATEST: [("false, so the step is skipped", "rows.0.n is 0")],
    }
    assert now == "false, so the step is skipped"


def test_a_filtered_loop_is_shown_as_its_calls(previewed):
    loop = Bullet(2, "each", "row in rows[?@.n > 0]")
    _, shown = previewed(fills=("{{row.plan}}",), bullets=(BIND, loop), drops=(3,))
    assert shown == {RECORDED: [('1 call: ["pro"]', 'row.plan = "pro"')], LATEST: [("0 calls",)]}


def test_an_output_is_shown_as_rows_and_an_assertion_as_holding_or_not(previewed):
    check = Bullet(1, "assert", "json.rows length > 1")
    _, shown = previewed(bullets=(BIND, check), outputs=(NewOutput("rows", ("plan",)),))
    assert shown[RECORDED] == [("holds",), ("2 rows", "| plan |", "| pro |", "| team |")]
    assert shown[LATEST] == [("fails, with an array of 1 item",), ("1 row", "| plan |", "| solo |")]


@pytest.mark.parametrize(
    ("edit", "now"),
    [
        ({"fills": ("{{n}}",), "bullets": (Bullet(1, "bind", "n = json.rows.1.n"),)}, "nothing: nothing at that path"),
        ({"fills": ("{{who}}",), "inputs": (NewInput("who", MISSING),)}, "asked for at each run"),
        ({"fills": ("{{last_success}}",)}, "the start of the last passing run"),
        ({"fills": ("{{env.HOME}}",)}, "[redacted]"),
        ({"bullets": (Bullet(2, "keep", "text"),)}, ""),
    ],
)
def test_a_value_that_cannot_be_shown_says_why(previewed, edit, now):
    assert previewed(**edit)[0] == now


def test_with_no_run_there_is_only_the_recording(previewed):
    assert previewed(None, fills=("{{rows.0.plan}}",), bullets=(BIND,)) == ("pro", {RECORDED: [("pro",)]})


def test_pages_are_counted_over_the_steps_that_they_fold(world):
    pages = [("get_items", {"page": n}, {"items": items}) for n, items in ((1, ["a", "b"]), (2, ["c"]))]
    world.cli("from-session", world.transcript(*pages), "--name", "job")
    bullets, paged = (Bullet(1, "pages", "page from 1"),), (Argument(1, ("page",), "{{page|json}}"),)
    answer = Answer("a", "pages", bullets=bullets, arguments=paged, drops=(2,))
    previews = Review(find_skill(Project(world.project), "job")).previews(None)
    assert previews.summary(Question("q", 1, "pages", "?"), answer) == "2 pages, 3 items"


def test_the_items_of_a_recording_are_chosen_by_the_date_of_the_recording(world):
    rows = {"rows": [{"id": 1, "seen": "2026-01-05"}, {"id": 2, "seen": "2026-03-09"}]}
    world.cli("from-session", world.transcript(("get_data", {}, rows), ("get_echo", {"id": 1}, {})), "--name", "job")
    each = Bullet(2, "each", "row in rows[?@.seen < {{today-30d}}]")
    answer = Answer("a", "each", bullets=(BIND, each), arguments=(Argument(2, ("id",), "{{row.id|json}}"),))
    previews = Review(find_skill(Project(world.project), "job")).previews("2026-05-20")
    assert previews.summary(Question("q", 2, "each", "?"), answer).startswith("1 call")
