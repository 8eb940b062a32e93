"""One workflow of the tomorrow benchmark, from a live recording to a caught break."""

from tests.benchmarks.tomorrow.breaks import BREAKS
from tests.benchmarks.tomorrow.open_workflows import TeamCycle
from tests.benchmarks.tomorrow.scoring import caught, score
from tests.benchmarks.tomorrow.stage import staged


def test_a_skill_works_on_later_days_and_notices_a_renamed_field():
    with staged() as stage:
        replays = score(stage, TeamCycle).replays
        assert caught(stage, BREAKS[0]) == (True, "json.cycle.endsAt is gone (ends_at is new)")
    assert [(replay.made, replay.drift) for replay in replays] == [(replay.meant, "") for replay in replays]
    assert len({str(replay.made) for replay in replays}) == 5
