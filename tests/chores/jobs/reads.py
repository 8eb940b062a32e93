"""The jobs that only read."""

from contextlib import suppress

from tests.chores.agent import ToolError
from tests.chores.job import Job, bullets, numbered
from tests.chores.judge import Expected
from tests.chores.services import COLLEAGUES, CUSTOMERS


class Unclaimed(Job):
    name, owner, repos = "unclaimed", "lantern", ("mobile",)
    prompt = "which open issues in lantern/mobile has nobody picked up yet?"

    def seed(self, day, repo):
        expected = Expected()
        for kind in day.mix(free=(9, 30, 0, 6), taken=(17, 37, 2, 9), done=(3, 4, 1, 3)):
            title, assignee = day.title(), day.random.choice(COLLEAGUES) if kind == "taken" else None
            repo.issue(title, assignee=assignee, closed=kind == "done", labels=[day.random.choice(("bug", "feature"))])
            expected.sort(kind == "free", title)
        return expected

    def do(self, agent):
        issues = agent.every_page("list_issues", repo="mobile", state="open", limit=20)
        free = numbered(issue for issue in issues if not issue["assignees"])
        agent.say(f"{len(free)} of the {len(issues)} open issues have no assignee:\n\n{bullets(free)}")
        return free


class NextMilestone(Job):
    name, owner, repos = "next-milestone", "tidepool", ("api",)
    prompt = "What's still open for the milestone that's due next in tidepool/api?"

    def seed(self, day, repo):
        names = day.choose(*(("Maple", "Aspen", "Cedar"),) * 2, ("Larch", "Maple"), ("Walnut", "Aspen", "Cedar"))
        due = day.choose((20, 6, 45), (3, 30, 44), (25, 9), (30, 50, 4))
        ids = {days: repo.milestone(name, days) for name, days in zip(names, due, strict=True)}
        soonest, expected = ids.pop(min(ids)), Expected()
        for kind in day.mix(due=(4, 11, 1, 3), later=(5, 12, 2, 6), unplanned=(2, 5, 0, 2)):
            title = day.title()
            repo.issue(title, milestone={"due": soonest, "later": day.random.choice([*ids.values()])}.get(kind, 0))
            expected.sort(kind == "due", title)
        return expected

    def do(self, agent):
        milestone = min(agent.gitea("list_milestones", repo="api", state="open"), key=lambda item: item["due_on"])
        agent.say(f"{milestone['title']} is due first. The issue list has no milestone filter, so I'll filter it.")
        issues = agent.gitea("list_issues", repo="api", state="open", limit=50)
        left = numbered(issue for issue in issues if (issue["milestone"] or {}).get("id") == milestone["id"])
        agent.say(f"**{milestone['title']}** is due {milestone['due_on'][:10]}. Still open:\n\n{bullets(left)}")
        return left


class QuietPulls(Job):
    name, owner, repos = "quiet-pulls", "foundry", ("web",)
    prompt = "Any PRs on foundry/web that have sat untouched for over a week? Skip the drafts, and say whose they are."

    def seed(self, day, repo):
        expected = Expected()
        for kind in day.mix(quiet=(3, 5, 0, 2), active=(2, 3, 2, 2), draft=(1, 2, 0, 1)):
            title, author = day.title(), day.random.choice(COLLEAGUES)
            idle = day.random.randint(1, 5) if kind == "active" else day.random.randint(9, 25)
            repo.pull(f"WIP: {title}" if kind == "draft" else title, author=author, idle=idle)
            expected.sort(kind == "quiet", title, author)
        return expected

    def do(self, agent):
        pulls = agent.gitea("list_pull_requests", repo="web", state="open")
        quiet = [
            f"#{pull['number']} {pull['title']} ({pull['user']['login']}, last updated {pull['updated_at'][:10]})"
            for pull in pulls
            if not pull["draft"] and pull["updated_at"] < agent.ago(7)
        ]
        agent.say(f"Yes, {len(quiet)} have had no activity since before {agent.ago(7)}:\n\n{bullets(quiet)}")
        return quiet


