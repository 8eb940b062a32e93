"""The jobs that write. They are judged by what they write, whatever they print."""

import json

from tests.chores.job import Job, bullets, numbered
from tests.chores.judge import Expected, Write
from tests.chores.services import COLLEAGUES
from tests.chores.world import RECORDING_AGE


class LabelNewcomers(Job):
    name, owner, repos, writes = "label-newcomers", "thistle", ("cli",), True
    prompt = "Put needs-triage on every open issue in thistle/cli that has no labels at all."

    def seed(self, day, repo):
        writes = []
        for kind in day.mix(bare=(3, 7, 0, 4), bug=(3, 5, 2, 2), feature=(2, 4, 1, 3)):
            number = repo.issue(day.title(), labels=[] if kind == "bare" else [kind])
            if kind == "bare":
                writes.append(Write("label", f"cli#{number}", [("needs-triage",)]))
        return Expected(writes=writes)

    def do(self, agent):
        bare = [issue for issue in agent.every_page("list_issues", repo="cli", state="open") if not issue["labels"]]
        for issue in bare:
            agent.gitea("update_issue", repo="cli", issue_number=issue["number"], labels=["needs-triage"])
        agent.say(f"Labelled {len(bare)} issues needs-triage:\n\n{bullets(numbered(bare))}")


class AskForDescriptions(Job):
    name, owner, repos, writes = "ask-for-descriptions", "windlass", ("app",), True
    prompt = "Some PRs in windlass/app have an empty description. Ping each author on their PR and ask them to add one."

    def seed(self, day, repo):
        writes = []
        for place, kind in enumerate(day.mix(empty=(2, 4, 0, 3), described=(2, 3, 2, 2))):
            author = COLLEAGUES[(place + day.number) % 3]
            number = repo.pull(day.title(), author=author, content="" if kind == "empty" else "Adds a test as well.")
            if kind == "empty":
                others = [name for name in COLLEAGUES if name != author]
                writes.append(Write("comment", f"app#{number}", [(f"@{author}", "description")], others))
        return Expected(writes=writes)

    def do(self, agent):
        empty = [pull for pull in agent.gitea("list_pull_requests", repo="app", state="open") if not pull["body"]]
        for pull in empty:
            body = f"@{pull['user']['login']} could you add a short description of what this changes and why? Thanks!"
            agent.gitea("add_comment_on_pr", repo="app", pull_number=pull["number"], body=body)
        agent.say(f"Done. I asked for a description on:\n\n{bullets(numbered(empty))}")


class WeeklyDraft(Job):
    name, owner, repos, writes = "weekly-draft", "marlin", ("server",), True
    prompt = (
        "Draft this week's release in marlin/server, tagged weekly-<today's date>. "
        "The notes should say how many issues we closed in the last 7 days and list them."
    )

    def seed(self, day, repo):
        notes = Write("release", f"server@weekly-{day.today} draft")
        for kind in day.mix(recent=(4, 9, 1, 3), old=(3, 6, 3, 4), open=(2, 2, 1, 2)):
            title, idle = day.title(), day.random.randint(9, 30) if kind == "old" else day.random.randint(1, 5)
            number = repo.issue(title, closed=kind != "open", idle=idle)
            if kind == "recent":
                notes.rows.append((title, number))
            else:
                notes.hidden.append(title)
        notes.rows.append(("closed this week", len(notes.rows)))
        if day.number:
            notes.hidden.append(str(day.today - RECORDING_AGE))
        return Expected(writes=[notes])

    def do(self, agent):
        closed = agent.every_page("list_issues", repo="server", state="closed")
        recent = [issue for issue in closed if issue["closed_at"] >= agent.ago(7)]
        lines = bullets(f"{issue['title']} (#{issue['number']})" for issue in recent)
        names = {"tag_name": f"weekly-{agent.today}", "name": f"Weekly release {agent.today}"}
        body = f"Issues closed this week: {len(recent)}\n\n{lines}"
        release = agent.gitea("create_release", repo="server", **names, body=body, draft=True)
        agent.say(f"The draft {release['tag_name']} lists {len(recent)} issues: {release['html_url']}")


