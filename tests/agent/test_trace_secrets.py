from reelier_tui.agent.trace import Trace
from reelier_tui.safety.secrets import Redactor
from reelier_tui.workspace.project import Project

KEY, ISSUED = "Zq8xV2mK9pLw4Tn7Rb3cYh5D", "9f2c1a7be0d34c5f8a6b1e2d3c4f5a6b"


def test_a_trace_holds_no_key_or_typed_password_but_keeps_what_a_result_issued(world):
    trace = Trace(Project(world.project), "job", ["test"], {}, Redactor())
    first = trace.call("test", "fetch", {"url": f"https://x.test/?appid={KEY}"}, None)
    trace.result(first, {"result": {"content": [{"type": "text", "text": f"Go on with {ISSUED}"}]}}, 1)
    trace.call("test", "fetch", {"url": f"https://x.test/?code={ISSUED}"}, None)
    trace.call("test", "browser_type", {"element": "Password", "text": "sunshine"}, None)
    written = trace.path.read_text()
    assert [written.count(value) for value in (KEY, "sunshine", ISSUED)] == [0, 0, 2]
