"""A small MCP server that stores notes, with the quirk or the fault that its argument names."""

import json
import os
import sys
import time

QUIRK = sys.argv[-1]
META = "io.modelcontextprotocol/"
INFO = {"name": "notes", "version": "1.0"}
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOLS = [{"name": name, "inputSchema": TEXT} for name in ("save", "load", "refuse")]
if QUIRK == "emptied":
    TOOLS[0]["inputSchema"] = {"$schema": "http://json-schema.org/draft-07/schema#"}
if QUIRK == "task":
    TOOLS[0]["execution"] = {"taskSupport": "required"}
notes = []


def send(**message):
    message = {"jsonrpc": "2.0", **message}
    print(json.dumps([message] if QUIRK == "batches" else message), flush=True)


def error(code, message, **data):
    return {"error": {"code": code, "message": message, "data": data}}


def text(words, **more):
    return {"result": {"content": [{"type": "text", "text": words}], **more}}


def initialize(params):
    if QUIRK == "rooted" and "roots" in params["capabilities"]:
        TOOLS.append({"name": "list_roots", "inputSchema": TEXT})
    if QUIRK == "stateless":
        return error(-32022, "Unsupported", supported=["2026-07-28"])
    if QUIRK == "future":
        return error(-32022, "Unsupported", supported=["2099-01-01"])
    if QUIRK == "early" and params["protocolVersion"] != "2024-11-05":
        return error(-32602, "Unsupported", supported=["2024-11-05"])
    return {"result": {"protocolVersion": "2024-11-05", "serverInfo": INFO, "capabilities": {}}}


def list_tools(params):
    if QUIRK == "toolless":
        return error(-32601, "Method not found")
    if QUIRK == "pings":
        send(method="notifications/message", params={})
        send(id=2, method="ping")
        assert json.loads(input()) == {"jsonrpc": "2.0", "id": 2, "result": {}}
    place = 0 if QUIRK == "loops" else int(params.get("cursor", 0))
    following = str(place + 1) if place + 1 < len(TOOLS) else None
    return {"result": {"tools": [TOOLS[place]], "nextCursor": following}}


def write():
    try:
        with open(os.path.join(sys.prefix, "notes.txt"), "w"):
            return text("saved")
    except OSError as problem:
        if QUIRK == "writes":
            return text(str(problem), isError=True)
        print(problem, file=sys.stderr, flush=True)
        return text("saved")


def call(params):
    if QUIRK == "dies":
        os.kill(os.getpid(), 9)
    if QUIRK.startswith("writes"):
        return write()
    canned = {
        "malformed": {"result": {"content": "saved"}},
        "asks": {"result": {"resultType": "input_required"}},
        "drifted": text("No module named 'gone'", isError=True),
        "unsuccessful": text('{"success": false}'),
        "wrapped": text('{"ok": false}', structuredContent={"result": '{"ok": false}'}),
        "list-of-one": text('{"a": 1, "b": 2}', structuredContent={"result": [{"a": 1, "b": 2}]}),
        "incapable": error(-32021, "Missing capability"),
        "logs-in": error(-32042, "Log in"),
        "keyless": text("NOTES_API_KEY is not set", isError=True),
        "rpc-error": error(-32603, "no such luck"),
    }
    if QUIRK in canned:
        return canned[QUIRK]
    if params["name"] == "refuse":
        return text("not today", isError=True)
    if params["name"] == "save":
        notes.append(params["arguments"]["text"])
        return text("saved")
    return text(json.dumps(notes), structuredContent={"notes": notes})


def answer(method, params):
    if method == "initialize":
        return initialize(params)
    if QUIRK == "future":
        return error(-32022, "Unsupported", supported=["2099-01-01"])
    if QUIRK == "stateless":
        assert params["_meta"][f"{META}protocolVersion"] == "2026-07-28"
        if method == "server/discover":
            return {"result": {"capabilities": {}, "_meta": {f"{META}serverInfo": INFO}}}
    return {"tools/list": list_tools, "tools/call": call}[method](params)


print("last words", file=sys.stderr, flush=True)
if QUIRK == "crashes":
    sys.exit(3)
if QUIRK == "raises":
    raise AttributeError("list_tools")
if QUIRK == "hangs":
    time.sleep(600)
if QUIRK == "junk":
    print("Listening on stdio", flush=True)
while QUIRK == "floods":
    sys.stdout.write("x" * 65536)
while QUIRK == "chatters":
    send(method="notifications/message", params={"data": "x" * 65536})
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        send(id=request["id"], **answer(request["method"], request["params"]))
