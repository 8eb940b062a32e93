"""The question about an array with a record for each item: its first answer builds the array from the day's list."""

from datetime import timedelta

import pytest

from reelier_tui.compiler.questions.answers import accept_all, apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.questions.later_day import answered, asked, writes
from tests.compiler.recordings import FRIDAY, call, compiled


def parts(*rows):
    return [{"sku": sku, "missing": missing, "state": state} for sku, missing, state in rows]


PARTS = parts(("bolt", 40, "low"), ("nut", 15, "fine"), ("washer", 220, "low"), ("rivet", 75, "low"))
LATER = parts(('o\'ring "{{x}}"', 3, "low"), ("pin", 9, "fine"))
READ = call("list_parts", {}, PARTS)


def lines(rows, day="2026-03-13"):
    return [
        {"item": row["sku"], "qty": row["missing"], "rush": False, "notes": [f"Need {row['missing']} as of {day}"]}
        for row in rows
    ]


def low(rows):
    return [row for row in rows if row["state"] == "low"]


@pytest.mark.parametrize(("prompt", "chosen"), [("Order each part today", list), ("Order the low parts today", low)])
def test_the_array_is_built_from_the_days_items_with_the_days_date(prompt, chosen):
    calls = READ, call("create_order", {"lines": lines(chosen(PARTS))})
    assert accept_all(*compiled(prompt, *calls)[:2]).step(2).open == ("lines",)
    skill = answered(prompt, *calls)
    assert writes(skill, PARTS) == [calls[1].args]
    assert writes(skill, LATER, at=FRIDAY + timedelta(3)) == [{"lines": lines(chosen(LATER), "2026-03-16")}]
    assert writes(skill, []) == []


def test_rows_of_cells_keep_their_order():
    def cells(rows):
        return [[row["sku"], str(row["missing"])] for row in sorted(rows, key=lambda row: -row["missing"])]

    skill = answered("Add the parts to the sheet", READ, call("add_rows", {"values": cells(PARTS)}))
    assert writes(skill, LATER) == [{"values": cells(LATER)}]


def test_an_array_of_one_grows():
    write = call("create_order", {"lines": lines(PARTS[:1])})
    skill = answered("Order each part today", call("list_parts", {}, PARTS[:1]), write)
    assert writes(skill, LATER) == [{"lines": lines(LATER)}]


@pytest.mark.parametrize(
    "records",
    [
        [{"item": "bolt"}, {"item": "nut"}, {"item": "rivet"}],
        [{"item": row["sku"], "why": why} for row, why in zip(PARTS, ("rusty", "lost", "bent", "sold"), strict=True)],
        [{"item": row["sku"], "note": "Up 18 since last week"} for row in PARTS],
    ],
)
def test_records_that_the_list_does_not_explain_are_one_required_input(records):
    [question] = asked("prose", "Order what we need", READ, call("create_order", {"lines": records}))
    assert (question.answers[0].kind, len(question.answers[0].inputs)) == ("required", 1)


def test_keeping_the_records_is_an_answer_that_lasts():
    write = call("create_order", {"lines": [{"item": row["sku"]} for row in PARTS]})
    skill, evidence, *_ = compiled("Order each part", READ, write)
    [question] = [one for one in open_questions(skill, evidence) if one.kind == "prose"]
    assert writes(apply_answer(skill, question, question.answers[-1], evidence), LATER) == [write.args]
