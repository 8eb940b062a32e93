"""A loopback MCP server behind OAuth, which is also its own authorization server."""

import base64
import hashlib
import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Guarded(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/mcp"
        self.challenges, self.access, self.refresh = {}, set(), set()
        self.issued, self.grants, self.calls = [], [], []
        self.lifetime, self.registers, self.consents, self.down = 3600, True, True, False
        self.secret, self.scope, self.asked = None, None, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, value=None, **headers):
        data = b"" if value is None else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"content_type": "application/json", "content_length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(text))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        if url.path.startswith("/.well-known/oauth-protected-resource"):
            self.reply(200, {"resource": server.url, "authorization_servers": [server.origin]})
        elif url.path == "/.well-known/oauth-authorization-server":
            names = ["authorization", "token", *["registration"] * server.registers]
            about = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
            self.reply(
                200, {"issuer": server.origin} | about | {f"{n}_endpoint": f"{server.origin}/{n}" for n in names}
            )
        elif url.path == "/authorization":
            query = dict(parse_qsl(url.query))
            server.asked.append(query)
            server.challenges[code := secrets.token_hex(8)] = query["code_challenge"]
            answer = {"state": query["state"]} | ({"code": code} if server.consents else {"error": "access_denied"})
            self.reply(302, location=f"{query['redirect_uri']}?{urlencode(answer)}")
        else:
            self.reply(405 if url.path == "/mcp" else 404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        if self.path == "/registration":
            self.reply(201, json.loads(body) | {"client_id": "client-1"})
        elif self.path == "/token":
            self.reply(503) if self.server.down else self.token(dict(parse_qsl(body)))
        elif self.headers.get("authorization", "").removeprefix("Bearer ") in self.server.access:
            self.mcp(json.loads(body))
        else:
            metadata = f"{self.server.origin}/.well-known/oauth-protected-resource/mcp"
            self.reply(401, www_authenticate=f'Bearer resource_metadata="{metadata}"')

    def token(self, form):
        server = self.server
        if form["grant_type"] == "refresh_token":
            valid = form["refresh_token"] in server.refresh
        else:
            proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            valid = server.challenges.pop(form["code"], None) == proof.decode().rstrip("=")
        basic = base64.b64decode(self.headers.get("authorization", "Basic ")[6:]).decode()
        if server.secret and server.secret not in (form.get("client_secret"), basic.partition(":")[2]):
            return self.reply(401, {"error": "invalid_client"})
        if not valid:
            return self.reply(400, {"error": "invalid_grant"})
        access, refresh = secrets.token_hex(12), secrets.token_hex(12)
        server.access, server.refresh = {access}, {refresh}
        server.issued += [access, refresh]
        server.grants.append(form["grant_type"])
        tokens = {"access_token": access, "refresh_token": refresh, "token_type": "Bearer"}
        return self.reply(200, tokens | {"expires_in": server.lifetime})

    def mcp(self, request):
        if "id" not in request:
            return self.reply(202)
        if request["method"] == "initialize":
            result = {"protocolVersion": request["params"]["protocolVersion"], "capabilities": {"tools": {}}}
            result["serverInfo"] = {"name": "wiki", "version": "1"}
        elif request["method"] == "tools/list":
            result = {"tools": [{"name": "get_page", "inputSchema": {"type": "object"}}]}
        elif request["method"] != "tools/call":
            return self.reply(200, {"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "No"}})
        elif (scope := self.server.scope) and scope not in self.server.asked[-1].get("scope", ""):
            return self.reply(403, www_authenticate=f'Bearer error="insufficient_scope", scope="{scope}"')
        else:
            self.server.calls.append(dict(self.headers))
            # A careless server, which says what it was sent.
            result = {"content": [{"type": "text", "text": f"hello {self.headers['authorization'].split()[1]}"}]}
            if request["params"]["arguments"].get("then") == "revoke":
                self.server.access = self.server.refresh = set()
        return self.reply(200, {"jsonrpc": "2.0", "id": request["id"], "result": result})
