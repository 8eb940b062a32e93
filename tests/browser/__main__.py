"""Records a browser's session on a real Gitea, compiles the HAR file, and replays it with only the password."""

import argparse
import json
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from tests.browser.recording import open_an_issue
from tests.chores.programs import BrokenRig, environment, install
from tests.chores.services import ME, Gitea

REPOSITORY, TITLE, TEXT = f"{ME}/atlas", "Exports time out & retry", "Seen in Zürich.\nIt takes 100% of a core."
REPLAYS = 2
# Only Gitea knows the replays' own session cookies and CSRF tokens, so they are looked for by their form.
ISSUED = r"i_like_gitea\W{1,6}[0-9a-f]{16}|[\w-]{27}6MT[\w-]{24}"


class User:
    """Runs Reelier's commands in an empty home, and keeps what they print."""

    def __init__(self, home):
        self.home, self.printed = home, ""
        (home / "project").mkdir(parents=True)

    def run(self, *words, **variables):
        command = [Path(sys.executable).with_name("reelier"), *words]
        place = {"cwd": self.home / "project", "env": environment(self.home) | variables}
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, **place)
        self.printed += done.stdout + done.stderr
        print(f"$ reelier {' '.join(map(str, words))}\n{done.stdout}{done.stderr}")
        return done

    def holders(self, pattern):
        files = (path for path in self.home.rglob("*") if path.is_file())
        places = [str(path.relative_to(self.home)) for path in files if re.search(pattern.encode(), path.read_bytes())]
        return places + ["the output"] * bool(re.search(pattern, self.printed))


def secrets_in(har):
    """The session cookies and CSRF tokens that the browser held."""
    requests = [entry["request"] for entry in json.loads(har.read_text())["log"]["entries"]]
    values = {cookie["value"] for request in requests for cookie in request["cookies"] if cookie["name"] != "lang"}
    forms = (parse_qsl(request.get("postData", {}).get("text", "")) for request in requests)
    values |= {value for form in forms for name, value in form if name == "_csrf"}
    return {spelling for value in values if len(value) >= 12 for spelling in (value, unquote(value))}


def issues(gitea):
    found = gitea.api("GET", f"/repos/{REPOSITORY}/issues")
    return [(issue["user"]["login"], issue["title"], issue["body"]) for issue in found]


def checks(folder, exits):
    """Yields what must be true, what was seen, and what should have been."""
    gitea, password = Gitea(folder / "gitea", exits), f"{secrets.token_hex(6)} +&%{secrets.token_hex(6)}"
    gitea.start()
    gitea.api("PATCH", f"/admin/users/{ME}", login_name=ME, source_id=0, password=password, must_change_password=False)
    gitea.api("POST", "/user/repos", name=REPOSITORY.partition("/")[2], private=True, auto_init=True)
    har, user = folder / "session.har", User(folder / "home")
    (folder / "chromium").mkdir()
    open_an_issue(har, folder / "chromium", gitea.url, (ME, password), REPOSITORY, TITLE, TEXT)
    by_hand = issues(gitea)
    yield "the browser opened one issue", [issue[:2] for issue in by_hand], [(ME, TITLE)]

    yield "the HAR file compiles", user.run("from-session", har, "--name", "issue", "--accept").returncode, 0
    wanted = re.findall(r"\{\{env\.(\w+)", (user.home / "project/issue.skill.md").read_text())
    yield "the skill asks for one secret", len(set(wanted)), 1
    replay = ("run", "issue", "--trust", "--allow-writes")
    for n in range(1, REPLAYS + 1):
        yield f"replay {n} passes", user.run(*replay, **dict.fromkeys(wanted, password)).returncode, 0
        yield f"replay {n} opened the same issue", issues(gitea), by_hand * (n + 1)
    yield "a wrong password fails", user.run(*replay, **dict.fromkeys(wanted, secrets.token_hex(9))).returncode, 1
    yield "a wrong password opens no issue", issues(gitea), by_hand * (REPLAYS + 1)

    hidden = secrets_in(har)
    forms = {found.startswith("i_like_gitea") for found in re.findall(ISSUED, har.read_text())}
    yield "the HAR file has cookies and tokens of the form that is looked for", forms, {True, False}
    pattern = "|".join([ISSUED, *map(re.escape, [*hidden, password[:12], password[-12:]])])
    yield "no secret is in a file or the output", user.holders(pattern), []


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.browser", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="copy the HAR file and the project there")
    keep = parser.parse_args().keep
    install(only=("conda",))
    with ExitStack() as exits:
        folder = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="browser-")))
        # For root, Gitea runs as nobody, who must be able to reach its own folder.
        folder.chmod(0o711)
        if keep:
            servers = shutil.ignore_patterns("gitea", "chromium")
            exits.callback(shutil.copytree, folder, keep, ignore=servers, dirs_exist_ok=True)
        results = list(checks(folder, exits))
    for claim, seen, expected in results:
        print(f"ok      {claim}" if seen == expected else f"FAILED  {claim}: expected {expected}, saw {seen}")
    return int(any(seen != expected for _, seen, expected in results))


if __name__ == "__main__":
    # An exit, unlike the default action, ends the server.
    signal.signal(signal.SIGTERM, lambda received, _: sys.exit(128 + received))
    try:
        sys.exit(main())
    except BrokenRig as error:
        print(error, file=sys.stderr)
        sys.exit(2)
