"""A recording while it is read. Readers say what happened; this pairs, orders and counts it once."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from reelier_tui.base.text import one_line, plural
from reelier_tui.base.values import MAX_DEPTH, Json, map_strings, too_deep
from reelier_tui.skill.result import Result
from reelier_tui.transcripts.recording import Call, Kind, Outcome, Recording, Task
from reelier_tui.transcripts.source import LINE_LIMIT, MALFORMED, OVERSIZED, Record, Sieve, Source

GLIMPSE = 400
"""How many characters are kept of each text of a call that cannot be replayed."""
REPLAYED = (Kind.MCP, Kind.HTTP)

_SAID = 2000
_IN_A_WORD = "".join(chr(code) for code in range(33, 127) if chr(code) not in '",')
_CONTAINERS = frozenset({dict, list})
_UNKNOWN = Result()


class Use(NamedTuple):
    """What was called, and with what."""

    kind: Kind
    tool: str
    args: dict[str, Json]
    server: str | None = None


@dataclass(slots=True)
class Entry:
    """A call. Times stay as the agent wrote them until they are needed."""

    id: str
    use: Use
    at: Json
    said: str
    outcome: Outcome = Outcome.NO_RESULT
    result: Result = _UNKNOWN
    answered: bool = False
    rewound: bool = False
    ended: Json = None
    ms: float | None = None
    annotations: dict[str, Json] | None = None

    @property
    def replayable(self) -> bool:
        return self.outcome is Outcome.OK and not self.rewound and self.use.kind in REPLAYED


@dataclass(slots=True)
class Turn:
    """A task."""

    prompt: str
    at: Json = None
    ended: Json = None
    rewound: bool = False
    entries: list[Entry] = field(default_factory=list)
    tokens: dict[object, int] = field(default_factory=dict)


@dataclass
class Draft:
    agent: str
    skim: bool = False
    """For the index: only prompts, and the names and outcomes of replayable calls, have to be right."""
    title: str = ""
    cwd: str | None = None
    unread: int = 0
    turns: list[Turn] = field(default_factory=lambda: [Turn("")])
    """The first holds whatever came before any prompt."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """The latest call under each of the agent's ids."""
    waiting: dict[str, Entry] = field(default_factory=dict)
    """The MCP and HTTP calls that have no answer yet."""
    notes: list[str] = field(default_factory=list)
    _said: str = ""
    _uses_of: dict[str, int] = field(default_factory=dict)
    _charged_to: dict[object, Turn] = field(default_factory=dict)

    def read(self, source: Source, take: Callable[[Record], None], sieve: Sieve | None = None) -> None:
        self.feed(source.records(sieve if self.skim else None, self.waiting), take)

    def feed(self, records: Iterable[Json], take: Callable[[Record], None]) -> None:
        for record in records:
            try:
                take(record)
            except MALFORMED:
                self.unread += 1
                if record is OVERSIZED:
                    self.note(f"A line was left out: it is longer than the limit of {LINE_LIMIT >> 20} MB.")

    def describe(self, *, title: Json = None, cwd: Json = None) -> None:
        """The last title counts, and the first folder."""
        if title and isinstance(title, str):
            self.title = title
        if cwd and self.cwd is None and isinstance(cwd, str):
            self.cwd = cwd

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def prompt(self, text: str, at: Json = None) -> None:
        self.turns.append(Turn(text.strip(), at))
        self._said = ""

    def say(self, text: str, at: Json = None) -> None:
        self._said = text.strip()[:_SAID] or self._said
        self.active(at)

    def hush(self) -> str:
        """Forget the agent's last words, and give them."""
        said, self._said = self._said, ""
        return said

    def active(self, at: Json) -> None:
        """The agent was still at work on the task at this time."""
        if at:
            self.turns[-1].ended = at

    def spend(self, key: object, tokens: float) -> None:
        """Agents repeat a reply's usage, growing as it streams, so the largest figure under a key counts."""
        if type(tokens) not in (int, float):
            raise TypeError("a count of tokens is a number")
        if tokens > 0:
            spent = self._charged_to.setdefault(key, self.turns[-1]).tokens
            spent[key] = max(round(tokens), spent.get(key, 0))

    def call(self, key: str, use: Use, at: Json = None) -> Entry:
        """A call that the transcript repeats counts once. An id that is used again later names a new call."""
        use = self._checked(use)
        if not isinstance(key, str):
            raise TypeError("a call's id is text")
        name = key
        if earlier := self.entries.get(key):
            if earlier.use == use:
                return earlier
            if not earlier.answered:
                self._close(key, earlier)
                raise ValueError("two open calls share an id, so no result can be given to either")
            self._uses_of[key] = self._uses_of.get(key, 1) + 1
            name = f"{key}#{self._uses_of[key]}"
        entry = self.entries[key] = Entry(name, use, at, self._said)
        self.turns[-1].entries.append(entry)
        if use.kind in REPLAYED:
            self.waiting[key] = entry
        self.active(at)
        return entry

    def restate(self, key: str, use: Use, at: Json = None) -> Entry:
        """A better account of a call, which may be the first: it replaces the earlier names and answer."""
        if (entry := self.entries.get(key)) is None:
            return self.call(key, use, at)
        entry.use, entry.answered = self._checked(use), False
        return entry

    def open_call(self, key: str) -> Entry | None:
        """The call that an answer is for. The first answer stands: agents later mask old results to save room."""
        entry = self.entries.get(key)
        return None if entry is None or entry.answered else entry

    def answer(self, key: str, outcome: Outcome, result: Result = _UNKNOWN, at: Json = None, ms: Json = None) -> None:
        if (entry := self.open_call(key)) is None:
            return
        if entry.use.kind not in REPLAYED or self.skim:
            result = _UNKNOWN if self.skim else Result(excerpt=glimpse(result.body or result.excerpt))
        entry.outcome, entry.result, entry.ended = outcome, result, at
        entry.ms = float(ms) if type(ms) in (int, float) and ms >= 0 else None
        self._close(key, entry)
        self._said = ""
        self.active(at)

    def interrupt(self) -> None:
        for entry in self.turns[-1].entries:
            if not entry.answered:
                entry.outcome = Outcome.INTERRUPTED

    def mark(self) -> tuple[int, int]:
        """This moment, for `rewind`."""
        return len(self.turns) - 1, len(self.turns[-1].entries)

    def rewind(self, mark: tuple[int, int]) -> None:
        """The user took back everything since the mark."""
        index, kept = mark
        for entry in self.turns[index].entries[kept:]:
            entry.rewound = True
        for turn in self.turns[index + 1 :]:
            turn.rewound = True
            for entry in turn.entries:
                entry.rewound = True

    def adopt(self, helpers: Iterable["Draft"]) -> None:
        """Put sub-agents' calls and tokens into the tasks that were under way at their time."""
        starts = _times(turn.at for turn in self.turns)
        grown = set()
        for helper in helpers:
            self.unread += helper.unread
            for sentence in helper.notes:
                self.note(sentence)
            for turn in helper.turns:
                # A forked sub-agent starts with a copy of its parent's history.
                for entry in (entry for entry in turn.entries if entry.id not in self.entries):
                    index = _under_way(starts, entry.at)
                    entry.rewound = entry.rewound or self.turns[index].rewound
                    self.entries[entry.id] = entry
                    self.turns[index].entries.append(entry)
                    grown.add(index)
                for key, tokens in turn.tokens.items():
                    if key not in self._charged_to:
                        self._charged_to[key] = self.turns[_under_way(starts, turn.at or turn.ended)]
                        self._charged_to[key].tokens[key] = tokens
        for index in grown:
            entries = self.turns[index].entries
            times = _times(entry.at for entry in entries)
            entries[:] = [entries[place] for place in sorted(range(len(entries)), key=times.__getitem__)]

    def heading(self) -> str:
        """Whole, so that it can be redacted before it is cut."""
        return self.title or next((turn.prompt for turn in self.turns if turn.prompt), "(no prompt)")

    def recording(self, path: str) -> Recording:
        tasks = tuple(_task(turn) for turn in self.turns if turn.prompt or turn.entries)
        title = one_line(whole_words(self.heading(), 200), 201)
        lost = f"{plural(self.unread, 'record')} could not be read, being damaged or of an unknown kind."
        notes = (*self.notes, lost) if self.unread else tuple(self.notes)
        return Recording(path, self.agent, title, tasks, self.cwd, self.unread, notes)

    def _close(self, key: str, entry: Entry) -> None:
        entry.answered = True
        self.waiting.pop(key, None)

    def _checked(self, use: Use) -> Use:
        if not (isinstance(use.tool, str) and use.tool and isinstance(use.args, dict)):
            raise TypeError("a call has a name, and an object of arguments")
        if not (use.server is None or isinstance(use.server, str)):
            raise TypeError("a server's name is text")
        if not _CONTAINERS.isdisjoint(map(type, use.args.values())) and too_deep(use.args):
            self.note(f"A call was left out: its arguments are nested more than {MAX_DEPTH} levels deep.")
            raise ValueError("nested too deeply")
        return use if use.kind in REPLAYED else use._replace(args=map_strings(use.args, glimpse))


