"""The gate's decisions, one rule at a time and with no server. test_gate.py shows the same through whole runs."""

import asyncio
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import ANY

import pytest

from reelier_tui.receipts.record import SkipCause
from reelier_tui.replay.gate import Gate, NotGranted, Verdict
from reelier_tui.replay.options import Options, Writes
from reelier_tui.replay.required_grants import to_read, to_write
from reelier_tui.replay.skips import Skip
from reelier_tui.replay.stopwatch import Stopwatch
from reelier_tui.safety.effects import judge
from reelier_tui.safety.grants import Grant, Grants, Kind
from reelier_tui.safety.secrets import Redactor
from reelier_tui.skill.model import Effect
from reelier_tui.skill.parse import parse_skill
from tests.support.world import skill_text, step

R, W, D = Effect.READ, Effect.WRITE, Effect.DESTRUCTIVE
OFF, ON = Writes(), Writes(everywhere=True)
STORED = Grants(Path("shop"))
SECRET = "hunter-22"
A, B, C = (Grant(Kind.ORIGIN, (f"https://{host}.test",)) for host in "abc")
NO_PERSON = ": only a person at a terminal can confirm it"
UNKNOWN = "not known to be a read (nothing shows what it does)"


class Person:
    def __init__(self, answer):
        self.answer, self.asked = answer, []

    async def grant(self, grants):
        self.asked.append(grants)
        return self.answer

    async def confirm(self, *shown):
        self.asked.append(shown)
        return self.answer


def gate(person=None, writes=OFF, trust=False):
    return Gate(Options(writes=writes, trust=trust), STORED, person, Redactor([SECRET]), Stopwatch())


def call(tool, effect=R, *bullets, args=None):
    return parse_skill(skill_text("job", step(tool, args, *bullets, effect=effect.value))).step(1)


def wanted(one):
    return to_read(one, judge(one.tool, one.args))


def skipped(effect, why, wants=None):
    return Verdict(effect, Skip(SkipCause.GATE, why, ANY), wants=wants)


def decide(gate, one, server="test", route=None):
    return asyncio.run(gate.decide(one, server, one.args, route))


def test_a_write_is_sent_only_where_it_is_allowed():
    add, narrow = call("add_a", W), Writes(on=("test:add_a",))
    for writes, server, expected in [
        (OFF, "test", skipped(W, "a write, and writes are off")),
        (OFF, None, skipped(W, "a write, and writes are off")),
        (ON, "test", Verdict(W)),
        (narrow, "test", Verdict(W)),
        (narrow, None, Verdict(W)),
        (narrow, SECRET, skipped(W, "a write, and writes are not allowed on [redacted]")),
    ]:
        assert gate(None, writes).foresee(add, server, {}) == decide(gate(None, writes), add, server) == expected


def test_the_stricter_of_file_and_call_decides_and_trust_changes_nothing():
    guarded = "a write with an attest guard, which is not evaluated here"
    for one, writes, expected in [
        (call("get_a"), OFF, Verdict(R)),
        (call("get_a", W), OFF, skipped(W, "a write, and writes are off")),
        (call("frobnicate", W), ON, Verdict(W)),
        (call("get_a", D), OFF, skipped(D, "destructive")),
        (call("get_a", D), ON, skipped(D, "destructive" + NO_PERSON)),
        (call("delete_a"), OFF, skipped(D, "destructive (its name says delete)")),
        (call("delete_a", W), ON, skipped(D, "destructive (its name says delete)" + NO_PERSON)),
        (call("get_a", args={"op": "rm"}), OFF, skipped(D, "destructive (an argument says rm)")),
        (call("add_a", W, 'attest: {"tool": "get_a"}'), ON, skipped(W, guarded + NO_PERSON)),
    ]:
        trusting = gate(None, writes, trust=True)
        assert trusting.foresee(one, "test", one.args) == decide(trusting, one) == expected, one.tool


