"""One search of a small store, in mempalace and in mem0, for `measure` probes.

Each search asserts that it found something, since a failure would be quick too.
"""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import Any

USER = "alice"
QUERY = "Who paints the lighthouse railing?"
# On unrelated subjects, because mempalace may refuse a drawer that resembles another.
NOTES = (
    "The lighthouse keeper repaints the iron railing every spring, before the storms.",
    "Our billing service moved from MySQL to Postgres to get transactional migrations.",
    "Sourdough rises best overnight in a cool kitchen, under a damp linen cloth.",
)


def fill_mempalace() -> Any:
    # The server reads its configuration while it is imported.
    os.environ["MEMPALACE_PALACE_PATH"] = str(Path.home() / "palace")
    server = importlib.import_module("mempalace.mcp_server")
    for note in NOTES:
        reply = server.tool_add_drawer(wing="ledger", room="notes", content=note)
        assert reply.get("success"), f"tool_add_drawer failed: {reply}"
    return server


def search_mempalace(server: Any) -> None:
    reply = server.tool_search(query=QUERY)
    assert reply.get("results"), f"tool_search found nothing: {reply}"


def fill_mem0() -> Any:
    from mem0 import Memory
    from mem0.embeddings.mock import MockEmbeddings

    embedder = MockEmbeddings()
    # The default clients want a key to be constructed. Neither is ever called.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    store = {"path": str(Path.cwd() / "qdrant"), "embedding_model_dims": len(embedder.embed(""))}
    memory = Memory.from_config(
        {"vector_store": {"provider": "qdrant", "config": store}, "embedder": unused, "llm": unused}
    )
    memory.embedding_model = embedder
    for note in NOTES:
        added = memory.add(note, user_id=USER, infer=False)
        assert added.get("results"), f"Memory.add stored nothing: {added}"
    return memory


def search_mem0(memory: Any) -> None:
    reply = memory.search(QUERY, filters={"user_id": USER})
    assert reply.get("results"), f"Memory.search found nothing: {reply}"
