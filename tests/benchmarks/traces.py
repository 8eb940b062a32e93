"""Made-up traces whose results are the size of real ones: lists of records with ids, dates, URLs and prose."""

import json
import random
from datetime import UTC, datetime, timedelta

START = datetime(2026, 3, 13, 9, tzinfo=UTC)
SIZE = 50_000
WORDS = """the a of to in when after on with for not it is was fails works customer order invoice token refresh page
cache deploy build queue retry timeout report export import search login button layout mobile billing webhook error
slow empty wrong missing again since release staging database index migration worker schedule email upload""".split()  # noqa: SIM905
PEOPLE = ["ann", "bashir", "chen", "dora", "emeka", "farah", "gus", "hana"]


class Tracker:
    """A service's answers. Every record is new, as are its id, dates and words."""

    def __init__(self):
        self.random, self.number = random.Random(1), 10_000

    def words(self, count):
        return " ".join(self.random.choices(WORDS, k=count)).capitalize()

    def record(self):
        self.number += 1
        pick, created = self.random.choice, START - timedelta(seconds=self.random.randrange(30_000_000))
        return {
            "id": f"iss_{self.random.getrandbits(48):012x}",
            "number": self.number,
            "title": self.words(7),
            "state": pick(["open", "closed"]),
            "author": {"login": pick(PEOPLE), "id": self.random.randrange(100, 900)},
            "labels": self.random.sample(["bug", "api", "docs", "ui", "billing"], 2),
            "comments": self.random.randrange(30),
            "created_at": f"{created:%Y-%m-%dT%H:%M:%SZ}",
            "url": f"https://tracker.example/acme/shop/issues/{self.number}",
            "body": f"{self.words(18)}. {self.words(14)}, see #{self.random.randrange(1000, 9999)}.",
        }

    def records(self):
        return [self.record() for _ in range(SIZE // 520)]


def as_text(records):
    entry = "## {title}\nID: {id}\nState: {state}\nCreated: {created_at}\nLink: {url}\n\n{body}\n\n{body}\n\n"
    return "Issues:\n\n" + "".join(entry.format(**record) for record in records)


def chain(tracker, count):
    """Each call takes an id from the result before it. Every fourth result is text."""
    tools, args = ["search_issues", "list_related", "get_duplicates", "get_history", "list_blockers"], {"query": "slow"}
    for n in range(count):
        records = tracker.records()
        yield tools[n % 5], args, as_text(records) if n % 4 == 3 else {"issues": records, "total": len(records)}
        args = {"issue_id": tracker.random.choice(records)["id"]}


def loop(tracker, count):
    """A list, and one tool called for each of its items."""
    issues = [tracker.record() for _ in range(count - 1)]
    yield "list_issues", {"owner": "acme", "repo": "shop"}, {"issues": issues}
    for issue in issues:
        args = {"owner": "acme", "repo": "shop", "issue_number": issue["number"]}
        yield "get_issue", args, issue | {"related": tracker.records()}


def unrelated(tracker, count):
    """Searches that take nothing from each other."""
    for n in range(count):
        records, args = tracker.records(), {"query": tracker.words(3), "project": f"proj-{n:04}"}
        yield f"search_{WORDS[16 + n % 20]}", args, as_text(records) if n % 4 == 3 else {"results": records}


def pages(tracker, count):
    """One list, read to its end by a cursor."""
    args = {}
    for n in range(count):
        cursor = f"cur_{tracker.random.getrandbits(64):016x}" if n < count - 1 else None
        yield "list_issues", {"repo": "acme/shop", **args}, {"issues": tracker.records(), "next_cursor": cursor}
        args = {"cursor": cursor}


SHAPES = (chain, loop, unrelated, pages)


def write_trace(path, shape, count):
    with path.open("w", encoding="utf-8") as file:
        print(json.dumps({"t": "meta", "name": "Review all the issues", "startedAt": START.isoformat()}), file=file)
        for i, (tool, args, result) in enumerate(shape(Tracker(), count)):
            at = (START + timedelta(seconds=i)).isoformat()
            body = {"content": [{"type": "text", "text": result if isinstance(result, str) else json.dumps(result)}]}
            print(
                json.dumps({"t": "call", "i": i, "ts": at, "server": "tracker", "tool": tool, "args": args}), file=file
            )
            print(json.dumps({"t": "result", "i": i, "ok": True, "ms": 90, "body": body}), file=file)
