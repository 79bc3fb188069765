"""A client of a few lines, in the package's own language, that prints what `mcp` observed."""

import json
from collections.abc import Sequence

from msgspec import to_builtins

from ledger.ecosystems.interface import PYTHON
from ledger.model.requests import ToolCall

_PYTHON = """
server = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
envelope, sent = {}, []

def send(**message):
    sent.append(message)
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

def ask(method, **params):
    send(id=len(sent) + 1, method=method, params={**params, **envelope})
    for line in filter(str.strip, server.stdout):
        parsed = json.loads(line)
        for message in parsed if isinstance(parsed, list) else [parsed]:
            if "method" not in message:
                return message.get("result"), message.get("error")
            if message["method"] == "ping":
                send(id=message["id"], result={})
            elif "id" in message:
                send(id=message["id"], error={"code": -32601, "message": "Method not found"})
    sys.exit("The server ended before it answered " + method)

client, meta = {"name": "reproduction", "version": "1"}, "io.modelcontextprotocol/"
hello = {"capabilities": {}, "clientInfo": client}
about, error = ask("initialize", protocolVersion="2025-11-25", **hello)
offered = error["data"].get("supported") if error and isinstance(error.get("data"), dict) else []
if offered and max(offered) < "2025-11-25":
    about, error = ask("initialize", protocolVersion=max(offered), **hello)
if error:
    envelope["_meta"] = {meta + "protocolVersion": "2026-07-28", meta + "clientInfo": client,
                         meta + "clientCapabilities": {}}
    about, error = ask("server/discover")
else:
    send(method="notifications/initialized")
info = about.get("serverInfo") or about.get("_meta", {}).get(meta + "serverInfo", {})
seen, page = {"server": info, "tools": {}}, ask("tools/list")[0]
while page:
    seen["tools"].update((tool["name"], tool) for tool in page["tools"])
    page = page.get("nextCursor") is not None and ask("tools/list", cursor=page["nextCursor"])[0]
for call in calls:
    result, error = ask("tools/call", name=call["tool"], arguments=call["args"])
    if error:
        result = {"isError": True, "content": [{"type": "text", "text": error.get("message", "")}]}
    parts = [part.get("resource", part) for part in result.get("content", [])]
    text = "\\n".join(part["text"] for part in parts if "text" in part)
    seen = {"is_error": bool(result.get("isError")), "text": text}
    try:
        seen["json"] = json.loads(text)
    except ValueError:
        pass
    if result.get("structuredContent") is not None:
        seen["structured"] = result["structuredContent"]
server.kill()
print(json.dumps(seen, indent=2))"""

_JAVASCRIPT = """
const { spawn } = await import("node:child_process");
const { createInterface } = await import("node:readline");
const server = spawn(argv[0], argv.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
const send = (message) =>
  server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\\n");
let envelope = {}, id = 0;

async function ask(method, params = {}) {
  send({ id: ++id, method, params: { ...params, ...envelope } });
  for (let line; !(line = await lines.next()).done; ) {
    for (const message of line.value.trim() ? [JSON.parse(line.value)].flat() : []) {
      if (!message.method) return message;
      if (message.method === "ping") send({ id: message.id, result: {} });
      else if ("id" in message)
        send({ id: message.id, error: { code: -32601, message: "Method not found" } });
    }
  }
  throw new Error("The server ended before it answered " + method);
}

const clientInfo = { name: "reproduction", version: "1" }, meta = "io.modelcontextprotocol/";
const greet = (protocolVersion) =>
  ask("initialize", { protocolVersion, capabilities: {}, clientInfo });
let about = await greet("2025-11-25");
const offered = about.error?.data?.supported?.sort().at(-1);
if (offered < "2025-11-25") about = await greet(offered);
if (about.error) {
  envelope = { _meta: { [meta + "protocolVersion"]: "2026-07-28", [meta + "clientInfo"]: clientInfo,
                        [meta + "clientCapabilities"]: {} } };
  about = await ask("server/discover");
} else send({ method: "notifications/initialized" });
const info = about.result.serverInfo ?? about.result._meta?.[meta + "serverInfo"] ?? {};
let seen = { server: info, tools: {} };
for (let page = (await ask("tools/list")).result; page; ) {
  for (const tool of page.tools) seen.tools[tool.name] = tool;
  page = page.nextCursor != null && (await ask("tools/list", { cursor: page.nextCursor })).result;
}
for (const call of calls) {
  const { result, error } = await ask("tools/call", { name: call.tool, arguments: call.args });
  const parts = (result?.content ?? []).map((part) => part.resource ?? part);
  const text = error?.message ?? parts.flatMap((part) => part.text ?? []).join("\\n");
  seen = { is_error: Boolean(error || result.isError), text };
  try { seen.json = JSON.parse(text); } catch {}
  if (result?.structuredContent != null) seen.structured = result.structuredContent;
}
server.kill("SIGKILL");
console.log(JSON.stringify(seen, null, 2));"""

