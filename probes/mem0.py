"""Observations of the real mem0ai package, on a local store and with no model or network."""

from __future__ import annotations

from pathlib import Path
from typing import Any

USER = "alice"


def search(text: str, through_filters: bool = False) -> dict[str, Any]:
    """Store the text for a user, then return the reply to searching that user's memories.

    Only search's complaints about `user_id` keep their class, so a claim can name those in
    `fails_on`. Every other failure becomes an AssertionError.
    """
    scope = {"filters": {"user_id": USER}} if through_filters else {"user_id": USER}
    try:
        memory = _memory()
        added = memory.add(text, user_id=USER, infer=False)
    except Exception as error:
        raise AssertionError(f"could not store a memory: {error!r}") from error
    assert added.get("results"), f"Memory.add stored nothing: {added}"

    try:
        return memory.search(text, **scope)
    except Exception as error:
        assert "user_id" in str(error), f"Memory.search broke for another reason: {error!r}"
        raise


def _memory() -> Any:
    from mem0 import Memory
    from mem0.embeddings.mock import MockEmbeddings

    embedder = MockEmbeddings()
    # The default clients want a key to be constructed. Neither is ever called.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    store = {"path": str(Path.cwd() / "qdrant"), "embedding_model_dims": len(embedder.embed(""))}
    memory = Memory.from_config(
        {"vector_store": {"provider": "qdrant", "config": store}, "embedder": unused, "llm": unused}
    )
    # The configuration has no provider name for the vendor's own mock.
    memory.embedding_model = embedder
    return memory
