"""mempalace as a store, for a `readback` probe."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import Any
from unittest import SkipTest

# The server reads its configuration while it is imported.
os.environ["MEMPALACE_PALACE_PATH"] = str(Path.home() / "palace")
server = importlib.import_module("mempalace.mcp_server")

# mempalace chooses its own ids.
drawer_ids: dict[str, str] = {}


def save(key: str, text: str) -> dict[str, Any]:
    reply = server.tool_add_drawer(wing="ledger", room="notes", content=text)
    assert reply.get("success"), f"tool_add_drawer failed: {reply}"
    drawer_ids[key] = reply["drawer_id"]
    return reply


def load(key: str) -> str | None:
    if not hasattr(server, "tool_get_drawer"):
        raise SkipTest("this release cannot load a drawer by its id")
    reply = server.tool_get_drawer(drawer_ids[key])
    assert "not found" in str(reply.get("error", "not found")).lower(), f"the lookup broke: {reply}"
    return reply.get("content")


def search(query: str) -> list[str]:
    reply = server.tool_search(query=query)
    assert "error" not in reply, f"tool_search failed: {reply}"
    return [record["text"] for record in reply["results"]]
