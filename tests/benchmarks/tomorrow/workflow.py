"""A workflow is a made-up service, whose data changes by the day, and a scripted agent that does one task with it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple
from uuid import UUID

WEDNESDAY = datetime(2026, 3, 11, 9, 14, tzinfo=UTC)

PEOPLE = ["ana", "kenji", "priya", "tomas", "wen", "zoe"]
TROUBLES = ["Login times out", "Export is empty", "Typo in footer", "Slow search", "Crash on save", "Wrong currency"]


class Both(NamedTuple):
    """A result with words for the model and structured content beside them."""

    text: str
    structured: dict


class Blocks(list):
    """A result sent as one text block an item, as the Python SDK sends a list."""


def reads(tool):
    tool.read_only = True
    return tool


def writes(tool):
    tool.read_only = False
    return tool


@dataclass
class Workflow:
    """Methods marked `reads` or `writes` are MCP tools. An HTTP workflow has `route`, and is recorded as a HAR."""

    day: int
    """0 is the recording; 1 to 5 are the later days."""
    now: datetime
    looks: int = 0
    """On the server, how often this call has been made in this run."""

    prompt = ""
    recorded = WEDNESDAY
    route = None
    prose = None
    """What the agent writes afresh each day. A required input is given these words."""

    async def act(self, agent):
        raise NotImplementedError

    @classmethod
    def tools(cls):
        return {name: tool for name, tool in vars(cls).items() if hasattr(tool, "read_only")}

    @property
    def today(self):
        return self.now.date()

    @property
    def monday(self):
        return self.ago(self.today.weekday())

    def ago(self, days):
        return self.today - timedelta(days=days)

    def dice(self, what=""):
        return Random(f"{type(self).__name__} {self.day} {what}")

    def hex(self, what, digits=12):
        return f"{self.dice(what).getrandbits(4 * digits):0{digits}x}"

    def uuid(self, what):
        return str(UUID(int=self.dice(what).getrandbits(128), version=4))

    def number(self, what, low=1000, high=9999):
        return self.dice(what).randint(low, high)

    def shuffled(self, items):
        return self.dice("order").sample(list(items), len(items))

    def count(self):
        """How long today's list is."""
        return (3, 5, 1, 0, 6, 2)[self.day]


def named(items, key, value):
    return next(item for item in items if item[key] == value)


def stamp(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
