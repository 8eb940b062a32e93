"""More workflows, which are reported only as totals."""

import json
import re
from datetime import timedelta

from tests.benchmarks.tomorrow.workflow import PEOPLE, TROUBLES, WEDNESDAY, Workflow, named, reads, stamp, writes


class WorstError(Workflow):
    prompt = "Look at the most frequent unresolved error in web-frontend over the last 14 days"

    @reads
    def find_projects(self, organization):
        rows = (f"- **{name}** (ID: {self.number(name)})" for name in self.shuffled(["api", "web-frontend", "ios"]))
        return "# Projects\n\n" + "\n".join(rows)

    @reads
    def find_issues(self, projectId, query, sort):
        issues = (
            f"## WEB-{self.hex(title, 3).upper()}\n\n**Title**: {title}\n**Events**: {900 - 70 * n}"
            for n, title in enumerate(self.shuffled(TROUBLES)[: 1 + self.count() % 5])
        )
        return "# Issues\n\n" + "\n\n".join(issues)

    @reads
    def get_issue_details(self, issueId):
        return f"# Issue {issueId}\n\n**First seen**: {stamp(self.now)}\n\nTypeError in checkout.js"

    async def act(self, agent):
        project = re.search(r"web-frontend\*\* \(ID: (\d+)", await agent.call("find_projects", organization="acme"))[1]
        query = f"is:unresolved lastSeen:>{self.ago(14)}"
        issues = await agent.call("find_issues", projectId=project, query=query, sort="freq")
        await agent.call("get_issue_details", issueId=re.search(r"## (\S+)", issues)[1])


class UnreadMail(Workflow):
    prompt = "Read my unread mail since yesterday"

    @reads
    def search_messages(self, q, maxResults):
        messages = [{"id": self.hex(n, 16), "threadId": self.hex(f"thread {n}", 16)} for n in range(self.count())]
        return {"messages": messages, "resultSizeEstimate": len(messages)}

    @reads
    def get_message(self, id, format):
        return {"id": id, "snippet": self.dice(id).choice(TROUBLES), "labelIds": ["INBOX", "UNREAD"]}

    async def act(self, agent):
        found = await agent.call("search_messages", q=f"is:unread after:{self.ago(1):%Y/%m/%d}", maxResults=20)
        for message in found["messages"]:
            await agent.call("get_message", id=message["id"], format="full")


class OnCall(Workflow):
    prompt = "Who is on call for Database right now, and how do I reach them?"

    @reads
    def list_schedules(self):
        names = self.shuffled(["Database - Primary", "Frontend - Primary", "Security"])
        return {"schedules": [{"id": f"P{self.hex(name, 6).upper()}", "summary": name} for name in names]}

    @reads
    def list_oncalls(self, schedule_ids, since, until):
        user = {"id": f"P{self.hex('user', 6).upper()}", "summary": self.dice().choice(PEOPLE)}
        return {"oncalls": [{"user": user, "schedule": {"id": schedule_ids[0]}, "escalation_level": 1}]}

    @reads
    def get_user(self, user_id):
        return {"user": {"id": user_id, "phone": f"+1 555 01{self.number('phone', 10, 99)}"}}

    async def act(self, agent):
        schedule = named((await agent.call("list_schedules"))["schedules"], "summary", "Database - Primary")["id"]
        window = {"since": stamp(self.now), "until": stamp(self.now + timedelta(hours=1))}
        oncalls = await agent.call("list_oncalls", schedule_ids=[schedule], **window)
        await agent.call("get_user", user_id=oncalls["oncalls"][0]["user"]["id"])


