from reelier_tui.compiler.questions.claims import Claims
from reelier_tui.compiler.questions.collect import ask
from reelier_tui.compiler.questions.context import Context
from reelier_tui.compiler.questions.kinds import loops, values
from tests.compiler.recordings import call, compiled


def loop_context():
    tickets = call("list_tickets", {}, {"tickets": [{"id": "PLAT-11"}, {"id": "PLAT-12"}]})
    reads = [call("get_ticket", {"ticket_id": f"PLAT-{n}"}, {"title": "Slow"}) for n in (11, 12)]
    skill, evidence, *_ = compiled("Read each ticket", tickets, *reads)
    return Context(skill, evidence)


def test_asking_leaves_the_context_as_it_was():
    context = loop_context()
    first = ask(context, Claims(context.skill))
    assert [question.kind for question in first] == ["each"]
    assert ask(context, Claims(context.skill)) == first


def test_a_loop_silences_its_items_only_through_the_claims():
    context = loop_context()
    claims = Claims(context.skill)
    assert len(list(loops.questions(context, claims))) == 1
    assert values.questions(context, claims) == []
    assert [use.step for q in values.questions(context, Claims(context.skill)) for use in q.uses] == [2, 3]
