from threading import Event

from reelier_tui.workspace import watching
from reelier_tui.workspace.project import Project
from tests.support.world import step


class Clock(Event):
    """A stop event that notes each pause in place of taking it, and is set after `looks` of them."""

    def __init__(self, looks):
        super().__init__()
        self.looks, self.pauses = looks, []

    def wait(self, timeout=None):
        self.pauses.append(timeout)
        if len(self.pauses) >= self.looks:
            self.set()
        return super().wait(0.002)


def test_a_watcher_slows_down_while_nothing_changes_and_its_pauses_end_on_stop(world):
    stop = Clock(looks=30)
    assert [change.everything for change in watching.watch_project(Project(world.project), stop)] == [[]]
    assert (stop.pauses[0], stop.pauses[-1]) == (0.12, 0.5)


def test_a_change_is_reported_after_a_short_rest(world):
    path, stop = world.skill(step("get_data")), Clock(looks=10_000)
    changes = watching.watch_project(Project(world.project), stop)
    assert next(changes).everything == [path]
    path.write_text("changed")
    assert next(changes).skills == {path}
    assert stop.pauses[-1] == 0.12
