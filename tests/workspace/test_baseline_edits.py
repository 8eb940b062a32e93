"""Accepting a step's shape, and undoing changes to a baseline."""

import random

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import dump_json
from reelier_tui.drift.changes import changes
from reelier_tui.drift.shape import from_lines, result_shape, to_lines, updated
from reelier_tui.skill.result import Result
from reelier_tui.workspace import comparing
from reelier_tui.workspace.library import open_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.settling import baseline_edits, repairs
from tests.support.web import Reply
from tests.support.world import step


@pytest.fixture
def ran(world, web):
    def run(**answers):
        path = world.skill(*(step("http.get", {"url": f"{web.url}/{name}"}) for name in answers))
        web.answers |= {f"/{name}": answer for name, answer in answers.items()}
        world.run()
        file = open_skill(Project(world.project), path)
        return file, file.history.latest()

    return run


def verdicts(file):
    return [entry.verdict for entry in comparing.diff(file).entries]


def test_accepting_a_step_leaves_the_others_and_guards_the_new_field(ran):
    ran(a={"endsAt": "x", "tags": [{"id": 1}]}, b={"n": 1})
    file, run = ran(a={"ends_at": "x", "tags": []}, b={"n": "1"})
    baseline_edits.accepting(file, run, 1).save()
    assert verdicts(file) == ["not compared", "drifted"]
    assert verdicts(ran(a={"ends_at": "y", "tags": []}, b={"n": 1})[0]) == ["same", "same"]
    assert verdicts(ran(a={"tags": []}, b={"n": 1})[0]) == ["drifted", "same"]
    assert verdicts(ran(a={"ends_at": "y", "tags": [{"id": "1"}]}, b={"n": 1})[0]) == ["drifted", "same"]


@pytest.mark.parametrize("status", [401, 404])
def test_an_error_is_not_accepted_as_a_shape(ran, status):
    ran(a={"n": 1})
    with pytest.raises(ReelierError, match="no good answer"):
        baseline_edits.accepting(*ran(a=Reply("No", {}, status)), 1)


def test_undo_restores_the_bytes_after_later_runs_and_a_stale_proposal_is_refused(world, ran):
    path = world.project / "job.baseline.json"
    baseline_edits.freezing(*ran(a={"n": 1})).save()
    path.write_bytes(before := b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    file, run = ran(a={"n": "1"})
    stale, edit = baseline_edits.ignoring(file, 1, "json.n"), baseline_edits.freezing(file, run, merge=True).save()
    with pytest.raises(ReelierError, match="changed meanwhile"):
        stale.save()
    ran(a={"n": "2"})
    edit.undo()
    assert path.read_bytes() == before and verdicts(file) == ["drifted"]
    edit.redo()
    assert verdicts(file) == ["same"]


def test_a_check_is_not_rewritten_for_one_item_against_the_others(world, web):
    listing = step("http.get", {"url": web.url + "/"}, "bind: ids = json")
    path = world.skill(
        listing, step("http.get", {"url": web.url + "/{{id}}"}, "each: id in ids", "assert: json.name is string")
    )
    for key in ("name", "label"):
        web.answers |= {"/": [1, 2], "/1": {"name": "a"}, "/2": {key: "b"}}
        world.run()
    report = comparing.diff(open_skill(Project(world.project), path))
    with pytest.raises(ReelierError, match="label is string would fail in item 1"):
        repairs.repairing(report, report.entries[1])


@pytest.mark.parametrize(("item", "warns"), [(".1", True), ("[-1]", True), ('[?@.sku == "b.2"]', False)])
def test_the_repair_of_a_check_by_position_warns_of_another_item(world, web, item, warns):
    path = world.skill(step("http.get", {"url": web.url + "/"}, f"assert: json{item}.qty == 7"))
    for answer in ([("a.1", 1), ("b.2", 7)], [("b.2", 5), ("c.3", 9)]):
        web.answers["/"] = [{"sku": sku, "qty": qty} for sku, qty in answer]
        world.run()
    report = comparing.diff(open_skill(Project(world.project), path))
    assert ("another item" in repairs.repairing(report, report.entries[0]).caution) is warns


def test_an_accepted_result_never_drifts_from_the_updated_shape():
    rng = random.Random(0)

    def value(depth):
        kind = rng.randrange(7 if depth else 4)
        if kind < 4:
            return [None, 1, "text", dump_json({rng.choice("ab"): 1})][kind]
        if kind == 4:
            return [value(depth - 1) for _ in range(rng.randrange(3))]
        return {key: value(depth - 1) for key in rng.sample("abc", rng.randrange(4))}

    for _ in range(2000):
        old, new = ([Result(body=dump_json(value(3))) for _ in range(rng.randint(1, 2))] for _ in range(2))
        shape = from_lines(to_lines(updated(result_shape(old), result_shape(new))))
        assert not list(changes(shape, new)), (old, new)
