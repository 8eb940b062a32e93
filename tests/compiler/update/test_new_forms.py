"""An update gives a skill as 0.1.0 wrote it the new forms, and keeps its author's edits."""

from reelier_tui.compiler.update.merge import update_skill
from reelier_tui.skill.parse import parse_skill
from tests.compiler.recordings import call, recording

HEAD = '---\nname: job\ndescription: A job\n---\n\n## Inputs\n\n- whose = "acme"\n\n## Steps\n'


def old_step(n, title, action, *more, effect="read", prose=""):
    bullets = [
        "intent: Do it",
        "server: tools",
        f"action: {action}",
        "assert: status == 200",
        *more,
        f"effect: {effect}",
    ]
    return f"\n### Step {n} — {title}\n" + "".join(f"- {one}\n" for one in bullets) + (prose and f"\n{prose}\n")


def updated(steps, prompt, *calls):
    return update_skill(parse_skill(HEAD + "".join(steps)), None, recording(prompt, *calls))


def listing(*numbers):
    return call("list_tickets", {"owner": "acme"}, {"tickets": [{"number": n} for n in numbers]})


def reads(*numbers):
    return [call("get_ticket", {"number": n}, {"number": n, "size": n % 7}) for n in numbers]


def test_reads_fold_into_a_loop_that_keeps_what_was_written_under_each():
    steps = [
        old_step(1, "The queue", 'list_tickets {"owner": "{{whose}}"}'),
        old_step(2, "Read them", 'get_ticket {"number": 701}'),
        old_step(3, "Second", 'get_ticket {"number": 702}', "assert: json.size is number", prose="Ask Ann first."),
        old_step(4, "Third", 'get_ticket {"number": 703}', "assert: json.size < 1"),
    ]
    skill, _, changes = updated(steps, "Read each ticket", listing(811, 822, 833, 844), *reads(811, 822, 833, 844))
    first, loop = skill.steps
    assert (first.title, first.args, loop.title) == ("The queue", {"owner": "{{whose}}"}, "Read them")
    assert loop.each and "json.size is number" in [check.text for check in loop.checks]
    assert "Ask Ann first." in skill.text[loop.section.heading.start : loop.section.end]
    assert any("does not keep assert: json.size < 1" in change for change in changes)
