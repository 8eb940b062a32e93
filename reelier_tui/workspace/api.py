"""The public Python API. Each function gives what its command prints with `--json`."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from reelier_tui.base.values import as_text, dump_json, parse_json
from reelier_tui.replay.options import JOBS, Options, Writes
from reelier_tui.workspace import comparing
from reelier_tui.workspace.library import find_skill
from reelier_tui.workspace.project import Project
from reelier_tui.workspace.running import Runner, check_variables, finish


def run(
    skill: str | os.PathLike[str],
    *,
    variables: Mapping[str, Any] | None = None,
    wrap: Sequence[str] = (),
    mcp_config: str | os.PathLike[str] | None = None,
    allow_writes: bool = False,
    trust: bool = False,
    as_of: str | None = None,
    only: int | None = None,
    up_to: int | None = None,
    jobs: int = JOBS,
) -> dict[str, Any]:
    """Replay a skill of the current project, and return its run record. Raises ReelierError where none is made."""
    project = Project(
        Path.cwd(), (wrap,) if isinstance(wrap, str) else tuple(wrap), (Path(mcp_config),) if mcp_config else ()
    )
    file = find_skill(project, os.fspath(skill))
    given = {name: as_text(value) for name, value in (variables or {}).items()}
    check_variables([file], list(given))
    options = Options(given, Writes(allow_writes), trust, as_of=as_of, only=only, up_to=up_to, jobs=jobs)

    async def replay() -> dict[str, Any]:
        async with Runner(project) as runner:
            finished = await finish(runner.replay(file, options))
        record: dict[str, Any] = parse_json(dump_json(finished.record.to_json()))
        return record

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(replay())
    # A notebook's thread runs a loop already.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, replay()).result()


def diff(skill: str | os.PathLike[str]) -> dict[str, Any]:
    """Compare the latest run with the baseline. Raises ReelierError where that cannot be told."""
    return comparing.diff(find_skill(Project(Path.cwd()), os.fspath(skill))).to_json()
