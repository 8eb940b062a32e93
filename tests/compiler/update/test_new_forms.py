"""An update gives a skill as 0.1.0 wrote it the new forms, and keeps its author's edits."""

from reelier_tui.compiler.update.updating import update_skill
from reelier_tui.skill.parse import parse_skill
from tests.compiler.recordings import call, compiled, recording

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


def closes(*numbers):
    return [call("close_ticket", {"number": n}, {"ok": True}) for n in numbers]


BY_PLACE = [
    old_step(1, "The queue", 'list_tickets {"owner": "{{whose}}"}', "bind: first = json.tickets.1.number"),
    old_step(2, "Close", 'close_ticket {"number": "{{first|json}}"}', effect="idempotent-write"),
    old_step(3, "Close (2)", 'close_ticket {"number": 833}', effect="idempotent-write"),
]


def test_a_bind_by_position_gives_way_to_the_loop_that_it_stood_for():
    skill, *_ = updated(BY_PLACE, "Close each ticket", listing(811, 822, 833), *closes(811, 822, 833))
    assert [bool(step.each) for step in skill.steps] == [False, True]
    assert "first" not in skill.names and not skill.step(2).open


def test_a_day_with_no_item_keeps_the_loop_that_the_old_recording_shows():
    old, evidence, *_ = compiled("Close each ticket", listing(811, 822, 833), *closes(811, 822, 833))
    skill, *_ = update_skill(old, evidence, recording("Close each ticket", listing()))
    assert [(step.tool, bool(step.each)) for step in skill.steps] == [("list_tickets", False), ("close_ticket", True)]


def test_a_filter_that_only_the_old_recording_shows_is_not_taken():
    def day(*tickets):
        return call("list_tickets", {}, {"tickets": [{"number": n, "state": state} for n, state in tickets]})

    prompt = "Close the stale tickets"
    old, evidence, *_ = compiled(prompt, day((811, "stale"), (822, "new"), (833, "stale")), *closes(811, 833))
    skill, *_ = update_skill(old, evidence, recording(prompt, day((911, "stale"), (922, "stale"), (933, "new"))))
    assert not any(step.each for step in skill.steps)


def one_close(bind, ticket, sent):
    steps = [old_step(1, "Get", "get_latest {}", f"bind: mine = {bind}")]
    steps.append(old_step(2, "Close", 'close_ticket {"number": "{{mine|json}}"}', effect="idempotent-write"))
    return updated(steps, "Close it", call("get_latest", {}, {"ticket": ticket}), *closes(sent))


def test_a_bind_of_the_wrong_field_follows_what_was_sent_and_keeps_its_name():
    skill, *_ = one_close("json.ticket.id", {"id": 90417, "seq": 811}, 811)
    assert (skill.step(1).binds[0].text, skill.step(2).open) == ("mine = json.ticket.seq", ())


def test_a_bind_that_the_new_call_contradicts_leaves_its_write_open():
    skill, _, changes = one_close("json.ticket.id", {"id": 90417}, 811)
    assert skill.step(2).open == ("number",)
    assert any("mine does not give the number" in change for change in changes)


def test_a_skill_gets_an_output_only_if_it_has_none():
    step = old_step(1, "The queue", 'list_tickets {"owner": "{{whose}}"}', "bind: mine = json.tickets")
    skill, *_ = updated([step], "List the tickets", listing(811, 822))
    assert (
        skill.outputs and update_skill(skill, None, recording("List the tickets", listing(9))).skill.text == skill.text
    )
    skill, *_ = updated([step, "\n## Output\n\n- mine: number\n"], "List the tickets", listing(811, 822))
    assert [output.entry.value for output in skill.outputs] == ["mine: number"]
