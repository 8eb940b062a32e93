from datetime import timedelta

import pytest

from reelier_tui.compiler.questions.answers import apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from reelier_tui.skill.result import Result
from tests.compiler.recordings import FRIDAY, accepted, call, compiled, get, questions, sent


def tickets(*numbers, **states):
    return {"tickets": [{"number": n, "state": states.get(f"n{n}", "open")} for n in numbers]}


def opened(*numbers):
    return [call("get_ticket", {"number": n}, {"number": n, "build": f"bld_{n}x9"}) for n in numbers]


@pytest.mark.parametrize("tomorrow", [(), (8,), (9, 8, 7, 6)])
def test_one_tool_over_a_list_becomes_each(tomorrow):
    skill = accepted("Read the tickets", call("list_tickets", {}, tickets(1, 2, 3)), *opened(1, 2, 3))
    assert sent(skill, tickets(*tomorrow))[1:] == [{"number": n} for n in tomorrow]


def test_each_keeps_to_the_items_that_were_chosen():
    today = tickets(11, 12, 13, 14, n12="blocked", n14="blocked")
    skill = accepted("Read the blocked tickets", call("list_tickets", {}, today), *opened(12, 14))
    assert sent(skill, tickets(20, 21, n21="blocked"))[1:] == [{"number": 21}]


def test_each_keeps_to_the_first_few():
    skill = accepted("Read the top 2", call("list_tickets", {}, tickets(11, 12, 13)), *opened(11, 12))
    assert sent(skill, tickets(5, 6, 7, 8))[1:] == [{"number": 5}, {"number": 6}]


def test_a_list_of_one_becomes_each_when_the_prompt_says_every():
    skill = accepted("Read every ticket", call("list_tickets", {}, tickets(11)), *opened(11))
    assert len(sent(skill, tickets(5, 6))) == 3


def test_two_items_asked_for_by_name_are_no_loop():
    teams = [{"id": 701, "name": "Web"}, {"id": 702, "name": "Mobile"}]
    asked = [call("get_team", {"id": team["id"]}) for team in teams]
    skill = accepted("Compare Web and Mobile", call("list_teams", {}, teams), *asked)
    assert sent(skill, [{"id": 1, "name": "Ops"}, *reversed(teams)])[1:] == [{"id": 701}, {"id": 702}]


def test_a_loop_over_what_a_loop_gave():
    first, second = opened(11, 12)
    builds = [call("get_build", {"id": f"bld_{n}x9"}) for n in (11, 12)]
    skill = accepted("Check the builds", call("list_tickets", {}, tickets(11, 12)), first, builds[0], second, builds[1])
    made = sent(skill, tickets(5, 6, 7), *({"number": 0, "build": name} for name in "abc"))
    assert made[4:] == [{"id": "a"}, {"id": "b"}, {"id": "c"}]


def test_a_loop_over_a_text_into_urls():
    listing = get("https://x.test/jobs", "Jobs:\n- job 4411: done\n- job 4412: done")
    skill = accepted("Check them", listing, get("https://x.test/jobs/4411/log"), get("https://x.test/jobs/4412/log"))
    assert sent(skill, "Jobs:\n- job 9: new")[1:] == [{"url": "https://x.test/jobs/9/log"}]


def test_turning_a_loop_down_keeps_its_items():
    skill, evidence, *_ = compiled("Read them", call("list_tickets", {}, tickets(11, 12)), *opened(11, 12))
    [loop] = open_questions(skill, evidence)
    kept = apply_answer(skill, loop, loop.answers[-1])
    assert (open_questions(kept, evidence), sent(kept)[1:]) == ([], [{"number": 11}, {"number": 12}])


def test_a_list_passed_whole_is_bound_whole():
    skill = accepted(
        "Sum up", call("list_tickets", {}, tickets(11, 12)), call("get_stats", {"ticket_numbers": [11, 12]})
    )
    assert sent(skill, tickets(1, 2, 3))[1] == {"ticket_numbers": [1, 2, 3]}


def test_a_list_joined_by_commas_is_bound_whole():
    skill = accepted("Sum up", call("list_tickets", {}, tickets(11, 12)), get("https://x.test/stats?ids=11,12&a=1"))
    assert sent(skill, tickets(1, 2, 3))[1] == {"url": "https://x.test/stats?ids=1%2C2%2C3&a=1"}


def test_one_item_taken_by_name_is_no_loop_though_the_prompt_says_each():
    teams = [{"id": "t-701", "name": "Web"}, {"id": "t-702", "name": "Platform"}]
    calls = call("list_teams", {}, teams), call("get_sprint", {"team_id": "t-702"})
    assert [question.kind for question in questions("Check each ticket of Platform", *calls)] == ["origin"]


def polls(*bodies, **args):
    return [call("get_status", args, body, at=FRIDAY + timedelta(seconds=10 * n)) for n, body in enumerate(bodies)]


@pytest.mark.parametrize(
    ("bodies", "check"),
    [
        (
            [{"pct": 5, "state": "queued"}, {"pct": 50, "state": "busy"}, {"pct": 100, "state": "live"}],
            'json.state == "live"',
        ),
        (["Deploy 7 is pending", "Deploy 7 is pending", "Deploy 7 is ready"], r"body matches /\bready\b/"),
        ([Result(404, "no"), Result(404, "no"), Result(200, "[]")], "json is array"),
    ],
)
def test_polling_becomes_a_wait(bodies, check):
    calls = polls(*bodies) if not isinstance(bodies[0], Result) else [get("https://x.test/a", body) for body in bodies]
    [step] = accepted("Wait for it", *calls).steps
    assert step.until
    assert check in [one.text for one in step.checks]


def test_a_wait_for_a_version_follows_the_step_that_gave_it():
    release = call("get_release", {}, {"sha": "8d6c3ca92c"})
    skill = accepted("Check the deploy", release, *polls({"version": "11aa22bb33"}, {"version": "8d6c3ca92c"}))
    assert skill.step(2).until == (120, 10)
    assert len(sent(skill, {"sha": "ffee001122"}, {"version": "ffee001122"})) == 2
    with pytest.raises(AssertionError):
        sent(skill, {"sha": "ffee001122"}, {"version": "8d6c3ca92c"})


def test_a_read_whose_numbers_merely_moved_is_no_wait():
    assert questions("Load?", *polls({"load": 1}, {"load": 2})) == []


@pytest.mark.parametrize(("ages", "days"), [((90, 40, 12, 3), 30), ((25, 20, 9, 3), 14), ((5, 4, 3, 2), None)])
def test_a_usual_age_is_offered_and_never_taken_unasked(ages, days):
    issues = [{"number": 101 + n, "updated_at": f"{FRIDAY - timedelta(age):%Y-%m-%d}"} for n, age in enumerate(ages)]
    closes = [call("update_issue", {"number": n, "state": "closed"}) for n in (101, 102)]
    [question] = [one for one in questions("", call("list_issues", {}, issues), *closes) if one.kind == "each"]
    guesses = [answer.label.partition(": ")[2] for answer in question.answers if "guess" in answer.label]
    wanted = f"every item whose updated_at is before {{{{today-{days}d}}}} (the number of days is a guess)"
    assert (guesses, question.suggestion) == ([wanted] if days else [], None)
    assert "guess" not in question.answers[0].label
