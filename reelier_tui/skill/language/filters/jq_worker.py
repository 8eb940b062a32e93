"""The process in which jq runs. It reads a request on each line, and answers on one line.

Signals with their default action enforce its limits, because no Python runs while jq does.
"""

import fcntl
import json
import os
import resource
import signal
import sys
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import Any

MEMORY = 1 << 30
_SPARE_OUTPUT = 8_000_000
_COST_OF_AN_OUTPUT = 16
_REFUSED = ("modulemeta", "get_search_list", "get_jq_origin", "get_prog_origin", "input_filename", "input", "inputs")
_PRELUDE = (
    "".join(f'def {name}: error("{name} is not available"); ' for name in _REFUSED)
    + "def env: {}; def halt_error: error; def halt_error($code): error; {} as $ENV | "
)


@lru_cache(maxsize=64)
def _compiled(program: str) -> Any:
    import jq

    # Inside brackets, `import` and `include` are syntax errors. No text can break out of both kinds.
    jq.compile(f"[{program}\n\n]")
    # The binding turns numbers into floats, so jq itself writes each output.
    return jq.compile(f"{_PRELUDE}({program}\n\n) | tojson")


def _outputs(program: str, text: str | None) -> list[str]:
    compiled, outputs = _compiled(program), []
    if text is None:
        return []
    room = _SPARE_OUTPUT + _COST_OF_AN_OUTPUT * len(text)
    for output in compiled.input_text(text):
        outputs.append(output)
        if (room := room - len(output) - _COST_OF_AN_OUTPUT) < 0:
            raise ValueError("the program gives too much output")
    return outputs


def _confine(lifeline: int) -> None:
    fatal = (signal.SIGALRM, signal.SIGIO, signal.SIGINT, signal.SIGPIPE)
    for number in fatal:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, fatal)
    # However the parent dies, its end of this pipe closes, and that sends SIGIO.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    # With no HOME, jq would look up the user's real one for ~/.jq.
    os.environ.clear()
    os.environ["HOME"] = os.devnull
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_NOFILE, 0), (resource.RLIMIT_AS, MEMORY)):
        with suppress(ValueError):  # A lower limit is in force, or the system has none of this kind.
            resource.setrlimit(limit, (most, most))


def main(library_folder: str, lifeline: str) -> None:
    sys.path.append(library_folder)
    import_module("jq")  # No file can be opened later.
    _confine(int(lifeline))
    for line in sys.stdin.buffer:
        program, text, seconds = json.loads(line)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            answer: list[str] | str = _outputs(program, text)
        except ValueError as error:
            answer = str(error)[:2000]
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
