"""The MCP server. Each call runs in a process of its own, which is ended if the call is."""

import asyncio
import inspect
import os
import sys
from contextlib import suppress
from typing import get_args, get_type_hints

import anyio
import msgspec
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ledger import __version__
from ledger.actions.tools import Call, Claims
from ledger.model.reports import INTERRUPTED
from ledger.model.reports.agents import QUOTING
from ledger.model.values import Record
from ledger.publish.agent_replies import quoted

MOST_SECONDS = 600
_MOST_AT_ONCE = 4
_SECONDS_TO_END = 5
_TOOLS: dict[str, type[Call]] = {tool.__struct_config__.tag: tool for tool in get_args(Call)}
_INSTRUCTIONS = (
    "Checks packages' APIs against their real releases. Use `ask` before you rely on a name or "
    f"a keyword, and `check_code` on Python that you have written. {QUOTING}"
)


def serve(folder: str | None) -> None:
    """Until stdin closes, or a signal asks it to stop."""
    try:
        anyio.run(_serve, folder)
    except* KeyboardInterrupt:
        # The calls have ended. An ordinary exit would wait for the SDK's thread that reads stdin.
        os._exit(INTERRUPTED)


async def _serve(folder: str | None) -> None:
    turns = anyio.Semaphore(_MOST_AT_ONCE)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, _TOOLS)))

    async def call_tool(
        context: object, asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if asked.name not in _TOOLS:
            return _error(f"There is no such tool. Use one of {', '.join(_TOOLS)}.")
        try:
            call = msgspec.convert(asked.arguments or {}, _TOOLS[asked.name])
        except msgspec.ValidationError as error:
            return _error(f"The arguments do not fit the tool's schema: {quoted(str(error))}")
        try:
            async with turns:
                with anyio.fail_after(MOST_SECONDS):
                    return await _run(call, folder)
        except TimeoutError:
            return _error(f"Stopped after {MOST_SECONDS} seconds. Ask about fewer releases.")

    server = Server(
        "ledger",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _described(name: str) -> types.Tool:
    tool = _TOOLS[name]
    arguments = _schema(tool)
    # The tag is the tool's name, and no argument.
    del arguments["properties"]["type"], arguments["description"]
    arguments["required"].remove("type")
    return types.Tool(
        name=name,
        description=inspect.getdoc(tool),
        input_schema=arguments,
        output_schema=_schema(get_type_hints(tool.run)["return"]),
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=tool is not Claims),
    )


def _schema(record: type) -> Record:
    """MCP wants the object at the top, where msgspec has a reference to it."""
    parts = msgspec.json.schema(record)["$defs"]
    top: Record = parts.pop(record.__name__)
    return top | {"$defs": parts} if parts else top


async def _run(call: Call, folder: str | None) -> types.CallToolResult:
    # Without -P, a module in the current folder, which the agent can write, would be imported.
    argv = [sys.executable, "-P", "-m", "ledger.cli.mcp.call", folder or ""]
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*argv, stdin=pipe, stdout=pipe)
    try:
        output, _ = await process.communicate(msgspec.json.encode(call))
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.terminate()
        # The SDK cancels every later wait too.
        with anyio.move_on_after(_SECONDS_TO_END, shield=True):
            await process.communicate()
        raise
    text = output.decode()
    if process.returncode == 0:
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], structured_content=msgspec.json.decode(text))
    if text:
        # An error may repeat what an index or a package said.
        return _error(f"Could not check: {quoted(text)} {QUOTING}")
    return _error("The check ended early. The server's stderr may say why.")


def _error(message: str) -> types.CallToolResult:
    content = types.TextContent(type="text", text=message)
    return types.CallToolResult(content=[content], is_error=True)
