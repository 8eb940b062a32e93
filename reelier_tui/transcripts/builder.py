"""Builds a `Recording` from the events that a reader reports: pairs calls with results, and groups them by task."""

import re
import shlex
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from reelier_tui.base.numbers import Numeral
from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import MAX_DEPTH, Json, map_strings, too_deep
from reelier_tui.servers.agents import Agent
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.prompts import title_among, typed_part
from reelier_tui.transcripts.recording import NO_PROMPT, Call, Kind, Outcome, Recording, Task
from reelier_tui.transcripts.source import LINE_LIMIT, MALFORMED, OVERSIZED, LineFilter, Record, Source

EXCERPT_LENGTH = 400
"""How many characters are kept of each text of a call that cannot be replayed."""
REPLAYABLE_KINDS = (Kind.MCP, Kind.HTTP)

_MAX_SAID = 2000
_MAX_CLOSING = 60_000
_WORD_CHARACTERS = "".join(chr(code) for code in range(33, 127) if chr(code) not in '",')
_CONTAINERS = frozenset({dict, list})
_UNKNOWN = Result()
_MAY_REQUEST = re.compile(r"\bcurl\s|\bgh api\b")
_NOT_BASH = ("powershell", "write_stdin", "write_bash")

ShellReader = Callable[[Call, str, str], list[Call]]
"""Gives the calls that stand for a shell call, from its script and what it printed."""


class Invocation(NamedTuple):
    """A tool and the arguments that it was called with."""

    kind: Kind
    tool: str
    args: dict[str, Json]
    server: str | None = None
    left_out: str = ""
    """Why the call cannot be replayed, where its kind does not say."""


@dataclass(slots=True)
class CallDraft:
    """A `Call` while it is being read. Times stay in the agent's own format until they are needed."""

    id: str
    invocation: Invocation
    at: Json
    said: str
    outcome: Outcome = Outcome.NO_RESULT
    result: Result = _UNKNOWN
    answered: bool = False
    rewound: bool = False
    ended: Json = None
    ms: float | None = None
    annotations: dict[str, Json] | None = None
    script: str = ""
    """The whole of a shell command that may hold a request."""
    printed: str = ""
    """The whole of its output."""
    cookies: dict[str, str] = field(default_factory=dict)

    @property
    def replayable(self) -> bool:
        is_whole = self.invocation.kind in REPLAYABLE_KINDS and not self.invocation.left_out
        return self.outcome is Outcome.OK and not self.rewound and is_whole


@dataclass(slots=True)
class TaskDraft:
    """A `Task` while it is being read."""

    prompt: str
    at: Json = None
    ended: Json = None
    rewound: bool = False
    calls: list[CallDraft] = field(default_factory=list)
    tokens: dict[object, int] = field(default_factory=dict)
    closing: list[str] = field(default_factory=list)


