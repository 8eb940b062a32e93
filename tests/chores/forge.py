"""One job's organization on Gitea: seeding its repositories, and reading back what is in them."""

from datetime import UTC, datetime, time

from tests.chores.services import COLLEAGUES, ME

LABELS = ("bug", "feature", "question", "urgent", "needs-triage", "support", "ops")


def unix(day):
    return int(datetime.combine(day, time(12), UTC).timestamp())


class Forge:
    def __init__(self, gitea, owner, names):
        self.gitea, self.owner = gitea, owner
        gitea.api("POST", "/orgs", username=owner)
        (owners,) = gitea.api("GET", f"/orgs/{owner}/teams")
        for name in COLLEAGUES:
            gitea.api("PUT", f"/teams/{owners['id']}/members/{name}")
        create = {"auto_init": True, "readme": "Default", "default_branch": "main"}
        self.ids = {name: gitea.api("POST", f"/orgs/{owner}/repos", name=name, **create)["id"] for name in names}

    def facts(self):
        """All that a tool can change, as {(kind, place, row id): text}."""
        issue = "'#' || i.`index`"
        queries = {
            "issue": "SELECT '', id, name || char(10) || content FROM issue WHERE repo_id = :repo",
            "state": f"SELECT {issue}, id, 'closed' FROM issue i WHERE is_closed AND repo_id = :repo",
            "comment": f"SELECT {issue}, x.id, x.content FROM comment x JOIN issue i ON i.id = x.issue_id"
            " WHERE x.type = 0 AND i.repo_id = :repo",
            "label": f"SELECT {issue}, l.id, l.name FROM issue_label x JOIN issue i ON i.id = x.issue_id"
            " JOIN label l ON l.id = x.label_id WHERE i.repo_id = :repo",
            "assignee": f"SELECT {issue}, u.id, u.name FROM issue_assignees x JOIN issue i ON i.id = x.issue_id"
            " JOIN user u ON u.id = x.assignee_id WHERE i.repo_id = :repo",
            "milestone": f"SELECT {issue}, i.id, coalesce(m.name, i.milestone_id) FROM issue i"
            " LEFT JOIN milestone m ON m.id = i.milestone_id WHERE i.milestone_id AND i.repo_id = :repo",
            "release": "SELECT '@' || tag_name || CASE WHEN is_draft THEN ' draft' ELSE '' END, id,"
            " title || char(10) || note FROM `release` WHERE repo_id = :repo",
        }
        with self.gitea.database() as db:
            return {
                (kind, name + place, row): str(text)
                for name, repo in self.ids.items()
                for kind, query in queries.items()
                for place, row, text in db.execute(query, {"repo": repo})
            }


class Repository:
    """An emptied repository, for a job to fill."""

    def __init__(self, forge, db, name, day):
        self._db, self._day, self._id, self._users = db, day, forge.ids[name], forge.gitea.user_ids
        self._git = forge.gitea.folder / "git" / forge.owner / f"{name}.git"
        self.name = name
        for table in ("comment", "issue_label", "issue_assignees", "pull_request"):
            db.execute(f"DELETE FROM {table} WHERE issue_id IN (SELECT id FROM issue WHERE repo_id = ?)", [self._id])
        for table in ("issue", "label", "milestone", "release"):
            db.execute(f"DELETE FROM `{table}` WHERE repo_id = ?", [self._id])
        self.archive(False)
        self._labels = {
            label: self._insert("label", repo_id=self._id, org_id=0, name=label, color="#5588aa", archived_unix=0)
            for label in day.arranged(LABELS)
        }
        self._number = day.choose(0, 3, 0, 410)
        self._save_number()

    def _insert(self, table, **row):
        columns, marks = ", ".join(f"`{column}`" for column in row), ", ".join("?" * len(row))
        return self._db.execute(f"INSERT INTO `{table}` ({columns}) VALUES ({marks})", list(row.values())).lastrowid

    def _save_number(self):
        self._db.execute("REPLACE INTO issue_index (group_id, max_index) VALUES (?, ?)", [self._id, self._number])

    def archive(self, archived):
        self._db.execute("UPDATE repository SET is_archived = ? WHERE id = ?", [archived, self._id])

    def milestone(self, title, due_in):
        made = unix(self._day.ago(90))
        due = unix(self._day.ago(-due_in))
        counts = {"num_issues": 0, "num_closed_issues": 0, "completeness": 0}
        times = {"deadline_unix": due, "created_unix": made, "updated_unix": made}
        return self._insert("milestone", repo_id=self._id, name=title, is_closed=False, **times, **counts)

    def issue(self, title, *, labels=(), assignee=None, milestone=0, comments=(), closed=False, idle=2, **columns):
        """Adds an issue that was last touched `idle` days ago, and gives its number."""
        self._number += 1
        self._save_number()
        touched = unix(self._day.ago(idle))
        row = {
            "repo_id": self._id,
            "index": self._number,
            "name": title,
            "content": "Seen on staging, and again in production.",
            "poster_id": self._users[columns.pop("author", ME)],
            "milestone_id": milestone,
            "is_closed": closed,
            "is_pull": False,
            "num_comments": len(comments),
            "created_unix": unix(self._day.ago(80)) + self._number * 600,
            "updated_unix": touched,
            "closed_unix": touched if closed else 0,
        }
        key = self._last_issue = self._insert("issue", **row | columns)
        for label in labels:
            self._insert("issue_label", issue_id=key, label_id=self._labels[label])
        if assignee:
            self._insert("issue_assignees", issue_id=key, assignee_id=self._users[assignee])
        for place, (author, text) in enumerate(comments, 1 - len(comments)):
            times = dict.fromkeys(("created_unix", "updated_unix"), touched + place * 900)
            self._insert("comment", type=0, issue_id=key, poster_id=self._users[author], content=text, **times)
        return self._number

    def pull(self, title, **fields):
        number = self.issue(title, is_pull=True, **fields)
        branches = {"head_branch": f"topic-{number}", "base_branch": "main"}
        repos = {"head_repo_id": self._id, "base_repo_id": self._id}
        state = {"type": 0, "status": 2, "has_merged": False}
        self._insert("pull_request", issue_id=self._last_issue, index=number, **branches, **repos, **state)
        head = self._git / f"refs/pull/{number}/head"
        head.parent.mkdir(parents=True, exist_ok=True)
        head.write_text((self._git / "refs/heads/main").read_text())
        return number

    def release(self, tag, age, *, prerelease=False):
        names = {"tag_name": tag, "lower_tag_name": tag, "title": tag, "note": "Fixes and upkeep.", "target": "main"}
        state = {"is_draft": False, "is_prerelease": prerelease, "is_tag": False}
        made = {"publisher_id": self._users[ME], "created_unix": unix(self._day.ago(age))}
        self._insert("release", repo_id=self._id, **names, **state, **made)
