"""A skill that uses most of the format, and helpers for writing small ones."""

from datetime import UTC, datetime

from hypothesis import strategies as st

from reelier_tui.skill.clock import Clock
from reelier_tui.skill.holes import Scope

NOW = datetime(2026, 3, 11, 9, 30, 15, tzinfo=UTC)
"""A Wednesday."""

FRONT = "---\nname: small\ndescription: A small skill\n---\n"

FULL = """---
name: parcels
description: Late parcels: where are they? #1 on Mondays
timezone: Europe/Berlin
---

# parcels

## Inputs

- depot = "Köln" — where they left from
- courier

## Steps

### Step 1 — Find the depot
- intent: Find the depot
- server: shipping
- action: list_depots {}
- assert: status == 200
- bind: depot_id = json.depots[?@.name == {{depot}}].id
- effect: read

A note that stays. <!-- and a comment -->

### Step 2 — List late parcels
- intent: List what is late
- server: shipping
- action: list_parcels {"depot": "{{depot_id|json}}", "filter": {"since": "{{today-7d}}", "by": ["{{courier}}", 2]}}
- until: 5m every 10s
- timeout: 30
- keep: filter.by.1
- assert: json.parcels length > 0
- bind: ids = all json.parcels[*].id
- effect: read

### Step 3 — Track each
- intent: Track each parcel
- action: http.get {"url": "https://track.test/{{id}}"}
- each: id in ids
- needs: 1, 2
- bind: places = body match /at (\\w+)/
- effect: read

## Output

- places

## Open questions

- (none)
"""

TEXT = st.text() | st.lists(st.sampled_from([*'{}<>"\\\n |', "{{", "}}", "<<", ">>", "x", "### Step 9"])).map("".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def step(n=1, action="get_thing {}", *bullets, title="A step", effect="read"):
    lines = [f"### Step {n} — {title}", "- intent: Do it", f"- action: {action}", *bullets, f"- effect: {effect}"]
    return "\n".join(lines) + "\n"


def scope(**values):
    return Scope(Clock(NOW), values, {"TOKEN": "from-env"})


def format_2(*parts):
    return FRONT.replace("name:", "format: 2\nname:") + "\n".join(parts)