@dataclass
class RecordingBuilder:
    """Collects the prompts, calls and results of one transcript."""

    agent: Agent
    skim: bool = False
    """Whether this is a quick read for the index, which needs only prompts, and calls' names and outcomes."""
    from_shell: bool = False
    """Whether requests in shell commands count as calls."""
    title: str = ""
    cwd: str | None = None
    unread: int = 0
    tasks: list[TaskDraft] = field(default_factory=lambda: [TaskDraft("")])
    """The tasks so far. The first has no prompt, and holds whatever came before one."""
    calls: dict[str, CallDraft] = field(default_factory=dict)
    """The latest call under each of the agent's ids."""
    waiting: dict[str, CallDraft] = field(default_factory=dict)
    """The MCP and HTTP calls that have no answer yet."""
    notes: list[str] = field(default_factory=list)
    _said: str = ""
    _id_counts: dict[str, int] = field(default_factory=dict)
    _token_owners: dict[object, TaskDraft] = field(default_factory=dict)

    def read(self, source: Source, take: Callable[[Record], None], line_filter: LineFilter | None = None) -> None:
        """Pass each record of a file to `take`. When skimming, the filter skips lines without parsing them."""
        if line_filter and self.from_shell:
            line_filter = line_filter._replace(marks=(*line_filter.marks, b"curl", b"gh api"))
        self.feed(source.records(line_filter if self.skim else None, self.waiting), take)

    def for_subagent(self) -> "RecordingBuilder":
        """An empty builder that reads as this one does."""
        return RecordingBuilder(self.agent, self.skim, self.from_shell)

    def feed(self, records: Iterable[Json], take: Callable[[Record], None]) -> None:
        """Pass each record to `take`, and count those of the wrong shape as unread."""
        for record in records:
            try:
                take(record)
            except MALFORMED:
                self.unread += 1
                if record is OVERSIZED:
                    self.note(f"A line was left out: it is longer than the limit of {LINE_LIMIT >> 20} MB.")

    def set_metadata(self, *, title: Json = None, cwd: Json = None) -> None:
        """Set the title and the working folder. The last title given wins, and the first folder."""
        if title and isinstance(title, str):
            self.title = title
        if cwd and self.cwd is None and isinstance(cwd, str):
            self.cwd = cwd

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def prompt(self, text: str, at: Json = None) -> None:
        """Start a new task with the user's prompt."""
        self.tasks.append(TaskDraft(typed_part(text), at))
        self._said = ""

    def say(self, text: str, at: Json = None) -> None:
        """Record the agent's text, which becomes the `said` of the calls that follow."""
        self._said = text.strip()[:_MAX_SAID] or self._said
        self.conclude(text)
        self.touch(at)

    def conclude(self, text: str) -> None:
        """Add to the task's closing words, which start again after each MCP or HTTP call."""
        closing = self.tasks[-1].closing
        if not self.skim and text.strip() and closing[-1:] != [text.strip()]:
            closing.append(text.strip())

    def pop_said(self) -> str:
        """Return the agent's latest text, and clear it so that no later call gets it."""
        said, self._said = self._said, ""
        return said

    def restore_said(self, said: str) -> None:
        """Put back what `pop_said` took."""
        self._said = said

    def touch(self, at: Json) -> None:
        """Extend the current task's end to this time."""
        if at:
            self.tasks[-1].ended = at

    def add_tokens(self, key: object, tokens: float) -> None:
        """Count a reply's tokens. Agents repeat the figure as it grows, so the largest under a key wins."""
        if type(tokens) not in (int, float, Numeral):
            raise TypeError("a count of tokens is a number")
        if tokens > 0:
            spent = self._token_owners.setdefault(key, self.tasks[-1]).tokens
            spent[key] = max(round(tokens), spent.get(key, 0))

    def call(self, key: str, invocation: Invocation, at: Json = None) -> CallDraft:
        """Add a call to the current task. A repeat counts once, and an id reused later starts a new call."""
        given, invocation = invocation, self._checked(invocation)
        if not isinstance(key, str):
            raise TypeError("a call's id is text")
        name = key
        if earlier := self.calls.get(key):
            if earlier.invocation == invocation:
                return earlier
            if not earlier.answered:
                self._close(key, earlier)
                raise ValueError("two open calls share an id, so no result can be given to either")
            self._id_counts[key] = self._id_counts.get(key, 1) + 1
            name = f"{key}#{self._id_counts[key]}"
        call = self.calls[key] = CallDraft(name, invocation, at, self._said)
        self.tasks[-1].calls.append(call)
        if invocation.kind is Kind.SHELL and (self.from_shell or not self.skim):
            call.script = _script(given)
        if invocation.kind in REPLAYABLE_KINDS or (call.script and self.from_shell):
            self.waiting[key] = call
            self.tasks[-1].closing.clear()
        self.touch(at)
        return call

    def update_call(self, key: str, invocation: Invocation, at: Json = None) -> CallDraft:
        """Replace a call's tool and arguments and reopen it for a result, or add it if it is new."""
        if (call := self.calls.get(key)) is None:
            return self.call(key, invocation, at)
        call.invocation, call.answered = self._checked(invocation), False
        return call

    def open_call(self, key: str) -> CallDraft | None:
        """The call with this id, if it has no result yet.

        The first result is kept, since agents later mask old ones to save room.
        """
        call = self.calls.get(key)
        return None if call is None or call.answered else call

    def answer(self, key: str, outcome: Outcome, result: Result = _UNKNOWN, at: Json = None, ms: Json = None) -> None:
        """Give an open call its outcome and result."""
        if (call := self.open_call(key)) is None:
            return
        if call.script:
            call.printed = result.body or result.excerpt
        if call.invocation.kind not in REPLAYABLE_KINDS or self.skim:
            result = _UNKNOWN if self.skim else Result(excerpt=excerpt(result.body or result.excerpt))
        call.outcome, call.result, call.ended = outcome, result, at
        call.ms = float(ms) if type(ms) in (int, float, Numeral) and ms >= 0 else None
        self._close(key, call)
        self._said = ""
        self.touch(at)

    def interrupt(self) -> None:
        """Mark the current task's unanswered calls as interrupted."""
        for call in self.tasks[-1].calls:
            if not call.answered:
                call.outcome = Outcome.INTERRUPTED

    def position(self) -> tuple[int, int]:
        """The current task's index and its number of calls, to pass to `rewind` later."""
        return len(self.tasks) - 1, len(self.tasks[-1].calls)

    def rewind(self, mark: tuple[int, int]) -> None:
        """Mark every task and call after a position as undone by the user."""
        index, kept = mark
        for call in self.tasks[index].calls[kept:]:
            call.rewound = True
        for task in self.tasks[index + 1 :]:
            task.rewound = True
            for call in task.calls:
                call.rewound = True

    def merge_subagents(self, subagents: Iterable["RecordingBuilder"]) -> None:
        """Add sub-agents' calls and tokens to the tasks that were running at the time."""
        starts = _times(task.at for task in self.tasks)
        grown = set()
        for subagent in subagents:
            self.unread += subagent.unread
            for sentence in subagent.notes:
                self.note(sentence)
            for task in subagent.tasks:
                # A forked sub-agent starts with a copy of its parent's history.
                for call in (call for call in task.calls if call.id not in self.calls):
                    index = _task_index_at(starts, call.at)
                    call.rewound = call.rewound or self.tasks[index].rewound
                    self.calls[call.id] = call
                    self.tasks[index].calls.append(call)
                    grown.add(index)
                for key, tokens in task.tokens.items():
                    if key not in self._token_owners:
                        self._token_owners[key] = self.tasks[_task_index_at(starts, task.at or task.ended)]
                        self._token_owners[key].tokens[key] = tokens
        for index in grown:
            calls = self.tasks[index].calls
            times = _times(call.at for call in calls)
            calls[:] = [calls[place] for place in sorted(range(len(calls)), key=times.__getitem__)]

    def full_title(self) -> str:
        """The title, or else the first request. It is uncut, so that it can be redacted first."""
        return title_among([typed_part(self.title), *(task.prompt for task in self.tasks)]) or NO_PROMPT

    def build(self, path: str, read_shell: ShellReader | None = None) -> Recording:
        tasks = tuple(_task(task, read_shell) for task in self.tasks if task.prompt or task.calls)
        title = one_line(cut_at_word(self.full_title(), 200), 201)
        lost = f"{plural(self.unread, 'record')} could not be read, being damaged or of an unknown kind."
        notes = (*self.notes, lost) if self.unread else tuple(self.notes)
        return Recording(path, self.agent, title, tasks, self.cwd, self.unread, notes)

    def _close(self, key: str, call: CallDraft) -> None:
        call.answered = True
        self.waiting.pop(key, None)

    def _checked(self, invocation: Invocation) -> Invocation:
        if not (isinstance(invocation.tool, str) and invocation.tool and isinstance(invocation.args, dict)):
            raise TypeError("a call has a name, and an object of arguments")
        if not (invocation.server is None or isinstance(invocation.server, str)):
            raise TypeError("a server's name is text")
        if not _CONTAINERS.isdisjoint(map(type, invocation.args.values())) and too_deep(invocation.args):
            self.note(f"A call was left out: its arguments are nested more than {MAX_DEPTH} levels deep.")
            raise ValueError("nested too deeply")
        return (
            invocation
            if invocation.kind in REPLAYABLE_KINDS
            else invocation._replace(args=map_strings(invocation.args, excerpt))
        )


