"""Times the calls of one function in a probe script."""

from __future__ import annotations

import inspect
import types

# Bound here, so that a script which patches the clock does not stop ours.
from time import perf_counter
from typing import Any, Callable

from .absence import NotThere
from .blame import describe
from .calling import load_script


class _Caller:
    """Sees a call to its end. All calls share one event loop, as they do in a program."""

    def __init__(self) -> None:
        self._loop: Any = None

    def call(self, function: Callable[..., Any], args: list[Any]) -> tuple[Any, float]:
        """Its result, and its seconds."""
        start = perf_counter()
        value = function(*args)
        seconds = perf_counter() - start
        if inspect.isgenerator(value):
            return list(value), perf_counter() - start
        if inspect.isawaitable(value) or inspect.isasyncgen(value):
            if not self._loop:
                import asyncio

                self._loop = asyncio.new_event_loop()
                asyncio.set_event_loop(self._loop)
            value, waited = self._loop.run_until_complete(_awaited(value))
            seconds += waited
        return value, seconds


async def _awaited(pending: Any) -> tuple[Any, float]:
    start = perf_counter()
    value = [item async for item in pending] if inspect.isasyncgen(pending) else await pending
    return value, perf_counter() - start


def serve(request: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
    send(_measure(request))


def _measure(request: dict[str, Any]) -> dict[str, Any]:
    scripts: dict[str, types.ModuleType] = {}
    caller, args = _Caller(), request["args"]
    during, loading = request["function"][0], True
    try:
        function = _find(scripts, *request["function"])
        if request["setup"]:
            during = request["setup"][0]
            setup = _find(scripts, *request["setup"])
            during, loading = f"the setup {request['setup'][1]}", False
            state, _ = caller.call(setup, [])
            if _lacks_argument(function, args):
                args = [state, *args]
        during, loading = request["function"][1], False
        calls = range(request["warmup"] + request["repeat"])
        samples = [caller.call(function, args)[1] * 1000 for _ in calls]
    except NotThere as absence:
        return absence.reply
    except BaseException as error:
        return {**describe(error, request["own"], loading), "during": during}
    return {"status": "timed", "samples": samples[request["warmup"] :]}


def _find(scripts: dict[str, types.ModuleType], path: str, name: str) -> Any:
    if path not in scripts:
        scripts[path] = load_script(path)
    function = getattr(scripts[path], name, None)
    if not callable(function):
        raise NotThere("broken", reason=f"{path} has no function {name}")
    return function


def _lacks_argument(function: Callable[..., Any], args: list[Any]) -> bool:
    try:
        inspect.signature(function).bind(*args)
    except TypeError:
        return True
    return False
