import pytest

from reelier_tui.replay.options import Options, Writes
from reelier_tui.workspace.batch import Batch
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import Runner
from tests.support.world import step, write

ON = Options(writes=Writes(on=("test:add_note",)))


@pytest.mark.parametrize(
    ("later", "text", "is_sent"),
    [(ON, "a", True), (ON, "b", False), (Options(), "a", False), (Options(writes=Writes(everywhere=True)), "a", False)],
)
async def test_a_write_is_sent_only_as_it_was_allowed(world, later, text, is_sent):
    project, options = Project(world.project), [ON]
    world.skill(step("get_echo"), write("add_note", {"text": "a"}))
    async with Runner(project) as runner:
        batch = Batch(runner, lambda _: options[-1])
        batch.allow(batch.writers([find_skill(project, "job")]))
        options.append(later)
        world.skill(step("get_echo"), write("add_note", {"text": text}))
        assert await batch.run(find_skill(project, "job")) == ""
    assert world.called == ["get_echo", *["add_note"] * is_sent]


async def test_a_destructive_step_is_neither_offered_nor_sent(world):
    project = Project(world.project)
    world.skill(step("get_echo"), write("add_note"), step("delete_note", effect="destructive"))
    async with Runner(project, person=object()) as runner:
        batch = Batch(runner, lambda _: Options(writes=Writes(everywhere=True)))
        batch.allow(writers := batch.writers([file := find_skill(project, "job")]))
        assert [one.tool for one in writers[0].steps] == ["add_note"]
        assert await batch.run(file) == ""
    assert world.called == ["get_echo", "add_note"]


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ([write("add_note")], "each step needs a write that is not allowed"),
        ([step("get_echo", {"a": "{{a}}", "b": "{{b}}"})], "needs a value for a and b"),
        ([step("get_echo", {"a": "{{env.NO_SUCH}}"})], "needs NO_SUCH in the environment"),
    ],
)
async def test_a_skill_that_cannot_start_says_why_and_leaves_no_record(world, steps, why):
    world.skill(*steps)
    async with Runner(project := Project(world.project)) as runner:
        assert why in await Batch(runner, lambda _: Options()).run(find_skill(project, "job"))
    assert not world.records() and not world.calls
