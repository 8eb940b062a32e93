"""A read outlasts a passing fault. A write is never tried again."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from reelier_tui.replay.retries import pause_before, retry_after
from tests.support.web import Reply
from tests.support.world import step, write

OK = "assert: status == 200"


def in_turn(web, *statuses, wait="0"):
    """None drops the connection."""
    left = list(statuses)

    def answer(query):
        status = left.pop(0) if left else 200
        if status is None:
            raise ConnectionResetError
        return Reply({}, {"Retry-After": wait}, status)

    web.answers["/x"] = answer
    return {"url": f"{web.url}/x"}


@pytest.mark.parametrize(
    ("statuses", "flags", "code", "tries"),
    [
        ((429, 503), (), 0, 3),
        ((None,), (), 0, 2),
        ((502, 504, 502), (), 1, 3),
        ((502, 504, 502), ("--retries", 3), 0, 4),
        ((503,), ("--retries", 0), 1, 1),
        ((500,), (), 1, 1),
    ],
)
def test_a_read_gets_three_tries(world, web, statuses, flags, code, tries):
    world.skill(step("http.get", in_turn(web, *statuses), OK))
    ran = world.run(*flags)
    assert (ran.code, len(web.seen), ran.step(1).get("attempts", 1)) == (code, tries, tries)


@pytest.mark.parametrize(
    ("make", "check", "wait"), [(write, OK, "0"), (step, "assert: status == 429", "0"), (step, OK, "3600")]
)
def test_a_write_an_expected_status_and_a_long_wait_get_one(world, web, make, check, wait):
    world.skill(make("http.post" if make is write else "http.get", in_turn(web, 429, wait=wait), check))
    world.run("--allow-writes")
    assert len(web.seen) == 1


def test_in_a_loop_only_that_item_is_tried_again(world, web):
    world.skill(step("http.get", {"url": in_turn(web, 200, 503)["url"] + "?n={{n}}"}, "each: n in numbers", OK))
    assert world.run("--var", "numbers=[1, 2, 3]", "--jobs", 1).code == 0
    assert [seen.path[-1] for seen in web.seen] == list("1223")


def test_the_wait_is_the_one_asked_for():
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=30), usegmt=True)
    assert 20 < retry_after(soon) <= 30
    assert [retry_after(text) for text in ("2", "1.5", "soon", "-1", None, "Mon, 01 Jan 2001 00:00:00 GMT")] == [
        2,
        1.5,
        None,
        None,
        None,
        0,
    ]
    assert [retry_after(f"1 Jan {text}") for text in ("9" * 20 + " 00:00", "2020 00:00 +" + "9" * 20)] == [None, None]
    assert [pause_before(1, 2), pause_before(1, 61), pause_before(2, None), pause_before(20, None)] == [2, None, 1, 8]
