import html
import random

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.language.filters.css import CSS

PAGE = (
    "<!DOCTYPE html><table><tr><td class=n> 1<b>2</b><br>x<script>y</script><td><a href='/a?b&amp;c'>A</a><a>B</table>"
)
FEED = """<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns="urn:r" xmlns:atom="urn:a"><atom:link atom:rel="self"/>
<item><link>/é</link><pubDate>May</pubDate><title><![CDATA[a <b>]]></title></item></rss>"""


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        (PAGE, ("tbody > tr > td.n, .n",), ["12 x"]),
        (PAGE, ("a", "href"), ["/a?b&c"]),
        (PAGE, ("h1",), []),
        (FEED, ("link",), ["/é"]),
        (FEED, ("item > pubDate",), ["May"]),
        (FEED, ("pubdate",), []),
        (FEED, ("title",), ["a <b>"]),
        (FEED, ("atom|link", "atom:rel"), ["self"]),
    ],
)
def test_matches(text, arguments, expected):
    assert CSS.build(arguments)(text) == expected


@pytest.mark.parametrize("arguments", [("",), ("a >",), ("a[",), ("a:nope",), ("a", ".b"), ()])
def test_bad_arguments(arguments):
    with pytest.raises(ReelierError):
        CSS.build(arguments)


def test_what_is_no_whole_document_fails(tmp_path):
    (tmp_path / "x").write_text("private")
    for text in FEED[:-9], "Not found", {}, f'<!DOCTYPE r [<!ENTITY x SYSTEM "file://{tmp_path}/x">]><r>&x;</r>':
        with pytest.raises(ReelierError):
            CSS.build(("r",))(text)


@pytest.mark.parametrize("root", ["ul", "feed"])
def test_written_texts_come_back(root):
    rng = random.Random(3)
    texts = ["".join(rng.choices("ab<>&'\" \né", k=6)) for _ in range(200)]
    document = f"<{root}>{''.join(f'<li>{html.escape(text)}</li>' for text in texts)}</{root}>"
    assert CSS.build(("li",))(document) == [" ".join(text.split()) for text in texts]