def excerpt(text: str) -> str:
    return cut_at_word(text, EXCERPT_LENGTH)


def cut_at_word(text: str, limit: int) -> str:
    """Shorten a text at a word boundary, since the redactor would not recognise half of a secret."""
    if not isinstance(text, str):
        raise TypeError("this is not text")
    if len(text) <= limit:
        return text
    return text[:limit].rstrip(_WORD_CHARACTERS).rstrip() + "…"


def parse_time(stamp: Json) -> datetime | None:
    """Parse an ISO time (UTC by default) or milliseconds since the epoch. None if it is neither, or absurd."""
    try:
        if isinstance(stamp, str):
            time = datetime.fromisoformat(stamp)
            time = time if time.tzinfo else time.replace(tzinfo=UTC)
        else:
            time = datetime.fromtimestamp(stamp / 1000, UTC)
    except (*MALFORMED, OSError):
        return None
    return time if 1971 < time.year < 9000 else None


def _times(stamps: Iterable[Json]) -> list[float]:
    """Timestamps as seconds since the epoch. A missing one takes the value of the one before it."""
    times = [0.0]
    for stamp in stamps:
        times.append(time.timestamp() if (time := parse_time(stamp)) else times[-1])
    return times[1:]


def _task_index_at(starts: list[float], stamp: Json) -> int:
    time = parse_time(stamp)
    return bisect_right(starts, time.timestamp()) - 1 if time else len(starts) - 1


