"""The items of a read loop go side by side, as their server sees it."""

import asyncio
import json
import signal
import sys
import threading
import time

import pytest

import reelier_tui
from reelier_tui.replay.transport.backlog import Backlog
from tests.replay.test_gate import Person, attended
from tests.replay.test_protocol import Scripted, Site
from tests.support.web import Reply, Web
from tests.support.world import step, write

OK, BIND = "assert: status == 200", "bind: got = json.n"
SECRET = "s3cr3t-9f8e7d6c5b4a"


class Desk:
    """Serves items by their numbers, and keeps what came and how many were there at once."""

    def __init__(self):
        self.came, self.left, self.company = [], [], []
        self.rule = lambda n: time.sleep(0.002)
        """Holds an item as long as it likes, and may give its answer."""
        self._changed = threading.Condition()

    @property
    def peak(self):
        return max(self.company)

    def until(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, 20), f"it never held, with {self.came} come"

    def serve(self, n):
        with self._changed:
            self.came.append(n)
            self.company.append(len(self.came) - len(self.left))
            self._changed.notify_all()
        answer = self.rule(n)
        with self._changed:
            self.left.append(n)
            self._changed.notify_all()
        return answer or {"n": n}

    def backwards(self, width):
        """Lets the first items gather, and answers them from last to first."""
        self.rule = lambda n: self.until(lambda: n >= width or (len(self.came) >= width and gone(n)))

        def gone(n):
            return {*range(n + 1, width)} <= {*self.left}


class DeskSite(Site):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass, self.desk = AtDesk, Desk()


class AtDesk(Scripted):
    def result(self, method, params):
        if method != "tools/call":
            return super().result(method, params)
        answer = self.server.desk.serve(params["arguments"]["n"])
        value, _, status = answer if isinstance(answer, Reply) else Reply(answer, {})
        return {"content": [{"type": "text", "text": json.dumps(value)}], "isError": status >= 400}


class Loop:
    def __init__(self, world, server, kind):
        self.world, self.server, self.kind = world, server, kind
        if kind == "http":
            self.desk = Desk()
            server.answers["/item"] = lambda query: self.desk.serve(int(query["n"]))
        else:
            self.desk = server.desk
            world.configure(remote={"url": server.url + "/mcp"})

    def skill(self, count, *bullets, ending="", front="format: 2\n", make=step, tool="http.get", more="", then=()):
        bullets = (f"each: n in ns{ending}", *(bullets or (OK, BIND)))
        if self.kind == "http":
            looped = make(tool, {"url": self.server.url + "/item?n={{n}}" + more}, *bullets)
        else:
            looped = make("get_data", {"n": "{{n|json}}"}, *bullets, server="remote")
        inputs = f"## Inputs\n\n- ns = {list(range(count))}\n\n"
        self.world.skill(looped, *then, front=front, before=inputs, after="\n## Output\n\n- got\n")

    @property
    def bodies(self):
        return json.loads(max((self.world.project / ".reelier" / "bodies").glob("*/*.json")).read_text())

    @property
    def exchanges(self):
        return self.bodies["steps"]["1"]["exchanges"]


@pytest.fixture
def loop(world, request):
    kind = getattr(request, "param", "http")
    with Web() if kind == "http" else DeskSite() as server:
        yield Loop(world, server, kind)


both = pytest.mark.parametrize("loop", ["http", "mcp"], indirect=True)


@pytest.mark.parametrize(
    ("loop", "flags", "width"), [("http", (), 8), ("mcp", (), 8), ("mcp", ("--jobs", 3), 3)], indirect=["loop"]
)
def test_items_go_together_and_keep_their_order(world, loop, flags, width):
    loop.skill(20)
    loop.desk.backwards(width)
    ran = world.run(*flags)
    assert (ran.code, loop.desk.peak, sorted(loop.desk.came)) == (0, width, list(range(20)))
    assert [row["got"] for row in loop.bodies["outputs"]["got"]] == list(range(20))
    stored = [(one["item"], json.loads(one["result"]["body"])["n"]) for one in loop.exchanges]
    assert stored == [(f"n = {n}", n) for n in range(20)]
    assert "itemsSent" not in ran.step(1)


def test_the_next_step_waits_and_python_takes_jobs(world, loop):
    loop.skill(6, then=[step("http.get", {"url": loop.server.url + "/item?n=99"})])
    loop.desk.backwards(2)
    assert reelier_tui.run("job", jobs=2)["passed"]
    assert (loop.desk.peak, loop.desk.came[-1], loop.desk.company[-1]) == (2, 99, 1)


@pytest.mark.parametrize("jobs", [0, -1, 65])
def test_jobs_has_bounds(world, loop, jobs):
    loop.skill(2)
    ran = world.run("--jobs", jobs)
    assert (ran.code, "from 1 to 64" in ran.err, loop.desk.came) == (2, True, [])


