"""The workflows that the compiler was developed against, modelled on the shapes of well-known services."""

from datetime import datetime, time, timedelta
from urllib.parse import quote
from zoneinfo import ZoneInfo

from tests.benchmarks.tomorrow.workflow import (
    PEOPLE,
    TROUBLES,
    WEDNESDAY,
    Blocks,
    Both,
    Workflow,
    named,
    reads,
    stamp,
    writes,
)


class TeamCycle(Workflow):
    """A team by name from a reordered list, UUIDs, a date in a query."""

    prompt = "What did the Platform team touch in the last week of their current cycle?"

    @reads
    def list_teams(self):
        names = self.shuffled(["Platform", "Payments", "Mobile", "Design"])
        return {"teams": [{"id": self.uuid(name), "name": name, "private": False} for name in names], "count": 4}

    @reads
    def get_current_cycle(self, teamId):
        cycle = {"id": self.uuid(f"cycle {teamId}"), "number": 30 + self.day, "endsAt": str(self.ago(-5))}
        return {"cycle": cycle, "team": {"id": teamId}, "progress": self.dice().random()}

    @reads
    def search_issues(self, query, teamId, limit):
        issues = [
            {"id": self.uuid(title), "title": title, "estimate": self.number(title, 1, 8), "state": "started"}
            | ({"dueDate": str(self.ago(-3))} if index % 2 else {})
            for index, title in enumerate(self.shuffled(TROUBLES)[: self.count()])
        ]
        return {"issues": issues, "total": len(issues), "hasNextPage": False, "tookMs": self.number("ms", 2, 90)}

    async def act(self, agent):
        agent.say("Let me find the team first.")
        team = named((await agent.call("list_teams"))["teams"], "name", "Platform")["id"]
        cycle = (await agent.call("get_current_cycle", teamId=team))["cycle"]["id"]
        agent.say("Now the issues updated this past week.")
        await agent.call("search_issues", query=f"cycle:{cycle} updated:>={self.ago(7)}", teamId=team, limit=50)


class ReviewQueue(Workflow):
    """A bare list, numeric ids, one call an item, and days with no items."""

    prompt = "Go through the open pull requests on acme/storefront and tell me which have failing checks"

    @reads
    def list_pull_requests(self, owner, repo, state):
        numbers = sorted(self.dice().sample(range(200, 400), self.count()), reverse=True)
        return [
            {"id": 1_900_000 + 7 * n, "number": n, "state": state, "title": title, "user": {"login": PEOPLE[n % 6]}}
            for n, title in zip(numbers, self.shuffled(TROUBLES), strict=False)
        ]

    @reads
    def get_pull_request_status(self, owner, repo, pullNumber):
        state = self.dice(pullNumber).choice(["success", "failure", "pending"])
        return {"state": state, "sha": self.hex(pullNumber, 40), "statuses": [{"context": "ci", "state": state}]}

    async def act(self, agent):
        repo = {"owner": "acme", "repo": "storefront"}
        pulls = await agent.call("list_pull_requests", **repo, state="open")
        agent.say("I'll check the status of each one.")
        for pull in pulls:
            await agent.call("get_pull_request_status", **repo, pullNumber=pull["number"])


class LatestCommit(Workflow):
    """A hash out of a text result."""

    prompt = "Show me the most recent commit from the past three days"

    @reads
    def git_log(self, repo_path, since):
        entries = (
            f"Commit: {self.hex(n, 40)}\nAuthor: {who}\nDate: {self.ago(n // 2)}\nMessage: {TROUBLES[n]}\n"
            for n, who in enumerate(self.shuffled(PEOPLE)[: 1 + self.count() % 4])
        )
        return "Commit history:\n" + "\n".join(entries)

    @reads
    def git_show(self, repo_path, revision):
        return f"commit {revision}\n\n--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-retries = 1\n+retries = {self.day + 2}"

    async def act(self, agent):
        log = await agent.call("git_log", repo_path="/srv/atlas", since=str(self.ago(3)))
        await agent.call("git_show", repo_path="/srv/atlas", revision=log.split()[3])


