"""Compiles the demo's three jobs, and answers their questions as a user would in the workbench."""

from collections.abc import Callable, Sequence

from reelier_tui.compiler.questions.collect import about_argument
from reelier_tui.compiler.questions.typed_answer import typed_answer
from reelier_tui.compiler.update import result_tree
from reelier_tui.demo.project import Demo
from reelier_tui.skill.edit import Draft
from reelier_tui.workspace.compiling import compile_session
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.sessions import read_session


def compile_job(demo: Demo, name: str) -> Review:
    recording = read_session(demo.project, str(demo.transcripts / f"{name}.jsonl"))
    file, _ = compile_session(demo.project, recording, name=name)
    assert file
    return Review(file)


def finish(review: Review) -> Review:
    review.accept_all()
    JOBS[review.file.name](review)
    return review


def _morning_triage(review: Review) -> None:
    (prose,) = review.questions
    review.answer(prose, prose.answers[0])
    url = about_argument(review.skill, review.evidence, 5, ("url",))
    review.answer(url, typed_answer(review.skill, review.evidence, url, "{{build_url}}"))
    review.save(result_tree.assert_node(review.skill, 3, _node(review, 3, "total")), "assert on the total")


def _weekly_numbers(review: Review) -> None:
    _output(review, 1, "days", "days", ("date", "signups", "orders", "revenue"))


def _post_deploy_check(review: Review) -> None:
    """Shorten the wait for the deploy, which never ends while the API is broken."""
    (waiting,) = (step for step in review.skill.steps if step.bullet("until"))
    draft = Draft(review.skill)
    draft.set(waiting.n, "until", "6s every 1s")
    review.save(draft.done(), "wait less")


JOBS: dict[str, Callable[[Review], None]] = {
    "morning-triage": _morning_triage,
    "weekly-numbers": _weekly_numbers,
    "post-deploy-check": _post_deploy_check,
}


def _node(review: Review, n: int, label: str) -> result_tree.Node:
    roots = result_tree.result_tree(review.recorded_results()[n])
    return next(node for root in roots for node in (root, *root.children()) if node.label == label)


def _output(review: Review, n: int, label: str, name: str, fields: Sequence[str] = ()) -> None:
    review.save(result_tree.output_node(review.skill, n, _node(review, n, label), name, fields), f"output {name}")
