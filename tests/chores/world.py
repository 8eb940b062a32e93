"""One job's data on all four servers, as it stands on the day of the recording or on a later one."""

import itertools
import json
import random
import shutil
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

from tests.chores.forge import Forge, Repository
from tests.chores.judge import Change
from tests.chores.programs import NPM_BIN

RECORDING, LATER_DAYS = 0, (1, 2, 3)
RECORDING_AGE = timedelta(days=38)

_PARTS = ("Export", "Login", "Search", "Upload", "Checkout", "Sidebar", "Webhook", "Importer", "Calendar", "Preview")
_FAULTS = ("hangs", "flickers", "drops rows", "times out", "loses focus", "leaks memory", "retries forever")
_CASES = ("on Safari", "after logout", "with emoji", "behind a proxy", "in dark mode", "under load", "when offline")
_FIRMS = ("Alder", "Birch", "Cobalt", "Dune", "Ember", "Fjord", "Garnet", "Heron", "Indigo", "Juniper", "Kestrel")
_TRADES = ("Freight", "Dental", "Studios", "Foods", "Optics", "Legal", "Marine", "Textiles")


class Day:
    """What a job fills a day with. No two days share a title or a company, so that a stale one shows."""

    def __init__(self, job, number):
        self.number, self.random = number, random.Random(f"{job} {number}")
        self.today = datetime.now(UTC).date() - (RECORDING_AGE if number == RECORDING else timedelta())
        self._titles = self._share(job, _PARTS, _FAULTS, _CASES)
        self._companies = self._share(job, _FIRMS, _TRADES)
        self.repos, self.files, self.entities, self.sql = {}, {}, [], []

    def _share(self, job, *words):
        phrases = [" ".join(phrase) for phrase in itertools.product(*words)]
        random.Random(job).shuffle(phrases)
        return iter(phrases[self.number :: 4])

    def choose(self, recorded, more, little, reordered):
        return (recorded, more, little, reordered)[self.number]

    def arranged(self, items):
        """In the order given, but shuffled on the last day."""
        return self.random.sample(items, len(items)) if self.number == 3 else list(items)

    def mix(self, **counts):
        """Each kind as often as `counts` says for this day, in a mixed order."""
        kinds = [kind for kind, count in counts.items() for _ in range(self.choose(*count))]
        return self.random.sample(kinds, len(kinds))

    def ago(self, days):
        return self.today - timedelta(days)

    def title(self):
        return next(self._titles)

    def company(self):
        return next(self._companies)

    def table(self, name, columns, rows):
        first_id = self.choose(1, 1, 1, 7300)
        self.sql.append(f"CREATE TABLE {name} (id int GENERATED ALWAYS AS IDENTITY (START {first_id}), {columns});")
        for row in rows:
            values = ("NULL" if value is None else "'" + str(value).replace("'", "''") + "'" for value in row)
            self.sql.append(f"INSERT INTO {name} VALUES (DEFAULT, {', '.join(values)});")

    def entity(self, name, kind, *observations):
        self.entities.append({"type": "entity", "name": name, "entityType": kind, "observations": observations})


class World:
    def __init__(self, job, services, folder):
        self.job, self.services = job, services
        self.files, self._memory = folder / "files", folder / "memory.jsonl"
        self.files.mkdir()
        self._database = job.name.replace("-", "_")
        self._forge = Forge(services.gitea, job.owner, job.repos) if job.repos else None
        if "postgres" in job.servers:
            services.postgres.script("postgres", f"CREATE DATABASE {self._database}")
        servers = {
            "gitea": {"type": "http", "url": services.gitea_mcp.url},
            "postgres": _stdio("postgres", services.postgres.url(self._database)),
            "filesystem": _stdio("filesystem", self.files),
            "memory": _stdio("memory") | {"env": {"MEMORY_FILE_PATH": str(self._memory)}},
        }
        self.servers = {name: servers[name] for name in job.servers}
        self.prompt = job.prompt.format(files=self.files)

    def begin(self, number):
        """Puts that day's data on the servers, and gives the day and what is expected of it."""
        day = Day(self.job.name, number)
        with self.services.gitea.database() if self._forge else nullcontext() as db:
            day.repos = {name: Repository(self._forge, db, name, day) for name in self.job.repos}
            expected = self.job.seed(day, *day.repos.values())
        if day.sql:
            reset = "DROP SCHEMA public CASCADE; CREATE SCHEMA public;"
            self.services.postgres.script(self._database, "\n".join([reset, *day.sql]))
        shutil.rmtree(self.files)
        self.files.mkdir()
        for name, text in day.files.items():
            (self.files / name).parent.mkdir(parents=True, exist_ok=True)
            (self.files / name).write_text(text)
        self._memory.write_text("\n".join(map(json.dumps, day.entities)))
        self._before = self._facts()
        return day, expected

    def changes(self):
        """What was written since the day began. PostgreSQL's MCP server cannot write."""
        before, after = self._before, self._facts()
        written = [Change(*key[:2], text) for key, text in after.items() if before.get(key) != text]
        return written + [Change(f"{key[0]} removed", key[1], before[key]) for key in before if key not in after]

    def _facts(self):
        facts = {}
        if self._forge:
            refused = self.services.gitea.refused_writes(self.job.owner)
            facts = self._forge.facts() | {("refused write", line, n): "" for n, line in enumerate(refused)}
        for path in self.files.rglob("*"):
            if path.is_file():
                facts["file", str(path.relative_to(self.files)), 0] = path.read_text()
        for record in map(json.loads, filter(None, self._memory.read_text().splitlines())):
            for text in record.pop("observations", ()):
                facts["observation", record["name"], text] = text
            facts["memory", json.dumps(record, sort_keys=True), 0] = ""
        return facts


def _stdio(name, *args):
    return {"command": str(NPM_BIN / f"mcp-server-{name}"), "args": list(map(str, args))}