@pytest.mark.parametrize(
    ("loop", "written", "flags"),
    [
        ("http", {}, ("--jobs", 1)),
        ("http", {"ending": ", max 12, one at a time"}, ("--jobs", 16)),
        ("http", {"ending": ", max 12", "make": write, "tool": "http.put"}, ("--allow-writes",)),
        ("http", {"tool": "http.post"}, ()),
        ("mcp", {"ending": ", one at a time"}, ()),
        ("mcp", {"front": ""}, ("--jobs", 16)),
        ("mcp", {"front": "", "ending": ", max 200"}, ()),
    ],
    indirect=["loop"],
    ids=["one job", "said so", "a write", "a read only by a grant", "said so over MCP", "format 1", "format unsaid"],
)
def test_what_goes_one_at_a_time(world, loop, written, flags):
    loop.skill(12, **written)
    if written.get("tool") == "http.post":
        assert (attended(world, person := Person()), len(person.asked)) == (["passed"], 1)
    else:
        assert world.run(*flags).code == 0
    assert (loop.desk.came, loop.desk.peak) == (list(range(12)), 1)


@both
def test_a_failure_stops_the_unsent_and_the_first_in_the_list_is_reported(world, loop):
    desk = loop.desk
    loop.skill(40)

    def rule(n):
        desk.until(lambda: len(desk.came) >= 8 and (n == 5 or 5 in desk.left))
        return Reply({}, {}, 404) if n in (2, 5) else None

    desk.rule = rule
    ran = world.run()
    assert (ran.code, ran.step(1)["failures"][0].startswith("item 3 (n = 2): ")) == (1, True)
    assert sorted(desk.left) == sorted(desk.came) == list(range(ran.step(1)["itemsSent"]))
    assert [one["ok"] for one in loop.exchanges] == [True, True, False]


def test_an_item_that_cannot_be_filled_stops_those_after_it(world, loop):
    inputs = '## Inputs\n\n- ns = [{"id": 0}, {"id": 1}, {}, {"id": 3}]\n\n'
    world.skill(
        step("http.get", {"url": loop.server.url + "/item?n={{n.id}}"}, "each: n in ns"),
        front="format: 2\n",
        before=inputs,
    )
    ran = world.run()
    assert (ran.code, ran.step(1)["itemsSent"], sorted(loop.desk.came)) == (1, 2, [0, 1])


def test_an_item_that_waits_to_try_again_is_stopped(world, loop):
    desk = loop.desk
    loop.skill(40)

    def rule(n):
        desk.until(lambda: len(desk.came) == 8 and (n or len(desk.left) == 7))
        return Reply({}, {"Retry-After": "60"}, 429) if n else Reply({}, {}, 404)

    desk.rule = rule
    ran = world.run()
    assert (ran.step(1)["itemsSent"], len(desk.came), "item 1 " in ran.step(1)["failures"][0]) == (8, 8, True)


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
@both
def test_a_cancel_stops_the_unsent_and_the_receipt_counts_the_sent(world, loop):
    loop.skill(40)
    release = threading.Event()
    loop.desk.rule = lambda n: None if n < 3 else release.wait(30)
    process = world.spawn("run", "job")
    loop.desk.until(lambda: len(loop.desk.came) == 11)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=30)
    release.set()
    [record] = world.records()
    assert (record["reason"], record["steps"][0]["itemsSent"], len(loop.desk.came), err) == ("cancelled", 11, 11, "")
    assert [bool(one["result"]) for one in loop.exchanges] == [True] * 3 + [False] * 8
    assert "11 of 40 items sent" in out


@pytest.mark.parametrize(
    ("loop", "refusal"),
    [
        ("http", Reply({}, {"Retry-After": "0"}, 429)),
        ("http", Reply({"message": "secondary limit"}, {"Retry-After": "0"}, 403)),
        ("mcp", Reply("API error 429: Too Many Requests", {}, 500)),
    ],
    indirect=["loop"],
)
def test_a_rate_limit_slows_them_all(world, loop, refusal):
    desk = loop.desk
    loop.skill(30)

    def rule(n):
        is_first_try = n < 8 and desk.came.count(n) == 1
        desk.until(lambda: len(desk.came) >= 8 and (n < 8 or len(desk.came) >= 18))
        return refusal if is_first_try else time.sleep(0.002)

    desk.rule = rule
    ran = world.run("--retries", 1)
    assert (ran.code, ran.step(1)["attempts"]) == (0, 9)
    assert (sorted(desk.came[8:16]), desk.company[8:16]) == (list(range(8)), [1] * 8)
    assert 1 < max(desk.company[16:]) <= 4


@pytest.mark.parametrize("check", ["assert: status < 500", "assert: status != 404", "assert: body is string"])
@pytest.mark.parametrize("retries", [0, 2])
def test_a_rate_limit_that_the_loop_brought_on_is_never_taken_for_an_answer(world, loop, check, retries):
    desk = loop.desk
    loop.skill(4, check, "bind: got = body")

    def rule(n):
        desk.until(lambda: len(desk.came) >= 4)
        return Reply("slow down", {"Retry-After": "0"}, 429) if n > 1 and desk.came.count(n) == 1 else None

    desk.rule = rule
    ran = world.run("--retries", retries)
    if retries:
        assert [json.loads(row["got"]) for row in loop.bodies["outputs"]["got"]] == [{"n": n} for n in range(4)]
    else:
        assert (ran.code, "rate limit (status 429). Items went side by side" in ran.step(1)["failures"][0]) == (1, True)