class TimeSheet(Workflow):
    prompt = "Log 30 minutes of standup on the Internal project for today, then show this week's entries"
    recorded = WEDNESDAY + timedelta(days=1)

    @reads
    def whoami(self):
        return {"id": self.number("me", 100_000, 999_999), "default_workspace_id": self.number("workspace")}

    @reads
    def getProjects(self, workspaceId):
        names = self.shuffled(["Internal", "Globex", "Initech"])
        return {"result": json.dumps([{"id": self.number(name, 10**7, 10**8), "name": name} for name in names])}

    @writes
    def createTimeEntry(self, workspaceId, projectId, date, minutes, description):
        return {"id": self.number("entry", 10**9, 2 * 10**9), "minutes": minutes}

    @reads
    def getTimeEntries(self, userId, startDate, endDate):
        return [{"id": self.number(n, 10**9, 2 * 10**9), "minutes": 30} for n in range(1 + self.count())]

    async def act(self, agent):
        me = await agent.call("whoami")
        space = {"workspaceId": me["default_workspace_id"]}
        project = named(json.loads((await agent.call("getProjects", **space))["result"]), "name", "Internal")["id"]
        entry = {"date": str(self.today), "minutes": 30, "description": "standup"}
        await agent.call("createTimeEntry", **space, projectId=project, **entry)
        await agent.call("getTimeEntries", userId=me["id"], startDate=str(self.monday), endDate=str(self.today))


class CloudSpend(Workflow):
    prompt = "Month-to-date spend for the production account, and the breakdown of the biggest service"

    @reads
    def list_accounts(self):
        names = self.shuffled(["production", "staging", "sandbox"])
        return {"Accounts": [{"Id": str(self.number(name, 10**11, 10**12 - 1)), "Name": name} for name in names]}

    @reads
    def get_cost(self, TimePeriod, Filter):
        services = self.shuffled(["Compute Engine", "Object Storage", "Managed SQL", "Data Transfer"])
        return {"Groups": [{"Keys": [name], "Amount": f"{900 - 200 * n}.50"} for n, name in enumerate(services)]}

    async def act(self, agent):
        account = named((await agent.call("list_accounts"))["Accounts"], "Name", "production")["Id"]
        period = {"Start": str(self.today.replace(day=1)), "End": str(self.ago(-1))}
        costs = await agent.call("get_cost", TimePeriod=period, Filter={"LinkedAccount": [account]})
        service = costs["Groups"][0]["Keys"][0]
        agent.say(f"{service} is the biggest, so I'll break that down.")
        await agent.call("get_cost", TimePeriod=period, Filter={"LinkedAccount": [account], "Service": [service]})


class ReleaseAssets(Workflow):
    def route(self, method, path, query, body):
        tag = f"v3.{10 + self.day}.{self.number('patch', 0, 4)}"
        if path.endswith("/latest"):
            return {"id": self.number("release", 10**7, 10**8), "tag_name": tag, "draft": False}
        if path.endswith("/assets"):
            return [{"name": f"cli-{tag}-{system}.zip", "size": self.number(system)} for system in ("linux", "mac")]
        return {"ahead_by": self.count(), "commits": [{"sha": self.hex(n, 40)} for n in range(self.count())]}

    async def act(self, agent):
        release = agent.http("GET", "/repos/acme/cli/releases/latest")
        agent.http("GET", f"/repos/acme/cli/releases/{release['id']}/assets?per_page=100")
        agent.http("GET", f"/repos/acme/cli/compare/{release['tag_name']}...main")


class SensorSweep(Workflow):
    def route(self, method, path, query, body):
        if path == "/v2/stations":
            stations = [{"code": f"ST{self.number(n)}", "battery": self.number(n, 1, 19)} for n in range(self.count())]
            return {"data": {"stations": stations}, "generated": stamp(self.now)}
        return {"data": {str(self.ago(n)): {"min": self.number(n, 0, 9), "max": 21.5} for n in range(3)}}

    async def act(self, agent):
        since = int(self.now.timestamp()) - 3 * 86_400
        for station in agent.http("GET", "/v2/stations?battery=low")["data"]["stations"]:
            agent.http("GET", f"/v2/stations/{station['code']}/readings?from={since}")


WORKFLOWS = [WorstError, UnreadMail, OnCall, TimeSheet, CloudSpend, ReleaseAssets, SensorSweep]