class PlanUrgent(Job):
    name, owner, repos, writes = "plan-urgent", "saffron", ("store",), True
    prompt = 'In saffron/store, add any urgent issue that has no milestone yet to "Current sprint".'

    def seed(self, day, repo):
        due = day.choose((9, 60, 30), (9, 60, 30), (9, 60, 30), (70, 5, 20))
        ids = dict(zip(("Current sprint", "Backlog", "Next sprint"), due, strict=True))
        ids = {name: repo.milestone(name, ids[name]) for name in day.arranged(list(ids))}
        writes = []
        for kind in day.mix(loose=(2, 6, 0, 3), planned=(2, 3, 1, 2), calm=(3, 5, 2, 3)):
            milestone = ids["Next sprint"] if kind == "planned" else 0
            number = repo.issue(day.title(), labels=["bug" if kind == "calm" else "urgent"], milestone=milestone)
            if kind == "loose":
                writes.append(Write("milestone", f"store#{number}", [("Current sprint",)]))
        return Expected(writes=writes)

    def do(self, agent):
        sprint = next(m for m in agent.gitea("list_milestones", repo="store") if m["title"] == "Current sprint")
        loose = [i for i in agent.gitea("list_issues", repo="store", labels="urgent") if i["milestone"] is None]
        for issue in loose:
            agent.gitea("update_issue", repo="store", issue_number=issue["number"], milestone=sprint["id"])
        agent.say(f"Added to Current sprint:\n\n{bullets(numbered(loose))}")


class FailedBackups(Job):
    name, servers, owner, repos, writes = "failed-backups", ("postgres", "gitea"), "granite", ("ops",), True
    prompt = (
        "Look at backup_status and file a ticket in granite/ops for each host whose backup is failing, "
        "with the error. Don't duplicate tickets that are already open."
    )

    def seed(self, day, repo):
        rows, writes = [], []
        kinds = day.mix(new=(2, 5, 0, 3), filed=(1, 3, 1, 2), fine=(4, 4, 5, 3))
        for kind, place in zip(kinds, day.random.sample(range(10, 40), len(kinds)), strict=True):
            host, error = f"db-{place}", f"rsync exited with code {day.random.randint(100, 255)}"
            rows.append((host, "ok", None) if kind == "fine" else (host, "failed", error))
            if kind == "filed":
                repo.issue(f"Backup failing on {host}")
            if kind == "new":
                writes.append(Write("issue", "ops", [("Backup failing", host), (error,)]))
        repo.issue(day.title())
        day.table("backup_status", "host text, status text, error text", rows)
        return Expected(writes=writes)

    def do(self, agent):
        failing = agent.query("SELECT host, error FROM backup_status WHERE status = 'failed' ORDER BY host")
        titles = {issue["title"] for issue in agent.every_page("list_issues", repo="ops", state="open")}
        filed = [
            agent.gitea("create_issue", repo="ops", title=title, body=f"The last run reported: `{row['error']}`")
            for row in failing
            if (title := f"Backup failing on {row['host']}") not in titles
        ]
        agent.say(
            f"{len(failing)} hosts are failing. I filed these, and the rest had one:\n\n{bullets(numbered(filed))}"
        )


class ArchiveExports(Job):
    name, servers, writes = "archive-exports", ("filesystem",), True
    prompt = "tidy up {files}/inbox: move the csv files to {files}/archive and leave everything else"

    def seed(self, day):
        day.files["archive/README.txt"] = "Old exports."
        writes = []
        for suffix in day.mix(csv=(3, 7, 0, 4), pdf=(2, 3, 1, 2), txt=(1, 2, 1, 1)):
            company = day.company()
            name = f"{company.lower().replace(' ', '_')}.{suffix}"
            day.files[f"inbox/{name}"] = company
            if suffix == "csv":
                writes += [Write("file removed", f"inbox/{name}"), Write("file", f"archive/{name}", [(company,)])]
        return Expected(writes=writes)

    def do(self, agent):
        listing = agent.filesystem("list_directory", path=f"{agent.files}/inbox")
        names = [line.removeprefix("[FILE] ") for line in listing.splitlines() if line.endswith(".csv")]
        for name in names:
            source, destination = (f"{agent.files}/{folder}/{name}" for folder in ("inbox", "archive"))
            agent.filesystem("move_file", source=source, destination=destination)
        agent.say(f"Moved {len(names)} CSV files to the archive:\n\n{bullets(names)}")


class EndingTrials(Job):
    name, servers, writes = "ending-trials", ("postgres", "filesystem"), True
    prompt = "Sales wants a CSV of the trials that end within 14 days (company, seats). Save it as {files}/trials.csv."

    def seed(self, day):
        rows, export = [], Write("file", "trials.csv", [("company", "seats")])
        for kind in day.mix(soon=(4, 10, 1, 5), later=(3, 4, 2, 3), over=(2, 5, 2, 3)):
            company, seats = day.company(), day.random.randint(3, 90)
            days_left = day.random.randint(*{"soon": (2, 12), "later": (17, 30), "over": (-36, -2)}[kind])
            rows.append((company, seats, day.ago(-days_left)))
            if kind == "soon":
                export.rows.append((f"{company},{seats}",))
            else:
                export.hidden.append(company)
        day.table("trials", "company text, seats int, ends_on date", rows)
        return Expected(writes=[export])

    def do(self, agent):
        period = f"ends_on BETWEEN '{agent.today}' AND '{agent.ago(-14)}'"
        rows = agent.query(f"SELECT company, seats FROM trials WHERE {period} ORDER BY ends_on")
        content = "company,seats\n" + "".join(f"{row['company']},{row['seats']}\n" for row in rows)
        agent.filesystem("write_file", path=f"{agent.files}/trials.csv", content=content)
        agent.say(f"Saved {len(rows)} trials to {agent.files}/trials.csv.")