_SHORT_PYTHON = """import json, os, subprocess, tempfile
env = {{**os.environ, "HOME": tempfile.mkdtemp(){env}}}
pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
server = subprocess.Popen({argv}, env=env, **pipes)
for message in [
{messages}
]:
    print(json.dumps({{"jsonrpc": "2.0", **message}}), file=server.stdin, flush=True)
    while "id" in message and "method" in (reply := json.loads(server.stdout.readline())): pass
server.kill()
print(json.dumps(reply, indent=2))"""

_SHORT_JAVASCRIPT = """import {{ spawn }} from "node:child_process";
import fs from "node:fs"; import os from "node:os"; import readline from "node:readline";
const [program, ...args] = {argv};
const PATH = `${{process.cwd()}}/node_modules/.bin:${{process.env.PATH}}`;
const env = {{ ...process.env, PATH, HOME: fs.mkdtempSync(os.tmpdir() + "/home-"){env} }};
const server = spawn(program, args, {{ env, stdio: ["pipe", "pipe", "inherit"] }});
const lines = readline.createInterface(server.stdout)[Symbol.asyncIterator]();
let reply;
for (const message of [
{messages}
]) {{
  server.stdin.write(JSON.stringify({{ jsonrpc: "2.0", ...message }}) + "\\n");
  while (message.id && (reply = JSON.parse((await lines.next()).value)).method);
}}
server.kill("SIGKILL");
console.log(JSON.stringify(reply, null, 2));"""
FIRST_WITHOUT_GREETING = "2026-07-28"
_GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "reproduction", "version": "1"},
}


def short(
    language: str, argv: Sequence[str], calls: Sequence[ToolCall], env: dict[str, str]
) -> str:
    """The messages themselves, and a loop that sends them and prints the last reply."""
    asked = [
        {"id": n, "method": "tools/call", "params": {"name": call.tool, "arguments": call.args}}
        for n, call in enumerate(calls, 2)
    ]
    messages = [
        {"id": 1, "method": "initialize", "params": _GREETING},
        {"method": "notifications/initialized"},
        *(asked or [{"id": 2, "method": "tools/list"}]),
    ]
    spell = repr if language == PYTHON else json.dumps
    return (_SHORT_PYTHON if language == PYTHON else _SHORT_JAVASCRIPT).format(
        argv=spell(list(argv)),
        env="".join(f", {spell(name)}: {spell(value)}" for name, value in env.items()),
        messages="\n".join(f"    {spell(message)}," for message in messages),
    )


def in_python(argv: Sequence[str], calls: Sequence[ToolCall]) -> str:
    return f"argv = {list(argv)!r}\ncalls = {to_builtins(list(calls))!r}{_PYTHON}"


def in_javascript(argv: Sequence[str], calls: Sequence[ToolCall]) -> str:
    argv_text, calls_text = json.dumps(argv), json.dumps(to_builtins(calls))
    return f"const argv = {argv_text};\nconst calls = {calls_text};{_JAVASCRIPT}"
