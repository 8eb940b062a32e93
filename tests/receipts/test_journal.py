"""The journal of a writing run: one writer at a time, a record for a killed run, and doubt until it is acknowledged."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.receipts.history import History
from reelier_tui.receipts.journal import Journal
from reelier_tui.receipts.record import ItemWrite, Outcome, RunRecord, Status, StepRecord, Write
from reelier_tui.receipts.state import SkillId, State

JOB = SkillId("job", "job.skill.md")
NOW = datetime(2026, 1, 2, tzinfo=UTC)
WAITING = tuple(StepRecord(n, "a", Outcome.SKIPPED) for n in (1, 2, 3))
IF_KILLED = RunRecord("job", NOW, NOW, Status.ABORTED, WAITING, id="first")
SENT = StepRecord(1, "a", Outcome.PASSED, tool="add_a", write=Write.SENT)
UNSURE = StepRecord(2, "a", Outcome.FAILED, tool="add_b", write=Write.MAY_HAVE_HAPPENED)
DOUBT = "the write of step 2 (add_b) in run 1 may have happened"


@pytest.fixture
def history(project):
    return History(State(project), JOB)


@pytest.fixture
def file(history):
    """Where release 0.1.0 kept the journal, and so where a run that it left must be found."""
    return history.state.folder / "writes" / f"{JOB.key}.jsonl"


def leave_killed_run(history, file, *steps):
    """Leave what a run leaves that dies after noting these steps: its journal, no record and no lock."""
    journal = Journal(history)
    journal.open(IF_KILLED)
    journal.note(steps)
    left = file.read_bytes()
    journal.finish(IF_KILLED)
    history.file.unlink()
    file.write_bytes(left)


def test_one_run_writes_at_a_time(history, file):
    first, second = Journal(history), Journal(history)
    assert not first.is_open
    first.open(IF_KILLED)
    assert first.is_open and (history.state.folder / "locks" / f"{JOB.key}.write").exists()
    with pytest.raises(ReelierError) as raised:
        second.open(IF_KILLED)
    assert (raised.value.message, raised.value.remedy) == (
        "another run of this skill is writing",
        "Wait for it to end.",
    )
    assert first.finish(IF_KILLED).number == 1
    assert not first.is_open and not file.exists()
    second.open(IF_KILLED)
    assert second.finish(IF_KILLED).number == 2


def test_a_journal_opened_on_one_thread_is_released_on_another(history):
    first, second = Journal(history), Journal(history)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(first.open, IF_KILLED).result()
        # Collecting the lock would release it too, and hide a release that did nothing.
        lock = first._lock
        first.finish(IF_KILLED)
        assert not thread.submit(lambda: lock.is_locked).result()
        second.open(IF_KILLED)
    assert second.finish(IF_KILLED).number == 2


def test_a_live_runs_journal_is_left_alone(history, file):
    writing, reading = Journal(history), Journal(history)
    writing.open(IF_KILLED)
    writing.recover()
    reading.recover()
    assert history.latest() is None
    reading.finish(replace(IF_KILLED, id="second"))
    assert file.exists() and writing.is_open
    writing.finish(IF_KILLED)


def test_a_killed_run_gets_one_record_with_its_last_word_on_each_step(history, file):
    leave_killed_run(history, file, replace(SENT, write=Write.MAY_HAVE_HAPPENED), SENT)
    left = file.read_bytes() + b'{"n": 2, "title": "\xc3'
    for _ in range(2):
        file.write_bytes(left)
        (journal := Journal(history)).recover()
        assert list(history.newest_first()) == [replace(IF_KILLED, steps=(SENT, *WAITING[1:]), number=1, path=JOB.path)]
        assert not (file.exists() or journal.is_open)
        assert journal.doubt() == "run 1 was cut off after step 1 (add_a) sent its write"


def test_a_run_killed_before_its_first_line_was_whole_left_no_write(history, file):
    leave_killed_run(history, file)
    file.write_bytes(file.read_bytes()[:20])
    Journal(history).recover()
    assert history.latest() is None and not file.exists()


def test_a_failed_loop_is_held_and_says_how_far_it_came(history):
    items = (ItemWrite("id = 1", {}, Write.SENT), ItemWrite("id = 2", {}, Write.SENT), ItemWrite("id = 3", {}))
    (journal := Journal(history)).open(IF_KILLED)
    journal.finish(replace(IF_KILLED, status=Status.FAILED, steps=(replace(SENT, item_writes=items),)))
    assert journal.doubt() == "run 1 failed after step 1 (add_a) sent 2 writes, the last for id = 2"


def test_a_write_in_doubt_stops_writing_until_it_is_acknowledged(history, file):
    leave_killed_run(history, file, SENT, UNSURE, replace(UNSURE, n=3, tool="add_c"))
    journal = Journal(history)
    with pytest.raises(ReelierError) as raised:
        journal.open(IF_KILLED)
    assert (raised.value.message, journal.is_open) == (DOUBT, False)
    assert raised.value.remedy == "Look at what it writes to, then run with --acknowledge."
    assert history.state.load("writes", f"{JOB.key}.doubt") == {"format": 1, "text": DOUBT}
    file.with_suffix(".doubt").write_text("{")
    assert journal.doubt() == "an earlier write may have happened"
    for _ in range(2):
        journal.acknowledge()
        assert journal.doubt() == ""


def test_acknowledging_covers_a_run_that_has_no_record_yet(history, file):
    leave_killed_run(history, file, UNSURE)
    Journal(history).acknowledge()
    assert history.latest().steps[1] == UNSURE and not Journal(history).doubt()


def test_doubt_stays_with_the_project_that_holds_the_skill(history, home):
    elsewhere = History(State(home), SkillId("job", "project/job.skill.md"))
    journal = Journal(elsewhere, history)
    journal.open(IF_KILLED)
    journal.finish(replace(IF_KILLED, steps=(UNSURE,)))
    assert (elsewhere.latest().number, history.latest()) == (1, None)
    assert Journal(history).doubt() == DOUBT


def test_a_journal_that_was_deleted_does_not_fail_its_run(history, file):
    journal = Journal(history)
    journal.open(IF_KILLED)
    file.unlink()
    assert journal.finish(IF_KILLED).number == 1


def test_a_file_that_cannot_be_used_is_named(history, file):
    lock = history.state.folder / "locks" / f"{JOB.key}.write"
    for path, act in [(lock, "open"), (file, "open"), (file.with_suffix(".doubt"), "acknowledge")]:
        path.unlink(missing_ok=True)
        path.mkdir(parents=True)
        journal = Journal(history)
        with pytest.raises(ReelierError) as raised:
            journal.open(IF_KILLED) if act == "open" else journal.acknowledge()
        assert (raised.value.path, journal.is_open) == (path, False)
        path.rmdir()
