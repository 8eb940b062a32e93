"""Runs a command's async work, with prompts for the user and handling of signals."""

import asyncio
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.signals import on_termination
from reelier_tui.base.text import one_line
from reelier_tui.base.values import Json, dump_json
from reelier_tui.cli.printing import Printer
from reelier_tui.replay.options import Asking, Wanted
from reelier_tui.safety.grants import Grant, described
from reelier_tui.skill.model import Step
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import Runner

T = TypeVar("T")


def print_grants(printer: Printer, grants: Sequence[Grant]) -> None:
    for text, details in described(grants).items():
        printer.line("  • ", text.replace("\n", " "))
        for detail in details:
            printer.line(("    " + detail.replace("\n", " "), "dim"))


def _next_line() -> Future[bytes]:
    """The next line typed, or nothing if the terminal closes. Its thread does not keep the program from ending."""
    line = Future[bytes]()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line.set_result(os.read(sys.stdin.fileno(), 4096))
        except OSError:
            line.set_result(b"")

    threading.Thread(target=read, daemon=True).start()
    return line


class Terminal:
    """Owns a command's event loop and `Runner`, and asks the user for inputs, grants and confirmations."""

    def __init__(self, printer: Printer | None = None) -> None:
        self.stopped = False
        self.on_stop: Callable[[], object] | None = None
        """If set, a termination signal calls this and does not cancel the work."""
        self._printer = printer or Printer()
        self._err = Printer(sys.stderr)

    def run(self, project: Project, work: Callable[[Runner], Awaitable[T]]) -> T:
        attended = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()

        async def main() -> T:
            def stop() -> None:
                self.stopped = True
                (self.on_stop or task.cancel)()

            runner = Runner(project, self if attended else None)
            task = asyncio.ensure_future(work(runner))
            with on_termination(stop):
                try:
                    return await task
                except asyncio.CancelledError:
                    raise ReelierError("cancelled") from None
                finally:
                    await runner.close()

        return asyncio.run(main())

    async def provide(self, inputs: Sequence[Wanted], run: Asking) -> Mapping[str, str]:
        given = {}
        for name, note, secret in inputs:
            if not (text := await self._ask(one_line(f"Value of {name}" + (note and f" ({note})")), hidden=secret)):
                break
            given[name] = text
        return given

    async def grant(self, grants: Sequence[Grant]) -> bool:
        await self._flush_progress()
        self._err.line(("This needs your grant:", "bold yellow"))
        print_grants(self._err, grants)
        # The terminal's own line editing is enough here. It draws the question once, and scripts count questions.
        self._err.write("Grant it for this project? [y/N]: ")
        if not (typed := await asyncio.wrap_future(_next_line())):
            self._err.write("\n")
            self.stopped = True
            raise asyncio.CancelledError
        return typed.strip().lower() in (b"y", b"yes")

    async def confirm(self, step: Step, args: Mapping[str, Json], why: str) -> str:
        await self._flush_progress()
        self._err.line(
            (f"Step {step.n} is {why}.", "bold red"), f" It would send{(step.server and ' to ' + step.server) or ''}:"
        )
        self._err.line(f"{step.tool} {dump_json(dict(args), indent=2)}")
        return await self._ask(one_line(f"Type {step.tool} to send it, or Enter to skip it"))

    async def _flush_progress(self) -> None:
        # The events so far are printed first.
        await asyncio.sleep(0.01)
        self._printer.erase()

    async def _ask(self, prompt: str, *, hidden: bool = False) -> str:
        """Read one line from the user. Not `input`, which would block signals and the servers' messages."""
        from prompt_toolkit import PromptSession
        from prompt_toolkit.application import create_app_session
        from prompt_toolkit.output import create_output

        await self._flush_progress()
        try:
            with create_app_session(output=create_output(sys.stderr)) as drawn:
                # A prompt with no output of its own is plain on a dumb terminal, where it echoes even a password.
                own = drawn.output if hidden else None
                session = PromptSession[str](
                    prompt + ": ", is_password=hidden, interrupt_exception=EOFError, output=own
                )
                return (await session.prompt_async(handle_sigint=False, set_exception_handler=False)).strip("\n")
        except (EOFError, OSError):
            self.stopped = True
            raise asyncio.CancelledError from None
        finally:
            # What a closed terminal did not take is dropped now, or Python would exit 120 over it.
            self._err.write("")
