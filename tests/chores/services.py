"""Gitea, its MCP server and PostgreSQL, each on a loopback port for the length of a run."""

import os
import pwd
import signal
import socket
import sqlite3
import subprocess
import time
import uuid
from configparser import RawConfigParser
from contextlib import closing, contextmanager

import httpx

from tests.chores.programs import CONDA_BIN, PYPI_BIN, BrokenRig, environment, execute

ME = "rowan"
COLLEAGUES = ("imani", "tobias", "yuki")
CUSTOMERS = ("pbeck", "lorenzo")

_ACCESS_LINE = "answered {{.ResponseWriter.Status}} {{.Ctx.Req.Method}} {{.Ctx.Req.URL.Path}}"


def wait_until(condition, what):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.04)
    raise BrokenRig(f"Waited two minutes for {what}.")


class Service:
    """A folder, a port and an account. Gitea and PostgreSQL refuse to be root, so root runs them as nobody."""

    def __init__(self, folder, exits, *, shuns_root=True):
        self.folder, self.exits = folder, exits
        folder.mkdir(0o700)
        demoted = shuns_root and os.getuid() == 0
        self.account = pwd.getpwnam("nobody") if demoted else pwd.getpwuid(os.getuid())
        env = environment(folder)
        env |= {"PATH": f"{CONDA_BIN}{os.pathsep}{env['PATH']}", "USER": self.account.pw_name}
        self.spawn = {"cwd": folder, "env": env}
        if demoted:
            self.spawn.update(user=self.account.pw_uid, group=self.account.pw_gid, extra_groups=())
            os.chown(folder, self.account.pw_uid, self.account.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def serve(self, *command):
        log = self.folder / "output.log"
        with log.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(list(map(str, command)), **streams, **self.spawn)
        self.exits.callback(self._stop, process)

        def listening():
            if process.poll() is not None:
                raise BrokenRig(f"{command[0]} ended as it started:\n{log.read_text()[-1500:]}")
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", self.port)) == 0

        wait_until(listening, command[0])

    @staticmethod
    def _stop(process):
        process.send_signal(signal.SIGINT)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


class Postgres(Service):
    def start(self):
        execute(CONDA_BIN / "initdb", "--username=app", "--auth=trust", "--no-sync", "cluster", **self.spawn)
        settings = ("listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", "fsync=off")
        self.serve(CONDA_BIN / "postgres", "-D", "cluster", *(f"--{setting}" for setting in settings))
        ready = [CONDA_BIN / "pg_isready", "--quiet", "--dbname", self.url("postgres")]
        wait_until(lambda: subprocess.run(ready, **self.spawn).returncode == 0, "PostgreSQL")

    def url(self, database):
        return f"postgresql://app@127.0.0.1:{self.port}/{database}"

    def script(self, database, sql):
        execute(
            CONDA_BIN / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=on", self.url(database), input=sql, **self.spawn
        )


class Gitea(Service):
    def start(self):
        self.url = f"http://127.0.0.1:{self.port}"
        gitea = (CONDA_BIN / "gitea", "--work-path", self.folder, "--config", self._configure())
        execute(*gitea, "migrate", **self.spawn)
        account = ("--username", ME, "--email", f"{ME}@example.com", "--random-password", "--admin")
        execute(*gitea, "admin", "user", "create", *account, "--must-change-password=false", **self.spawn)
        token = ("--username", ME, "--scopes", "all", "--raw")
        self.token = execute(*gitea, "admin", "user", "generate-access-token", *token, **self.spawn).split()[-1]
        self.serve(*gitea, "web")
        headers = {"Authorization": f"token {self.token}"}
        client = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=120, trust_env=False)
        self._client = self.exits.enter_context(client)
        self.user_ids = {ME: self.api("GET", "/user")["id"]}
        for name in COLLEAGUES + CUSTOMERS:
            account = {"username": name, "email": f"{name}@example.com", "password": uuid.uuid4().hex}
            self.user_ids[name] = self.api("POST", "/admin/users", **account)["id"]

    def _configure(self):
        ini = RawConfigParser()
        ini.optionxform = str
        ini.read_dict(
            {
                "server": {
                    "HTTP_ADDR": "127.0.0.1",
                    "HTTP_PORT": self.port,
                    "ROOT_URL": self.url,
                    "OFFLINE_MODE": True,
                    "DISABLE_SSH": True,
                },
                "security": {"INSTALL_LOCK": True},
                "database": {
                    "DB_TYPE": "sqlite3",
                    "PATH": self.folder / "forge.db",
                    "SQLITE_JOURNAL_MODE": "WAL",
                    "SQLITE_TIMEOUT": 60000,
                },
                "repository": {"ROOT": self.folder / "git"},
                "indexer": {"ISSUE_INDEXER_TYPE": "db"},
                "cron.update_checker": {"ENABLED": False},
                "log": {
                    "logger.router.MODE": "",
                    "logger.access.MODE": "console",
                    "ACCESS_LOG_TEMPLATE": _ACCESS_LINE,
                },
            }
        )
        path = self.folder / "app.ini"
        with path.open("w") as file:
            file.write(f"RUN_USER = {self.account.pw_name}\n")
            ini.write(file)
        os.chown(path, self.account.pw_uid, -1)
        return path

    def api(self, method, path, **body):
        response = self._client.request(method, path, json=body or None)
        if response.is_error:
            raise BrokenRig(f"{method} {path}: {response.status_code} {response.text}")
        return response.json() if response.content else None

    @contextmanager
    def database(self):
        """Gitea's own tables, in one transaction. Its API can neither backdate a record nor choose its number."""
        with closing(sqlite3.connect(self.folder / "forge.db", timeout=60)) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def refused_writes(self, owner):
        """Each write to that owner's repositories that Gitea has turned down so far."""
        log, sentinel = self.folder / "output.log", uuid.uuid4().hex
        # Gitea logs from a queue, so the log is complete once it shows a later request.
        self._client.get(f"/{sentinel}")
        wait_until(lambda: sentinel in log.read_text(), "Gitea's access log")
        lines = [line.partition("answered ")[2] for line in log.read_text().splitlines() if f"/repos/{owner}/" in line]
        return [line for line in lines if line.startswith(("4", "5")) and line.split()[1] != "GET"]


class GiteaMcp(Service):
    """One server over HTTP for all the jobs, since it takes seconds to start."""

    def start(self, gitea):
        self.url = f"http://127.0.0.1:{self.port}/mcp"
        self.spawn["env"] |= {"GITEA_URL": gitea.url, "GITEA_TOKEN": gitea.token, "FASTMCP_CHECK_FOR_UPDATES": "off"}
        address = ("--host", "127.0.0.1", "--port", self.port, "--path", "/mcp")
        self.serve(PYPI_BIN / "gitea-mcp", "serve", "--transport", "http", *address)


class Services:
    def __init__(self, folder, exits):
        self.postgres = Postgres(folder / "postgres", exits)
        self.postgres.start()
        self.gitea = Gitea(folder / "gitea", exits)
        self.gitea.start()
        self.gitea_mcp = GiteaMcp(folder / "gitea-mcp", exits, shuns_root=False)
        self.gitea_mcp.start(self.gitea)
