"""What is kept of runs: the history, the journal of writes, and the bodies."""

import json
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts import retention
from reelier_tui.receipts.bodies import Bodies, Exchange, StepBodies, load_bodies, save_bodies
from reelier_tui.receipts.history import History
from reelier_tui.receipts.journal import Journal
from reelier_tui.receipts.record import RunRecord, Status, Write
from reelier_tui.receipts.state import SkillId, State
from reelier_tui.skill.result import Result
from tests.receipts.examples import ABORTED, FAILED, PASSED, START, STEPS, titled

SKILL = SkillId(PASSED.skill, PASSED.path)
IN_FLIGHT = replace(STEPS[1], write=Write.MAY_HAVE_HAPPENED)


@pytest.fixture
def history(project):
    return History(State(project), SKILL)


def on_day(day, record=PASSED, **fields):
    return replace(record, started=START + timedelta(days=day), id=f"{day:02}abcdef", **fields)


def numbers(history):
    return [record.number for record in history.newest_first()]


@given(st.text(), st.sampled_from([PASSED, FAILED, ABORTED]))
def test_a_record_comes_back_from_its_json(title, record):
    record = replace(record, steps=(*titled(title).steps, *record.steps), notes=(title,))
    assert RunRecord.from_json(json.loads(json.dumps(record.to_json()))) == record


def test_runs_are_numbered_and_found_again(history):
    stored = [history.append(on_day(day, titled("long\u2028" * 20_000))) for day in range(3)]
    assert list(history.newest_first()) == stored[::-1]
    assert (history.find("2"), history.find("00abcd")) == (stored[1], stored[0])
    with pytest.raises(ReelierError, match="numbered up to 3"):
        history.find("4")


def test_runs_that_end_together_get_a_number_each(history):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(history.append, [PASSED] * 12))
    assert numbers(history) == list(range(12, 0, -1))


def test_two_skills_of_one_name_keep_their_histories_apart(history):
    other = History(history.state, SkillId(SKILL.name, "other/triage.skill.md"))
    history.append(PASSED)
    other.append(replace(FAILED, path=other.skill.path))
    assert [(each.latest().status, numbers(each)) for each in (history, other)] == [("passed", [1]), ("failed", [1])]


def test_a_damaged_line_costs_only_itself_and_a_newer_one_is_refused(history):
    history.append(PASSED)
    with history.file.open("ab") as file:
        file.write(b'[]\n\xff\n{"skill": "triage"}\n{"skill": "tri')
    history.append(PASSED)
    assert numbers(history) == [2, 1]
    history.file.write_text('{"format": 2}\n')
    with pytest.raises(ReelierError, match="newer Reelier"):
        history.latest()


def test_the_npm_packages_records_are_counted_and_keep_their_keys(history):
    theirs = {key: PASSED.to_json()[key] for key in ("skill", "startedAt", "finishedAt", "passed", "steps")}
    history.state.writable("runs", history.file.name).write_text((json.dumps(theirs | {"extra": 1}) + "\r\n") * 2)
    assert history.append(PASSED).number == 3
    assert [stored.get("extra") for stored in history.as_stored()] == [1, 1, None]


def test_the_last_success_is_a_whole_live_pass(history):
    backfill = on_day(3, as_of=START - timedelta(days=9))
    for record in (on_day(0), on_day(1, FAILED), on_day(2, partial=True), backfill):
        history.append(record)
    assert history.last_success(START + timedelta(days=5), backfill=False) == START
    assert history.last_success(START - timedelta(days=8), backfill=True) == backfill.as_of
    assert history.last_success(START, backfill=False) is None


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and links")
def test_the_folder_is_private_ignores_itself_and_follows_no_link(history, home):
    history.append(PASSED)
    folder = history.state.folder
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, history.file)] == [0o700, 0o600]
    assert (folder / ".gitignore").read_text() == "*\n"
    (folder / "bodies").symlink_to(home)
    with pytest.raises(ReelierError, match="this is a link"):
        save_bodies(history.state, SKILL, PASSED, Bodies())


def test_one_run_writes_at_a_time_and_a_clean_one_leaves_no_doubt(history):
    first, second = Journal(history), Journal(history)
    first.open(ABORTED)
    first.note([IN_FLIGHT])
    with pytest.raises(ReelierError, match="another run"):
        second.open(ABORTED)
    second.recover()
    assert numbers(history) == []
    first.finish(PASSED)
    second.open(on_day(1, ABORTED))
    assert second.finish(on_day(1)).number == 2


def test_a_write_with_no_answer_blocks_the_next_until_acknowledged(history):
    (journal := Journal(history)).open(ABORTED)
    journal.finish(replace(FAILED, steps=(IN_FLIGHT,)))
    with pytest.raises(ReelierError, match=r"step 2 \(add_note\) in run 1 may have happened"):
        journal.open(ABORTED)
    journal.acknowledge()
    journal.open(ABORTED)
    assert journal.finish(PASSED).number == 2


def test_a_journal_cut_at_any_line_gives_one_true_record(history):
    (journal := Journal(history)).open(replace(ABORTED, id="killed"))
    journal.note([IN_FLIGHT, STEPS[1]])
    (file,) = (history.state.folder / "writes").iterdir()
    head, intent, answer = file.read_bytes().splitlines(keepends=True)
    journal.finish(PASSED)
    for left, writes in [
        (head[:-9], None),
        (head + intent[:-9], []),
        (head + intent + answer[:-9], [Write.MAY_HAVE_HAPPENED]),
        (head + intent + answer, [Write.SENT]),
    ]:
        history.file.write_bytes(b"")
        # Twice, as when the recovery itself is killed after it added the record.
        for _ in range(2):
            file.write_bytes(left)
            journal.recover()
        found = [(record.status, [step.write for step in record.steps]) for record in history.newest_first()]
        assert found == ([] if writes is None else [(Status.ABORTED, writes)])
        assert bool(journal.doubt()) == bool(writes)
        journal.acknowledge()


def saved(history, sizes):
    """Which runs still have their bodies."""
    records = [history.append(on_day(day)) for day in range(len(sizes))]
    for record, size in zip(records, sizes, strict=True):
        save_bodies(history.state, SKILL, record, Bodies(outputs={"text": "x" * size}))
    assert len(numbers(history)) == len(sizes)
    return [record.number for record in records if load_bodies(history.state, SKILL, record)]


def test_bodies_come_back_as_they_were_saved(history):
    exchanges = (Exchange({"q": "é\ud800"}, Result(200, "{}", {"n": 1}), "n = 1"), Exchange({}, None, ok=False))
    kept = Bodies({2: StepBodies(exchanges, "a log")}, outputs={"n": [1]})
    save_bodies(history.state, SKILL, PASSED, kept)
    assert load_bodies(history.state, SKILL, PASSED) == kept
    (file,) = history.state.folder.glob("bodies/*/*")
    file.write_bytes(file.read_bytes()[:-5])
    assert load_bodies(history.state, SKILL, PASSED) is None


def test_the_newest_fifty_runs_keep_their_bodies(history):
    assert saved(history, [1] * 52) == list(range(3, 53))


@pytest.mark.parametrize(("sizes", "kept"), [([4000] * 4, [3, 4]), ([10, 10, 50_000], [3]), ([50_000, 10], [2])])
def test_bodies_stay_under_the_cap_but_for_the_latest(history, monkeypatch, sizes, kept):
    monkeypatch.setattr(retention, "KEPT_BYTES", 10_000)
    assert saved(history, sizes) == kept
