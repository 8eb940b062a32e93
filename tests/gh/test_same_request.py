"""For generated commands, the real gh and a replay put the same requests on a loopback server. Run by `make gh`."""

import io
import ipaddress
import json
import random
import re
import shlex
import shutil
import ssl
import subprocess
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from reelier_tui.transcripts.recording import Call, Kind, Outcome
from reelier_tui.transcripts.shell.calls import requests_in
from tests.compiler.recordings import compiled
from tests.support.web import Handler, Reply, Web

TEXTS = ["plain", "two words", "a&b=c", "50%", "it's", 'say "hi"', "é ü", "a+b", "x\ny", "", "{{name}}", "$HOME", "\\n"]
TYPED = ["3", "-12", "+4", "007", "1.5", "true", "false", "null", "True", "99999999999999999999"]
GH_ONLY = {"user-agent", "time-zone", "accept-encoding", "connection", "content-length", "transfer-encoding"}


class Unchunking(Handler):
    """gh sends its standard input in chunks."""

    def parse_request(self):
        is_read = super().parse_request()
        if is_read and self.headers["transfer-encoding"] == "chunked":
            body = b""
            while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
                body += chunk
            self.headers["content-length"] = str(len(body))
            self.rfile.close()
            self.rfile = io.BytesIO(body)
        return is_read


class Forge(Web):
    """gh takes any host but GitHub's own for an Enterprise Server, and speaks TLS to it."""

    def get_request(self):
        connection, address = super().get_request()
        return self.context.wrap_socket(connection, server_side=True), address


@pytest.fixture
def forge(home, monkeypatch):
    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), timedelta(1)
    name = x509.Name.from_rfc4514_string("CN=forge")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, certificate = serialization.Encoding.PEM, builder.add_extension(address, False).sign(key, hashes.SHA256())
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := home / "forge.pem").write_bytes(certificate.public_bytes(pem) + private)
    with Forge(Unchunking) as server:
        server.context, server.url = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), f"https://{server.host}"
        server.context.load_cert_chain(file)
        quiet = {"GH_NO_UPDATE_NOTIFIER": "1", "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1", "GH_TELEMETRY": "false"}
        values = {"GH_TOKEN": "k3Jx9Qw7Er5Tz1", "GH_ENTERPRISE_TOKEN": "m8Vb2Nc6Lp4Hs0", "NOTE": 'a "b" & c/d'}
        for variable, value in (quiet | values | {"GH_HOST": server.host, "SSL_CERT_FILE": str(file)}).items():
            monkeypatch.setenv(variable, value)

        def page(query):
            n = int(query.get("page", 1))
            link = {"Link": f'<{server.url}/api/v3/issues?page={n + 1}>; rel="next"'} if n < 3 else {}
            return Reply([{"id": n, "title": f"Problem {n}"}], link)

        server.answers["/api/v3/issues"] = page
        yield server


def generated(chance, forge):
    def option(short, long, value):
        return chance.choice([f"-{short} ", f"-{short}", f"--{long} ", f"--{long}="]) + shlex.quote(value)

    kind = chance.choice(["query", "fields", "fields", "graphql", "input", "pages", "bare"])
    keys = chance.sample(["name", "per_page", "a b", "tags[]", "tags[]"], chance.randrange(4))
    if kind in ("fields", "graphql"):
        nested = ["meta[x]", "meta[y][z]", "rows[][n]", "rows[][n]", "rows[][v][]", "rows[][v][]"]
        keys += ["title", *chance.sample(nested, chance.randrange(6))]
    words = []
    for key in keys if kind != "bare" else ():
        if chance.random() < 0.5:
            words.append(option("f", "raw-field", f"{key}={chance.choice(TEXTS + TYPED)}"))
        else:
            # gh reads a null in a list as the end of it.
            values = [value for value in TEXTS + TYPED if value != "null" or "[]" not in key]
            words.append(option("F", "field", f"{key}={chance.choice(values)}"))
    methods = {"query": ["GET", "get"], "pages": ["GET"], "graphql": [""], "bare": ["", "PUT", "POST"]}
    if method := chance.choice(methods.get(kind, ["", "POST", "PUT", "patch"])):
        words.append(option("X", "method", method))
    extras = [option("H", "header", "X-Trace:  on "), '-f "note=$NOTE"', option("q", "jq", "length"), "--cache 0s"]
    extras += [chance.choice([option("H", "header", "accept: text/plain"), option("p", "preview", "one,two")])]
    words += chance.sample(extras, chance.randrange(4))
    words += {
        "graphql": ["-f query='query { viewer { login } }'"],
        "input": ["--input -"],
        "pages": ["--paginate"],
    }.get(kind, [])
    path = "issues" if kind == "pages" else chance.choice(["repos/acme/shop", "search?q=a%20b", "labels/a%2Fb"])
    endpoint = "graphql" if kind == "graphql" else chance.choice(["", "/", f"{forge.url}/api/v3/"]) + path
    words.append(shlex.quote(endpoint))
    chance.shuffle(words)
    document = chance.choice([json.dumps({"text": chance.choice(TEXTS), "n": [1.5]}), "# Plain text"])
    return f"GH_HOST={forge.host} gh api {' '.join(words)}" + f" <<'END'\n{document}\nEND" * (kind == "input")


def meaning(seen):
    """A request without what only differs in spelling: JSON's layout, percent-encoding and the client's own headers."""
    url, body = urlsplit(seen.path), json.loads(seen.body) if seen.body.startswith("{") else seen.body
    headers = {name: value for name, value in seen.headers.items() if name not in GH_ONLY}
    if not body:
        headers.pop("content-type", None)
    return seen.method, url.path, parse_qsl(url.query, keep_blank_values=True), headers, body


@pytest.mark.parametrize("seed", range(150))
def test_gh_and_a_replay_send_the_same(world, forge, seed):
    assert shutil.which("gh"), "gh is not on PATH: run `make gh`"
    command = generated(random.Random(seed), forge)
    real = subprocess.run(["bash", "-c", command], capture_output=True, text=True, timeout=30)
    assert real.returncode == 0, (command, real.stderr)
    wanted = list(map(meaning, forge.seen))
    forge.seen.clear()
    (call,) = requests_in(Call("c", Kind.SHELL, "Bash", {}, Outcome.OK), command, real.stdout)
    assert call.replayable, (command, call.left_out)
    # A text in a write waits for an answer, and here it is meant as it stands.
    (world.project / "job.skill.md").write_text(re.sub(r"(?m)^- open: .*\n", "", compiled("Send it", call).skill.text))
    ran = world.run("--trust", "--allow-writes")
    assert ran.code == 0, (command, ran)
    assert wanted and list(map(meaning, forge.seen)) == wanted, command