class ChannelDigest(Workflow):
    """A channel by name, epoch seconds in a string, and an id that looks like a time."""

    prompt = "Summarise the latest thread in #incidents from the last 24 hours"

    @reads
    def conversations_list(self):
        names = self.shuffled(["general", "incidents", "incidents-archive", "random"])
        return {"ok": True, "channels": [{"id": f"C0{self.hex(name, 8).upper()}", "name": name} for name in names]}

    @reads
    def conversations_history(self, channel, oldest):
        ages = sorted(self.dice().sample(range(600, 80_000), 1 + self.count()))
        messages = [
            {"type": "message", "ts": f"{int(self.now.timestamp()) - age}.{age:06}", "text": TROUBLES[age % 6]}
            for age in ages
        ]
        return {"ok": True, "messages": messages, "has_more": False}

    @reads
    def conversations_replies(self, channel, ts):
        return {"ok": True, "messages": [{"thread_ts": ts, "user": who, "text": "On it"} for who in PEOPLE[:2]]}

    async def act(self, agent):
        channel = named((await agent.call("conversations_list"))["channels"], "name", "incidents")["id"]
        oldest = str(int(self.now.timestamp()) - 86_400)
        history = await agent.call("conversations_history", channel=channel, oldest=oldest)
        agent.say("The newest message has a thread; reading it.")
        await agent.call("conversations_replies", channel=channel, ts=history["messages"][0]["ts"])


class ErrorRate(Workflow):
    """Epoch milliseconds, structured content, and a map keyed by time."""

    prompt = "What's the 5xx rate on the gateway over the past hour? Use the Prometheus datasource."

    @reads
    def list_datasources(self):
        kinds = self.shuffled(["prometheus", "loki", "tempo"])
        sources = [{"uid": self.hex(kind, 14), "name": f"prod-{kind[:4]}", "type": kind} for kind in kinds]
        return Both(f"{len(sources)} datasources", {"datasources": sources})

    @reads
    def get_series(self, datasourceUid, expr, start, end, stepSeconds):
        points = {str(at): self.dice(at).random() for at in range(start, end, 1000 * stepSeconds)[:100]}
        return Both(f"{len(points)} points", {"status": "success", "unit": "req/s", "points": points})

    async def act(self, agent):
        source = named((await agent.call("list_datasources"))["datasources"], "type", "prometheus")["uid"]
        end = int(self.now.timestamp() * 1000)
        expr = 'sum(rate(http_requests_total{job="gateway",code=~"5.."}[5m]))'
        await agent.call("get_series", datasourceUid=source, expr=expr, start=end - 3_600_000, end=end, stepSeconds=300)


class WeeklySql(Workflow):
    """Monday to Monday inside SQL, recorded on a Monday, when that is also "7 days ago" and "today"."""

    prompt = "Orders per day for last week, please"
    recorded = WEDNESDAY - timedelta(days=2)

    @reads
    def list_tables(self):
        return "\n".join(self.shuffled(["customers", "orders", "refunds"]))

    @reads
    def read_query(self, query):
        return [{"day": str(self.monday - timedelta(days=7 - n)), "orders": self.number(n, 80, 300)} for n in range(7)]

    async def act(self, agent):
        await agent.call("list_tables")
        window = f"created_at >= '{self.monday - timedelta(weeks=1)}' AND created_at < '{self.monday}'"
        await agent.call("read_query", query=f"SELECT date(created_at), count(*) FROM orders WHERE {window} GROUP BY 1")


class StandupPage(Workflow):
    """Create, then fetch what was created, with a date in the title and fresh prose in a write."""

    prompt = "Create today's standup page under Team Notes and add a line on how the build is doing"

    @property
    def prose(self):
        return f"The nightly build finished with {self.number('n', 2, 40)} warnings, so nothing blocks the release."

    @reads
    def search_pages(self, query):
        titles = self.shuffled(["Team Notes", "Team Notes (old)", "Notes on teams"])
        return {"object": "list", "results": [{"id": self.uuid(title), "title": title} for title in titles]}

    @writes
    def create_page(self, parent, title):
        return {"object": "page", "id": self.uuid("new"), "parent": parent, "created_time": stamp(self.now)}

    @writes
    def append_block(self, page_id, text):
        return {"object": "block", "id": self.uuid("block")}

    @reads
    def get_page(self, page_id):
        return {"object": "page", "id": page_id, "archived": False, "blocks": [{"text": self.prose}]}

    async def act(self, agent):
        parent = named((await agent.call("search_pages", query="Team Notes"))["results"], "title", "Team Notes")
        page = await agent.call("create_page", parent={"page_id": parent["id"]}, title=f"Standup {self.today}")
        await agent.call("append_block", page_id=page["id"], text=self.prose)
        agent.say("Checking that it saved.")
        await agent.call("get_page", page_id=page["id"])


