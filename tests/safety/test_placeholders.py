import pytest

from reelier_tui.base.values import dump_json
from reelier_tui.safety.secrets import Redactor, find_secrets

KEY = "k3Jx9QpL2mZ8vB4nT7wY"


@pytest.mark.parametrize(
    "hole",
    [
        "{{login.token}}",
        "<<login.token>>",
        "{{ keys[0].value }}",
        "{{keys[?@.name == 'ci'].value}}",
        '{{keys[?@.name == "ci"].value|text}}',
        "{{keys|jq('.[0]')}}",
    ],
)
def test_a_path_hole_is_no_secret(hole):
    args = {"password": hole, "headers": {"Authorization": f"Bearer {hole}"}, "url": f"https://h.test/?token={hole}"}
    assert list(find_secrets(args)) == []
    assert Redactor().text(dump_json(args)) == dump_json(args)


@pytest.mark.parametrize("value", [f"{{{{login.id}}}}:{KEY}", f"{{{{keys[?@.key == '{KEY}'].id}}}}", "{{hunter.2"])
def test_a_secret_beside_or_inside_one_is_still_masked(value):
    assert Redactor().value({"password": value}) == {"password": "[redacted]"}
