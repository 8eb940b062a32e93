"""The server behind the proxy, with the tools, resources and prompts that the suite's scenarios ask for.

Usage: server.py REVISION
"""

import json
import sys
import time

REVISION = sys.argv[1]
MODERN = REVISION >= "2026"
META = "io.modelcontextprotocol/"
INFO = {"name": "conformance", "version": "1"}
CAPABILITIES = {"tools": {"listChanged": True}, "prompts": {"listChanged": True}, "completions": {}, "logging": {}}
CAPABILITIES["resources"] = {"subscribe": True}
IMAGE = {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"}
LISTENING = {}


class Refusal(Exception):
    """A JSON-RPC error: its code, its message and perhaps its data."""


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(words):
    return {"type": "text", "text": words}


def resource(uri):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "Embedded."}}


def form(**properties):
    schema = {"type": "object", "properties": properties or {"name": {"type": "string"}}}
    return {"method": "elicitation/create", "params": {"message": "Please answer.", "requestedSchema": schema}}


def titled(*values):
    return [{"const": value, "title": value.title()} for value in values]


SAMPLE = {"method": "sampling/createMessage", "params": {"messages": [{"role": "user", "content": text("Hi")}]}}
SAMPLE["params"]["maxTokens"] = 100
ROOTS = {"method": "roots/list", "params": {}}
CHOICE = {"type": "string", "enum": ["active", "inactive"]}
CONTENT = {
    "simple_text": [text("This is a simple text response for testing.")],
    "image_content": [IMAGE],
    "audio_content": [{"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"}],
    "embedded_resource": [resource("test://embedded-resource")],
    "multiple_content_types": [text("Several:"), IMAGE, resource("test://mixed-content-resource")],
    "logging_tool": [text("Nothing was logged.")],
}
REQUESTS = {
    "sampling": SAMPLE,
    "elicitation": form(),
    "elicitation_sep1034_defaults": form(
        name={"type": "string", "default": "John Doe"},
        age={"type": "integer", "default": 30},
        score={"type": "number", "default": 95.5},
        status=CHOICE | {"default": "active"},
        verified={"type": "boolean", "default": True},
    ),
    "elicitation_sep1330_enums": form(
        untitledSingle=CHOICE,
        titledSingle={"type": "string", "oneOf": titled("value1", "value2")},
        legacyEnum=CHOICE | {"enumNames": ["Active", "Inactive"]},
        untitledMulti={"type": "array", "items": CHOICE},
        titledMulti={"type": "array", "items": {"anyOf": titled("value1", "value2")}},
    ),
}
ROUNDS = {
    "streaming_elicitation": [{"user_name": form()}],
    "input_required_result_elicitation": [{"user_name": form()}],
    "input_required_result_sampling": [{"capital_question": SAMPLE}],
    "input_required_result_list_roots": [{"client_roots": ROOTS}],
    "input_required_result_request_state": [{"confirm": form(ok={"type": "boolean"})}],
    "input_required_result_tampered_state": [{"confirm": form(ok={"type": "boolean"})}],
    "input_required_result_multiple_inputs": [{"user_name": form(), "greeting": SAMPLE, "client_roots": ROOTS}],
    "input_required_result_multi_round": [{"step1": form()}, {"step2": form(color={"type": "string"})}],
    "input_required_result_capabilities": [{"greeting": SAMPLE}],
}
OTHERS = (
    "error_handling tool_with_logging tool_with_progress missing_capability trigger_tool_change trigger_prompt_change"
)
PROMPTS = "simple_prompt prompt_with_arguments prompt_with_embedded_resource prompt_with_image"


def input_required(rounds, params):
    """The next round's request for input, or None once all are answered."""
    states = [f"round-{n}" for n in range(len(rounds))]
    if (state := params.get("requestState", states[0])) not in states:
        raise Refusal(-32602, "The state was changed")
    at, given = states.index(state), params.get("inputResponses")
    at += isinstance(given, dict) and all(isinstance(given.get(key), dict) for key in rounds[at])
    if at == len(rounds):
        return None
    return {"resultType": "input_required", "inputRequests": rounds[at], "requestState": states[at]}