class ExportJob(Workflow):
    """A job that is started, polled until it is done, and then read."""

    prompt = "Export yesterday's audit events and show me the result"

    @writes
    def start_export(self, kind, date):
        return f"Export started. Job ID: job_{self.hex('job')}. Check on it with get_export."

    @reads
    def get_export(self, job_id):
        done = self.looks >= 2 + (self.day == 0)
        return {"id": job_id, "status": "completed" if done else "running", "file": self.hex("file") if done else None}

    @reads
    def read_file(self, file_id):
        return "time,actor,action\n" + "\n".join(f"{self.ago(1)},{who},login" for who in PEOPLE[: self.count()])

    async def act(self, agent):
        job = (await agent.call("start_export", kind="audit", date=str(self.ago(1)))).split()[4].rstrip(".")
        while (export := await agent.call("get_export", job_id=job))["status"] != "completed":
            agent.say("Still running.")
        await agent.call("read_file", file_id=export["file"])


class TodaysMeetings(Workflow):
    """Midnight to midnight with a zone's offset, before and after the clocks change, and a flag that picks an item."""

    prompt = "What's on my primary calendar today? I'm in Europe/Berlin."

    @reads
    def list_calendars(self):
        names = self.shuffled(["Ana Duarte", "Holidays", "On-call"])
        return {"items": [{"id": self.hex(name, 26), "summary": name, "primary": " " in name} for name in names]}

    @reads
    def list_events(self, calendarId, timeMin, timeMax, timeZone):
        return Blocks({"id": self.hex(n), "summary": f"1:1 with {PEOPLE[n]}"} for n in range(self.count()))

    async def act(self, agent):
        calendar = named((await agent.call("list_calendars"))["items"], "primary", True)["id"]
        start, end = (datetime.combine(self.ago(n), time(), ZoneInfo("Europe/Berlin")).isoformat() for n in (0, -1))
        await agent.call("list_events", calendarId=calendar, timeMin=start, timeMax=end, timeZone="Europe/Berlin")


class Restock(Workflow):
    """A list passed whole, and coincidences: a limit and a status that the first result also holds."""

    prompt = "Which suppliers do we need to call about low stock?"

    @reads
    def find_low_stock(self, limit):
        skus = [f"SKU-{self.number(n, 10_000, 99_999)}" for n in range(1 + self.count())]
        items = [{"sku": sku, "left": 10 if self.day == 0 else self.number(sku, 0, 9)} for sku in skus]
        return {"items": items, "warehouse": {"status": "open" if self.day % 2 == 0 else "closed"}}

    @reads
    def get_purchase_orders(self, skus, status, limit):
        return {"orders": {sku: {"supplier": f"{self.dice(sku).choice(PEOPLE)} ltd", "units": 40} for sku in skus}}

    async def act(self, agent):
        items = (await agent.call("find_low_stock", limit=25))["items"]
        await agent.call("get_purchase_orders", skus=[item["sku"] for item in items], status="open", limit=10)


class PodLogs(Workflow):
    """A name with a generated suffix, out of a table whose rows move."""

    prompt = "Get the last 200 log lines of the billing pod in prod"

    @reads
    def kubectl_get(self, resourceType, namespace):
        rows = (
            f"{f'{app}-{self.hex(app, 9)}-{self.hex(app[0], 5)}':30}1/1     Running   {self.number(app, 0, 4)}"
            for app in self.shuffled(["api", "billing", "search", "worker"])
        )
        return "\n".join([f"{'NAME':30}READY   STATUS    RESTARTS", *rows])

    @reads
    def kubectl_logs(self, name, namespace, tail):
        return "\n".join(f"{stamp(self.now)} INFO charged invoice {self.number(n)}" for n in range(1 + self.count()))

    async def act(self, agent):
        table = await agent.call("kubectl_get", resourceType="pods", namespace="prod")
        pod = next(word for word in table.split() if word.startswith("billing-"))
        await agent.call("kubectl_logs", name=pod, namespace="prod", tail=200)


