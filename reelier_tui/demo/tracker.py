"""The demo's MCP server: Atlas's tracker, metrics and deploys."""

import json
import logging
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from reelier_tui.base.values import Json
from reelier_tui.demo import data
from reelier_tui.demo.world import BadRequest, ChangeKind, World

POLLS = 3
"""How many calls of `get_deploy` it takes each day until a deploy is live."""
PAGE_SIZE = 6

_PRIORITIES = ("P1", "P2", "P3")
_LISTED = ("id", "title", "priority", "status", "assignee", "updated")
_READ = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITE = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)
_DESTROY = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tools:
    """Each method is a tool, and its docstring is what an agent reads."""

    world: World

    def list_teams(self) -> str:
        """List the teams, with their ids."""
        return _text({"teams": data.teams(self.world.snapshot().day)})

    def get_active_sprint(self, team_id: str) -> str:
        """Get the sprint that a team is in now."""
        snapshot = self.world.snapshot()
        return _text({"sprint": data.sprint(snapshot, data.team(snapshot.day, team_id))})

    def search_tickets(self, sprint_id: str, query: str = "") -> str:
        """Search a sprint's tickets, most urgent first. The query takes words and updated:>=YYYY-MM-DD."""
        self._check_exists(sprint_id)
        since = max((_date(text) for text in re.findall(r"updated:>=(\S*)", query)), default=date.min)
        words = re.sub(r"updated:>=\S*", "", query).lower().split()
        found = [
            {name: ticket[name] for name in _LISTED}
            for ticket in self._tickets()
            if ticket["sprint_id"] == sprint_id
            and _date(ticket["updated"][:10]) >= since
            and all(word in ticket["title"].lower() for word in words)
        ]
        return _text({"tickets": found, "total": str(len(found)) if self.world.snapshot().broken else len(found)})

    def list_tickets(self, page: int = 1) -> str:
        """List all teams' tickets, most urgent first, six to a page. Pages count from 1."""
        if page < 1:
            raise BadRequest("Pages count from 1.")
        tickets, end = self._tickets(), page * PAGE_SIZE
        listed = [{name: one[name] for name in (*_LISTED, "points")} for one in tickets[end - PAGE_SIZE : end]]
        return _text({"tickets": listed, "page": page, "total": len(tickets)})

    def get_ticket(self, ticket_id: str) -> str:
        """Get a ticket with its description and comments."""
        ticket = self._ticket(ticket_id)
        comments = self.world.changes(ChangeKind.COMMENT, self.world.snapshot().day)
        return _text(ticket | {"comments": [one["body"] for one in comments if one["on"] == ticket_id]})

    def add_comment(self, subject_id: str, body: str) -> str:
        """Comment on a ticket or a sprint."""
        self._check_exists(subject_id)
        self.world.change(ChangeKind.COMMENT, on=subject_id, body=body)
        day = self.world.snapshot().day
        number = 7300 + 100 * day + len(self.world.changes(ChangeKind.COMMENT, day))
        return _text({"success": True, "comment": {"id": f"com_{number}", "on": subject_id}})

    def set_priority(self, ticket_id: str, priority: str) -> str:
        """Set a ticket's priority: P1, P2 or P3."""
        if priority not in _PRIORITIES:
            raise BadRequest(f"There is no priority {priority!r}. There are {', '.join(_PRIORITIES)}.")
        self.world.change(ChangeKind.PRIORITY, id=self._ticket(ticket_id)["id"], priority=priority)
        return _text({"success": True, "ticket": {"id": ticket_id, "priority": priority}})

    def delete_ticket(self, ticket_id: str) -> str:
        """Delete a ticket for good."""
        self.world.change(ChangeKind.DELETE, id=self._ticket(ticket_id)["id"])
        return _text({"success": True, "deleted": ticket_id})

    def get_daily_metrics(self, since: str, until: str) -> str:
        """Get signups, orders and revenue for each day from `since` up to but not including `until`."""
        days = self._days(since, until)
        if self.world.snapshot().broken:
            days = [{"sales" if name == "orders" else name: value for name, value in day.items()} for day in days]
        return _text({"days": days, "currency": "EUR"})

    def get_revenue_summary(self, since: str, until: str) -> str:
        """Get finance's report on the days from `since` up to but not including `until`."""
        days = self._days(since, until)
        totals = {
            "revenue": f"{sum(day['revenue'] for day in days):.2f}",
            "currency": "EUR",
            "orders": sum(day["orders"] for day in days),
            "signups": sum(day["signups"] for day in days),
        }
        return f"Revenue report\n\nTotals for the period: {json.dumps(totals)}\n\nRefunds are not deducted."

    def get_latest_release(self, service: str) -> str:
        """Get the release of a service that went out last: checkout, search or notifications."""
        return _text({"release": data.release(self.world.snapshot(), service)})

    def get_deploy(self, deploy_id: str) -> dict[str, Any]:
        """Get how far a deploy has come. Its status is rolling_out, then live."""
        snapshot = self.world.snapshot()
        for release in (data.release(snapshot, service) for service in data.SERVICES):
            if release["deploy_id"] == deploy_id:
                looks = self.world.calls().count(
                    {"day": snapshot.day, "tool": "get_deploy", "args": {"deploy_id": deploy_id}}
                )
                return {
                    "id": deploy_id,
                    "version": release["version"],
                    "state" if snapshot.broken else "status": "live" if looks >= POLLS else "rolling_out",
                    "replicas": {"ready": 2 * min(looks, POLLS), "wanted": 2 * POLLS},
                }
        raise BadRequest(f"No deploy has the id {deploy_id!r}.")

    async def check_health(self, service: str, context: Context[Any, Any]) -> str:
        """Probe a service in each region, reporting progress."""
        snapshot = self.world.snapshot()
        version = data.release(snapshot, service)["version"]
        names = data.regions(snapshot)
        regions = []
        for done, region in enumerate(names, 1):
            regions.append({"region": region, "healthy": True, "p95_ms": data.latency(snapshot, service + region)})
            await anyio.sleep(0.02)
            await context.report_progress(done, len(names), f"probed {region}")
        return _text({"service": service, "version": version, "ok": True, "regions": regions})

    def _tickets(self) -> list[dict[str, Json]]:
        snapshot = self.world.snapshot()
        deleted = {change["id"] for change in self.world.changes(ChangeKind.DELETE, snapshot.day)}
        changed = {change["id"]: change["priority"] for change in self.world.changes(ChangeKind.PRIORITY, snapshot.day)}
        tickets = [
            ticket | {"priority": changed.get(ticket["id"], ticket["priority"])}
            for ticket in data.tickets(snapshot)
            if ticket["id"] not in deleted
        ]
        return sorted(tickets, key=data.urgency)

    def _ticket(self, ticket_id: str) -> dict[str, Json]:
        for ticket in self._tickets():
            if ticket["id"] == ticket_id:
                return ticket
        raise BadRequest(f"No ticket has the id {ticket_id!r}.")

    def _check_exists(self, subject_id: str) -> None:
        if not any(subject_id in (ticket["id"], ticket["sprint_id"]) for ticket in self._tickets()):
            raise BadRequest(f"Nothing has the id {subject_id!r}.")

    def _days(self, since: str, until: str) -> list[dict[str, Json]]:
        start, end = _date(since), _date(until)
        if not 0 <= (end - start).days <= 366:
            raise BadRequest("`until` must follow `since` by a year at most.")
        return data.daily_numbers(start, min(end, self.world.snapshot().today))


class Tracker(MCPServer[Any]):
    def __init__(self, world: World) -> None:
        # A log level would make the SDK take over the logging of the process, which may be the workbench.
        super().__init__("tracker", instructions="Atlas's tracker, metrics and deploys. All made up.", log_level=None)
        self.world = world
        tools = Tools(world)
        for name in (name for name in vars(Tools) if not name.startswith("_")):
            hints = {"add_comment": _WRITE, "set_priority": _WRITE, "delete_ticket": _DESTROY}.get(name, _READ)
            self.add_tool(getattr(tools, name), annotations=hints, structured_output=name == "get_deploy")

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        self.world.log(name, arguments)
        log.info("%s %s", name, json.dumps(arguments))
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(error.__cause__, BadRequest):
                raise ToolError(str(error.__cause__)) from None
            raise


def _text(value: Json) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadRequest(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None
