import json
from dataclasses import replace

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts.record import RunRecord
from reelier_tui.receipts.share import shareable
from reelier_tui.receipts.wording import remarks, step_remarks
from tests.receipts.examples import ABORTED, FAILED, LOOPED, PARTIAL, PASSED, TOKEN, titled


@pytest.mark.parametrize("record", [PASSED, FAILED, ABORTED, LOOPED, PARTIAL])
def test_no_value_is_shared_and_the_outcome_is(record):
    shared = shareable(record.to_json())
    assert "PRIVATE" not in json.dumps(shared)
    assert shared["totals"] == record.to_json()["totals"]
    assert RunRecord.from_json(shared).status is record.status
    assert shareable(shared) == shared


def test_a_failure_is_told_by_the_check_or_else_by_the_fault():
    record = FAILED.to_json()
    assert [step["failures"] for step in shareable(record)["steps"]] == [
        [],
        [],
        ["did not hold: json.total is number"],
        [],
    ]
    record["steps"][2].update(checks=[], fault="timeout")
    assert shareable(record)["steps"][2]["failures"] == ["timeout"]


def test_unknown_keys_and_known_keys_of_another_type_stay_at_home():
    record = FAILED.to_json() | {"vars": {"a": "PRIVATE"}, "id": {"nested": "PRIVATE"}}
    record["steps"][0] |= {"write": {"resource": {"id": "PRIVATE"}}, "items": ["PRIVATE"]}
    record["totals"]["note"] = "PRIVATE"
    assert "PRIVATE" not in json.dumps(shareable(record))


def test_counts_states_and_causes_are_shared_but_no_item():
    paged, looped, skipped = shareable(LOOPED.to_json())["steps"]
    assert (paged["pages"], looped["items"], skipped["skipCause"]) == (7, 5, "when")
    states = ["sent", "sent", "may have happened", "not sent", "not sent"]
    assert looped["itemWrites"] == [{"writeState": state} for state in states]
    partial = shareable(PARTIAL.to_json())
    assert (partial["partial"], partial["only"], partial["bindsFrom"]) == (True, 2, [11])


def test_a_shared_receipt_says_where_a_run_or_a_loop_stopped_and_that_it_was_a_trial():
    loop = replace(PASSED.steps[0], items=40, items_sent=8)
    record = replace(PASSED, steps=(loop,), partial=True, up_to=1, trial=True)
    shared = RunRecord.from_json(shareable(record.to_json()))
    assert remarks(shared) == remarks(record)
    assert step_remarks(shared.steps[0]) == ["8 of 40 items sent"]


def test_a_secret_typed_into_a_title_is_masked():
    assert shareable(titled(f"Use {TOKEN}").to_json())["steps"][0]["title"] == "Use [redacted]"


@pytest.mark.parametrize("record", [{}, {"skill": "x"}, PASSED.to_json() | {"format": 2}])
def test_only_a_run_record_is_shared(record):
    with pytest.raises(ReelierError, match="run record"):
        shareable(record)