def test_a_rate_limit_that_is_asserted_is_an_answer(world, loop):
    loop.skill(4, "assert: status == 429", "bind: got = status")
    loop.desk.rule = lambda n: Reply({}, {"Retry-After": "0"}, 429)
    assert (world.run().code, sorted(loop.desk.came)) == (0, [0, 1, 2, 3])


def test_a_read_by_grant_waits_until_the_one_before_it_has_held(world, loop):
    loop.skill(6, "assert: body matches /n/", BIND, tool="http.post")
    loop.desk.rule = lambda n: {"error": 1} if n == 2 else None
    assert (attended(world, Person()), loop.desk.came) == (["failed"], [0, 1, 2])


def test_a_gateways_429_and_a_forgotten_session_are_outlived(world):
    with DeskSite() as site:
        Loop(world, site, "mcp").skill(24)
        site.faults["tools/call"] = [429]
        site.desk.rule = lambda n: site.sessions.pop("1", None) and None if n == 12 else None
        ran = world.run()
        assert (ran.code, {*site.desk.came}, site.opened) == (0, {*range(24)}, 2)


def test_each_item_has_its_own_pages_and_attempts(world, loop):
    desk = loop.desk
    loop.skill(4, "pages: p from 1", "bind: got = all json[*]", more="&p={{p}}")
    desk.backwards(4)
    loop.server.answers["/item"] = lambda q: (
        desk.serve(int(q["n"])) and [f"{q['n']}.{q['p']}"] * (q["p"] < "3") if q["p"] == "1" else ["x"] * (q["p"] < "3")
    )
    assert world.run().step(1)["pages"] == 12
    assert [row["got"] for row in loop.bodies["outputs"]["got"]] == [v for n in range(4) for v in (f"{n}.1", "x")]
    assert [(one["item"], one["page"]) for one in loop.exchanges] == [
        (f"n = {n}", page) for n in range(4) for page in (1, 2, 3)
    ]
    loop.skill(4, OK, BIND, "until: 1m every 0.01s")
    loop.server.answers["/item"] = lambda q: desk.serve(int(q["n"]))
    desk.rule = lambda n: Reply({}, {}, 404) if desk.came.count(n) <= n + 1 else None
    assert world.run().step(1)["attempts"] == 1 + 0 + 1 + 2 + 3
    assert [(one["item"], one["ok"]) for one in loop.exchanges] == [(f"n = {n}", True) for n in range(4)]


@pytest.mark.parametrize("knower", [0, 11])
def test_a_secret_from_one_item_is_masked_in_all(world, loop, knower):
    loop.skill(12, "bind: got = json.note")

    def rule(n):
        loop.desk.until(lambda: n != knower or len(loop.desk.left) == 11)
        return {"note": f"use {SECRET} here"} | ({"api_token": SECRET} if n == knower else {})

    loop.desk.rule = rule
    ran = world.run()
    stored = "".join(path.read_text() for path in (world.project / ".reelier").rglob("*.json*"))
    assert (ran.code, "use [redacted] here" in stored, SECRET in stored + ran.out) == (0, True, False)


@pytest.mark.parametrize("grants", [True, False])
def test_a_grant_is_asked_for_once(world, loop, grants):
    class Slow(Person):
        async def grant(self, asked):
            await asyncio.sleep(0.01)
            return await super().grant(asked)

    with Web() as other:
        other.answers["/list"] = [f"{loop.server.url}/item?n={n}" for n in range(12)]
        listing = step("http.get", {"url": other.url + "/list"}, "bind: urls = json")
        world.skill(listing, step("http.get", {"url": "{{url}}"}, "each: url in urls"))
        attended(world, person := Slow(grants))
    assert (len(person.asked), len(loop.desk.came)) == (1, 12 * grants)


def test_a_server_that_dies_fails_the_first_item_that_it_left(world):
    world.skill(
        step("get_crash", {"n": "{{n}}"}, "each: n in ns"),
        front="format: 2\n",
        before=f"## Inputs\n\n- ns = {list(range(30))}\n\n",
    )
    record = world.run().step(1)
    assert (record["fault"], record["itemsSent"], len(world.calls)) == ("crash", 8, 1)
    assert record["failures"][0].startswith("item 1 (n = 0): the server exited with code 3. Items went side by side")


def test_a_call_is_not_charged_for_those_before_it():
    async def deadlines():
        backlog, answered, seen = Backlog(), [asyncio.Event() for _ in range(3)], []

        async def call(answer):
            async with backlog.timeout(60) as deadline:
                seen.append(deadline)
                await answer.wait()

        calls = [asyncio.create_task(call(answer)) for answer in answered]
        await asyncio.sleep(0.02)
        before = [deadline.when() for deadline in seen]
        answered[1].set()
        await calls[1]
        return [deadline.when() > when for deadline, when in zip(seen, before, strict=True)]

    assert asyncio.run(deadlines()) == [False, False, True]
