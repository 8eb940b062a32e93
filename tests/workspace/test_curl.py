import os
import random
import shutil
import subprocess

import pytest

from reelier_tui.base.errors import ReelierError
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace.curl import as_curl
from tests.support.web import Web

PIECES = ["'", '"', "$HOME", "`echo x`", "\\", " ", "!", "é", "\n", "\r", "\x1b", "@", "%s", ";", "a"]


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("bash")), reason="needs curl and bash")
@pytest.mark.parametrize("seed", range(8))
def test_a_shell_and_curl_send_the_same_request(seed):
    rng, secret = random.Random(seed), "s3cret-0123456789-abcdef"
    body, note = "".join(rng.choices(PIECES, k=12)), "x" + "".join(rng.choices(PIECES[:7], k=6)) + "x"
    with Web() as web:
        headers = {"Authorization": f"Bearer {secret}", "X-Note": note, "X-Empty": ""}
        args = {"url": f"{web.url}/a?ids[]=1&api_key={secret}", "headers": headers, "body": body}
        written = {"headers": {"Authorization": "Bearer {{env.SHOP_TOKEN}}"}}
        command, variables = as_curl("http.put", Redactor([secret]).value(args), written)
        env = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], **dict.fromkeys(variables, secret)}
        subprocess.run(["bash", "-c", command], env=env, check=True, capture_output=True)
    [seen] = web.seen
    assert (secret in command, "\x1b" in command, variables) == (False, False, ["API_KEY", "SHOP_TOKEN"])
    assert (seen.method, seen.path, seen.body) == ("PUT", f"/a?ids[]=1&api_key={secret}", body)
    assert {name: seen.headers[name.lower()] for name in headers} == headers
    assert "content-type" not in seen.headers


def test_each_secret_gets_its_own_variable():
    args = {
        "url": "http://shop.test/",
        "headers": {"Authorization": "Basic ann:[redacted]"},
        "body": {"password": "[redacted]"},
    }
    assert as_curl("http.post", args).command.split(" \\\n  ") == [
        "curl -X POST http://shop.test/",
        '-u ann:"${PASSWORD}"',
        "-H 'Content-Type: application/json'",
        """--data-raw '{"password":"'"${PASSWORD_2}"'"}'""",
    ]


def test_what_no_shell_can_pass_is_refused():
    with pytest.raises(ReelierError, match="NUL"):
        as_curl("http.post", {"url": "http://shop.test/", "body": "a\0b"})
