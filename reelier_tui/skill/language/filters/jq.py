"""`|jq`: the outputs of a jq program, which runs in a confined process that is kept between calls."""

import atexit
import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import one_line
from reelier_tui.base.values import MISSING, Json, as_text, brief, dump_json, leaves, parse_json, type_name
from reelier_tui.skill.language.filters.filter import Apply, Arguments, Filter, Gives, Takes, count_arguments

SECONDS = 5.0
_EXACT_BELOW = 2**53
_LONG = re.compile(r"[0-9]{16}|[0-9][eE]\+?[0-9]")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,9})?")
_LONG_INTEGER = re.compile(r"(?<![0-9.])[0-9]{16,300}")


class _Worker:
    """Started on first use, and again after a program has ended it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._lifeline = -1
        atexit.register(self._stop)

    def ask(self, program: str, text: str | None) -> list[str] | str:
        """Each output as JSON text, or jq's error. With no text, the program is only compiled."""
        with self._lock:
            if self._process and self._process.poll() is not None:
                self._stop()
            process = self._process = self._process or self._start()
            assert process.stdin and process.stdout
            line = b""
            try:
                with suppress(BrokenPipeError):
                    process.stdin.write(json.dumps([program, text, SECONDS]).encode() + b"\n")
                    process.stdin.flush()
                line = process.stdout.readline()
            finally:
                if not line.endswith(b"\n"):
                    self._stop()
        if line.endswith(b"\n"):
            answer: list[str] | str = json.loads(line)
            return answer
        if process.returncode == -signal.SIGALRM:
            raise ReelierError(f"|jq: the program did not end within {SECONDS:g} s")
        raise ReelierError("|jq: the program ran out of memory, or was stopped")

    def _start(self) -> subprocess.Popen[bytes]:
        library = find_spec("jq")
        assert library and library.origin
        theirs, self._lifeline = os.pipe()
        script, folder = Path(__file__).with_name("jq_worker.py"), Path(library.origin).parent
        try:
            return subprocess.Popen(
                [sys.executable, "-I", "-S", script, folder, str(theirs)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={},
                cwd="/",
                pass_fds=[theirs],
            )
        finally:
            os.close(theirs)

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()
            os.close(self._lifeline)


_WORKER = _Worker()


@lru_cache(maxsize=256)
def _check(program: str) -> None:
    if not program.strip() or "\0" in program:
        raise ReelierError("it needs a jq program")
    if isinstance(error := _WORKER.ask(program, None), str):
        cause = one_line(error.removeprefix("jq: error: ").partition(" at <top-level>")[0], 120)
        raise ReelierError(f"jq cannot read the program: {cause}")


def _refuse_rounded(outputs: list[Json], written: str, source: str) -> None:
    """jq computes with floats, so a long number is exact only if it came through untouched."""
    if not _LONG.search(written):
        return
    given = set(map(Decimal, _NUMBER.findall(source)))
    long_ones = set(_LONG_INTEGER.findall(source))
    rounded = {float(digits) for digits in long_ones if int(digits) >= _EXACT_BELOW}
    for _, leaf in leaves(outputs):
        if isinstance(leaf, str):
            changed = any(d not in long_ones and float(d) in rounded for d in _LONG_INTEGER.findall(leaf))
        else:
            number = Decimal(as_text(leaf) if type_name(leaf) == "number" else 0).copy_abs()
            changed = number >= _EXACT_BELOW and number not in given
        if changed:
            remedy = "Pass long numbers through unchanged, or add them with |sum."
            raise ReelierError(f"|jq computed {brief(leaf)}, which has more digits than jq keeps exact", remedy=remedy)


def _jq(arguments: Arguments) -> Apply:
    count_arguments(arguments, 1, 1)
    program = arguments[0]
    _check(program)

    def apply(value: Json) -> Json:
        text = dump_json(value)
        if isinstance(answer := _WORKER.ask(program, text), str):
            raise ReelierError(f"|jq: {one_line(answer, 120)}")
        outputs = list(map(parse_json, answer))
        if any(output is MISSING for output in outputs):
            raise ReelierError("|jq gave a value that is nested too deeply, or a number that is too large")
        _refuse_rounded(outputs, " ".join(answer), f"{program} {text}")
        return outputs

    return apply


JQ = Filter("jq", Takes.MATCH, Gives.MATCHES, _jq, "|jq('.items[] | select(.total > 0)')", slow=True)
