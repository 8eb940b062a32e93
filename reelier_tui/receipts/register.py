"""The skills that have run in a project, with enough of each to know it again under another path or name."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.values import Json, parse_json
from reelier_tui.receipts.state import BY_HAND, SkillId, State, saving
from reelier_tui.skill.identity import step_keys
from reelier_tui.skill.model import Effect, Skill

_FILE = "skills.json"


class Entry(NamedTuple):
    """A skill as it was when it last ran."""

    id: SkillId
    sha256: str
    tools: frozenset[str]
    calls: frozenset[str] = frozenset()
    """Each step's tool, with a digest of its arguments."""
    writes: frozenset[str] = frozenset()
    """Those of the calls that are no reads."""

    @classmethod
    def of(cls, id: SkillId, skill: Skill) -> "Entry":
        calls = [(f"{key.tool} {key.action}", step) for key, step in zip(step_keys(skill), skill.steps, strict=True)]
        writes = frozenset(call for call, step in calls if step.effect is not Effect.READ)
        tools = frozenset(step.tool for step in skill.steps)
        return cls(id, skill.sha256, tools, frozenset(call for call, _ in calls), writes)

    def likeness(self, other: "Entry") -> tuple[float, ...]:
        """How much speaks for the two being one skill, to be compared with other likenesses. Empty if too little."""
        if self.tools.isdisjoint(other.tools):
            return ()
        shared = len(self.calls & other.calls) / (len(self.calls | other.calls) or 1)
        text, name, path = self.sha256 == other.sha256, self.id.name == other.id.name, self.id.path == other.id.path
        file = self.id.path.rpartition("/")[2] == other.id.path.rpartition("/")[2]
        alike = text or name or file or shared >= 0.5 or not self.writes.isdisjoint(other.writes)
        return (text, name, shared, path, file) if alike else ()


class Register:
    def __init__(self, state: State) -> None:
        self._state = state

    def entries(self) -> tuple[Entry, ...]:
        """Where there is no register, or a damaged one, it is made from the run records."""
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
            return _read((self._state.folder / _FILE).read_text("utf-8"))
        if entries := tuple({entry.id.path: entry for entry in self._in_records()}.values()):
            with suppress(ReelierError):
                self._save(entries)
        return entries

    def put(self, entry: Entry, replacing: Entry | None = None) -> None:
        from filelock import FileLock

        if replacing is None and entry in self.entries():
            return
        with saving(self._state.folder / _FILE), FileLock(self._state.writable("locks", _FILE), timeout=30):
            others = [one for one in self.entries() if one != replacing and one.id != entry.id]
            self._save((*others, entry))

    def _save(self, entries: tuple[Entry, ...]) -> None:
        rows = [[*one.id, one.sha256, sorted(one.tools), sorted(one.calls), sorted(one.writes)] for one in entries]
        self._state.save({"format": 1, "skills": rows}, _FILE)

    def _in_records(self) -> Iterator[Entry]:
        for path in (*self._state.folder.glob("runs/*.jsonl"), *self._state.folder.glob("writes/*.jsonl")):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    record: Json = parse_json(line)
                    with suppress(TypeError, KeyError, AttributeError):
                        skill = SkillId(str(record["skill"]), str(record.get("movedTo") or record["skillPath"]))
                        tools = frozenset(step["tool"] for step in record["steps"])
                        if skill != BY_HAND:
                            yield Entry(skill, record["skillContentSha256"], tools)


@lru_cache(maxsize=2)
def _read(text: str) -> tuple[Entry, ...]:
    return tuple(
        Entry(SkillId(str(name), str(path)), sha256, frozenset(tools), frozenset(calls), frozenset(writes))
        for name, path, sha256, tools, calls, writes in parse_json(text)["skills"]
    )
