"""Answers the questions of `inspecting` in one process, so that no module is imported twice.

Only what is found there counts. Another question's imports may have hidden or broken the rest, so
that is asked again as `inspecting` would.
"""

from __future__ import annotations

import gc
import importlib
import mmap
from typing import Any

from .bytecode import share_between_forks
from .channel import Send, in_a_fork
from .inspecting import Walk, explore
from .questions import QUESTIONS


def serve(request: dict[str, Any], send: Send) -> None:
    # Importing makes much that lasts and little garbage.
    gc.set_threshold(100_000)
    walks = [Walk(n, q, q["target"].split(".")) for n, q in enumerate(request["questions"])]
    # A byte for each question, shared with the fork.
    answered = mmap.mmap(-1, len(walks))
    # Python runs a module that failed again on each import, with much of what it imports.
    failed: set[str] = set()

    def send_if_found(message: dict[str, Any]) -> None:
        if message["status"] != "answer":
            send(message)
        elif message["reply"]["status"] in QUESTIONS:
            send(message)
            answered[message["number"]] = True
        elif "module" in message["reply"]:
            failed.add(f"{message['reply']['module']}.")

    def skim() -> None:
        for walk in walks:
            if not f"{walk.question['target']}.".startswith(tuple(failed)):
                # A lone question has no other to part from, so this never forks.
                explore([walk], send_if_found)

    # Once, and not in the fork of each name that is absent.
    importlib.import_module("difflib")
    share_between_forks()
    in_a_fork(skim, send)
    explore([walk for walk in walks if not answered[walk.number]], send)
