"""A skill in format 2 as a person would write it, and the calls of an agent that does the same chore."""

from reelier_tui.skill.parse import parse_skill
from tests.compiler.recordings import call

PROMPT = "Close the stale issues, and report them"
TEXT = """---
name: job
description: Close the stale issues
format: 2
---

## Steps

### Step 1 — List the open issues
- intent: List them
- server: tools
- action: list_issues {"state": "open", "page": "{{page|json}}"}
- pages: page from 1, max 30
- bind: issues = all json.result[*]
- bind: stale = all json.result[?@.labels[?@.name == "stale"]]
- effect: read

### Step 2 — Close the stale ones
- intent: Close them
- server: tools
- each: issue in stale[?@.number > 0], max 20
- action: update_issue {"owner": "{{issue.repository.owner}}", "number": "{{issue.number|json}}", "state": "closed"}
- effect: idempotent-write

Mind the limit.

### Step 3 — Report them
- intent: Report them
- server: tools
- when: stale length > 0
- action: add_comment {"body": "Closed {{stale|count}} of {{issues|count}}:\\n\\n{{stale|table(number, title)}}"}
- effect: idempotent-write

## Output

- closed = stale[?@.number > 0]: number, title
"""
CHORE = parse_skill(TEXT)


def issue(number, title="title"):
    """The odd ones are stale."""
    labels = [{"name": "stale"}] * (number % 2)
    return {"number": number, title: f"Fault {number}", "labels": labels, "repository": {"owner": "acme"}}


def listing(*pages, tool="list_issues", key="page", title="title", **more):
    """As agents do, it names no page for the first."""
    return [
        call(tool, {"state": "open", **more} | ({key: n} if n > 1 else {}), {"result": [issue(i, title) for i in page]})
        for n, page in enumerate([*pages, []], 1)
    ]


def closing(*numbers, tool="update_issue", key="number", **more):
    return [call(tool, {"owner": "acme", key: n, "state": "closed", **more}, {"number": n}) for n in numbers]


def report(body="Closed 2 of 4:\n\n| number |", tool="add_comment", key="body", **more):
    return call(tool, {key: body, **more}, {"id": 900})
