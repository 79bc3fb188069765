"""A small MCP client. The official one raises on the very defects that a claim may be about."""

from __future__ import annotations

import json
from typing import Any

from .channel import Send
from .commanding import output_file, text_of
from .mcp_connection import METHOD_NOT_FOUND, Connection, Fault
from .resources import shortages_now

# The last revision that has a handshake, and the first that has none.
_WITH_HANDSHAKE, _STATELESS = "2025-11-25", "2026-07-28"
_CLIENT = {"name": "vendor-ledger", "version": "1"}
_META = "io.modelcontextprotocol/"


def serve(request: dict[str, Any], send: Send) -> None:
    argv = request["argv"]
    with output_file() as stderr:
        try:
            connection = Connection(argv, stderr, request["seconds"])
        except OSError as error:
            send({"status": "broken", "reason": f"cannot run {argv[0]}: {error.strerror}"})
            return
        try:
            reply = _converse(_Session(connection, request["capabilities"]), request["calls"])
        except Fault as fault:
            reply = {
                "fault": str(fault),
                "sent": fault.sent,
                "exit_code": connection.process.poll(),
            }
        finally:
            connection.process.kill()
            connection.process.wait()
        complaints = text_of(stderr)
    send({"status": "conversed", "stderr": complaints, "failures": shortages_now(), **reply})


def _converse(session: _Session, calls: list[dict[str, Any]]) -> dict[str, Any]:
    session.open()
    tools = session.list_tools()
    responses = []
    if all(call["tool"] in tools for call in calls):
        for call in calls:
            responses.append(session.call(call["tool"], call["args"]))
            if session.wanted or _is_error(responses[-1]):
                break
    return {
        "revision": session.revision,
        "server": session.server,
        "tools": tools,
        "responses": responses,
        "wanted": session.wanted,
    }


class _Session:
    def __init__(self, connection: Connection, capabilities: dict[str, Any]) -> None:
        self._connection = connection
        self._capabilities = capabilities
        # What the last call asked of the client, and could not do without.
        self.wanted: list[str] = []
        # What each request carries, where there is no handshake to say it once.
        self._envelope: dict[str, Any] = {}
        self._offers_tools = True
        self.revision = ""
        self.server: dict[str, Any] = {}

    def open(self) -> None:
        # The specification has `server/discover` first, but early servers die of it.
        response = self._initialize(_WITH_HANDSHAKE)
        supported = _supported(response)
        older = [revision for revision in supported if revision < _WITH_HANDSHAKE]
        if older and _STATELESS not in supported:
            response = self._initialize(max(older))
        if "result" in response:
            about = response["result"]
            self.revision = str(about.get("protocolVersion", ""))
            self._connection.send(method="notifications/initialized")
        else:
            about = self._discover(response["error"])
        server = about.get("serverInfo") or _mapping(about.get("_meta")).get(f"{_META}serverInfo")
        self.server = _mapping(server)
        self._offers_tools = "tools" in _mapping(about.get("capabilities"))

    def _initialize(self, revision: str) -> dict[str, Any]:
        params = {
            "protocolVersion": revision,
            "capabilities": self._capabilities,
            "clientInfo": _CLIENT,
        }
        return self._connection.request("initialize", params)

    def _discover(self, refusal: dict[str, Any]) -> dict[str, Any]:
        self.revision = _STATELESS
        self._envelope["_meta"] = {
            f"{_META}protocolVersion": _STATELESS,
            f"{_META}clientInfo": _CLIENT,
            f"{_META}clientCapabilities": self._capabilities,
        }
        response = self._request("server/discover")
        if "error" in response:
            errors = json.dumps([refusal, response["error"]])
            raise Fault("refused both `initialize` and `server/discover`", errors)
        return _mapping(response["result"])

    def list_tools(self) -> dict[str, Any]:
        tools: dict[str, Any] = {}
        cursors: list[Any] = []
        response = self._request("tools/list")
        if not self._offers_tools and response.get("error", {}).get("code") == METHOD_NOT_FOUND:
            return tools
        while True:
            for tool in _tools_in(response):
                if tools.setdefault(tool["name"], tool) != tool:
                    raise Fault("lists two different tools under one name", tool["name"])
            cursor = response["result"].get("nextCursor")
            if cursor is None:
                return tools
            if cursor in cursors:
                raise Fault("lists its tools without end, as it repeats a cursor")
            cursors.append(cursor)
            response = self._request("tools/list", cursor=cursor)

    def call(self, tool: str, args: dict[str, Any]) -> dict[str, Any]:
        response = self._request("tools/call", name=tool, arguments=args)
        result_type = response.get("result", {}).get("resultType", "complete")
        if result_type != "complete":
            self.wanted = [str(result_type)]
        elif _is_error(response):
            self.wanted = self._connection.refused
        return response

    def _request(self, method: str, **params: Any) -> dict[str, Any]:
        return self._connection.request(method, {**params, **self._envelope})


def _tools_in(response: dict[str, Any]) -> list[dict[str, Any]]:
    tools = response.get("result", {}).get("tools")
    if isinstance(tools, list) and all(isinstance(_mapping(t).get("name"), str) for t in tools):
        return tools
    raise Fault("did not list its tools", json.dumps(response))


def _supported(response: dict[str, Any]) -> list[str]:
    """The revisions that a refusal offers instead."""
    offered = _mapping(response.get("error", {}).get("data")).get("supported")
    return [str(revision) for revision in offered] if isinstance(offered, list) else []


def _is_error(response: dict[str, Any]) -> bool:
    return "error" in response or bool(response["result"].get("isError"))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