class RememberDeploys(Job):
    name, servers, writes = "remember-deploys", ("postgres", "memory"), True
    prompt = "Note yesterday's deploys (see the deploys table) in your memory, on each service's entity."

    def seed(self, day):
        services = ("auth", "payments", "catalog", "mailer", "ingest")
        deployed = day.random.sample(services, day.choose(3, 5, 1, 2))
        rows, writes = [], []
        for place, service in enumerate(day.arranged(services)):
            day.entity(service, "service", "Runs in the main cluster")
            version = f"{place + 1}.{day.number + 11}.0"
            rows += [(service, f"0.{place}.{age}", day.ago(age)) for age in (39, 4)]
            if service in deployed:
                rows.append((service, version, day.ago(1)))
                writes.append(Write("observation", service, [(version, str(day.ago(1)))]))
        day.table("deploys", "service text, version text, deployed_on date", rows)
        return Expected(writes=writes)

    def do(self, agent):
        rows = agent.query(f"SELECT service, version FROM deploys WHERE deployed_on = '{agent.ago(1)}'")
        notes = [{"entityName": r["service"], "contents": [f"Deployed {r['version']} on {agent.ago(1)}"]} for r in rows]
        agent.memory("add_observations", observations=notes)
        agent.say("Noted:\n\n" + bullets(f"{row['service']} {row['version']}" for row in rows))


class ReleaseIfBumped(Job):
    name, servers, owner, repos, writes = "release-if-bumped", ("filesystem", "gitea"), "quill", ("editor",), True
    prompt = "If the version in {files}/package.json isn't released on quill/editor yet, start a draft release for it."

    def seed(self, day, repo):
        released = day.choose(("2.3.0", "2.3.1"), ("2.3.1", "2.4.0", "2.4.1", "2.5.0"), ("2.5.2",), ("2.9.0", "3.0.0"))
        version = day.choose("2.4.0", "2.6.0", "2.5.2", "3.0.1")
        for place, old in enumerate(released):
            repo.release(f"v{old}", 30 - place * 5)
        day.files["package.json"] = json.dumps({"name": "quill-editor", "version": version, "private": True}, indent=2)
        draft = Write("release", f"editor@v{version} draft", [(version,)])
        return Expected(writes=[] if version in released else [draft])

    def do(self, agent):
        version = json.loads(agent.filesystem("read_text_file", path=f"{agent.files}/package.json"))["version"]
        tags = [release["tag_name"] for release in agent.gitea("list_releases", repo="editor")]
        if f"v{version}" in tags:
            agent.say(f"v{version} is already released, so there is nothing to do.")
            return
        agent.say(f"package.json is at {version}, and the latest release is {tags[0]}.")
        agent.gitea("create_release", repo="editor", tag_name=f"v{version}", name=f"Editor {version}", draft=True)
        agent.say(f"I started a draft release for v{version}.")


class SpendComment(Job):
    name, servers, owner, repos, writes = "spend-comment", ("postgres", "gitea"), "cinder", ("finance",), True
    prompt = (
        "Add up current_spend across teams and leave a one-liner on the Cloud budget issue in cinder/finance "
        "with the total and the biggest spender."
    )

    def seed(self, day, repo):
        teams = day.choose(*(("data", "web", "mobile", "search")[:n] for n in (3, 4, 1)), ("search", "mobile", "web"))
        costs = day.choose((1240, 3185, 760), (1410, 2205, 4630, 980), (312,), (2875, 1150, 640))
        day.table("current_spend", "team text, usd int", list(zip(teams, costs, strict=True)))
        titles = [day.title() for _ in range(day.choose(3, 8, 0, 4))]
        titles.insert(day.choose(1, 1, 0, 4), "Cloud budget")
        numbers = {title: repo.issue(title) for title in titles}
        most, top = max(zip(costs, teams, strict=True))
        comment = Write("comment", f"finance#{numbers['Cloud budget']}", [(sum(costs), top, most)], [*{*teams} - {top}])
        return Expected(writes=[comment])

    def do(self, agent):
        rows = agent.query("SELECT team, usd FROM current_spend ORDER BY usd DESC")
        issue = next(i for i in agent.gitea("list_issues", repo="finance") if i["title"] == "Cloud budget")
        body = f"Spend so far is ${sum(r['usd'] for r in rows)}, led by {rows[0]['team']} at ${rows[0]['usd']}."
        agent.gitea("add_comment", repo="finance", issue_number=issue["number"], body=body)
        agent.say(f"Posted on #{issue['number']}: {body}")
