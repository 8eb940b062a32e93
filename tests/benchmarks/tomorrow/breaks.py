"""The ways in which a tool breaks. Each is tried on a day whose list has items, against the recording's baseline."""

from typing import NamedTuple

from tests.benchmarks.tomorrow.open_workflows import ErrorRate, PipelineJobs, ReviewQueue, TeamCycle


class Break(NamedTuple):
    kind: str
    workflow: type
    tool: str
    """A tool's name, or the end of a URL's path."""
    change: object = None
    """From the right answer to the broken one. The server acts out the kinds that have none."""


def renamed(old, new):
    return lambda value: {new if key == old else key: item for key, item in value.items()}


def dropped(name):
    return lambda value: {key: item for key, item in value.items() if key != name}


def retyped(name):
    return lambda value: value | {name: str(value[name])}


def inside(name, change):
    return lambda value: value | {name: change(value[name])}


def each(change):
    return lambda items: list(map(change, items))


def html(_):
    return "<!DOCTYPE html><html><body><h1>Please sign in</h1></body></html>"


# Most of these fields are ones that no later step uses, so that only their shape can give them away.
BREAKS = [
    Break("field renamed", TeamCycle, "get_current_cycle", inside("cycle", renamed("endsAt", "ends_at"))),
    Break("field renamed", ErrorRate, "get_series", renamed("unit", "units")),
    Break("field dropped", TeamCycle, "search_issues", dropped("tookMs")),
    Break("field dropped", ReviewQueue, "get_pull_request_status", dropped("sha")),
    Break("field retyped", TeamCycle, "list_teams", retyped("count")),
    Break("field retyped", TeamCycle, "get_current_cycle", retyped("progress")),
    Break("field renamed in items", TeamCycle, "search_issues", inside("issues", each(renamed("state", "status")))),
    Break("field renamed in items", PipelineJobs, "/jobs", each(renamed("duration", "seconds"))),
    Break("field dropped in items", ReviewQueue, "list_pull_requests", each(inside("user", dropped("login")))),
    Break("field dropped in items", ErrorRate, "list_datasources", inside("datasources", each(dropped("name")))),
    Break("field retyped in items", TeamCycle, "search_issues", inside("issues", each(retyped("estimate")))),
    Break("field retyped in items", PipelineJobs, "/pipelines", each(retyped("id"))),
    Break("values of a map retyped", ErrorRate, "get_series", inside("points", lambda by: dict.fromkeys(by, "0.5"))),
    Break("list wrapped", ReviewQueue, "list_pull_requests", lambda items: {"items": items}),
    Break("list wrapped", PipelineJobs, "/jobs", lambda items: {"jobs": items}),
    Break("error in a success", TeamCycle, "search_issues", lambda _: {"error": "rate limited"}),
    Break("error in a success", ErrorRate, "get_series", lambda value: value | {"status": "error", "points": {}}),
    Break("error in a success", ReviewQueue, "get_pull_request_status", lambda _: "Error: bad credentials"),
    Break("HTML for JSON", TeamCycle, "search_issues", html),
    Break("HTML for JSON", PipelineJobs, "/jobs", html),
    Break("tool removed", TeamCycle, "get_current_cycle"),
    Break("tool removed", PipelineJobs, "/jobs"),
    Break("new required argument", TeamCycle, "search_issues"),
    Break("tool error", TeamCycle, "get_current_cycle"),
    Break("tool error", PipelineJobs, "/pipelines"),
    Break("hang", TeamCycle, "search_issues"),
    Break("hang", PipelineJobs, "/jobs"),
    Break("crash", TeamCycle, "get_current_cycle"),
    Break("crash", PipelineJobs, "/pipelines"),
]
