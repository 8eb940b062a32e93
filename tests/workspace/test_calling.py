"""Calls by hand, and the steps that are made of them."""

import json
from contextlib import asynccontextmanager

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.replay.options import Options, Writes
from reelier_tui.skill.model import Effect
from reelier_tui.workspace.calling import joining
from reelier_tui.workspace.calling.call import Asked
from reelier_tui.workspace.calling.holes import known_in
from reelier_tui.workspace.calling.offers import known_schema, servers_once
from reelier_tui.workspace.calling.toolbox import WritesHeld, WritesOff
from reelier_tui.workspace.editing.each import EachComposer
from reelier_tui.workspace.editing.editor import Editor
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.review import Review
from reelier_tui.workspace.running import Runner, finish
from reelier_tui.workspace.sidecars import load_baseline
from tests.support.web import Reply
from tests.support.world import step

WRITING = Options(writes=Writes(everywhere=True))
ISSUES = {"issues": [{"key": "PLAT-4711", "title": "Slow login"}]}


class Hands:
    def __init__(self, runner):
        self.runner, self.project, self.toolbox = runner, runner.project, runner.toolbox

    def file(self, name="job"):
        return find_skill(self.project, name)

    async def call(self, tool, args=None, *, holes="", options=None):
        options = options or Options()
        server = None if tool.startswith("http.") else servers_once(self.project)[0][0].server
        known = known_in(self.project, self.file(holes) if holes else None, options)
        return await (await self.toolbox.prepare(Asked(server, tool, args or {}, known), options)).finish()

    def start(self, called, name="job"):
        return Review(joining.save_new_skill(self.project, joining.as_new_skill(self.project, name, called)))

    def add(self, called, name="job"):
        review = Review(self.file(name))
        joining.save_step(review, joining.with_call(review, called))
        return review

    async def replay(self, options=None):
        return (await finish(self.runner.replay(self.file(), options or Options()))).record


@asynccontextmanager
async def hands(world):
    async with Runner(Project(world.project)) as runner:
        yield Hands(runner)


def is_traced(review, n):
    """Whether step `n` reads a bind of step 1, or is offered one."""
    offered = [
        bullet for one in review.questions if one.step == n for answer in one.answers for bullet in answer.bullets
    ]
    return 1 in review.skill.sources[n].values() or any(bullet[:2] == (1, "bind") for bullet in offered)


async def test_a_server_is_listed_once_and_a_namesake_is_not_taken_for_it(world):
    (cursor := world.home / ".cursor").mkdir()
    (cursor / "mcp.json").write_text(json.dumps({"mcpServers": {"test": world.definition()}}))
    async with hands(world) as by:
        assert len(servers_once(by.project)[0]) == 1
        (cursor / "mcp.json").write_text(json.dumps({"mcpServers": {"test": world.definition("structured")}}))
        assert [one.agent for one in servers_once(by.project)[0]] == ["claude-code", "cursor"]
        assert not world.pids
        world.skill(step("get_data"), front="agent: cursor\n")
        with pytest.raises(ReelierError, match="not this one"):
            by.add(await by.call("get_echo"))


async def test_a_start_keeps_the_schemas(world):
    async with hands(world) as by:
        await by.toolbox.start(servers_once(by.project)[0][0].server, Options())
        assert known_schema(by.project, "test", "get_echo") == {"type": "object"}


async def test_the_filled_call_is_judged(world):
    world.skill(step("get_data", {"a": "{{sql}}"}), before='## Inputs\n\n- sql = "DROP TABLE users"\n\n')
    async with hands(world) as by:
        with pytest.raises(WritesOff, match="destructive"):
            await by.call("get_echo", {"sql": "{{sql}}"}, holes="job")
        called = await by.call("get_echo", {"sql": "{{sql}}"}, holes="job", options=WRITING)
        assert called.was_refused and "only a person" in called.problem
    assert not world.calls


async def test_a_write_that_fails_holds_the_next(world):
    async with hands(world) as by:
        assert "error" in (await by.call("add_note", {"text": "refuse"}, options=WRITING)).problem
        with pytest.raises(WritesHeld, match="was sent, and failed"):
            await by.call("add_note", options=WRITING)
        by.toolbox.acknowledge()
        assert not (await by.call("add_note", options=WRITING)).problem


@pytest.mark.parametrize(
    "text",
    ["{{x}} <<y>>", "{{ user.name | upper }}", "{{{a}}}", "a << b", '{{"a": 1}}', "{{env}}", "{{run.x}}", "{{id"],
)
async def test_text_stays_text_in_the_call_and_in_its_step(world, text):
    async with hands(world) as by:
        review = by.start(await by.call("get_echo", {"text": text, "list": [text]}))
        assert not review.skill.inputs and (await by.replay()).passed
    assert world.calls == [("get_echo", {"text": text, "list": [text]})] * 2


async def test_a_value_of_an_earlier_step_is_traced(world):
    world.answers(get_items=ISSUES)
    async with hands(world) as by:
        by.start(await by.call("get_items"))
        review = by.add(await by.call("get_data", {"key": "PLAT-4711"}))
        assert is_traced(review, 2)
        assert review.recorded_results()[2].json == {"key": "PLAT-4711"}
        assert not load_baseline(review.file).gaps(review.skill)


