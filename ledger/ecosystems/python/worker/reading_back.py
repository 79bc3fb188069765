"""Puts a sentinel through a store's own functions, and reports what each gave back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .blame import describe
from .calling import load_script, settled
from .channel import Send
from .encoding import ReadingRaised, encode


def serve(request: dict[str, Any], send: Send) -> None:
    seen: dict[str, Any] = {}
    during = "loading"
    try:
        store = load_script(request["script"])
        for name in ("save", "load", "search"):
            if not hasattr(store, name):
                send({"status": "broken", "reason": f"{request['script']} has no function {name}"})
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
    seen["save"] = _as_json(replies[sentinel["key"]])
    yield "load"
    seen["load"] = _as_json(_load(store, sentinel["key"]))
    if sentinel["text"] not in str(seen["load"]):
        return
    yield "search"
    hits = seen["search"] = _as_json(settled(store.search(sentinel["query"])))
    if hasattr(store, "answer") and isinstance(hits, list) and sentinel["code"] in str(hits[:1]):
        yield "answer"
        seen["answer"] = _as_json(settled(store.answer(sentinel["query"], hits)))


def _load(store: Any, key: str) -> Any:
    try:
        return settled(store.load(key))
    except (KeyError, FileNotFoundError) as error:
        # Only an error about this very key means "not there"; any other is the script's.
        if key in str(error):
            return None
        raise


def _as_json(value: Any) -> Any:
    """Only the text in a store's reply matters, not the types that hold it."""
    return _untagged(encode(value)["value"])


def _untagged(sent: Any) -> Any:
    if isinstance(sent, list):
        return [_untagged(item) for item in sent]
    if not isinstance(sent, dict):
        return sent
    if "$" not in sent:
        return {key: _untagged(item) for key, item in sent.items()}
    kind, value = sent["$"], _untagged(sent["value"])
    if kind == "bytes":
        return bytes.fromhex(value).decode("utf-8", "replace")
    if kind in ("mapping", "record", "table"):
        by_text = {str(key): item for key, item in value}
        return by_text if len(by_text) == len(value) else value
    return sorted(value, key=repr) if kind == "set" else value
