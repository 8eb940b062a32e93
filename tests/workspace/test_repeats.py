"""A write never repeats with an old answer, and a save sends no write."""

from reelier_tui.replay.options import Options, Writes
from reelier_tui.workspace.library import open_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.repeats import KeptInputs, ReplayOnSave
from reelier_tui.workspace.running import Runner, finish
from tests.support.world import step, write


def saved(world, *steps, **parts):
    return open_skill(Project(world.project), world.skill(*steps, **parts))


class Unwanted:
    """A person whom nothing may be asked."""

    def __getattr__(self, name):
        raise AssertionError(f"a replay on save used {name}")


def test_only_answers_that_no_write_uses_are_kept(world):
    read = step("get_echo", {"who": "{{who}}", "about": "{{topic}}"})
    file, kept = saved(world, read, write("add_note", {"text": "{{words}} on {{topic}}"})), KeptInputs()
    kept.remember(file.skill, file.id, {"who": "Ana", "topic": "rain", "words": "hello", "last_success": "2026-03-01"})
    assert kept.applied(file, Options()).variables == {"who": "Ana"}
    assert kept.applied(saved(world, read, name="other"), Options()).variables == {}


def test_a_value_that_is_set_wins_until_it_is_left_out(world):
    file, kept = saved(world, write("add_note", {"text": "{{words}}"})), KeptInputs()
    options = Options(variables={"words": "given"})
    kept.choose(file, {"words": "chosen"})
    assert kept.applied(file, options).variables == {"words": "chosen"}
    kept.choose(file, {})
    assert kept.applied(file, options).variables == {"words": "given"}


async def test_a_save_sends_no_write_and_asks_nothing_even_with_writes_allowed(world):
    on_save = ReplayOnSave()
    on_save.toggle(saved(world, step("get_data")))
    file = saved(world, step("get_echo"), write("add_note"), step("delete_note", effect="destructive"))
    async with Runner(file.project, Unwanted()) as runner:
        await finish(on_save.replay(runner, file, Options(writes=Writes(everywhere=True))))
    assert world.called == ["get_echo"]


async def test_only_a_new_text_of_the_watched_skill_is_replayed(world):
    on_save, first = ReplayOnSave(), saved(world, step("get_data"))
    async with Runner(first.project) as runner:

        def replays(file):
            return on_save.replay(runner, file, Options()) is not None

        assert not replays(first)
        on_save.toggle(first)
        assert not replays(first)
        assert not replays(saved(world, step("get_echo"), name="other"))
        assert not replays(saved(world, step("get_data", {}, "asert: status == 200")))
        on_save.note_replay(by_hand := saved(world, step("get_items")))
        assert not replays(by_hand)
        changed = saved(world, step("get_echo"))
        assert [replays(changed), replays(changed)] == [True, False]
        on_save.toggle(changed)
        assert not replays(saved(world, step("get_data")))
