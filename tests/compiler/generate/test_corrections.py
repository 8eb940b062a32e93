import pytest

from tests.compiler.recordings import call, compiled


def look(name, body, **more):
    return call("get_docs", {"name": name, **more}, body)


def left_out(*calls, prompt="Look up the fixtures"):
    return len(compiled(prompt, *calls).left_out)


@pytest.mark.parametrize(
    "miss", ['Library "quilt" not found.', "No such library", "No results for quilt", {"message": "Not Found"}]
)
def test_a_corrected_miss_is_left_out(miss):
    skill, _, [left], _ = compiled("Look up quilt", look("quilt", miss), look("quillt", "# Docs"))
    assert ([step.args for step in skill.steps], left.reason) == (
        [{"name": "quillt"}],
        "it found nothing, and a later call corrected it",
    )


def test_several_misses_and_a_lookup_before_the_correction():
    lookup = call("search", {"q": "fixtures"}, "/acme/patch")
    assert left_out(look("a", "Not found"), look("b", "Not found"), lookup, look("/acme/patch", "# Docs")) == 2


STAYS = {
    "never corrected": [look("quilt", "Not found")],
    "an empty list": [look("quilt", []), look("quillt", [1])],
    "another search": [look("TODO", "No matches"), look("FIXME", "a.py")],
    "a record with such words": [look("a", {"title": "Page not found"}), look("b", {"title": "Slow"})],
    "the last page": [look("a", "No results", page=2), look("ab a", "x", page=1)],
    "an item of a list": [call("list_docs", {}, ["ann", "bob"]), look("ann", "Not found"), look("bob", "x")],
    "then created": [look("bug", "Not found"), look("feature", "x"), call("create_docs", {"name": "bug"})],
    "a write rests on it": [look("open bug", "No results"), look("bug", "x"), call("create_issue", {"title": "It"})],
    "a write to another item": [call("delete_file", {"path": path}, body) for path, body in (("a", "Not found"), "bk")],
}


@pytest.mark.parametrize("case", STAYS)
def test_a_miss_that_the_job_may_need_stays(case):
    assert left_out(*STAYS[case]) == 0


def test_both_names_that_the_prompt_asks_for_stay():
    assert left_out(look("ann", "Not found"), look("bob", "x"), prompt="Look up Ann and Bob") == 0


def test_a_person_can_still_pick_it():
    assert len(compiled("Look", look("a", "Not found"), look("b", "x"), picked=["c1", "c2"]).skill.steps) == 2
