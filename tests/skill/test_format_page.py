"""The examples on the format's page, held to the code."""

import re
from pathlib import Path

import pytest

from reelier_tui.base.values import dump_json, parse_json
from reelier_tui.skill.bullets.table import KEYS
from reelier_tui.skill.language.filters.table import FILTERS
from reelier_tui.skill.language.parser import Syntax
from reelier_tui.skill.language.plain_holes import HOLE_FILTERS
from reelier_tui.skill.parse import parse_skill
from tests.skill.examples import format_2, scope, step

PAGE = (Path(__file__).parents[2] / "docs/skill-format.md").read_text().replace("\\|", "|")
PATHS = PAGE[PAGE.index("### Keys and selectors") : PAGE.index("## Holes")]


def blocks(kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", PAGE)


@pytest.mark.parametrize(("path", "matches"), re.findall(r"(?m) \| `([^`]+)` \| `([^`]+)` \|$", PATHS))
def test_a_path_has_the_matches_shown(path, matches):
    hole = Syntax().reference(path)
    found = scope(**parse_json(blocks("json")[0])).matches(hole).matches
    assert (hole.text, dump_json(found, spaced=True)) == (path, f"[{matches}]")


def test_the_first_skill_has_no_warning():
    skill = parse_skill(blocks("markdown")[0])
    assert (len(skill.steps), list(skill.inputs), skill.warnings) == (3, ["repo"], ())


@pytest.mark.parametrize("bullet", re.findall(r"(?m)^\| `((?:when|pages): [^`]+)`", PAGE))
def test_a_bullet_is_valid(bullet):
    text = format_2(step(1, 'http.get {"url": "http://h.test/{{page}}{{offset}}"}', f"- {bullet}"))
    assert parse_skill(text).step(1).bullet(bullet.partition(":")[0])


def test_every_bullet_and_filter_is_there():
    assert [name for name in FILTERS if f"\n| `{name}` |" not in PATHS] == []
    assert [name for name in (*KEYS, *HOLE_FILTERS) if not re.search(rf"`\|?{name}`", PAGE)] == []
