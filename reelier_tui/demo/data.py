"""What the made-up company Atlas looks like on each day: the same for the same day, and different the next."""

from datetime import UTC, date, datetime, time, timedelta
from random import Random

from reelier_tui.base.values import Json
from reelier_tui.demo.world import BadRequest, Snapshot
from reelier_tui.skill.clock import iso

TICKET_COUNTS = (3, 4, 5, 1, 0, 8, 2)
"""How many of a team's tickets changed in the last week, for each demo day. The sequence repeats."""

OPENED = date(2025, 1, 5)
"""The first day that has numbers, a Sunday."""

SERVICES = ("checkout", "search", "notifications")

_TEAMS = {"Platform": "PLAT", "Payments": "PAY", "Mobile": "MOB", "Growth": "GRO"}
_PEOPLE = ("Ana Duarte", "Kenji Mori", "Priya Nair", "Tomás Reyes", "Wen Li", "Zoe Okafor", "Ingrid Holm")
_REGIONS = ("eu-west", "us-east", "ap-south", "us-west", "sa-east")
_GOALS = ("Halve cold-start time", "Retire the old job queue", "No pages at night", "Ship regional failover")
_TROUBLES = (
    ("Connection pool runs dry under load", "database", "Requests queue for 30 s once all 50 connections are taken."),
    ("Webhook retries ignore Retry-After", "api", "We retry at once, and partners then throttle us for an hour."),
    ("Nightly backup skips the audit table", "database", "The restore drill came back without it."),
    ("Cache keeps stale prices after a sale", "cache", "Prices stay reduced for ten minutes after a sale ends."),
    ("Certificate renewal needs a restart", "infra", "The proxy reads its certificate only when it starts."),
    ("Search is slow for long queries", "search", "Above twelve words, the 95th percentile passes two seconds."),
    ("Job queue drops tasks on deploy", "infra", "Workers stop before they hand their tasks back."),
    ("Rate limiter counts health checks", "api", "The load balancer uses up a fifth of the allowance."),
    ("Export cuts off after 10,000 rows", "api", "The file ends with no warning and looks complete."),
    ("Login loops when the clock is off", "auth", "A device five minutes fast never gets a session."),
    ("Disk alert fires on every rotation", "alerts", "It pages at midnight and clears within a minute."),
    ("Flaky test blocks the merge queue", "ci", "It fails about one run in eight, always on the slow runner."),
    ("Thumbnails lose their orientation", "media", "Photos from phones come out on their side."),
    ("Invoices round tax per line", "billing", "Totals can be a cent off what the customer was charged."),
)


def teams(day: int) -> list[dict[str, Json]]:
    rng = Random(f"teams {day}")
    found = [
        {"id": f"team_{rng.getrandbits(32):08x}", "name": name, "lead": lead, "members": rng.randint(4, 9)}
        for name, lead in zip(_TEAMS, _PEOPLE, strict=False)
    ]
    turn = (day + 2) % len(found)
    return found[turn:] + found[:turn]


def team(day: int, team_id: str) -> dict[str, Json]:
    for one in teams(day):
        if one["id"] == team_id:
            return one
    raise BadRequest(f"No team has the id {team_id!r}. Ids come from list_teams.")


def sprint(snapshot: Snapshot, of: dict[str, Json]) -> dict[str, Json]:
    rng = Random(f"sprint {snapshot.day} {of['name']}")
    return {
        "id": f"spr_{rng.getrandbits(32):08x}",
        "name": f"{of['name']} sprint {41 + snapshot.day}",
        "goal": rng.choice(_GOALS),
        "starts": str(snapshot.today - timedelta(days=10)),
        "ends": str(snapshot.today + timedelta(days=4)),
        "points": {"done": rng.randint(8, 21), "planned": rng.randint(28, 40)},
    }


def tickets(snapshot: Snapshot) -> list[dict[str, Json]]:
    """All teams' tickets, most urgent first. Each team also has two that are more than a week old."""
    found = []
    for of in teams(snapshot.day):
        rng = Random(f"tickets {snapshot.day} {of['name']}")
        recent = TICKET_COUNTS[snapshot.day % len(TICKET_COUNTS)]
        numbers = rng.sample(range(400 + 20 * snapshot.day, 420 + 20 * snapshot.day), recent + 2)
        for index, (title, label, description) in enumerate(rng.sample(_TROUBLES, recent + 2)):
            age = rng.randint(1, 6) if index < recent else rng.randint(8, 9)
            found.append(
                {
                    "id": f"{_TEAMS[of['name']]}-{numbers[index]}",
                    "title": title,
                    "priority": rng.choice(("P1", "P2", "P2", "P3")),
                    "status": rng.choice(("open", "in progress", "in review", "blocked")),
                    "assignee": rng.choice(_PEOPLE),
                    "updated": _during(snapshot.today - timedelta(days=age), rng),
                    "description": description,
                    "labels": [label, *rng.sample(("bug", "customer", "regression"), rng.randint(0, 2))],
                    "points": rng.choice((1, 2, 3, 5, 8)),
                    "sprint_id": sprint(snapshot, of)["id"],
                }
            )
    return sorted(found, key=urgency)


def urgency(ticket: dict[str, Json]) -> tuple[str, str]:
    return ticket["priority"], ticket["id"]


def daily_numbers(since: date, until: date) -> list[dict[str, Json]]:
    """The metrics from `since` up to but not including `until`. A date's never change, so backfills can be checked."""
    rows = []
    for offset in range(max(0, (OPENED - since).days), (until - since).days):
        day = since + timedelta(days=offset)
        rng = Random(f"numbers {day}")
        orders = rng.randint(180, 260) if day.weekday() < 5 else rng.randint(90, 140)
        revenue = round(orders * rng.uniform(38, 46), 2)
        rows.append({"date": str(day), "signups": rng.randint(40, 95), "orders": orders, "revenue": revenue})
    return rows


def release(snapshot: Snapshot, service: str) -> dict[str, Json]:
    if service not in SERVICES:
        raise BadRequest(f"There is no service {service!r}. There are {', '.join(SERVICES)}.")
    rng = Random(f"release {snapshot.day} {service}")
    return {
        "deploy_id": f"dep_{rng.getrandbits(32):08x}",
        "service": service,
        "version": f"{2 + SERVICES.index(service)}.{14 + snapshot.day}.{rng.randint(0, 3)}",
        "author": rng.choice(_PEOPLE),
        "summary": f"Fix: {rng.choice(_TROUBLES)[0].lower()}",
    }


def build(snapshot: Snapshot, branch: str) -> dict[str, Json]:
    rng = Random(f"build {snapshot.day} {branch}")
    return {
        "number": 1840 + 7 * snapshot.day + rng.randint(0, 6),
        "branch": branch,
        "commit": f"{rng.getrandbits(160):040x}",
        "status": "passed",
        "seconds": rng.randint(190, 320),
        "tests": {"passed": 1200 + 3 * snapshot.day + rng.randint(0, 2), "failed": 0},
    }


def regions(snapshot: Snapshot) -> tuple[str, ...]:
    """Where the services run: on some days in fewer places, while the others are drained."""
    return _REGIONS[: TICKET_COUNTS[snapshot.day % len(TICKET_COUNTS)]]


def latency(snapshot: Snapshot, what: str) -> int:
    return Random(f"latency {snapshot.day} {what}").randint(12, 140)


def _during(day: date, rng: Random) -> str:
    return iso(datetime.combine(day, time(rng.randint(8, 18), rng.randint(0, 59)), UTC))
