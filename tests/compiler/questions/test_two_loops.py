"""Two writes for each of some items of one list, answered question by question."""

from reelier_tui.compiler.questions.answers import apply_answer
from reelier_tui.compiler.questions.collect import open_questions
from tests.compiler.recordings import call, compiled

REPO, STALE = {"owner": "acme", "repo": "shop"}, (3, 5, 8)


def test_an_input_is_asked_about_once_and_both_writes_go_over_the_first_list():
    issues = [{"number": n, "updated_at": f"2026-0{1 if n in STALE else 3}-0{n}T10:00:00Z"} for n in range(1, 10)]
    skill, evidence, *_ = compiled(
        "Close the issues in acme/shop not updated in 30 days, with a comment saying they are stale",
        call("list_issues", REPO, issues),
        *(
            call("add_comment", REPO | {"index": n, "body": "Stale."}, {"url": f"https://git.example/issues/{n}"})
            for n in STALE
        ),
        *(call("edit_issue", REPO | {"index": n, "state": "closed"}, {"number": n}) for n in STALE),
    )
    asked = []
    while left := open_questions(skill, evidence := evidence.rekeyed(skill)):
        asked.append(left[0].kind)
        skill = apply_answer(skill, left[0], left[0].answers[0], evidence)
    assert asked == ["input", "input", "each", "each"]
    assert {(step.args["owner"], step.args["repo"]) for step in skill.steps} == {("{{owner}}", "{{repo}}")}
    assert [step.each.source.path for step in skill.steps[1:]] == ["issues[?@.updated_at < {{today-30d}}]"] * 2
