"""The issue tracker of the README and the recipes: an MCP server over loopback HTTP, with a login beside it."""

import json

from tests.support.web import Handler, Web

READ, WRITE = {"readOnlyHint": True}, {"readOnlyHint": False, "destructiveHint": False}
TOOLS = {"list_issues": READ, "list_comments": READ, "add_label": WRITE, "add_comment": WRITE}
PAGE_SIZE = 3


def issue(number, title, updated):
    return {"number": number, "title": title, "updated_at": updated}


def page_of(issues, page):
    return issues[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]


class Tracker(Web):
    def __init__(self, issues):
        super().__init__(_Handler)
        self.issues = issues
        self.calls = []

    def called(self, tool):
        return [args for name, args in self.calls if name == tool]

    def result(self, method, params):
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "tracker", "version": "1"}}
            return {"protocolVersion": params["protocolVersion"], **about}
        if method == "tools/list":
            tools = [{"name": n, "inputSchema": {"type": "object"}, "annotations": a} for n, a in TOOLS.items()]
            return {"tools": tools}
        if method == "tools/call":
            self.calls.append((params["name"], params["arguments"]))
            return {"content": [{"type": "text", "text": json.dumps(self._call(params["name"], params["arguments"]))}]}
        return {} if method == "ping" else None

    def _call(self, tool, args):
        if tool == "list_issues":
            return page_of(self.issues, args["page"])
        return [{"body": f"About {args['number']}"}] if tool == "list_comments" else {"ok": True}


class _Handler(Handler):
    def do_POST(self):
        if self.path != "/mcp":
            return self.answer()
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        data = b""
        if "id" in request:
            result = self.server.result(request["method"], request.get("params", {}))
            said = {"error": {"code": -32601, "message": "Method not found"}} if result is None else {"result": result}
            data = json.dumps({"jsonrpc": "2.0", "id": request["id"], **said}).encode()
        self.send_response(200 if data else 202)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        return self.wfile.write(data)
