"""Which rows a compiled skill prints on another day, where the agent reported a part of what it read."""

import random

import pytest

from tests.compiler.questions.test_outputs import asked, job, printed
from tests.compiler.recordings import FRIDAY, call

NAMES = ["Amber falcon", "Brisk otter", "Calm heron", "Dusty lynx", "Eager newt", "Frosty wren"]


def records(*fields):
    return [{"id": 700 + at, "name": NAMES[at], **own} for at, own in enumerate(fields)]


def told(*indexes):
    return "\n".join(f"- {NAMES[at]}" for at in indexes)


def shown(skill, *bodies):
    (rows,) = printed(skill, *bodies).values()
    return [NAMES.index(row["name"]) for row in rows]


def settled(prompt, closing, *calls):
    skill, evidence = job(prompt, closing, *calls)
    assert not asked(skill, evidence)
    return skill


def sprints(*days):
    return [{"id": 40 + at, "title": f"S{at}", "starts_on": day and f"2026-01-{day}"} for at, day in enumerate(days)]


def test_rows_belong_to_the_item_that_is_picked_from_another_list():
    def tasks(*ids):
        return records(*({"sprint_id": one} for one in ids))

    calls = call("list_sprints", {}, sprints(12, 26, 19)), call("list_tasks", {}, tasks(40, 41, 42, 41, 40))
    skill = settled("Which tasks are in the newest sprint?", told(1, 3), *calls)
    assert shown(skill, sprints(11, 12, 28, None), tasks(42, 41, 43, 42)) == [0, 3]


@pytest.mark.parametrize("span", ["a fortnight", "14+ days", "a couple of weeks", "2wks", "14d"])
@pytest.mark.parametrize("pinned_that_day", [True, False])
def test_an_age_goes_with_a_flag_that_is_ruled_out(span, pinned_that_day):
    def pages(*own):
        space = {f"setting{n}": n for n in range(130)}
        old, new = f"{FRIDAY.year - 1}-05-01T10:00:00Z", f"{FRIDAY:%Y-%m-%d}T01:00:00Z"
        return records(
            *({"space": space, "is_pinned": pin, "updated_at": old if is_old else new} for is_old, pin in own)
        )

    today = pages((1, False), (0, False), (pinned_that_day, pinned_that_day), (1, False))
    skill = settled(f"Pages gone quiet for {span}, leaving out pinned ones", told(0, 3), call("list_pages", {}, today))
    assert shown(skill, pages((1, True), (1, False), (0, False))) == [1]


@pytest.mark.parametrize(
    ("prompt", "today", "later"),
    [
        ("The newest snapshot of every volume, excluding partial ones", (1, 4), [2]),
        ("For each volume, the snapshot with the largest size. Omit partial snapshots.", (2, 3), [1]),
    ],
)
def test_one_row_is_taken_from_each_call_of_a_loop(prompt, today, later):
    def snapshots(*own):
        return records(*({"partial": flag, "taken_at": f"2026-01-{day}", "size": size} for flag, day, size in own))

    rows = snapshots((True, 20, 90), (False, 15, 30), (False, 11, 50), (False, 12, 70), (False, 18, 20))
    volumes = [{"id": "vol-81aa"}, {"id": "vol-92bb"}]
    reads = (
        call("list_snapshots", {"volume_id": v["id"]}, own)
        for v, own in zip(volumes, (rows[:3], rows[3:]), strict=True)
    )
    skill = settled(prompt, told(*today), call("list_volumes", {}, volumes), *reads)
    rows = snapshots((True, 28, 99), (False, 13, 80), (False, 21, 10))
    assert shown(skill, volumes, rows, rows[:1]) == later


@pytest.mark.parametrize("seed", range(5))
def test_two_fields_of_a_row_are_compared(seed):
    def parts(*own):
        return records(*({"stock": stock, "minimum": minimum} for stock, minimum in own))

    today = call("list_parts", {}, parts((4, 9), (5, 2), (30, 40), (12, 12), (50, 20)))
    skill = settled("Parts whose stock has fallen below their minimum", told(0, 2), today)
    rng = random.Random(seed)
    later = [(rng.randrange(5), rng.randrange(5)) for _ in NAMES]
    assert shown(skill, parts(*later)) == [at for at, (stock, minimum) in enumerate(later) if stock < minimum]


