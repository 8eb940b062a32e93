from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.urls import fill_arguments, fill_url, origin
from tests.skill.examples import scope


@pytest.mark.parametrize(
    ("template", "value", "url"),
    [
        ("{{v}}/items", "http://localhost:81/api", "http://localhost:81/api/items"),
        ("https://a.test/{{v}}", "docs/a b?#é", "https://a.test/docs/a%20b%3F%23%C3%A9"),
        ("https://a.test/{{v}}", "%2e%2e", "https://a.test/%252e%252e"),
        ("https://a.test/{{v}}", "v1..v2", "https://a.test/v1..v2"),
        ("https://a.test{{v}}", "/items", "https://a.test/items"),
        ("https://a.test/?q={{v}}", "a&b=/#", "https://a.test/?q=a%26b%3D%2F%23"),
        ("https://{{v}}.a.test/", "eu", "https://eu.a.test/"),
    ],
)
def test_a_value_is_encoded_for_its_place(template, value, url):
    assert fill_url(template, scope(v=value)) == url


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("https://a.test{{v}}", ".b.test"),
        ("https://a.test{{v}}", "@b.test"),
        ("https://{{v}}.a.test/", "b.test/"),
        ("{{base}}{{v}}", ":81"),
        ("{{base}}/items/{{v}}", "../admin"),
        ("{{base}}/items/.{{v}}", "."),
        ("{{base}}/items/{{v}}", "."),
    ],
)
def test_a_value_cannot_choose_another_host_or_folder(template, value):
    with pytest.raises(ReelierError, match=r"the value of \{\{v\}\}"):
        fill_url(template, scope(v=value, base="https://a.test"))


def test_only_an_http_step_has_its_url_encoded():
    args = {"url": "https://a.test/{{v}}", "body": "{{v}}"}
    assert fill_arguments("http.post", args, scope(v="a b")) == {"url": "https://a.test/a%20b", "body": "a b"}
    assert fill_arguments("fetch", args, scope(v="a b"))["url"] == "https://a.test/a b"


def test_origins():
    assert origin("HTTPS://me@A.test:443/x?y") == "https://a.test"
    assert origin("http://[::1]:81/") == "http://[::1]:81"
    for url in ("file:///etc/hosts", "https:///x", "https://a.test:port/", "a.test"):
        with pytest.raises(ReelierError, match="not an http or https URL"):
            origin(url)


@given(st.text("ab./\\?#&=%@: \né", min_size=1))
def test_a_value_arrives_whole_in_its_place_or_is_refused(value):
    try:
        url = urlsplit(fill_url("https://a.test/x/{{v}}?q={{v}}", scope(v=value)))
    except ReelierError:
        assert {".", ".."} & set(value.split("/"))
    else:
        assert (url.netloc, unquote(url.path), parse_qs(url.query)) == ("a.test", f"/x/{value}", {"q": [value]})
