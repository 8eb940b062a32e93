"""Run records in which everything that must stay at home says PRIVATE."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from reelier_tui.receipts.record import ItemWrite, Outcome, RunRecord, SkipCause, Status, StepRecord, Write
from reelier_tui.skill.checks import Checked

START = datetime(2026, 3, 9, 9, 0, tzinfo=UTC)
MARKUP = '</script><img src=x onerror="alert(1)"> | [a](https://x.test) `b` @all $steps'
KEY = "ledger-key-0451"
TOKEN = "ghp_" + "a1B2" * 9

OK = Checked("status == 200", 12, True, "200")
STEPS = (
    StepRecord(
        1,
        "Find the team",
        Outcome.PASSED,
        4.25,
        0,
        "tracker",
        "list_teams",
        "read",
        checks=(OK, Checked("team_id = json.teams.0.id", 13, True, '"PRIVATE-team"')),
    ),
    StepRecord(2, "Leave a note", Outcome.UNCHECKED, 3, 5, "tracker", "add_note", "idempotent-write", write=Write.SENT),
    StepRecord(
        3,
        "Search its tickets",
        Outcome.FAILED,
        11,
        8,
        "tracker",
        "search_tickets",
        "read",
        failures=('json.total is number, got "PRIVATE-total"',),
        fault="check failed",
        checks=(OK, Checked("json.total is number", 31, False, '"PRIVATE-total" (string)')),
    ),
    StepRecord(4, "Open the first", Outcome.SKIPPED, server="tracker", tool="get_ticket", reason="PRIVATE reason"),
)
FAILED = RunRecord(
    "triage",
    START,
    START + timedelta(milliseconds=19),
    Status.FAILED,
    STEPS,
    ms=19,
    id="a1b2c3",
    number=12,
    path="PRIVATE/triage.skill.md",
    sha256="ab" * 32,
    recorded_ms=94_000,
    recorded_tokens=11_820,
)
PASSED = replace(FAILED, status=Status.PASSED, steps=STEPS[:2])
ABORTED = replace(FAILED, status=Status.ABORTED, steps=(), reason="tracker did not start: PRIVATE words")


def looped(*writes, label="PRIVATE"):
    """A paged read, a looped write whose items have these states, and a step that `when` skipped."""
    items = tuple(ItemWrite(f"t.id = {label}-{n}", {"id": f"{label}-{n}"}, write) for n, write in enumerate(writes, 1))
    steps = (
        replace(STEPS[0], pages=7),
        replace(STEPS[1], items=len(items), item_writes=items),
        replace(STEPS[3], n=3, skip=SkipCause.WHEN),
    )
    return replace(PASSED, steps=steps)


LOOPED = looped(Write.SENT, Write.SENT, Write.MAY_HAVE_HAPPENED, None, None)
PARTIAL = replace(
    PASSED,
    steps=(replace(STEPS[3], n=1, skip=SkipCause.NOT_CHOSEN), replace(STEPS[0], n=2)),
    partial=True,
    only=2,
    binds_from=(11,),
)


def titled(title):
    return replace(PASSED, steps=(replace(STEPS[0], title=title),))
