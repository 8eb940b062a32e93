import json

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill import patterns
from reelier_tui.skill.checks import read_check
from reelier_tui.skill.predicates import read_pattern
from reelier_tui.skill.result import Result
from tests.skill.examples import scope


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        (r"/(?<a>\w)\k<a>/", "abbc", "b"),
        (r"/\d+/", "٣4", "4"),
        (r"/[\w-]+/", "a-é", "a-"),
        (r"/\bx/", "éx", "x"),
        (r"/[\w\W]+/", "é\n", "é\n"),
        (r"/a\sb/", "a\xa0b", "a\xa0b"),
        (r"/É/i", "é", "é"),
        (r"/\p{L}\u{1F600}/u", "é😀", "é😀"),
        (r"/id: (.+)/", "id: 7\r\n", "7"),
        (r"/^b$/m", "a\r\nb\r\n", "b"),
        (r"/a.b/s", "a\nb", "a\nb"),
        (r"/(?s)a.b/", "a\nb", "a\nb"),
        (r"/a$/", "a\n", None),
        (r"/a[^]b/", "a\nb", "a\nb"),
        (r"/a[]/", "a", None),
        (r"/a{e}/", "b a{e}", "a{e}"),
        (r"/a{2,}/", "aaa", "aaa"),
        (r"/{{v}}+/", "axb a.bb", "a.bb"),
    ],
)
def test_a_pattern_means_what_it_does_in_javascript(pattern, text, found):
    assert read_pattern(pattern).search(text, scope(v="a.b")) == ([] if found is None else [found])


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("id", "between slashes"), ("/(/", "not valid"), ("/a{100000}/", "limit"), ("/((a{999}){99}b){9}/", "limit")],
)
def test_a_bad_pattern_is_found_when_it_is_read(pattern, message):
    with pytest.raises(ReelierError, match=message):
        read_pattern(pattern)


@pytest.mark.parametrize("check", ["json.0 matches /^(a|aa)+$/", 'json[?match(@, "(a|aa)+")] is set'])
def test_a_runaway_pattern_fails_its_check(check, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    checked = read_check(check).evaluate(Result(200, json.dumps(["a" * 80 + "!"])), scope())
    assert (checked.ok, checked.saw) == (False, "the pattern was stopped after 0.05 s: it backtracks too much")


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        (r"/[\w-.]+/", "v1.2-rc!", "v1.2-rc"),
        (r"/[.-\w]+/", ";a-.", "a-."),
        (r"/[\d-x]+/", "w1-x", "1-x"),
        (r"/[\s-z]+/", "y -z", " -z"),
        (r"/\e\_\y\-/", "e_y-", "e_y-"),
        (r"/a\cJ\u/", "a\nu", "a\nu"),
        (r"/\x41\u0042]}/", "AB]}", "AB]}"),
    ],
)
def test_what_only_javascript_lets_pass(pattern, text, found):
    assert read_pattern(pattern).search(text, scope()) == [found]
