"""What the views share: the project, its skills, the switches, and the work in flight."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.files import read_text
from reelier_tui.replay.options import Options, Person
from reelier_tui.skill.parse import MAX_BYTES
from reelier_tui.workspace.library import SkillFile, open_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.summaries import SkillStatus

if TYPE_CHECKING:
    from reelier_tui.workspace.review import Review
    from reelier_tui.workspace.running import Runner

T = TypeVar("T")


class Bench:
    def __init__(self, project: Project, options: Options, person: Person, report: Callable[[Exception], None]) -> None:
        self.project = project
        self.options = options
        self.skills: dict[Path, SkillStatus] = {}
        self.loaded = False
        self.current: Path | None = None
        self.variables: dict[Path, dict[str, str]] = {}
        self.closing = threading.Event()
        self._person = person
        self._report = report
        self._runner: Runner | None = None
        self._reviews: dict[Path, Review] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._watchers: list[threading.Thread] = []

    @property
    def runner(self) -> "Runner":
        from reelier_tui.workspace.running import Runner

        self._runner = self._runner or Runner(self.project, self._person)
        return self._runner

    def file(self) -> SkillFile:
        """The current skill as it is on disk now."""
        if self.current is None:
            raise ReelierError("there is no skill yet", remedy="Compile a skill from a transcript, in Sessions.")
        return self.open(self.current)

    def open(self, path: Path) -> SkillFile:
        """A text that the shelf holds already is not parsed again."""
        with suppress(KeyError, ReelierError):
            if (known := self.skills[path].file).skill.text == read_text(path, limit=MAX_BYTES):
                return known
        return open_skill(self.project, path)

    def review(self, file: SkillFile) -> "Review":
        """One for each file, so that undo lasts while the workbench is open."""
        from reelier_tui.workspace.review import Review

        if file.path in self._reviews:
            self._reviews[file.path].follow(file)
        else:
            self._reviews[file.path] = Review(file)
        return self._reviews[file.path]

    def options_for(self, file: SkillFile) -> Options:
        return replace(self.options, variables={**self.options.variables, **self.variables.get(file.path, {})})

    def start(self, work: Coroutine[Any, Any, object]) -> "asyncio.Task[None]":
        """The one place where a failure of any work becomes a message."""

        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self._report(error)

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())
        return task

    def follow(self, source: Callable[[], Iterable[T]], take: Callable[[T], None], *, join: bool = False) -> None:
        """Hand each item of a blocking source to the screen. With `join`, closing waits for the source to end."""
        loop = asyncio.get_running_loop()

        async def deliver(item: T) -> None:
            take(item)

        async def fail(error: Exception) -> None:
            raise error

        def post(work: Callable[[Any], Coroutine[Any, Any, None]], value: object) -> None:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(lambda: self.closing.is_set() or self.start(work(value)), context=context)

        def pump() -> None:
            try:
                for item in source():
                    if self.closing.is_set():
                        break
                    post(deliver, item)
            except Exception as error:
                post(fail, error)

        context = contextvars.copy_context()
        thread = threading.Thread(target=pump, daemon=True)
        self._watchers += [thread] if join else []
        thread.start()

    async def close(self) -> None:
        """A run that is cut short still gets its receipt."""
        self.closing.set()
        if tasks := [task for task in self._tasks if task is not asyncio.current_task()]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=5)
        if self._runner:
            await self._runner.close()
        for thread in self._watchers:
            thread.join(2)


async def in_thread(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, work that nobody waits for any more does not hold up quitting."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
