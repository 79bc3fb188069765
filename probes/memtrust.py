"""Observations of the real memtrust-cli package."""

from __future__ import annotations

import dataclasses
from types import SimpleNamespace
from typing import Any


def read_search_reply(reply: dict[str, Any]) -> dict[str, Any]:
    """What memtrust's MemPalace adapter reports as degraded when a search gives this reply.

    The reply is a stand-in, so this shows what memtrust reads and nothing of what MemPalace sends.
    """
    from memtrust.adapters.mempalace_adapter import MemPalaceAdapter

    tools = SimpleNamespace(tool_search=lambda **_: reply)
    signal = MemPalaceAdapter(mcp_tools=tools).query("ledger", "anything").degraded_retrieval
    return {"degraded_retrieval": dataclasses.asdict(signal) if signal else None}
