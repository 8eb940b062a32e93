from dataclasses import replace

import pytest

from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from tests.compiler.recordings import accepted, call, compiled, sent

CLONE = replace(EMPTY_SCOPE, run={"run.project": "/clone"})


@pytest.mark.parametrize(
    ("recorded", "expected"),
    [
        ("/src/shop", "/clone"),
        ("/src/shop/docs/a.md", "/clone/docs/a.md"),
        ("file:///src/shop/a", "file:///clone/a"),
        ("cd /src/shop && cat '/src/shop/{{user.name}}'", "cd /clone && cat '/clone/{{user.name}}'"),
        *((path, path) for path in ("/src/shop-old/a", "/src/shop.git", "/src/shop copy/a", "/mnt/src/shop")),
        *((path, path) for path in ("host:/src/shop", "https://example.com/src/shop")),
    ],
)
def test_only_the_projects_folder_moves(recorded, expected):
    skill, evidence, *_ = compiled("Read it", call("read_file", {"path": recorded}), project="/src/shop")
    assert CLONE.fill(skill.step(1).args) == {"path": expected}
    assert Evidence.from_json(evidence.to_json()).project == "/src/shop"


def test_a_path_that_a_result_gave_is_bound():
    found = call("find_report", {}, {"path": "/src/shop/out/r-17.md"})
    skill = accepted("Read it", found, call("read_file", {"path": "/src/shop/out/r-17.md"}), project="/src/shop")
    assert sent(skill, {"path": "/clone/out/r-18.md"})[1] == {"path": "/clone/out/r-18.md"}
