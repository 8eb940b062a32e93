from dataclasses import replace

import pytest

from reelier_tui.compiler.analysis.evidence import Evidence
from reelier_tui.compiler.analysis.scopes import EMPTY_SCOPE
from reelier_tui.compiler.update.updating import update_skill
from tests.compiler.recordings import accepted, call, compiled, recording, sent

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


@pytest.mark.parametrize("project", ["", "/src/shop"])
def test_an_update_writes_the_folder_as_a_hole_once(project):
    skill, evidence, *_ = compiled("Read it", call("read_file", {"path": "/src/shop/a.md"}), project=project)
    again = recording("Read it", call("read_file", {"path": "/src/shop/b.md"}))
    updated = update_skill(skill, evidence, again, project="/src/shop")
    assert CLONE.fill(updated.skill.step(1).args) == {"path": "/clone/b.md"}
    assert not update_skill(updated.skill, updated.evidence, again, project="/src/shop").changes


def test_a_loop_over_the_projects_files_moves_too():
    names = ["alpha.md", "beta.md", "gamma.md"]
    reads = (call("read_file", {"path": f"/src/shop/docs/{name}"}, "Text") for name in names)
    skill = accepted("Read each file", call("list_files", {}, {"files": names}), *reads, project="/src/shop")
    assert len(skill.steps) == 2
    assert skill.step(2).args["path"].startswith("{{run.project}}/docs/{{")
