"""How time and memory grow with pages and items, beside a bare httpx script: python -m tests.benchmarks.loops"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.web import Web
from tests.support.world import REELIER, skill_text, step, write

SCRIPT = """
import sys, httpx
with httpx.Client() as client:
    kept = [client.request(sys.argv[1], sys.argv[2] + str(n)).json() for n in range(1, int(sys.argv[3]) + 1)]
"""


def cost(command, folder):
    """CPU seconds and peak megabytes of one process."""
    _, status, used = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return used.ru_utime + used.ru_stime, used.ru_maxrss // 1024


def report(work, steps, *peer):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.skill.md").write_text(skill_text("job", *steps, after="\n## Output\n\n- all_of_it\n"))
        seconds, megabytes = cost([*REELIER, "run", "job", "--output", "json", "--allow-writes"], folder)
        bare, _ = cost([sys.executable, "-c", SCRIPT, *map(str, peer)], folder)
    print(f"{work}: {seconds:.2f} s of CPU, {megabytes} MB; {seconds / bare:.1f} times the script")


def records(first, count):
    return [{"id": first + n, "title": "t" * 80, "user": {"login": "kim"}} for n in range(count)]


with Web() as web:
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
