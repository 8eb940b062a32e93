import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.skill.language.filters import jq

LONG = 12345678901234567890123


def run(program, value=None):
    return jq.JQ.build((program,))(value)


def test_values_come_back_to_their_own_threads():
    rng = random.Random(4)
    values = [[rng.getrandbits(90), rng.random(), {"k": "é\n\0"}, None] for _ in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(jq.JQ.build((".[] # each",)), values)) == values


@pytest.mark.parametrize(
    "program", ["", ".[", "nope", "1), (2", 'import "a" as $a; .', 'include "a"; .', "$__prog_args"]
)
def test_bad_programs_fail_when_built(program):
    with pytest.raises(ReelierError):
        jq.JQ.build((program,))


@pytest.mark.parametrize(
    "program", [". + 0", "floor|tostring", ".a", "halt_error", '"a"|modulemeta', "input_filename", '"x" * 2000000000']
)
def test_failures_are_loud(program):
    with pytest.raises(ReelierError):
        run(program, LONG)
    assert run("., tostring", LONG) == [LONG, str(LONG)]


def test_no_environment():
    assert run("env, $ENV") == [{}, {}]


@pytest.mark.parametrize("program", ['import "own" as $own {search: "%s"}; $own', 'include "own" {search: "%s"}; own'])
def test_no_file(program, tmp_path):
    (tmp_path / "own.json").write_text("1")
    (tmp_path / "own.jq").write_text("def own: 1;")
    with pytest.raises(ReelierError, match="cannot read the program"):
        run(program % tmp_path)


def test_programs_without_end(monkeypatch):
    with pytest.raises(ReelierError, match="too much output"):
        run('"x" * 100000 | repeat(.)')
    monkeypatch.setattr(jq, "SECONDS", 0.3)
    with pytest.raises(ReelierError, match="did not end"):
        run("until(false; .)")


def test_a_busy_worker_dies_with_its_parent():
    code = f"import {jq.__name__} as j; j.SECONDS = 60; f = j.JQ.build(('until(false; .)',)); print(flush=True); f(1)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (worker,) = psutil.Process(parent.pid).children()
        while worker.status() != psutil.STATUS_RUNNING:
            pass
        parent.kill()
    _, alive = psutil.wait_procs([worker], timeout=3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