@pytest.mark.parametrize("recorded", [True, False])
async def test_a_value_that_only_the_latest_run_gave_is_traced(world, recorded):
    world.answers(get_items={"issues": [{"key": "PLAT-1000", "title": "Old"}]})
    async with hands(world) as by:
        by.start(await by.call("get_items")) if recorded else world.skill(step("get_items"))
        world.answers(get_items=ISSUES)
        assert (await by.replay()).passed
        assert is_traced(by.add(await by.call("get_data", {"key": "PLAT-4711"})), 2)


async def test_a_list_that_goes_on_is_asked_about(world):
    async with hands(world) as by:
        review = by.start(await by.call("get_page", {"total": 25}))
        offered = [bullet.key for one in review.questions for answer in one.answers for bullet in answer.bullets]
        assert "pages" in offered


async def test_a_new_step_has_its_own_result_after_a_like_one_was_dropped(world):
    world.skill(step("get_data"))
    async with hands(world) as by:
        world.answers(get_echo={"old": 1})
        by.add(await by.call("get_echo")).drop(2)
        world.answers(get_echo={"new": 1})
        review = by.add(await by.call("get_echo"))
        assert review.recorded_results()[2].json == {"new": 1}
        assert "old" not in load_baseline(review.file).to_text()


async def test_holes_of_another_skill_become_inputs_or_are_refused(world):
    world.answers(get_items=ISSUES)
    world.skill(step("get_items", {}, "bind: issues = json.issues", "bind: key = json.issues[0].key"))
    async with hands(world) as by:
        with pytest.raises(ReelierError, match="no value yet"):
            await by.call("get_data", {"key": "{{key}}"}, holes="job")
        await by.replay()
        other = by.start(await by.call("get_data", {"key": "{{key}}"}, holes="job"), "other").skill
        assert (other.step(1).args, other.defaults) == ({"key": "{{key}}"}, {"key": "PLAT-4711"})
        called = await by.call("get_data", {"title": "{{issues[0].title}}"}, holes="job")
        with pytest.raises(ReelierError, match="with its value instead"):
            by.add(called, "other")
        by.add(called)
        assert (await by.replay()).passed
    assert world.calls[-1] == ("get_data", {"title": "Slow login"})


async def test_a_masked_value_is_never_sent(world):
    world.answers(get_items={"access_token": "Zx9Qw7Er5Tk2Lm8Np4"})
    world.skill(step("get_items", {}, "bind: token = json.access_token"))
    async with hands(world) as by:
        await by.replay()
        with pytest.raises(ReelierError, match="masked"):
            await by.call("get_echo", {"text": "{{token}}"}, holes="job")


async def test_what_a_server_answered_goes_to_a_host_only_with_a_grant(world, web):
    world.answers(get_items=ISSUES)
    world.skill(step("get_items", {}, "bind: key = json.issues[0].key"))
    async with hands(world) as by:
        await by.replay()
        with pytest.raises(ReelierError, match="needs your grant"):
            await by.call("http.get", {"url": web.url + "/{{key}}"}, holes="job")
        assert not web.seen
        await by.call("http.get", {"url": web.url + "/{{key}}"}, holes="job", options=Options(trust=True))
    assert [seen.path for seen in web.seen] == ["/PLAT-4711"]


async def test_a_request_joins_with_its_secret_as_a_variable_unless_it_failed(world, web):
    web.answers["/gone"] = Reply({}, {}, 404)
    async with hands(world) as by:
        with pytest.raises(ReelierError, match="status 404"):
            by.start(await by.call("http.get", {"url": f"{web.url}/gone"}))
        with pytest.raises(WritesOff):
            await by.call("http.post", {"url": web.url})
        args = {"url": web.url + "/?day={{today}}&api_key=Zx9Qw7Er5Tk2Lm8Np4", "body": {"note": "hello"}}
        review = by.start(await by.call("http.post", args, options=Options(writes=Writes(on=(web.host,)))))
    assert review.skill.step(1).effect is Effect.WRITE
    assert review.skill.step(1).args["url"].endswith("day={{today}}&api_key={{env.API_KEY}}")
    assert not [path for path in world.project.rglob("*") if path.is_file() and "Zx9Qw7" in path.read_text()]


@pytest.mark.parametrize("search", [{}, {"query": "slow login"}])
async def test_a_full_page_is_asked_about_once_a_step_loops_over_it(world, search):
    world.tools(list_issues={"annotations": {"readOnlyHint": True}})
    world.answers(list_issues={"issues": [{"key": f"PLAT-{4700 + n}", "title": f"Fault {n}"} for n in range(10)]})
    async with hands(world) as by:
        by.start(await by.call("list_issues", {"limit": 10, **search}))
        editor = Editor(by.add(await by.call("get_data", {"key": "PLAT-4703"})))
        loop = EachComposer(editor.at_hand(Options()), 2)
        editor.review.save(loop.edited(editor.skill, loop.offers()[0].text), "add each")
        (question,) = (one for one in editor.review.questions if one.kind == "pages")
        assert question.step == 1 and question.needs_person
        editor.review.answer(question, next(one for one in question.answers if one.kind == "assert"))
        assert "may be a full page" in (await by.replay()).steps[0].failures[0]
