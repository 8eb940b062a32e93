"""A ledger on loopback."""

import json
from http.server import BaseHTTPRequestHandler

import pytest

from tests.receipts.examples import KEY
from tests.support.web import Web


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        sent = json.loads(body)
        number = sent["record"]["number"] if "record" in sent else "skill"
        link = {"shareUrl": f"{self.server.url}/r/{number}"} if sent.get("share") else {}
        usual = (201, {}) if number == "skill" else (202, {"id": f"r{number}"} | link)
        status, answer = self.server.answers.pop(number, usual)
        if status:
            self.send_response(status)
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def ledger(monkeypatch):
    with Web(Handler) as server:
        monkeypatch.setenv("REELIER_CLOUD_URL", server.url + "/")
        monkeypatch.setenv("REELIER_CLOUD_KEY", KEY)
        yield server