class MonthlyInvoices(Workflow):
    """A customer that the prompt names, JSON inside prose, and the first of last month."""

    prompt = "List last month's invoices for billing@globex.example"

    @reads
    def find_customer(self, email):
        return f'Found 1 customer:\n```json\n{{"id": "cus_{self.hex("customer", 14)}", "email": "{email}"}}\n```'

    @reads
    def list_invoices(self, customer, created):
        invoices = [{"id": f"in_{self.hex(n, 14)}", "total": self.number(n), "paid": True} for n in range(self.count())]
        return {"object": "list", "data": invoices, "has_more": False}

    async def act(self, agent):
        customer = (await agent.call("find_customer", email="billing@globex.example")).split('"')[3]
        first = self.today.replace(day=1)
        before = (first - timedelta(days=1)).replace(day=1)
        await agent.call("list_invoices", customer=customer, created={"gte": str(before), "lt": str(first)})


class PipelineJobs(Workflow):
    """HTTP: numeric ids in a URL's path, and an encoded time in its query."""

    def route(self, method, path, query, body):
        if path == "/api/projects":
            return [{"id": self.number("project"), "path": query["search"], "stars": self.number("stars", 1, 50)}]
        if path.endswith("/pipelines"):
            newest = self.number("pipeline", 880_000, 990_000)
            return [{"id": newest - 13 * n, "ref": "main", "status": "success"} for n in range(1 + self.count())]
        return [{"id": self.number(job), "name": job, "duration": self.dice(job).random()} for job in ("lint", "test")]

    async def act(self, agent):
        project = agent.http("GET", "/api/projects?search=storefront")[0]["id"]
        after = quote(f"{self.ago(2)}T00:00:00Z")
        pipeline = agent.http("GET", f"/api/projects/{project}/pipelines?ref=main&updated_after={after}")[0]["id"]
        agent.http("GET", f"/api/projects/{project}/pipelines/{pipeline}/jobs")


class QuoteRoundTrip(Workflow):
    """HTTP: create, then follow the link in the answer, then the next page by its cursor."""

    def route(self, method, path, query, body):
        quote_id = f"q_{self.hex('quote', 16)}"
        if method == "POST":
            return {"id": quote_id, "links": {"lines": f"/v1/quotes/{quote_id}/lines"}, "valid_until": body["until"]}
        lines = [{"carrier": who, "cents": self.number(who)} for who in self.shuffled(PEOPLE)[:2]]
        return {"lines": lines, "next_cursor": None if "cursor" in query else self.hex("cursor", 20)}

    async def act(self, agent):
        lines = agent.http("POST", "/v1/quotes", {"parcel": "medium", "until": str(self.ago(-14))})["links"]["lines"]
        cursor = agent.http("GET", lines)["next_cursor"]
        agent.http("GET", f"{lines}?cursor={cursor}")


class NightlyReport(Workflow):
    prompt = "Open last night's load test report and its summary"

    @reads
    def list_objects(self, bucket, prefix):
        run = f"{prefix}run-{self.hex('run', 8)}"
        keys = self.shuffled([f"{run}/report.html", f"{run}/raw.csv"])
        return Both("\n".join(keys), {"Contents": [{"Key": key, "Size": self.number(key)} for key in keys]})

    @reads
    def get_object(self, bucket, key):
        return f"p95 {self.number(key, 100, 400)} ms"

    async def act(self, agent):
        listed = await agent.call("list_objects", bucket="perf", prefix=f"nightly/{self.ago(1)}/")
        report = next(item["Key"] for item in listed["Contents"] if item["Key"].endswith("report.html"))
        await agent.call("get_object", bucket="perf", key=report)
        await agent.call("get_object", bucket="perf", key=f"summaries/{self.ago(1)}.txt")


WORKFLOWS = [
    TeamCycle,
    ReviewQueue,
    LatestCommit,
    ChannelDigest,
    ErrorRate,
    WeeklySql,
    StandupPage,
    ExportJob,
    TodaysMeetings,
    Restock,
    PodLogs,
    MonthlyInvoices,
    PipelineJobs,
    QuoteRoundTrip,
    NightlyReport,
]