def test_a_field_is_compared_with_the_last_element_of_a_list():
    def threads(*own):
        return records(*({"requester": who, "messages": [{"sender": one} for one in rest]} for who, *rest in own))

    today = threads(("kim", "desk", "kim"), ("lou", "lou", "desk"), ("max", "max"), ("ned", "desk"))
    skill = settled("Threads where the requester sent the latest message", told(0, 2), call("list_threads", {}, today))
    assert shown(skill, threads(("pam", "pam", "desk"), ("quin",), ("rae", "desk", "rae"), (None,))) == [2]


@pytest.mark.parametrize(
    ("prompt", "mark", "later"),
    [
        ("Grab the DENIED entries of the audit file", "DENIED", ["DENIED a", "b DENIED"]),
        ("Lines that begin with 'todo:' in the audit file", "todo:", ["TODO: c"]),
        ("Show what is tagged [slow] in the audit file", "[slow]", ["e [slow]"]),
    ],
)
def test_the_lines_with_a_word_of_the_request_are_shown(prompt, mark, later):
    lines = [f"{mark if at % 2 else 'fine'} {name}" for at, name in enumerate(NAMES)]
    skill = settled(prompt, "\n".join(lines[1::2]), call("read_file", {"path": "audit.txt"}, "\n".join(lines)))
    text = "DENIED a\nb DENIED\nnot denied\nUNDENIED\nTODO: c\nd todo: no\ne [slow]\nslow f\n"
    assert list(printed(skill, text).values()) == [later]
    assert list(printed(skill, "fine").values()) == [[]]


def test_a_test_that_fits_by_chance_comes_after_all_rows():
    today = records(*({"region": region} for region in ("east", "west", "east", "north", "west")))
    (question,) = asked(*job("Which hosts look odd, region aside?", told(0, 2), call("list_hosts", {}, today)))
    assert "wider than the request" in question.answers[0].label
    assert "east" in question.answers[1].label


@pytest.mark.parametrize(
    ("prompt", "order", "later"),
    [
        ("Rank the teams by score", (1, 2, 0), [2, 0, 1]),
        ("Teams, lowest score first", (0, 2, 1), [1, 0, 2]),
        ("List the teams with their score", (1, 2, 0), [0, 1, 2]),
    ],
)
def test_a_whole_list_is_sorted_if_the_request_says_so(prompt, order, later):
    def teams(*scores):
        return records(*({"score": score} for score in scores))

    skill = settled(prompt, told(*order), call("list_teams", {}, teams(3, 80, 9)))
    assert shown(skill, teams(20, 5, 100)) == later


def test_columns_that_only_resemble_what_was_said_are_left_out():
    site = "https://files.example.com/team/shared/docs/q1"
    own = {"owner": {"created": "2026-02-03T08:00:00Z"}, "edited": "2026-02-03", "locked": False, "locked_at": None}
    today = records(*({**own, "link": f"{site}/d{n}", "zip_url": f"{site}/d{n}/zip"} for n in range(2)))
    closing = "\n".join(f"{one['name']}, 2026-02-03, {one['link']}" for one in today)
    skill = settled("List the docs, and whether each is locked", closing, call("list_docs", {}, today))
    assert skill.outputs[0].fields == ("id", "name", "edited", "locked", "link")


@pytest.mark.parametrize(("prompt", "is_asserted"), [("Show the latest 3 charges", False), ("List all charges", True)])
def test_only_a_job_that_needs_all_asserts_that_no_page_follows(prompt, is_asserted):
    body = {"data": records({}, {}), "has_more": False}
    skill, _ = job(prompt, told(0, 1), call("list_charges", {"limit": 3}, body))
    assert any("has_more" in check.text for check in skill.steps[0].checks) is is_asserted