def test_a_step_that_was_refused_as_a_read_is_not_asked_again_and_keeps_its_grant():
    unknown, add, repeated = (
        call("frobnicate"),
        call("add_a"),
        call("add_a", R, "until: 5m every 10s", "assert: json.done == true"),
    )
    for one, writes, expected in [
        (unknown, OFF, skipped(D, UNKNOWN, wanted(unknown))),
        (unknown, ON, Verdict(D, confirm=UNKNOWN, wants=wanted(unknown))),
        (add, ON, Verdict(W)),
        (repeated, ON, skipped(W, "a write (its name says add), and only reads are repeated", wanted(repeated))),
    ]:
        refusing = gate(person := Person(False), writes)
        assert decide(refusing, one) == decide(refusing, one) == expected
        assert person.asked == ([[expected.wants]] if expected.wants else [])
        assert not STORED.knows(wanted(one))


def test_an_unknown_tool_reads_by_trust_or_by_a_grant():
    one = call("frobnicate", args={"a": SECRET})
    assert gate().foresee(one, "test", one.args) == Verdict(R, wants=wanted(one))
    with pytest.raises(NotGranted, match=r"(?s)needs your grant.*frobnicate.*redacted"):
        decide(gate(), one)
    assert decide(gate(trust=True), one) == Verdict(R, overruled=True)
    assert not STORED.knows(wanted(one))
    assert decide(gate(Person(True)), one) == decide(gate(), one) == Verdict(R, overruled=True)


def test_only_a_person_can_call_a_write_a_read():
    one = call("add_a")
    refused = skipped(W, "a write (its name says add), and writes are off", wanted(one))
    assert gate(trust=True).foresee(one, "test", {}) == decide(gate(trust=True), one) == refused
    assert gate(Person(False)).foresee(one, "test", {}) == Verdict(R, wants=wanted(one))
    # The server's annotations may yet make the signs those that were granted.
    STORED.give(to_read(one, judge("add_a", {}, {"readOnlyHint": False})))
    assert gate().foresee(one, "test", {}) == Verdict(R, wants=wanted(one))
    assert decide(gate(), one) == refused
    route = SimpleNamespace(tool="add_a", hints={"readOnlyHint": False})
    assert decide(gate(), one, route=route) == Verdict(R, overruled=True)


def test_a_routed_call_is_judged_by_its_real_name_arguments_and_annotations():
    one, route = call("get_a", args={"op": "add"}), SimpleNamespace(tool="set_a", hints={"destructiveHint": True})
    verdict = decide(gate(writes=ON), one, route=route)
    why = "its name says set; an argument says add; its server says it may destroy"
    assert verdict == skipped(D, f"destructive ({why}){NO_PERSON}", to_read(one, judge("set_a", one.args, route.hints)))


def test_a_destructive_call_is_confirmed_only_by_its_tools_name():
    one = call("delete_a", D)
    assert not asyncio.run(gate().confirmed(one, {}, "why"))
    for typed, confirmed in [(" delete_a\n", True), ("yes", False), ("", False), ("delete_a2", False)]:
        assert asyncio.run(gate(person := Person(typed)).confirmed(one, {"a": 1}, "why")) is confirmed
        assert person.asked == [(one, {"a": 1}, "why")]


def test_a_person_is_asked_once_for_what_is_missing_and_sees_no_secret():
    secret = Grant(Kind.ORIGIN, (SECRET,), f"a {SECRET}")
    STORED.give(A)
    asking = gate(person := Person(True))
    for _ in range(2):
        asyncio.run(asking.require([A, B, secret, B]))
    assert person.asked == [[B, Grant(Kind.ORIGIN, ("[redacted]",), "a [redacted]")]]
    assert gate().missing([A, B, secret, C]) == [C]


def test_what_is_not_granted_stops_the_run_and_says_so():
    def refusal(person, *grants):
        with pytest.raises(NotGranted) as raised:
            asyncio.run(gate(person).require(grants))
        return str(raised.value)

    assert refusal(Person(False), A) == f"not granted: {A.ask}"
    assert refusal(Person(False), A, B) == f"not granted: {A.ask}, and 1 more"
    way = "Run it at a terminal to grant that, or pass --trust to grant it for one run."
    assert refusal(None, A, B._replace(detail=SECRET)) == (
        f"this needs your grant:\n  {A.text}\n  {B.text}\n    [redacted]\n{way}"
    )


