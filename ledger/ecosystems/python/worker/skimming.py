"""Answers the questions of `inspecting` in one process, so that no module is imported twice."""

from __future__ import annotations

import gc
from typing import Any

from .inspecting import Send, Walk, _explore


def serve(request: dict[str, Any], send: Send) -> None:
    # Importing makes much that lasts and little garbage.
    gc.set_threshold(100_000)
    for number, question in enumerate(request["questions"]):
        # A lone question has no other to part from, so this never forks.
        _explore([Walk(number, question, question["target"].split("."))], send)
