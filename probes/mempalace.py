"""Observations of the real mempalace package.

mempalace reports most failures in its reply instead of raising, so a broken install would look
like a missing feature. Each function therefore asserts that the steps before the one under test
worked.
"""

from __future__ import annotations

import importlib
import importlib.metadata
import importlib.util
import inspect
import os
import time
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import SkipTest

WING = "ledger"
ROOM = "notes"

# On unrelated subjects, because early releases refuse a drawer that resembles another.
NOTES = {
    "oldest": "The lighthouse keeper repaints the iron railing every spring, before the storms.",
    "middle": "Our billing service moved from MySQL to Postgres to get transactional migrations.",
    "newest": "Sourdough rises best overnight in a cool kitchen, under a damp linen cloth.",
}

# Chunks hold 800 characters, so this makes three.
LONG_TEXT = " ".join(f"Crate {number} holds spare parts." for number in range(100))[:2000]


def version() -> dict[str, Any]:
    """The version that the module states, beside the one that was published."""
    import mempalace

    stated = getattr(mempalace, "__version__", None)
    release = importlib.metadata.version("mempalace")
    return {"__version__": stated, "release": release, "same": stated == release}


def palace_classes() -> list[str]:
    """The classes that mempalace.palace defines, leaving out those that it only imports."""
    name = "mempalace.palace"
    if importlib.util.find_spec(name) is None:
        return []
    classes = inspect.getmembers(importlib.import_module(name), inspect.isclass)
    # From 3.10.0 it is a package, and what its submodules define counts too.
    return [label for label, cls in classes if f"{cls.__module__}.".startswith(f"{name}.")]


def search() -> dict[str, Any]:
    """The reply to a search that finds a drawer just filed."""
    server = _server()
    _add(server, NOTES["oldest"])
    reply = server.tool_search(query="Who paints the lighthouse railing?")
    texts = [record.get("text") for record in reply.get("results") or []]
    assert NOTES["oldest"] in texts, f"tool_search did not find the drawer just added: {reply}"
    return reply


def get_chunked_drawer() -> dict[str, Any]:
    """The reply to fetching chunked content by its logical id."""
    server = _server("tool_get_drawer")
    return _found_or_not(server.tool_get_drawer(_add_chunked(server)))


def delete_chunked_drawer() -> dict[str, Any]:
    """The reply to deleting chunked content by its logical id."""
    server = _server("tool_delete_drawer")
    return _found_or_not(server.tool_delete_drawer(_add_chunked(server)))


def update_drawer(content: str) -> dict[str, Any]:
    """What a drawer's original id holds after its content is replaced."""
    server = _server("tool_update_drawer", "tool_get_drawer")
    drawer_id = _add(server, NOTES["oldest"])["drawer_id"]
    reply = server.tool_update_drawer(drawer_id=drawer_id, content=content)
    assert reply.get("success"), f"tool_update_drawer failed: {reply}"
    # The reply only echoes the id that it was given, so read the drawer back.
    drawer = _found_or_not(server.tool_get_drawer(drawer_id))
    return {"original_id": drawer_id, "update": reply, "content": drawer.get("content")}


def knowledge_graph_location() -> dict[str, Any]:
    """Which databases under HOME hold a fact just added to the knowledge graph."""
    server = _server("tool_kg_add")
    subject = "lighthousekeeper"
    reply = server.tool_kg_add(subject=subject, predicate="paints", object="railing")
    assert reply.get("success"), f"tool_kg_add failed: {reply}"
    # The pattern takes in SQLite's write-ahead log, where a fresh row may still be.
    files = [path for path in Path.home().rglob("*.sqlite3*") if path.is_file()]
    holders = sorted(path for path in files if subject.encode() in path.read_bytes())
    assert holders, f"tool_kg_add succeeded, but no database under HOME holds the fact: {reply}"
    return {
        "palace": _from_home(_palace()),
        "written_to": [_from_home(path) for path in holders],
        "inside_palace": all(_palace() in path.parents for path in holders),
    }


def wake_up() -> dict[str, Any]:
    """The wake-up text for three drawers filed in turn, and the order in which it lists them."""
    # Layer1 must read where the server wrote, and 2.0.0 knows the variable by this name only.
    os.environ["MEMPAL_PALACE_PATH"] = str(_palace())
    server = _server()
    for note in NOTES.values():
        _add(server, note)
        time.sleep(0.05)  # Distinct filing times, even on a coarse clock.

    from mempalace.layers import Layer1

    text = Layer1(palace_path=str(_palace()), wing=WING).generate()
    assert all(note in text for note in NOTES.values()), f"the wake-up lacks a drawer: {text}"
    return {"order": sorted(NOTES, key=lambda age: text.index(NOTES[age])), "text": text}


def _palace() -> Path:
    return Path.home() / "palace"


def _from_home(path: Path) -> str:
    return f"~/{path.relative_to(Path.home()).as_posix()}"


def _server(*tools: str) -> ModuleType:
    """Import the MCP server over an empty palace; skip a release that lacks one of the tools."""
    # The server reads its configuration while it is imported.
    os.environ["MEMPALACE_PALACE_PATH"] = str(_palace())
    server = importlib.import_module("mempalace.mcp_server")
    for tool in tools:
        if not hasattr(server, tool):
            raise SkipTest(f"this release has no {tool}")
    return server


def _add(server: ModuleType, content: str) -> dict[str, Any]:
    reply = server.tool_add_drawer(wing=WING, room=ROOM, content=content)
    assert reply.get("success"), f"tool_add_drawer failed: {reply}"
    return reply


def _add_chunked(server: ModuleType) -> str:
    reply = _add(server, LONG_TEXT)
    if not reply.get("chunk_ids"):
        raise SkipTest(f"this release does not split {len(LONG_TEXT):,} characters into chunks")
    return reply["drawer_id"]


def _found_or_not(reply: dict[str, Any]) -> dict[str, Any]:
    """Let through a success or a "not found"; any other failure says nothing about the id."""
    if "error" in reply or reply.get("success") is False:
        assert "not found" in str(reply.get("error")).lower(), f"the lookup broke: {reply}"
    return reply
