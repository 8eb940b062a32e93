"""What every reader gives: the tasks of one session and the calls made for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.text import plural
from reelier_tui.base.values import Json
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.prompts import is_request

NO_PROMPT = "(no prompt)"
"""The title of a session that has no request."""


class Kind(StrEnum):
    """The kind of tool that a call used. Only MCP and HTTP calls can be replayed."""

    MCP = "mcp"
    HTTP = "http"
    SHELL = "shell"
    EDIT = "file edit"
    READ = "file read"
    BUILTIN = "built-in tool"
    ASSET = "page asset"


class Outcome(StrEnum):
    """How a recorded call ended."""

    OK = "ok"
    FAILED = "failed"
    DENIED = "denied"
    INTERRUPTED = "interrupted"
    REWOUND = "rewound"
    NO_RESULT = "no result"


class Jq(NamedTuple):
    """The jq program that a response went through before the agent saw it."""

    program: str
    """With each `--arg` bound at its start."""
    raw: bool = False
    """Whether strings were printed without their quotes."""
    cut: tuple[str, ...] = ()
    """The `head` or `tail` command that then cut the lines."""
    kept: bool = False
    """Whether the result's excerpt is just what these printed, and all of it."""


@dataclass(frozen=True)
class Call:
    id: str
    """Unique in its recording, and the same each time the transcript is read."""
    kind: Kind
    tool: str
    """The MCP server's own name for the tool, `http.METHOD` for HTTP, or else the agent's name for it."""
    args: dict[str, Json]
    outcome: Outcome
    result: Result = field(default_factory=Result)
    server: str | None = None
    """The MCP server's configured name, where it is known."""
    at: datetime | None = None
    ms: float | None = None
    said: str = ""
    """The agent's own words just before the call."""
    annotations: dict[str, Json] = field(default_factory=dict)
    """The tool's MCP annotations, such as `readOnlyHint`, where the transcript has them."""
    left_out: str = ""
    """Why the call cannot be replayed, where its kind and its outcome do not say."""
    from_shell: bool = False
    """Whether it is a request that was read from a shell command."""
    holes: tuple[str, ...] = ()
    """The holes that stand in the arguments for a shell's variables. Anything else that looks like one is text."""
    jq: Jq | None = None
    """If it is given, the result has no body, and its excerpt is what jq printed."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Secrets that only its shell command shows to be such, each with a variable's name. They are never stored."""
    requests: int = 0
    """For a shell command that was not read for its requests, how many would be found."""
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    """The cookies that a browser added to the request. They are never stored."""
    paginated: bool = False
    """Whether the command went on through the Link header, so that the result is of all the pages."""

    @property
    def replayable(self) -> bool:
        return self.kind in (Kind.MCP, Kind.HTTP) and self.outcome is Outcome.OK and not self.left_out


@dataclass(frozen=True)
class Task:
    """One prompt of the user's, and the calls that followed it, in the order they were made."""

    prompt: str
    calls: tuple[Call, ...]
    at: datetime | None = None
    ms: float | None = None
    tokens: int | None = None
    """The tokens that the task cost, or None if the transcript does not say."""
    closing: str = ""
    """The agent's words after its last MCP or HTTP call: its answer to the prompt."""


@dataclass(frozen=True)
class Recording:
    path: str
    """What `from-session` takes: a file, or `FILE#SESSION` for one session of a database."""
    agent: Agent
    title: str
    tasks: tuple[Task, ...]
    cwd: str | None = None
    unread: int = 0
    """Lines that were damaged or of an unknown kind."""
    notes: tuple[str, ...] = ()
    """What the user should know about this transcript, each a sentence."""

    @property
    def calls(self) -> list[Call]:
        return [call for task in self.tasks for call in task.calls]

    @property
    def requests(self) -> list[str]:
        """For each task, the request that it serves: after "continue" and the like, the last real one, or ""."""
        prompts = (task.prompt for task in self.tasks)
        return list(accumulate(prompts, lambda last, prompt: prompt if is_request(prompt) else last, initial=""))[1:]

    def task(self, n: int) -> Task:
        """The task with this number, counting from 1 as `--task` does."""
        if not 1 <= n <= len(self.tasks):
            raise ReelierError(f"there is no task {n}: it has {plural(len(self.tasks), 'task')}", path=self.path)
        return self.tasks[n - 1]
