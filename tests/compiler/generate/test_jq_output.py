"""Responses that a recorded command piped through jq."""

import json
import random

import pytest

from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.compiler.generate.jq_output import with_printed
from reelier_tui.skill.checks import read_bind
from reelier_tui.skill.language.filters.jq import JQ
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Jq
from tests.compiler.recordings import accepted, call, compiled, get, left_open, result, reviewed, sent

API = "https://shop.example/api"


def piped(url, program, text, raw=True, cut="", kept=True):
    return get(url, Result(excerpt=text), jq=Jq(program, raw, tuple(cut.split()), kept))


def urls(skill, *bodies):
    return [args["url"].removeprefix(API) for args in sent(skill, *bodies)]


def output(skill, body):
    bound = {bind.name: bind.value(result(body), EMPTY_SCOPE) for bind in skill.steps[-1].binds}
    return bound[skill.outputs[-1].source.name]


@pytest.mark.parametrize(
    ("program", "is_series"),
    [
        (".latest.id", False),
        (".[0] | {id, name}", False),
        ("[.[] | select(.a > 1) | {id, tags: [.tags[].name]}]", False),
        ('.items | map(select(.a | test("x")) | .tags[]) | length', False),
        ("{total, names: [.items[].name]}", False),
        ('"\\(.a), \\(.b)"', False),
        (".[].id", True),
        (".items[]? | [.a, .b] | @tsv", True),
        (".[0].tags[]", True),
        (".name, .id", True),
        ("sort_by(.at)[:3][] | .id", True),
        (".. | numbers", True),
        (".next // empty", True),
    ],
)
def test_the_program_says_whether_one_output_is_a_list_of_one(program, is_series):
    assert with_printed(piped(API, program, "1\n")).result.printed.is_series is is_series


@pytest.mark.parametrize("seed", range(4))
def test_the_path_gives_from_the_response_what_it_gives_from_the_printed_text(seed):
    chance = random.Random(seed)
    programs = [".[]", ".[].id", ".[].name", ".[] | [.id, .name]", "map(.id)", "length", "{n: length}", ".[0].name"]
    programs += ['.[] | "\\(.id) \\(.name)"', '.[] # each\n  | select(.name != "it\'s #1")\n  | {id}']
    for program in programs:
        names = ["a b", "it's #1", "[x]", "é", "{{y}}"]
        body = [{"id": chance.randrange(99), "name": chance.choice(names)} for _ in range(seed)]
        raw, indent = chance.random() < 0.5, chance.choice([None, 2])
        outputs = JQ.build((program,))(body)
        text = "".join(
            (one if raw and isinstance(one, str) else json.dumps(one, indent=indent)) + "\n" for one in outputs
        )
        recorded = with_printed(piped(API, program, text, raw)).result
        bind = read_bind(f"x = {recorded.printed.path}")
        assert bind.value(recorded, EMPTY_SCOPE) == bind.value(result(body), EMPTY_SCOPE) == recorded.printed.value


@pytest.mark.parametrize("program", [".[] | select(.id == $wanted)", "env.HOME", "$ENV.USER", ".[", "input"])
def test_a_program_that_needs_more_than_the_response_gives_no_path(program):
    assert "jq(" not in compiled("Look", piped(API, program, "1")).skill.text


def test_nothing_is_asserted_of_what_was_printed():
    skill = compiled("Show it", piped(f"{API}/me", "{ok: true, name}", '{"ok": true, "name": "Ada"}')).skill
    assert [check.text for check in skill.steps[0].checks] == ["status == 200", "result is not an error"]
    assert output(skill, {"name": "Bo", "age": 3}) == {"ok": True, "name": "Bo"}


def test_a_picked_value_is_bound_and_must_be_there():
    calls = piped(f"{API}/orders", ".latest.id", "ord_31c8q5\n"), get(f"{API}/orders/ord_31c8q5", {"paid": False})
    skill = compiled("Is the newest order paid?", *calls).skill
    assert urls(skill, {"latest": {"id": "ord_90x4m7"}}) == ["/orders", "/orders/ord_90x4m7"]
    with pytest.raises(AssertionError, match="is set"):
        urls(skill, {"newest": {"id": "ord_90x4m7"}})


def test_a_picked_small_number_is_bound():
    calls = piped(f"{API}/pulls", ".[0].number", "42\n"), get(f"{API}/pulls/42", {"merged": False})
    assert urls(accepted("Is the newest one merged?", *calls), [{"number": 57}]) == ["/pulls", "/pulls/57"]


@pytest.mark.parametrize("ids", [["ord_31c8q5", "ord_77b2k1", "ord_10z9w3"], [12, 15, 31], [7, 8], ["ord_31c8q5"]])
@pytest.mark.parametrize("program", [".orders[] | select(.late) | .id", "[.orders[] | select(.late).id]"])
def test_a_loop_goes_over_the_printed_ids(ids, program):
    text = json.dumps(ids) if program[0] == "[" else "\n".join(map(str, ids))
    calls = [piped(f"{API}/orders", program, text)]
    calls += [piped(f"{API}/orders/{one}", "{id, total}", json.dumps({"id": one, "total": 500})) for one in ids]
    prompt = "Get the total of each late order"
    tomorrow = {"orders": [{"id": n, "late": n != 2} for n in range(1, 6)]}
    assert urls(accepted(prompt, *calls), tomorrow) == ["/orders", *(f"/orders/{n}" for n in (1, 3, 4, 5))]
    assert not left_open(prompt, *calls)


