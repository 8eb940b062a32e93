import json

import pytest
from hypothesis import given

from reelier_tui.skill.digest import canonical, digest
from tests.skill.examples import JSON


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"b": [True, None], "a": "é\n\x1f"}, '{"a":"é\\n\\u001f","b":[true,null]}'),
        ({"-": 0, "10": 0, "9": 0, "01": 0, "4294967295": 0}, '{"9":0,"10":0,"-":0,"01":0,"4294967295":0}'),
        ({"\uffff": 0, "😀": 0}, '{"😀":0,"\uffff":0}'),
        ([1.0, -0.0, 1e21, 1e-7, 0.000001, 2**64 + 1], "[1,0,1e+21,1e-7,0.000001,18446744073709551617]"),
        ("\ud800", '"\\ud800"'),
    ],
)
def test_canonical_json(value, text):
    assert canonical(value) == text


def test_a_digest_is_the_sha256_of_that():
    assert digest({}) == "sha256:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"


@given(JSON)
def test_saving_a_value_in_another_order_keeps_its_digest(value):
    assert digest(json.loads(json.dumps(value, sort_keys=True))) == digest(value)