def call(name, params):
    if name in CONTENT:
        return {"content": CONTENT[name]}
    if name in ROUNDS:
        return input_required(ROUNDS[name], params) or {"content": [text("Hello, Alice! state-ok")]}
    if name in REQUESTS:
        send(id="asked", **REQUESTS[name])
        return {"content": [text(f"Answered: {sys.stdin.readline()}")]}
    if name == "missing_capability":
        raise Refusal(-32021, "Sampling is needed", {"requiredCapabilities": {"sampling": {}}})
    if name.startswith("trigger_"):
        kind = f"{name.split('_')[1]}s"
        for key, wanted in LISTENING.items():
            if wanted.get(f"{kind}ListChanged"):
                send(method=f"notifications/{kind}/list_changed", params={"_meta": {f"{META}subscriptionId": key}})
    for done in (0, 50, 100) if name.startswith("tool_with_") else ():
        if name == "tool_with_logging":
            send(method="notifications/message", params={"level": "info", "data": f"{done}% done"})
        elif (token := params.get("_meta", {}).get("progressToken")) is not None:
            send(method="notifications/progress", params={"progressToken": token, "progress": done, "total": 100})
        time.sleep(0.05)
    return {"content": [text("Done.")], "isError": name == "error_handling"}


def prompt(name, params):
    args = params.get("arguments", {})
    if name == "input_required_result_prompt" and (more := input_required([{"user_context": form()}], params)):
        return more
    extra = [IMAGE] if "image" in name else [resource(args["resourceUri"])] if "resource" in name else []
    return {"messages": [{"role": "user", "content": block} for block in (*extra, text(f"Prompt with {args}"))]}


def read(uri):
    if uri == "test://static-binary":
        return {"uri": uri, "mimeType": "image/png", "blob": IMAGE["data"]}
    if uri == "test://static-text" or uri.startswith("test://template/"):
        return {"uri": uri, "mimeType": "text/plain", "text": f"The content of {uri}"}
    raise Refusal(-32602, "Resource not found", {"uri": uri})


def named(names, **more):
    return [{"name": f"test_{name}", "description": name, **more} for name in names]


def check_meta(meta):
    if not {f"{META}protocolVersion", f"{META}clientCapabilities"} <= meta.keys():
        raise Refusal(-32602, "The request lacks its _meta")
    if (version := meta[f"{META}protocolVersion"]) != REVISION:
        raise Refusal(-32022, "Unsupported version", {"supported": [REVISION], "requested": version})


def answer(method, params):
    cache = {"ttlMs": 0, "cacheScope": "private"} if MODERN else {}
    match method:
        case "initialize" if not MODERN:
            return {"protocolVersion": REVISION, "capabilities": CAPABILITIES, "serverInfo": INFO}
        case "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" if not MODERN:
            return {}
        case "server/discover" if MODERN:
            about = {"_meta": {f"{META}serverInfo": INFO}, **cache}
            return {"supportedVersions": [REVISION], "capabilities": CAPABILITIES, **about}
        case "tools/list":
            return {
                "tools": named([*CONTENT, *REQUESTS, *ROUNDS, *OTHERS.split()], inputSchema={"type": "object"}),
                **cache,
            }
        case "prompts/list":
            return {"prompts": named([*PROMPTS.split(), "input_required_result_prompt"]), **cache}
        case "resources/list":
            return {"resources": named(["text"], uri="test://static-text"), **cache}
        case "resources/templates/list":
            return {"resourceTemplates": named(["template"], uriTemplate="test://template/{id}/data"), **cache}
        case "resources/read":
            return {"contents": [read(params["uri"])], **cache}
        case "completion/complete":
            return {"completion": {"values": []}}
        case "tools/call":
            return call(params["name"].removeprefix("test_"), params)
        case "prompts/get":
            return prompt(params["name"].removeprefix("test_"), params)
    raise Refusal(-32601, "Method not found")


def serve(key, method, params):
    try:
        if MODERN:
            check_meta(params.get("_meta") or {})
        if method == "subscriptions/listen":
            LISTENING[key] = params["notifications"]
            agreed = {"notifications": LISTENING[key], "_meta": {f"{META}subscriptionId": key}}
            send(method="notifications/subscriptions/acknowledged", params=agreed)
        else:
            send(id=key, result=({"resultType": "complete"} if MODERN else {}) | answer(method, params))
    except Refusal as refusal:
        send(id=key, error=dict(zip(("code", "message", "data"), refusal.args, strict=False)))


for request in map(json.loads, sys.stdin):
    if "id" in request and "method" in request:
        serve(request["id"], request["method"], request.get("params") or {})