@pytest.mark.parametrize("counts", [(3, 3, 1), (3, 3, 0)])
def test_pages_are_counted_through_the_program(counts):
    calls = [
        piped(
            f"{API}/bugs?limit=3&page={page}",
            ".[] | {number, title}",
            "".join(json.dumps({"number": page * 10 + n, "title": f"Bug {page}{n}"}) + "\n" for n in range(count)),
        )
        for page, count in enumerate(counts, 1)
    ]
    skill = accepted("List all bugs", *calls, closing="Here they are.")
    (step,) = skill.steps
    pages = [result([{"number": n, "title": "T", "body": ""}]) for n in (1, 2)]
    assert step.checks[0].text == "status == 200"
    assert step.pages and skill.outputs[0].source.name == step.binds[0].name
    assert step.binds[0].value_of_pages(pages, EMPTY_SCOPE) == [{"number": n, "title": "T"} for n in (1, 2)]


def test_a_single_page_is_guarded_by_the_servers_list_and_not_by_what_was_selected():
    skill = compiled(
        "List all late orders", piped(f"{API}/orders?limit=20", ".items[] | select(.late).id", "4\n5")
    ).skill
    assert skill.steps[0].checks[-1].text == "json.items is not cut at 20"


def test_the_program_is_the_output_although_what_it_printed_was_cut():
    skill = compiled("List them", piped(f"{API}/orders", ".[].id", "4\n5", kept=False)).skill
    assert output(skill, [{"id": 1}, {"id": 2}, {"id": 3}]) == [1, 2, 3]


@pytest.mark.parametrize(
    ("cut", "text", "wanted"),
    [
        ("head -2", "7\n8\n", [1, 2]),
        ("tail -n 2", "7\n8\n", [3, 4]),
        ("head -n1", "7\n", 1),
        ("head -3", "7\n8\n", [1, 2, 3, 4]),
        ("head -c 3", "7\n8", [1, 2, 3, 4]),
    ],
)
def test_head_and_tail_count_where_they_took_some_of_the_outputs(cut, text, wanted):
    skill = compiled("Show them", piped(f"{API}/orders", ".[].id", text, cut=cut)).skill
    assert output(skill, [{"id": n} for n in (1, 2, 3, 4)]) == wanted


def test_a_program_that_only_lays_the_response_out_leaves_plain_paths():
    calls = piped(f"{API}/me", ".", '{\n  "team_id": "team_31c8q5"\n}'), get(f"{API}/teams/team_31c8q5", {})
    assert compiled("Show my team", *calls).skill.steps[0].binds[0].path.text == "json.team_id"
    cut = compiled("Show me", piped(f"{API}/me", ".", '{\n  "team_id": "t",', cut="head -2")).skill
    assert len(cut.steps[0].checks) == 2


def test_one_request_through_two_programs_is_no_poll():
    calls = piped(f"{API}/me", ".team.id", "team_31c8q5"), piped(f"{API}/me", ".name", "Ada")
    skill = accepted("Show my team", *calls, get(f"{API}/teams/team_31c8q5", {"size": 3}))
    assert urls(skill, {"team": {"id": "t2"}}, {"name": "Bo"})[-1] == "/teams/t2"


@pytest.mark.parametrize("is_used", [True, False])
def test_a_printed_token_is_taken_afresh_and_never_stored(is_used):
    token = "q8Zr2LmX0vB7nT4kW9sD"
    calls = [
        call("http.post", {"url": f"{API}/token"}, Result(200, excerpt=token), jq=Jq(".access_token", True, kept=True))
    ]
    calls += [call("http.get", {"url": f"{API}/me", "headers": {"Authorization": f"Bearer {token}"}}, {})] * is_used
    skill, evidence, *_ = compiled("Who am I?", *calls)
    assert token not in skill.text + json.dumps(evidence.to_json())
    if is_used:
        assert sent(skill, {"access_token": "fresh"})[1]["headers"] == {"Authorization": "Bearer fresh"}


def test_the_stored_recording_keeps_what_was_printed():
    evidence = compiled("List them", piped(f"{API}/orders", ".[].id", "4\n5")).evidence
    assert Evidence.from_json(json.loads(json.dumps(evidence.to_json()))) == evidence


@pytest.mark.parametrize(("value", "count"), [("2026-03-12", 1), ("ms_8f7a6b5c", 1), ("open", 0)])
def test_a_value_of_that_day_inside_the_program_is_asked_about(value, count):
    calls = piped(f"{API}/sprint", ".id", "ms_8f7a6b5c"), piped(f"{API}/bugs", f'.[] | select(.a == "{value}").b', "x")
    assert sum(value in question.text for question in left_open("List the bugs", *calls)) == count
    assert reviewed("List the bugs", *calls).outputs


@pytest.mark.parametrize(("program", "path"), [("length", "json"), (".items | length", "json.items")])
def test_a_count_of_one_page_is_guarded(program, path):
    skill = compiled("How many bugs are there?", piped(f"{API}/bugs?limit=20", program, "7")).skill
    assert skill.steps[0].checks[-1].text == f"{path} is not cut at 20"


def test_a_number_that_was_printed_without_its_name_is_no_constant():
    calls = piped(f"{API}/pulls", ".[0] | .number, .title", "42\nFix it"), get(f"{API}/issues/42", {"state": "open"})
    assert urls(reviewed("Show the first pull", *calls), [{"number": 57, "title": "Other"}])[1] == "/issues/57"


def test_a_read_whose_output_cannot_be_told_from_the_next_is_shown():
    calls = piped(f"{API}/repo", ".stars", "", kept=False), piped(f"{API}/release", ".tag", "", kept=False)
    assert len(compiled("Report", *calls).skill.outputs) == 2