def _elapsed_ms(start: datetime | None, end: Json) -> float | None:
    stop = parse_time(end)
    return round((stop - start).total_seconds() * 1000, 3) if start and stop and stop >= start else None


def _script(invocation: Invocation) -> str:
    """A shell call's command, if it may hold a request. An array of arguments is quoted as a script."""
    command = invocation.args.get("command") or invocation.args.get("cmd")
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        command = shlex.join(command)
    is_script = isinstance(command, str) and invocation.tool.lower() not in _NOT_BASH
    return str(command) if is_script and _MAY_REQUEST.search(str(command)) else ""


def calls_of(draft: CallDraft, read_shell: ShellReader | None) -> list[Call]:
    """The finished call, or those that stand for it if it is a shell command with requests."""
    call = _call(draft)
    return read_shell(call, draft.script, draft.printed) if read_shell and draft.script else [call]


def _task(task: TaskDraft, read_shell: ShellReader | None) -> Task:
    calls = tuple(call for draft in task.calls for call in calls_of(draft, read_shell))
    at = parse_time(task.at) or next((call.at for call in calls if call.at), None)
    closing = cut_at_word("\n\n".join(task.closing), _MAX_CLOSING)
    return Task(task.prompt, calls, at, _elapsed_ms(at, task.ended), sum(task.tokens.values()) or None, closing)


def _call(call: CallDraft) -> Call:
    kind, tool, args, server, left_out = call.invocation
    outcome = Outcome.REWOUND if call.rewound else call.outcome
    at = parse_time(call.at)
    ms = _elapsed_ms(at, call.ended) if call.ms is None else call.ms
    annotations = call.annotations or {}
    return Call(
        call.id,
        kind,
        tool,
        args,
        outcome,
        call.result,
        server,
        at,
        ms,
        call.said,
        annotations,
        left_out,
        cookies=call.cookies,
    )