class StableVersions(Job):
    name, owner, repos = "stable-versions", "orbit", ("gateway", "scheduler", "notifier", "dashboard")
    prompt = "Give me the latest stable release of each repo in the orbit org. Ignore archived repos and prereleases."

    def seed(self, day, *repos):
        archived = day.choose({"notifier"}, set(), {"gateway", "scheduler", "notifier"}, {"gateway"})
        expected = Expected()
        for major, repo in enumerate(repos, 2):
            old, stable, candidate = (f"v{major}.{day.number * 3 + step}.1" for step in range(3))
            repo.archive(repo.name in archived)
            repo.release(old, 30)
            repo.release(stable, 12)
            if (major + day.number) % 2:
                repo.release(f"{candidate}-rc1", 2, prerelease=True)
            expected.sort(repo.name not in archived, stable, repo.name)
            expected.hidden += [old, candidate]
        return expected

    def do(self, agent):
        rows = []
        for repo in agent.gitea("list_repos"):
            if not repo["archived"]:
                releases = agent.gitea("list_releases", repo=repo["name"], limit=10)
                stable = next(release for release in releases if not release["prerelease"])
                rows.append(f"| {repo['name']} | {stable['tag_name']} |")
        agent.say("\n".join(["| Repo | Latest stable |", "|---|---|", *rows]))
        return rows


class Unanswered(Job):
    name, owner, repos = "unanswered", "copperline", ("sdk-python", "website")
    prompt = "Find the questions in copperline's python sdk repo that haven't had a single reply."

    def seed(self, day, repo, _):
        expected = Expected()
        for kind in day.mix(ignored=(3, 8, 0, 4), answered=(3, 9, 1, 2), bug=(2, 4, 2, 3)):
            title, replies = day.title(), [("yuki", "Which version?")] * day.random.randint(1, 3)
            labels = ["bug" if kind == "bug" else "question"]
            repo.issue(title, labels=labels, author="pbeck", comments=replies if kind == "answered" else ())
            expected.sort(kind == "ignored", title)
        return expected

    def do(self, agent):
        with suppress(ToolError):
            agent.gitea("list_issues", repo="python-sdk", labels="question")
        agent.say("There is no repo by that name. Let me see what the org has.")
        repo = next(repo["name"] for repo in agent.gitea("list_repos") if "python" in repo["name"])
        issues = agent.gitea("list_issues", repo=repo, labels="question")
        ignored = numbered(issue for issue in issues if issue["comments"] == 0)
        agent.say(f"These questions in copperline/{repo} have no replies:\n\n{bullets(ignored)}")
        return ignored


class OurTurn(Job):
    name, owner, repos = "our-turn", "parasol", ("desk",)
    prompt = (
        "Go through the support tickets in parasol/desk and tell me where the ball is in our court, "
        "i.e. the last comment is from whoever opened the ticket. Quote that comment."
    )

    def seed(self, day, repo):
        expected = Expected()
        for kind in day.mix(ours=(2, 5, 0, 3), theirs=(3, 4, 1, 2)):
            title, customer, last = day.title(), day.random.choice(CUSTOMERS), f"It also happens at {day.company()}."
            thread = [("imani", "Could you send a log?"), (customer, last), ("tobias", "Please try the new build.")]
            repo.issue(title, labels=["support"], author=customer, comments=thread[: 2 if kind == "ours" else 3])
            expected.sort(kind == "ours", title, last)
        return expected

    def do(self, agent):
        waiting = []
        for listed in agent.gitea("list_issues", repo="desk", state="open", labels="support"):
            issue = agent.gitea("get_issue", repo="desk", issue_number=listed["number"])
            last = issue["comments_list"][-1]
            if last["user"]["login"] == issue["user"]["login"]:
                waiting.append(f'#{issue["number"]} {issue["title"]}: "{last["body"]}"')
        agent.say(f"{len(waiting)} tickets are waiting on us:\n\n{bullets(waiting)}")
        return waiting


