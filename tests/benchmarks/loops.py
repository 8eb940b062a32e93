"""A read loop that waits for its server, and how loops grow, beside httpx scripts: python -m tests.benchmarks.loops"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.web import Web
from tests.support.world import REELIER, skill_text, step, write

SCRIPT = """
import sys, httpx
with httpx.Client() as client:
    kept = [client.request(sys.argv[1], sys.argv[2] + str(n)).json() for n in range(1, int(sys.argv[3]) + 1)]
"""
ASYNC_SCRIPT = """
import asyncio, sys, httpx
async def main():
    room = asyncio.Semaphore(8)
    async with httpx.AsyncClient() as client:
        async def get(item):
            async with room:
                return (await client.get(f"{sys.argv[1]}/slow?id={item['id']}")).raise_for_status().json()["id"]
        print(await asyncio.gather(*map(get, (await client.get(sys.argv[1] + "/list")).json())))
asyncio.run(main())
"""
OUTPUT = "\n## Output\n\n- all_of_it\n"
RUN = [*REELIER, "run", "job", "--output", "json"]
MOST = 1.25


def cost(command, folder):
    """CPU seconds and peak megabytes of one process."""
    _, status, used = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return used.ru_utime + used.ru_stime, used.ru_maxrss // 1024


def report(work, steps, *peer):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.skill.md").write_text(skill_text("job", *steps, after=OUTPUT))
        seconds, megabytes = cost([*RUN, "--allow-writes"], folder)
        bare, _ = cost([sys.executable, "-c", SCRIPT, *map(str, peer)], folder)
    print(f"{work}: {seconds:.2f} s of CPU, {megabytes} MB; {seconds / bare:.1f} times the script")


def records(first, count):
    return [{"id": first + n, "title": "t" * 80, "user": {"login": "kim"}} for n in range(count)]


def waiting(web, rounds=3):
    web.answers["/list"] = records(1, 160)
    web.answers["/slow"] = lambda query: time.sleep(0.1) or records(int(query["id"]), 1)[0]
    bullets = ("each: item in items", "assert: status == 200", "bind: all_of_it = json.id")
    steps = [
        step("http.get", {"url": web.url + "/list"}, "bind: items = json"),
        step("http.get", {"url": web.url + "/slow?id={{item.id}}"}, *bullets),
    ]
    with tempfile.TemporaryDirectory() as folder:

        def seconds(command):
            began = time.perf_counter()
            cost(command, folder)
            return time.perf_counter() - began

        Path(folder, "job.skill.md").write_text(skill_text("job", *steps, front="format: 2\n", after=OUTPUT))
        pairs = [(seconds(RUN), seconds([sys.executable, "-c", ASYNC_SCRIPT, web.url])) for _ in range(rounds)]
    ours, script = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"a read loop of 160 items, 100 ms each: {ours:.2f} s; an async httpx script with 8 at once: {script:.2f} s;"
        f" {ours / script:.2f} times, at most {MOST}: {'met' if ours / script <= MOST else 'MISSED'}"
    )


with Web() as web:
    waiting(web)
    for pages in (10, 100):
        web.answers["/list"] = lambda q, last=pages: records(int(q["p"]) * 100, 100) if int(q["p"]) <= last else []
        paged = step("http.get", {"url": web.url + "/list?p={{p}}"}, "pages: p from 1", "bind: all_of_it = all json[*]")
        report(f"{pages} pages of 100 items", [paged], "GET", web.url + "/list?p=", pages + 1)
    for method, make in (("get", step), ("post", write)):
        for items in (500, 5000):
            web.answers["/list"] = records(1, items)
            bullets = ("each: item in items, max 5000", "bind: all_of_it = json.path")
            steps = [
                step("http.get", {"url": web.url + "/list"}, "bind: items = json"),
                make(f"http.{method}", {"url": web.url + "/item/{{item.id}}"}, *bullets),
            ]
            report(f"{items:,} items, {method}", steps, method.upper(), web.url + "/item/", items)
