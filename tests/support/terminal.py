"""A program in a real pseudo-terminal."""

import os
import select
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from tests.support.world import REELIER

_TAKE_IT = "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, command, env, cwd=None, *, size=(45, 160), piped=False):
        import pty
        import termios

        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, size)
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", _TAKE_IT, *command],
            stdin=slave,
            stdout=subprocess.PIPE if piped else slave,
            stderr=slave,
            text=True,
            env={"TERM": "xterm-256color", "COLORTERM": "truecolor", **env},
            cwd=cwd,
            start_new_session=True,
        )
        os.close(slave)
        self.output = bytearray()
        """All that was drawn since the last call of `type`."""
        self._closed, self._grew = threading.Event(), threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(15)
        self.process.kill()
        self.process.wait()

    def sees(self, text, seconds=120):
        with self._grew:
            assert self._grew.wait_for(lambda: text.encode() in self.output, seconds), f"never saw {text!r}"

    def type(self, keys):
        self.output.clear()
        os.write(self._master, keys.encode())

    def answer(self, prompt, keys):
        self.sees(prompt, 30)
        os.write(self._master, keys.encode())

    def signal_a_worker(self, number):
        """Linux hands the signal to that thread, so whatever call the main one sleeps in is not interrupted."""
        worker, *_ = (
            thread.id for thread in psutil.Process(self.process.pid).threads() if thread.id != self.process.pid
        )
        os.kill(worker, number)

    def end(self):
        """Its exit code and its output, once it has ended by itself."""
        self.process.wait(30)
        self._reader.join(30)
        self.close()
        return self.process.returncode, self.output.decode(errors="replace")

    def close(self):
        if not self._closed.is_set():
            self._closed.set()
            self._reader.join()
            os.close(self._master)

    def _read(self):
        with suppress(OSError):
            while not self._closed.is_set():
                if select.select([self._master], [], [], 0.05)[0]:
                    chunk = os.read(self._master, 1 << 16)
                    with self._grew:
                        self.output += chunk
                        self._grew.notify_all()


def terminal(*args, **env):
    return Terminal([*REELIER, *args], os.environ | env)