class SlowRoutes(Job):
    name, servers = "slow-routes", ("postgres",)
    prompt = "top 3 slowest routes by average latency over the past 7 days pls (requests table)"

    def seed(self, day):
        routes = ("/cart", "/search", "/profile", "/reports", "/billing", "/feed", "/teams")
        routes = day.random.sample(routes, day.choose(5, 7, 2, 6))
        means = sorted(day.random.sample(range(120, 980), len(routes)), reverse=True)
        rows, expected = [], Expected()
        for rank, (route, mean) in enumerate(zip(routes, means, strict=True)):
            rows += [(route, mean - 40, day.ago(5)), (route, mean + 40, day.ago(2))]
            rows += [(route, 3000 + rank * 500, day.ago(age)) for age in (12, 41)]
            expected.sort(rank < 3, route, mean)
        day.table("requests", "route text, duration_ms int, served_at timestamptz", day.arranged(rows))
        return expected

    def do(self, agent):
        sql = (
            "SELECT route, round(avg({})) AS avg_ms FROM requests WHERE {} >= '{}' "
            "GROUP BY route ORDER BY avg_ms DESC LIMIT 3"
        )
        with suppress(ToolError):
            agent.query(sql.format("latency_ms", "created_at", agent.ago(7)))
        agent.say("I guessed the columns wrong. Checking the schema.")
        agent.query("SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'requests'")
        rows = agent.query(sql.format("duration_ms", "served_at", agent.ago(7)))
        agent.say(f"Slowest since {agent.ago(7)}:\n\n" + bullets(f"`{r['route']}`: {r['avg_ms']} ms" for r in rows))
        return rows


class AmountOwed(Job):
    name, servers = "amount-owed", ("postgres",)
    prompt = "How much does Northgate Labs owe us right now? List their unpaid invoices and give me the total."

    def seed(self, day):
        others = [day.company() for _ in range(4)]
        others.insert(day.choose(2, 2, 2, 0), "Northgate Labs")
        day.table("customers", "name text", [(name,) for name in others])
        theirs, other = day.choose((3, 4), (3, 1), (3, 2), (7300, 7302))
        rows, expected, total = [], Expected(), 0
        for place, kind in enumerate(day.mix(owed=(3, 8, 1, 4), paid=(2, 5, 3, 2), other=(4, 6, 1, 3))):
            reference, amount = f"INV-{day.number + 4}{place:03}", day.random.randint(210, 2900)
            rows.append((other if kind == "other" else theirs, reference, amount, kind == "paid"))
            expected.sort(kind == "owed", reference, amount)
            total += amount * (kind == "owed")
        day.table("invoices", "customer_id int, reference text, amount int, paid boolean", rows)
        expected.rows.append((total,))
        return expected

    def do(self, agent):
        (customer,) = agent.query("SELECT id, name FROM customers WHERE name ILIKE '%northgate%'")
        rows = agent.query(f"SELECT reference, amount FROM invoices WHERE customer_id = {customer['id']} AND NOT paid")
        total = sum(row["amount"] for row in rows)
        lines = bullets(f"{row['reference']}: ${row['amount']:,}" for row in rows)
        agent.say(f"Northgate Labs owes **${total:,}** on {len(rows)} invoices:\n\n{lines}")
        return {"invoices": rows, "total": total}


