"""What the commands cost, each beside a peer measured in the same run. Figures are the best of interleaved rounds.

python -m tests.benchmarks.commands [http|large|cold|instant|warm|start|growth]… [--rounds N]
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from tests.support.web import Web
from tests.support.world import skill_text, step

REELIER = [shutil.which("reelier", path=Path(sys.executable).parent) or "reelier"]
OK = "assert: status == 200"

HTTPX_SCRIPT = """
import sys, httpx
with httpx.Client() as client:
    for n in range(200):
        response = client.get(f"{sys.argv[1]}/item/{n}")
        assert response.status_code == 200 and isinstance(response.json()["path"], str)
"""
LARGE_SCRIPT = """
import json, sys, httpx
response = httpx.get(sys.argv[1])
assert response.status_code == 200 and isinstance(json.loads(response.content)["path"], str)
"""
INSTANT_SERVER = """
import json, sys
for line in sys.stdin:
    if "id" in (message := json.loads(line)):
        version = message.get("params", {}).get("protocolVersion")
        info = {"name": "instant", "version": "1"}
        result = {
            "initialize": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": info},
            "tools/list": {"tools": [{"name": "get_status", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "up"}]},
        }.get(message["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
"""
WORDS = """
the a of to when after before token refresh fails user page login error request server cache build test release and is
not with on in we should fix it because timeout retry deploy config key value returns empty list
"""
SDK_SCRIPT = """
import asyncio, json, sys
from mcp import Client, StdioServerParameters
async def main():
    async with Client(StdioServerParameters(command=sys.argv[3], args=sys.argv[4:])) as client:
        assert not (await client.call_tool(sys.argv[1], json.loads(sys.argv[2]))).is_error
asyncio.run(main())
"""
NEWMAN_TEST = (
    "pm.test('ok', () => { pm.response.to.have.status(200); pm.expect(pm.response.json().path).to.be.a('string') })"
)


class Bench:
    """A scratch home and project, with a loopback server."""

    def __init__(self, folder, web, rounds):
        self.home, self.web, self.rounds = folder, web, rounds
        self.path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        kept = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        self.env = kept | {"HOME": str(folder), "USERPROFILE": str(folder), "PATH": self.path}

    def project(self, name, *steps):
        folder = self.home / name
        (folder / ".git").mkdir(parents=True)
        (folder / "job.skill.md").write_text(skill_text("job", *steps), encoding="utf-8")
        return folder

    def gets(self, count, path="/item/{n}"):
        urls = (self.web.url + path.format(n=n) for n in range(count))
        return [step("http.get", {"url": url}, OK, "assert: json.path is string") for url in urls]

    def installed(self, program):
        return shutil.which(program, path=self.path)

    def server(self):
        """A Node server starts in a third of a Python one's time, so it hides less of the client's."""
        if command := self.installed("mcp-server-memory"):
            return command, "search_nodes", {"query": "release"}
        return self.installed("mcp-server-time"), "get_current_time", {"timezone": "UTC"}

    def once(self, folder, command):
        began = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=self.env, stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode == 0, (command, done.stdout[-500:], done.stderr[-500:])
        return (time.perf_counter() - began) * 1000

    def best(self, *jobs):
        """Each job is a folder and a command. The first round warms the caches, and does not count.

        A shared machine slows down for seconds at a time, which moves a median and seldom the best round.
        """
        rounds = [[self.once(*job) for job in jobs] for _ in range(self.rounds + 1)]
        return [min(times) for times in zip(*rounds[1:], strict=True)]


def report(work, ours, peer, theirs, most):
    verdict = "met" if ours / theirs <= most else "MISSED"
    print(f"{work}: {ours:,.0f} ms; {peer}: {theirs:,.0f} ms; {ours / theirs:.2f} times, at most {most:g}: {verdict}")


def http(bench):
    folder = bench.project("http", *bench.gets(200))
    jobs = [(folder, [*REELIER, "run", "job"]), (folder, [sys.executable, "-c", HTTPX_SCRIPT, bench.web.url])]
    if newman := bench.installed("newman"):
        tests = [{"listen": "test", "script": {"exec": [NEWMAN_TEST]}}]
        items = [{"name": str(n), "request": f"{bench.web.url}/item/{n}", "event": tests} for n in range(200)]
        (folder / "collection.json").write_text(json.dumps({"info": {"name": "job"}, "item": items}))
        jobs.append((folder, [newman, "run", "collection.json"]))
    ours, script, *others = bench.best(*jobs)
    report("run, 200 HTTP steps", ours, "a bare httpx script", script, 1.4)
    report("run, 200 HTTP steps", ours, "newman", others[0], 0.2) if newman else print("newman: not installed")


def issues(size):
    """About this many bytes of a tracker's records, with ids, dates, URLs and prose."""
    rng, words = random.Random(1), WORDS.split()

    def prose(count):
        return " ".join(rng.choices(words, k=count)).capitalize() + "."

    while size > 0:
        n, user = rng.randrange(10**6), rng.randrange(200)
        issue = {
            "id": n,
            "uuid": str(uuid.UUID(int=rng.getrandbits(128))),
            "url": f"https://tracker.example/api/issues/{n}",
            "title": prose(7),
            "state": rng.choice(["open", "closed"]),
            "author": {"id": user, "login": f"user{user}", "avatar_url": f"https://tracker.example/avatars/{user}?v=4"},
            "labels": rng.sample(["api", "bug", "docs", "ui"], rng.randrange(3)),
            "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1.7e9 + rng.randrange(10**8))),
            "closed_at": None,
            "score": round(rng.random() * 10, 2),
            "body": "\n\n".join(prose(rng.randint(8, 30)) for _ in range(3)),
        }
        size -= len(json.dumps(issue))
        yield issue


def large(bench):
    """A first run has a project with no state, so it also learns the baseline and counts the open questions."""
    bench.web.answers["/issues"] = json.dumps({"path": "/", "issues": list(issues(5_000_000))}).encode()
    steps, run, rounds = bench.gets(1, "/issues"), [*REELIER, "run", "job"], []
    script = [sys.executable, "-c", LARGE_SCRIPT, bench.web.url + "/issues"]
    for n in range(bench.rounds + 1):
        folder = bench.project(f"large{n}", *steps)
        rounds.append([bench.once(folder, command) for command in (run, run, script)])
    first, later, theirs = map(min, zip(*rounds[1:], strict=True))
    report("run, one step with a 5 MB result, the first time", first, "httpx and json", theirs, 2)
    report("run, one step with a 5 MB result, later", later, "httpx and json", theirs, 2)


def instant(bench):
    """A server that starts at once leaves no wait to hide the SDK's import behind."""
    folder = bench.project("instant", step("get_status", {}, OK, server=None))
    (folder / "server.py").write_text(INSTANT_SERVER, encoding="utf-8")
    server = [sys.executable, "-S", str(folder / "server.py")]
    ours, script = bench.best(
        (folder, [*REELIER, "run", "job", "--wrap", " ".join(map(json.dumps, server))]),
        (folder, [sys.executable, "-c", SDK_SCRIPT, "get_status", "{}", *server]),
    )
    report("run, one step against a server that starts at once, cold", ours, "a plain SDK script", script, 0.85)


def cold(bench):
    command, tool, args = bench.server()
    folder = bench.project("cold", step(tool, args, OK, server=None))
    jobs = [
        (folder, [*REELIER, "run", "job", "--wrap", json.dumps(command)]),
        (folder, [sys.executable, "-c", SDK_SCRIPT, tool, json.dumps(args), command]),
    ]
    if inspector := bench.installed("mcp-inspector"):
        given = [part for pair in args.items() for part in ("--tool-arg", "=".join(pair))]
        jobs.append((folder, [inspector, "--cli", command, "--method", "tools/call", "--tool-name", tool, *given]))
    ours, script, *others = bench.best(*jobs)
    work = f"run, one step against {Path(command).name}, cold"
    report(work, ours, "a plain SDK script", script, 0.7)
    report(work, ours, "MCP Inspector's CLI", others[0], 1) if inspector else print("MCP Inspector: not installed")


def warm(bench):
    command, tool, args = bench.server()
    folder = bench.project("warm", *[step(tool, args, OK, server=None)] * 100)
    script = "import sys; from tests.benchmarks.commands import warm_steps; warm_steps(*sys.argv[1:])"
    given = [str(folder), command, tool, json.dumps(args), str(bench.rounds * 3)]
    done = subprocess.run(
        [sys.executable, "-c", script, *given], cwd=Path(__file__).parents[2], env=bench.env, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    ours, bare = json.loads(done.stdout)
    print(
        f"a warm step, with its share of the receipt: {ours:.2f} ms; the bare SDK call: {bare:.2f} ms;"
        f" {ours - bare:.2f} ms more, at most 1: {'met' if ours - bare <= 1 else 'MISSED'}"
    )


def warm_steps(folder, command, tool, args, rounds):
    """In a process of its own, which has the scratch home."""
    from mcp import Client, StdioServerParameters

    from reelier_tui.replay.options import Options
    from reelier_tui.workspace.library import find_skill
    from reelier_tui.workspace.project import Project
    from reelier_tui.workspace.running import Runner, finish

    async def measure():
        project, ours, bare = Project(Path(folder), (json.dumps(command),)), [], []
        file, sent = find_skill(project, "job"), json.loads(args)
        plain = Client(StdioServerParameters(command=command), validate_tool_results=False, cache=None)
        async with Runner(project) as runner, plain:
            for _ in range(int(rounds) + 1):
                began = time.perf_counter()
                assert (await finish(runner.replay(file, Options()))).record.passed
                between = time.perf_counter()
                for _ in file.skill.steps:
                    assert not (await plain.session.call_tool(tool, sent)).is_error
                ours.append(between - began)
                bare.append(time.perf_counter() - between)
        return [min(times[1:]) * 1000 / len(file.skill.steps) for times in (ours, bare)]

    print(json.dumps(asyncio.run(measure())))


def start(bench):
    """In a project of five skills, with patterns, binds and dates as compiled skills have them."""
    first = step("http.get", {"url": bench.web.url + "/a?since={{today-7d}}"}, OK, r"bind: word = body match /(\w+)/")
    steps = [first, step("http.get", {"url": bench.web.url + "/{{word}}"}, OK), *bench.gets(8)]
    folder = bench.project("start", *steps)
    for name in "abcd":
        (folder / f"{name}.skill.md").write_text(skill_text(name, *steps), encoding="utf-8")
    for _ in range(2):
        bench.once(folder, [*REELIER, "run", "job"])
    commands = [["--help"], ["list"], ["check"], ["diff", "job"]]
    bare, *ours = bench.best((folder, [sys.executable, "-c", "pass"]), *((folder, [*REELIER, *c]) for c in commands))
    for command, ms in zip(commands, ours, strict=True):
        report(command[0], ms, "bare Python", bare, 12)


def growth(bench):
    def compare(what, small, large, most):
        for verb in ("run", "diff"):
            less, more = bench.best(*((folder, [*REELIER, verb, "job"]) for folder in (small, large)))
            report(f"{verb}, {what[1]}", more, what[0], less, most)

    compare(("200", "2,000 steps"), *(bench.project(f"steps{n}", *bench.gets(n)) for n in (200, 2000)), 12)
    ticket = {"title": "Fix the token refresh", "author": "ann", "labels": ["api", "bug"], "open": True}
    for count in (5_000, 50_000):
        tickets = [{"id": n, **ticket} for n in range(count)]
        bench.web.answers[f"/{count}"] = json.dumps({"path": "/", "tickets": tickets})
    sizes = (bench.project(f"size{count}", *bench.gets(1, f"/{count}")) for count in (5_000, 50_000))
    compare(("0.5 MB", "a result of 5 MB"), *sizes, 12)
    folders = [bench.project(f"history{runs}", *bench.gets(10)) for runs in (1_000, 10_000)]
    for folder, runs in zip(folders, (1_000, 10_000), strict=True):
        bench.once(folder, [*REELIER, "run", "job"])
        history = folder / ".reelier" / "runs" / "job.jsonl"
        record = json.loads(history.read_text(encoding="utf-8"))
        history.write_text("".join(json.dumps(record | {"number": n + 1}) + "\n" for n in range(runs)))
    compare(("1,000", "10,000 earlier runs"), *folders, 1.1)


PARTS = {part.__name__: part for part in (http, large, cold, instant, warm, start, growth)}


def main(parts=(), rounds=9):
    with tempfile.TemporaryDirectory() as folder, Web() as web:
        bench = Bench(Path(folder).resolve(), web, rounds)
        for name in parts or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--rounds", type=int, default=9)
    main(**vars(parser.parse_args()))
