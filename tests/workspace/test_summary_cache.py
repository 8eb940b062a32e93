"""What `list` and `check` say comes from a cache, and is always what they would say without it."""

import shutil

import pytest

from reelier_tui.receipts.register import Entry, Register
from reelier_tui.workspace import summaries
from reelier_tui.workspace.compiling import compile_session
from reelier_tui.workspace.library import all_skills, find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import count_questions
from reelier_tui.workspace.summaries import check_summary, compiled_summary, project_summaries
from tests.compiler.recordings import call, recording


@pytest.fixture
def project(world):
    project, teams = Project(world.project), [{"id": 7001, "name": "Web"}, {"id": 7002, "name": "Ops"}]
    session = recording("Look at the Ops team", call("list_teams", {}, teams), call("get_team", {"id": 7002}, {"a": 1}))
    file, compiled = compile_session(project, session, name="job")
    compiled_summary(file, (), (), compiled.evidence)
    return project


def uncached(project):
    for folder in ("questions", "checks"):
        shutil.rmtree(project.state.folder / folder, ignore_errors=True)
    return [check_summary(file) for file in all_skills(project)]


def test_a_skill_that_was_just_compiled_is_neither_parsed_nor_asked_about_again(project, monkeypatch):
    with monkeypatch.context() as patch:
        for name in ("open_skill", "questions_of"):
            patch.delattr(summaries, name)
        cached = project_summaries(project)
        assert count_questions(find_skill(project, "job")) == len(cached[0]["questions"]) == 1
    assert cached == uncached(project)


@pytest.mark.parametrize(
    ("pattern", "old", "new"),
    [
        ("*.skill.md", "7002", "7001"),
        ("*.skill.md", "action:", "acting:"),
        ("recordings/*", '"Look at the Ops', '"Look at the Web'),
        ("recordings/*", "", None),
        ("*.baseline.json", "{", "["),
    ],
)
def test_a_change_to_any_source_shows(project, pattern, old, new):
    before, (path,) = project_summaries(project, checked=True), project.root.rglob(pattern)
    path.unlink() if new is None else path.write_text(path.read_text().replace(old, new))
    assert before != project_summaries(project, checked=True) == uncached(project)


def test_a_copy_takes_over_the_recording_once_the_original_has_gone(project):
    file = find_skill(project, "job")
    Register(project.state).put(Entry.of(file.id, file.skill))
    shutil.copy(file.path, file.path.with_name("copy.skill.md"))
    copy, original = project_summaries(project)
    file.path.unlink()
    assert project_summaries(project)[0]["questions"] == original["questions"] != copy["questions"]


def test_a_cache_that_came_with_a_clone_is_not_used(project, tmp_path, monkeypatch):
    shutil.rmtree(project.state.folder / "recordings")
    assert project_summaries(project)[0]["questions"]
    clone = Project(shutil.copytree(project.root, tmp_path / "clone"))
    monkeypatch.setattr(summaries, "questions_of", lambda *_: [])
    assert [bool(project_summaries(one)[0]["questions"]) for one in (project, clone)] == [True, False]
