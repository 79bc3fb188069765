"""Answers many questions about one package, each as if it had a process to itself.

Importing a submodule can change what another name shows. So questions share a process only for
as long as they need the same imports; where their paths part, the process forks.
"""

from __future__ import annotations

import gc
import importlib
import sys
from functools import partial
from typing import Any, NamedTuple

from . import django_setup
from .absence import MISSING, NotThere
from .blame import describe
from .channel import Send, in_a_fork
from .details import details_of
from .exports import is_loaded, lacking_part
from .names import ambiguity, module_parts, namesakes, peek
from .proxies import Unmade, look_up
from .questions import QUESTIONS


class Walk(NamedTuple):
    """A question, and how far along its dotted name we are."""

    number: int
    question: dict[str, Any]
    parts: list[str]
    depth: int = 0
    found: Any = None

    @property
    def is_about_to_run_code(self) -> bool:
        """An example or a lazy export may change anything, so it is a branch of its own."""
        if self.depth < len(self.parts):
            return False
        ask = self.question["ask"]
        return ask == "example" or (ask == "module" and not is_loaded(self.question))

    def onto(self, found: Any) -> Walk:
        return self._replace(depth=self.depth + 1, found=found)


def serve(request: dict[str, Any], send: Send) -> None:
    # Importing makes much that lasts and little garbage.
    gc.set_threshold(100_000)
    questions = request["questions"]
    if any(question["ask"] == "example" for question in questions):
        # Once, and not in each fork: doctest is slow to import.
        importlib.import_module(".examples", __package__)
    explore([Walk(n, q, q["target"].split(".")) for n, q in enumerate(questions)], send)


def explore(walks: list[Walk], send: Send) -> None:
    branches: dict[tuple[str, ...], list[Walk]] = {}
    for walk in map(_advance, walks):
        if walk.is_about_to_run_code:
            branches[(str(walk.number),)] = [walk]
        elif walk.depth == len(walk.parts):
            send({"status": "busy", "numbers": [walk.number]})
            send(_message(walk, _answer(walk)))
        else:
            branches.setdefault(tuple(walk.parts[: walk.depth + 1]), []).append(walk)
    groups = list(branches.values())
    # A fork loses threads. Without one, the tool starts a new worker for what stays unanswered.
    threading = sys.modules.get("threading")
    if threading is None or threading.active_count() == 1:
        for group in groups[:-1]:
            in_a_fork(partial(_take_step, group, send), send)
    if groups:
        _take_step(groups[-1], send)


def _advance(walk: Walk) -> Walk:
    while 0 < walk.depth < len(walk.parts):
        found = peek(walk.found, walk.parts[walk.depth])
        if found is MISSING:
            break
        walk = walk.onto(found)
    return walk


def _take_step(walks: list[Walk], send: Send) -> None:
    send({"status": "busy", "numbers": [walk.number for walk in walks]})
    first = walks[0]
    if first.is_about_to_run_code:
        run = _run_example if first.question["ask"] == "example" else _answer
        send(_message(first, run(first)))
        return
    try:
        found = look_up(first.found, first.parts[: first.depth + 1])
    except NotThere as absence:
        reply = absence.reply
    except BaseException as error:
        reply = {**describe(error, [], True), "module": ".".join(first.parts[: first.depth + 1])}
        if any(walk.question["ask"] == "module" for walk in walks):
            reply["lacking_part"] = lacking_part(error)
    else:
        explore([walk.onto(found) for walk in walks], send)
        return
    for walk in walks:
        send(_message(walk, reply))


def _message(walk: Walk, reply: dict[str, Any]) -> dict[str, Any]:
    reply = {**reply, "module_parts": module_parts(walk.parts)}
    return {"status": "answer", "number": walk.number, "reply": reply}


def _answer(walk: Walk) -> dict[str, Any]:
    question = walk.question
    reply = _ask(walk.found, question)
    if question["ask"] == "attribute" and not question["wants_value"]:
        return reply  # It is there, whichever of its namesakes is meant.
    for module, other in namesakes(walk.found, walk.parts):
        if _ask(other, question) != reply:
            return ambiguity(question["target"], module).reply
    return reply


def _run_example(walk: Walk) -> dict[str, Any]:
    from .examples import run_example

    if type(walk.found) is Unmade:
        return _only_when_running(walk.question)
    try:
        return {"status": "example", **run_example(walk.found, walk.question)}
    except NotThere as absence:
        return absence.reply
    except Exception as error:
        return {"status": "broken", "reason": f"{type(error).__name__}: {error}"}


def _only_when_running(question: dict[str, Any]) -> dict[str, Any]:
    reason = f"{question['target']} has a value only in a running program"
    return {"status": "undecided", "reason": reason}


def _ask(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    if type(found) is Unmade and question["ask"] == "attribute":
        return {"status": "attribute", "type": found.cls.__name__ if found.cls else "object"}
    if type(found) is Unmade:
        return _only_when_running(question)
    try:
        reply = {"status": question["ask"], **QUESTIONS[question["ask"]](found, question)}
        return {**reply, **details_of(found, question)} if "details" in question else reply
    except NotThere as absence:
        return absence.reply
    except Exception as error:
        if django_setup.is_wanted_by(error):
            django_setup.set_up()
            return _ask(found, question)
        return {"status": "broken", "reason": f"{type(error).__name__}: {error}"}
