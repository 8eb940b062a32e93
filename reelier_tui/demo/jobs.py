"""The three recurring jobs that the sample transcripts record."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from pathlib import Path

from reelier_tui.base.text import plural
from reelier_tui.demo.script import ScriptedAgent
from reelier_tui.demo.world import World
from reelier_tui.skill.language.filters.parsing import embedded_json


async def morning_triage(agent: ScriptedAgent, api: str) -> None:
    agent.prompt(
        "Morning triage: which tickets in the Platform team's sprint changed in the last 7 days? "
        "Read each one, check the build on main, and leave a summary on the sprint."
    )
    agent.say("I'll see what is in the project first.")
    agent.shell("ls", "\n".join(sorted(path.name for path in agent.cwd.iterdir() if not path.name.startswith("."))))
    agent.say("Trying the team by its name.")
    await agent.call("get_active_sprint", team_id="platform")
    agent.say("Find the Platform team.")
    team = next(team for team in (await agent.call("list_teams"))["teams"] if team["name"] == "Platform")
    agent.say("Get its active sprint.")
    sprint = (await agent.call("get_active_sprint", team_id=team["id"]))["sprint"]
    agent.say("Search for tickets updated in the last 7 days.")
    since = agent.start.date() - timedelta(days=7)
    tickets = (await agent.call("search_tickets", sprint_id=sprint["id"], query=f"updated:>={since}"))["tickets"]
    for ticket in tickets:
        agent.say("Read each ticket.")
        await agent.call("get_ticket", ticket_id=ticket["id"])
    agent.say("Check the build on main.")
    build = agent.fetch(f"{api}/builds/main/latest", "Did the latest build pass?")
    summary = f"Triage: {plural(len(tickets), 'ticket')} moved."
    agent.say("Leave the summary on the sprint.")
    await agent.call("add_comment", subject_id=sprint["id"], body=f"{summary} Please start with the most urgent.")
    listed = (f"- {one['id']} ({one['priority']}) {one['title']}" for one in tickets)
    agent.say("\n".join([f"{summary} The latest build {build['status']}.", *listed]))


async def weekly_numbers(agent: ScriptedAgent, api: str) -> None:
    agent.prompt("Weekly numbers: get last week's signups, orders and revenue, Monday to Monday.")
    monday = agent.start.date() - timedelta(days=agent.start.weekday())
    week = {"since": str(monday - timedelta(weeks=1)), "until": str(monday)}
    agent.say("Get last week's numbers by day.")
    await agent.call("get_daily_metrics", **week)
    agent.say("Get finance's totals for last week.")
    totals = embedded_json(await agent.call("get_revenue_summary", **week))
    agent.say(f"Last week: {totals['signups']} signups, {totals['orders']} orders and {totals['revenue']} EUR.")


async def post_deploy_check(agent: ScriptedAgent, api: str) -> None:
    agent.prompt("Post-deploy check: wait until the latest checkout release is live, then check that it is healthy.")
    agent.say("Find the latest release.")
    release = (await agent.call("get_latest_release", service="checkout"))["release"]
    agent.say("Wait for the deploy to go live.")
    while (await agent.call("get_deploy", deploy_id=release["deploy_id"]))["status"] != "live":
        agent.say("It is still rolling out, so I'll look again.")
    agent.say("Check its health in each region.")
    health = await agent.call("check_health", service="checkout")
    agent.say(f"checkout {release['version']} is live and healthy in {plural(len(health['regions']), 'region')}.")


JOBS: dict[str, Callable[[ScriptedAgent, str], Awaitable[None]]] = {
    "Post-deploy check": post_deploy_check,
    "Weekly numbers": weekly_numbers,
    "Morning triage": morning_triage,
}
"""Each job's script by its title, in the order of recording."""


async def record_jobs(world: World, api: str, project: Path, folder: Path) -> list[Path]:
    """Write a transcript for each job, such as `morning-triage.jsonl`. The server runs in this process, to be quick."""
    from mcp import Client

    from reelier_tui.demo.tracker import Tracker

    paths = []
    async with Client(Tracker(world), validate_tool_results=False) as client:
        for title, job in JOBS.items():
            agent = ScriptedAgent(client, "tracker", project, world.snapshot().now)
            await job(agent, api)
            paths.append(folder / f"{title.lower().replace(' ', '-')}.jsonl")
            agent.save(paths[-1], title)
    return paths