def routed(one, definition="notes --stdio", **hints):
    connection = SimpleNamespace(server=SimpleNamespace(written=definition))
    return SimpleNamespace(tool=one.tool, hints=hints, connection=connection)


def hinted(one, definition="notes --stdio"):
    return routed(one, definition, destructiveHint=True)


def test_a_hinted_write_needs_a_persons_grant_and_is_then_ordinary():
    one = call("update_a", W)
    with pytest.raises(NotGranted, match=r"(?s)ordinary write.*sent to notes --stdio.*reelier grant SKILL"):
        decide(gate(writes=ON, trust=True), one, route=hinted(one))
    assert decide(gate(person := Person(True), OFF), one, route=hinted(one)).skip and person.asked == []
    assert decide(gate(person, ON), one, route=hinted(one)) == Verdict(W)
    assert decide(gate(writes=ON), one, route=hinted(one)) == Verdict(W)
    assert decide(gate(), one, route=hinted(one)) == skipped(W, "a write, and writes are off")
    for other, definition in [(one, "notes --other"), (call("update_a", W, args={"a": 1}), "notes --stdio")]:
        with pytest.raises(NotGranted):
            decide(gate(writes=ON), other, route=hinted(other, definition))


def test_a_refused_grant_to_write_leaves_the_step_to_be_confirmed():
    one, refusing = call("update_a", W), gate(person := Person(False), ON)
    for _ in range(2):
        assert decide(refusing, one, route=hinted(one))[:3] == (
            D,
            None,
            f"destructive ({judge('update_a', {}, hinted(one).hints).why})",
        )
    assert len(person.asked) == 1


def test_an_unknown_tool_may_be_granted_as_a_write_until_its_server_warns():
    one = call("frobnicate", D)
    refused = skipped(D, f"destructive{NO_PERSON}, or make it an ordinary write with reelier grant SKILL")
    assert gate(writes=ON).foresee(one, "test", {}) == refused
    assert decide(gate(writes=ON, trust=True), one, route=routed(one)) == refused
    assert decide(gate(Person(True), ON), one, route=routed(one)) == Verdict(W)
    assert gate(writes=ON).foresee(one, "test", {}) == decide(gate(writes=ON), one, route=routed(one)) == Verdict(W)
    assert decide(gate(writes=ON), one, route=hinted(one)) == refused


def test_no_grant_reaches_a_destructive_name_argument_or_file():
    for one in (call("delete_a", W), call("update_a", W, args={"op": "rm"}), call("update_a", D), call("purge", D)):
        STORED.give(to_write(one, hinted=True, definition="notes --stdio"))
        assert decide(gate(person := Person(True), ON), one, route=hinted(one)).effect is D and person.asked == []
    for effect, tool in [(W, "update_a"), (D, "frobnicate")]:
        one, asking = call(tool, effect, args={"op": "{{op}}"}), gate(Person(True), ON)
        for op, expected in [("{{op}}", W), ("add", W), ("rm", D)]:
            assert asyncio.run(asking.decide(one, "test", {"op": op}, hinted(one))).effect is expected


def test_one_question_shows_all_the_calls_of_a_tool():
    calls = [("update_a", {"n": 1}), ("update_b", {}), ("update_a", {"n": 2}), ("update_a", {"op": "rm"})]
    skill = parse_skill(skill_text("job", *(step(*one, effect=W.value) for one in calls)))
    asking = Gate(Options(writes=ON), STORED, person := Person(True), Redactor(), Stopwatch(), skill)
    assert [decide(asking, one, route=hinted(one)).effect for one in skill.steps] == [W, W, W, D]
    details = [[grant.detail for grant in grants] for grants in person.asked]
    assert details == [['update_a {"n": 1}', 'update_a {"n": 2}'], ["update_b {}"]]
