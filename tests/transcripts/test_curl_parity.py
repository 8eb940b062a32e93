"""Real curl and a replay put the same request on a loopback server, for generated commands."""

import json
import random
import re
import shlex
import shutil
import subprocess
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.web import Web
from tests.transcripts.builders import Step, record

pytestmark = pytest.mark.skipif(not (shutil.which("curl") and shutil.which("bash")), reason="needs curl and bash")

TEXTS = ["blue", "two words", "it's", 'say "hi"', "a&b=c", "50%", "$5 `x`", "back\\slash", "{{x}}", "a+b/c~*"]
VARIABLES = {"TEAM": "team_7", "PHRASE": "fish & chips"}


def quoted(rng, word):
    double = '"' + re.sub(r'([$`"\\])', r"\\\1", word) + '"'
    return rng.choice([shlex.quote(word), double, re.sub(r"(\W)", r"\\\1", word)])


def option(rng, short, long, value):
    spellings = [f"--{long} "] + ([f"-{short} ", f"-{short}", f"-sS{short} "] if short else [])
    return rng.choice(spellings) + quoted(rng, value)


def command(rng, url):
    def text():
        return rng.choice(TEXTS)

    document = json.dumps({"note": text() + "é", "n": [1, None]}, indent=rng.choice([None, 1]))
    fields = [option(rng, "d", "data", "a=1"), option(rng, "", "data-urlencode", f"q={text()}é")]
    bodies = [
        [],
        fields,
        ["-G", *fields, '--data-urlencode "p=$PHRASE"'],
        ['--data-urlencode "p=${PHRASE}"', option(rng, "", "data-raw", f"@{text()}")],
        [option(rng, "H", "header", "content-type:application/json"), f"-d {shlex.quote(document)}"],
        [option(rng, "F", "form", f"note={text()}"), option(rng, "", "form-string", "b=@c")],
        [rng.choice(["-d", "--data-binary"]) + " @-"],
    ]
    words = list(body := rng.choice(bodies))
    if body and "-G" not in body and rng.random() < 0.5:
        words.append(option(rng, "X", "request", rng.choice(["PUT", "PATCH", "POST"])))
    extras = [
        option(rng, "H", "header", f"X-Note:  {text()}"),
        option(rng, "A", "user-agent", "probe/1"),
        option(rng, "e", "referer", "https://shop.example/"),
        '-H "X-Team: $TEAM"',
        "-H 'X-Empty;'",
        '-u "dana:$TEAM"',
        *["-i", "-fsSL", "--compressed", "-m 20", "-w '\\n%{http_code}'"],
    ]
    words += [*rng.sample(extras, 3), quoted(rng, url) + rng.choice(["", "/$TEAM", "'?x=a%20b&y'"])]
    rng.shuffle(words)
    script = rng.choice(["", "cd . && "]) + "curl -s " + rng.choice([" ", " \\\n  "]).join(words)
    if body is bodies[-1]:
        return script + rng.choice([" <<END", " <<'END'"]) + "\n  a=$TEAM\n&b=\\$2\nEND"
    return script + rng.choice(["", " 2>&1", " | tail -n 50"])


def meaning(seen):
    """A request without what each client chooses for itself."""
    own = ("content-length", "accept-encoding", "connection")
    headers = {name: value for name, value in seen.headers.items() if name not in own}
    if headers["user-agent"].startswith(("curl/", "reelier")):
        del headers["user-agent"]
    body, media = seen.body, headers.get("content-type", "")
    if boundary := media.partition("boundary=")[2]:
        body, headers["content-type"] = body.replace(boundary, "B"), media.replace(boundary, "B")
    # A space may be written as + or as %20.
    body = json.loads(body) if "json" in media else body.replace("%20", "+")
    url = urlsplit(seen.path)
    return seen.method, url.path, parse_qsl(url.query, keep_blank_values=True), headers, body


@pytest.mark.parametrize("seed", range(2))
def test_a_replay_sends_what_curl_sent(world, monkeypatch, seed):
    rng = random.Random(seed)
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    with Web() as web:
        scripts = [command(rng, f"{web.url}/r{n}") for n in range(30)]
        printed = [subprocess.run(["bash", "-c", one], capture_output=True, check=True).stdout for one in scripts]
        steps = [Step(None, "", {"command": one}, out.decode()) for one, out in zip(scripts, printed, strict=True)]
        real, web.seen = web.seen, []
        path = record(world.home, "claude-code", ["Call the service", *steps])
        compiled = world.cli("from-session", path, "--from-shell", "--name", "job", "--json")
        assert not compiled.err and compiled.json["left_out"] == [], compiled.err
        # The compiler asks whether a write's words should be sent again. Here they should.
        skill = world.project / "job.skill.md"
        skill.write_text(re.sub(r"(?m)^- open:.*\n", "", skill.read_text()))
        ran = world.run("--trust", "--allow-writes")
    assert ran.code == 0, ran
    for script, theirs, ours in zip(scripts, real, web.seen, strict=True):
        assert meaning(ours) == meaning(theirs), script