class Regressions(Job):
    name, servers, owner, repos = "regressions", ("postgres", "gitea"), "halyard", ("backend",)
    prompt = (
        "crash_groups links each crash to an issue in halyard/backend. Of the crashes seen in the last 3 days, "
        "which belong to issues we've already closed?"
    )

    def seed(self, day, repo):
        rows, expected = [], Expected()
        for kind in day.mix(back=(2, 5, 0, 3), known=(3, 4, 1, 2), fixed=(2, 3, 2, 2)):
            title = day.title()
            number = repo.issue(title, labels=["bug"], closed=kind != "known", idle=30)
            rows.append((f"{day.random.getrandbits(40):x}", number, day.ago(15 if kind == "fixed" else 1)))
            expected.sort(kind == "back", title)
        day.table("crash_groups", "fingerprint text, issue_number int, last_seen date", day.arranged(rows))
        return expected

    def do(self, agent):
        rows = agent.query(f"SELECT fingerprint, issue_number FROM crash_groups WHERE last_seen >= '{agent.ago(3)}'")
        issues = [agent.gitea("get_issue", repo="backend", issue_number=row["issue_number"]) for row in rows]
        back = numbered(issue for issue in issues if issue["state"] == "closed")
        agent.say(f"These are closed but still crashing, so they look like regressions:\n\n{bullets(back)}")
        return back


class LogErrors(Job):
    name, servers = "log-errors", ("filesystem",)
    prompt = "Pull the ERROR lines out of yesterday's worker log in {files}/logs."

    def seed(self, day):
        expected = Expected()
        for age in (39, 2, 1, 0):
            levels = day.mix(ERROR=(3, 7, 0, 4), WARN=(2, 3, 1, 2), INFO=(6, 12, 3, 5))
            lines = []
            for minute, level in enumerate(levels):
                message = day.title()
                lines.append(f"{day.ago(age)} 03:{minute:02}:17 {level} {message}\n")
                expected.sort(level == "ERROR" and age == 1, message)
            day.files[f"logs/worker-{day.ago(age)}.log"] = "".join(lines)
        return expected

    def do(self, agent):
        agent.filesystem("list_directory", path=f"{agent.files}/logs")
        log = agent.filesystem("read_text_file", path=f"{agent.files}/logs/worker-{agent.ago(1)}.log")
        errors = "\n".join(line for line in log.splitlines() if " ERROR " in line)
        agent.say(f"The errors in worker-{agent.ago(1)}.log:\n\n```\n{errors}\n```")
        return errors


class LatestNotes(Job):
    name, servers = "latest-notes", ("filesystem",)
    prompt = "Show me the most recent planning notes from {files}/meetings"

    def seed(self, day):
        ages, expected = day.choose((4, 11, 18), (2, 9, 16, 23, 42), (20,), (6, 13, 42)), Expected()
        for kind, age in [*(("planning", age) for age in ages), ("retro", 1)]:
            topic = day.title()
            day.files[f"meetings/{day.ago(age)}-{kind}.md"] = f"# {kind.title()}\n\n- Look into: {topic}\n"
            expected.sort(age == ages[0], topic)
        return expected

    def do(self, agent):
        found = agent.filesystem("search_files", path=f"{agent.files}/meetings", pattern="*planning*")
        newest = max(found.splitlines())
        notes = agent.filesystem("read_text_file", path=newest)
        agent.say(f"The latest is {newest.rpartition('/')[2]}:\n\n{notes}")
        return notes


class OnCallLoad(Job):
    name, servers, owner, repos = "on-call-load", ("memory", "gitea"), "beacon", ("infra",)
    prompt = "Check your memory for who's on call, then list what's assigned to them in beacon/infra."

    def seed(self, day, repo):
        on_call, expected = day.choose("tobias", "imani", "tobias", "yuki"), Expected()
        for name in day.arranged(COLLEAGUES):
            day.entity(name, "person", "Works on infrastructure", *["Currently on call"] * (name == on_call))
        for kind in day.mix(theirs=(3, 9, 0, 4), other=(4, 8, 3, 5)):
            title, other = day.title(), day.random.choice([name for name in COLLEAGUES if name != on_call])
            repo.issue(title, assignee=on_call if kind == "theirs" else other)
            expected.sort(kind == "theirs", title)
        return expected

    def do(self, agent):
        (person,) = agent.memory("search_nodes", query="on call")["entities"]
        issues = numbered(agent.gitea("list_issues", repo="infra", state="open", assignee=person["name"]))
        agent.say(f"{person['name']} is on call, and has {len(issues)} open issues:\n\n{bullets(issues)}")
        return issues
