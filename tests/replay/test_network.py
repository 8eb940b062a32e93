"""Proxies and certificates, for HTTP steps, remote servers and the ledger."""

import ipaddress
import select
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.network import proxy_for
from reelier_tui.receipts.ledger_client import Ledger
from tests.replay.test_remote import Remote
from tests.support.web import Web
from tests.support.world import step

IPV6 = "::1,[::1],[::1]:80,fd00::/8"


class Socks(StreamRequestHandler):
    """SOCKS 5 with no login, to ports on loopback."""

    rbufsize = 0

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.server.ports.append(port := int.from_bytes(self.rfile.read(10)[-2:]))
        with socket.create_connection(("127.0.0.1", port)) as onward:
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            ends = {self.request: onward, onward: self.request}
            while data := (ready := select.select(list(ends), [], [])[0][0]).recv(65536):
                ends[ready].sendall(data)


class Secure(Web):
    def get_request(self):
        connection, address = super().get_request()
        return self.context.wrap_socket(connection, server_side=True), address


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def socks(monkeypatch):
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.ports, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{server.server_address[1]}")
        yield server
        server.shutdown()


@pytest.fixture
def secure(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=shop"), timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem, certificate = serialization.Encoding.PEM, builder.add_extension(address, False).sign(key, hashes.SHA256())
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "shop.pem").write_bytes(certificate.public_bytes(pem) + private)
    with Secure(Remote) as server:
        server.context, server.file, server.url = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
            file,
            f"https://{server.host}",
        )
        server.context.load_cert_chain(file)
        yield server


def reach(world, kind, url):
    if kind == "http":
        world.skill(step("http.get", {"url": url}))
    else:
        world.configure(remote={"type": "http", "url": url + "/mcp"})
        world.skill(step("get_data", {}, server="remote"))
    return world.run("--retries", "0")


@pytest.mark.parametrize(
    ("entries", "exempt", "proxied"),
    [
        ("example.com", "https://api.EXAMPLE.com", "https://myexample.com"),
        (".example.com", "https://api.example.com", "https://example.com"),
        ("a.test, *.example.com", "https://api.example.com", "https://b.test"),
        ("example.com:443", "https://example.com", "http://example.com"),
        ("http://example.com", "http://example.com", "https://example.com"),
        ("10.0.0.0/8", "http://10.2.3.4", "http://11.2.3.4"),
        ("::1", "http://[0:0::1]:81", "http://[::2]"),
        ("[::1]:81", "http://[::1]:81", "http://[::1]:82"),
        ("[,:,//,fd00::/8", "http://[fd12::5]", "http://[fe12::5]"),
    ],
)
def test_which_hosts_are_exempt(monkeypatch, entries, exempt, proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", entries)
    assert (proxy_for(exempt), proxy_for(proxied)) == (None, "http://proxy.test:3128")


@pytest.mark.parametrize("kind", ["http", "mcp"])
@pytest.mark.parametrize("exempt", [False, True])
def test_a_socks_proxy_carries_all_but_what_is_exempt(world, socks, monkeypatch, kind, exempt):
    monkeypatch.setenv("NO_PROXY", IPV6 + ",127.0.0.0/8" * exempt)
    with Web(Remote if kind == "mcp" else None) as server:
        assert reach(world, kind, server.url).code == 0
    assert len(server.seen) == 1 and set(socks.ports) == (set() if exempt else {server.server_port})


@pytest.mark.parametrize("kind", ["http", "mcp"])
def test_a_refused_certificate_names_its_cure(world, secure, monkeypatch, kind):
    refused = reach(world, kind, secure.url)
    assert refused.code != 0 and "set SSL_CERT_FILE" in str(refused.json)
    monkeypatch.setenv("SSL_CERT_FILE", str(secure.file))
    assert "certificate was refused" not in str(reach(world, kind, secure.url).json)


def test_the_ledgers_certificate_has_the_same_cure(secure, monkeypatch):
    ledger, body = Ledger(secure.url, "key"), "{}"
    with pytest.raises(ReelierError, match="set SSL_CERT_FILE"), ledger.connect() as post:
        post(ledger.endpoint("run"), body)
    monkeypatch.setenv("SSL_CERT_FILE", str(secure.file))
    with ledger.connect() as post:
        assert post(ledger.endpoint("run"), body).status == 202