class Reader(NamedTuple):
    """How to tell, and read, one kind of transcript."""

    agent: str
    recognises: Callable[[Record], object]
    """Whether a record near the start of a file could only be this agent's."""
    read: Callable[[Source, Draft], None]
    tables: frozenset[str] = frozenset()
    """A SQLite file with any of these tables is this agent's."""
    sessions: Callable[[Source], dict[str, float]] = lambda source: {}
    """The sessions in such a file, and when each last changed."""


def glimpse(text: str) -> str:
    return whole_words(text, GLIMPSE)


def whole_words(text: str, limit: int) -> str:
    """Cut between words, since the redactor would not know half of a secret."""
    if not isinstance(text, str):
        raise TypeError("this is not text")
    if len(text) <= limit:
        return text
    return text[:limit].rstrip(_IN_A_WORD).rstrip() + "…"


def moment(stamp: Json) -> datetime | None:
    """An ISO time, in UTC unless it says otherwise, or milliseconds since the epoch."""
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
    """Never falling back to an unknown time: one that is missing is that of the one before."""
    times = [0.0]
    for stamp in stamps:
        times.append(time.timestamp() if (time := moment(stamp)) else times[-1])
    return times[1:]


def _under_way(starts: list[float], stamp: Json) -> int:
    time = moment(stamp)
    return bisect_right(starts, time.timestamp()) - 1 if time else len(starts) - 1


def _span(start: datetime | None, end: Json) -> float | None:
    stop = moment(end)
    return round((stop - start).total_seconds() * 1000, 3) if start and stop and stop >= start else None


def _task(turn: Turn) -> Task:
    calls = tuple(_call(entry) for entry in turn.entries)
    at = moment(turn.at) or next((call.at for call in calls if call.at), None)
    return Task(turn.prompt, calls, at, _span(at, turn.ended), sum(turn.tokens.values()) or None)


def _call(entry: Entry) -> Call:
    kind, tool, args, server = entry.use
    outcome = Outcome.REWOUND if entry.rewound else entry.outcome
    at = moment(entry.at)
    ms = _span(at, entry.ended) if entry.ms is None else entry.ms
    return Call(entry.id, kind, tool, args, outcome, entry.result, server, at, ms, entry.said, entry.annotations or {})
