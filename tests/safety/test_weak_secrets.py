"""A short or plain password is masked where it stands, and nowhere else."""

import json
import random

import pytest

from reelier_tui.safety.secret_names import is_password_field, is_weak
from reelier_tui.safety.secrets import MASK, Redactor, find_secrets
from reelier_tui.skill.result import Result
from tests.safety.tables import check, each

WEAK = ["postgres", "admin", "Administrator", "shop_dev", "5432", "abc123"]


def test_what_is_weak():
    strong = "hunter22 xKqzPbnwTe xkqzvbnmtrwp correct-horse-battery 12345678"
    check(is_weak, {**each(" ".join(WEAK), True), **each(strong, False)})


@pytest.mark.parametrize("weak", WEAK)
def test_it_spoils_no_other_field(weak):
    redactor = Redactor([f"postgresql://app:{weak}@db/shop"])
    redactor.learn_from({"password": weak})
    row = {"has_password": True, "owner": weak, "path": f"/{weak}/a?role={weak}", weak: 5432}
    assert redactor.value(row) == row
    assert redactor.result(Result(200, json.dumps(row))) == Result(200, json.dumps(row))
    assert find_secrets(row, {"DB_PASSWORD": weak}) == []


@pytest.mark.parametrize("weak", WEAK)
@pytest.mark.parametrize(
    "place",
    [
        *("a://app:@@@db", "the password is @@ now", "bad password '@@' given", "Filled #second with: @@"),
        *("page.getByLabel('Second').fill('@@');", '- textbox "Password" [active] [ref=e5]: @@'),
    ],
)
def test_it_is_masked_where_it_stands(weak, place):
    assert Redactor([weak]).value(place.replace("@@", weak, 1)) == place.replace("@@", MASK, 1)


def test_an_error_hides_a_short_password_and_still_names_the_server():
    redactor = Redactor(["hunter2", "postgres"])
    assert redactor.text("postgres refused dana/hunter2") == f"postgres refused dana/{MASK}"
    assert redactor.result(Result(500, "refused dana/hunter2")).body == f"refused dana/{MASK}"


def test_it_is_masked_in_the_argument_that_holds_it():
    args = {"first": "admin", "second": ["as admin"], "pin": 12}
    masked = Redactor().arguments(args, {("second", 0): ["admin"], ("pin",): ["12"]})
    assert masked == {"first": "admin", "second": [f"as {MASK}"], "pin": None}


def test_a_random_password_is_not_weak():
    chance = random.Random(7)
    for _ in range(200):
        password = "".join(chance.sample([*chance.choices("abcdeXYZ", k=chance.randint(7, 20)), "7"], k=8)) + "3"
        assert Redactor([password]).value({"note": f"is {password}"}) == {"note": f"is {MASK}"}


def test_which_fields_take_a_password():
    yes = ("Password", "Confirm password field", "#pw", "input[type='password']", "Password for dana", "#loginPassword")
    no = ("Username", "Search passwords", "Password hint", "#password-error", "Email for password", "Boarding pass")
    check(is_password_field, {**dict.fromkeys(yes, True), **dict.fromkeys(no, False)})
