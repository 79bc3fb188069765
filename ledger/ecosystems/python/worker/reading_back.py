"""Puts a sentinel through a store's own functions, and reports what each gave back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

from .blame import describe
from .calling import load_script, settled
from .jsonify import jsonify
from .lazy import ReadingRaised


def serve(request: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
    seen: dict[str, Any] = {}
    during = "loading"
    try:
        store = load_script(request["script"])
        lacking = [name for name in ("save", "load", "search") if not hasattr(store, name)]
        if lacking:
            send(
                {"status": "broken", "reason": f"{request['script']} has no function {lacking[0]}"}
            )
            return
        for stage in _stages(store, request["sentinel"], seen):
            during = stage
    except BaseException as error:
        raised = error.error if isinstance(error, ReadingRaised) else error
        send({**describe(raised, request["own"], during == "loading"), "during": during})
    else:
        send({"status": "read-back", **seen})


def _stages(store: Any, sentinel: dict[str, Any], seen: dict[str, Any]) -> Iterator[str]:
    """Yields each stage's name before it starts. Once one loses the sentinel, the rest are moot."""
    yield "save"
    replies = {key: settled(store.save(key, text)) for key, text in sentinel["records"]}
    seen["save"] = jsonify(replies[sentinel["key"]])
    yield "load"
    seen["load"] = jsonify(_load(store, sentinel["key"]))
    if sentinel["text"] not in str(seen["load"]):
        return
    yield "search"
    hits = seen["search"] = jsonify(settled(store.search(sentinel["query"])))
    if hasattr(store, "answer") and isinstance(hits, list) and sentinel["code"] in str(hits[:1]):
        yield "answer"
        seen["answer"] = jsonify(settled(store.answer(sentinel["query"], hits)))


def _load(store: Any, key: str) -> Any:
    try:
        return settled(store.load(key))
    except (KeyError, FileNotFoundError) as error:
        # Only an error about this very key means "not there"; any other is the script's.
        if key in str(error):
            return None
        raise
