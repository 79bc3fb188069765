"""Times the calls of one function in a probe script."""

from __future__ import annotations

import inspect
import io
import types
from collections import deque
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from copy import deepcopy

# Bound here, so that a script which patches the clock does not stop ours.
from time import perf_counter
from typing import Any, Callable

from .absence import NotThere
from .blame import describe
from .calling import load_script
from .channel import Send


class _Caller:
    """Sees a call to its end. All calls share one event loop, as they do in a program."""

    def __init__(self) -> None:
        self._loop: Any = None

    def time(self, function: Callable[..., Any], args: list[Any]) -> float:
        """Seconds until its result, and whatever that leads to, has no work left to do."""
        start = perf_counter()
        value = function(*args)
        seconds = perf_counter() - start
        while _is_pending(value):
            pending = value
            value, waited = self._wait(pending)
            seconds += waited
            # Awaiting a client or a pool often gives the same object back.
            if value is pending:
                break
        # An open file is a finished result.
        if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            start = perf_counter()
            deque(value, maxlen=0)
            seconds += perf_counter() - start
        return seconds

    def prepare(self, setup: Callable[[], Any]) -> Any:
        """Other iterators and futures are left as they are, for the calls to use."""
        state = setup()
        if inspect.isawaitable(state) or inspect.isasyncgen(state):
            return self._wait(state)[0]
        return list(state) if inspect.isgenerator(state) else state

    def _wait(self, pending: Any) -> tuple[Any, float]:
        if isinstance(pending, Future):
            start = perf_counter()
            return pending.result(), perf_counter() - start
        if not self._loop:
            import asyncio

            self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
        value, seconds = self._loop.run_until_complete(_awaited(pending))
        return value, seconds


def _is_pending(value: Any) -> bool:
    return inspect.isawaitable(value) or isinstance(value, (Future, AsyncIterator))


async def _awaited(pending: Any) -> tuple[Any, float]:
    start = perf_counter()
    value = await pending if inspect.isawaitable(pending) else [item async for item in pending]
    return value, perf_counter() - start


def serve(request: dict[str, Any], send: Send) -> None:
    send(_measure(request))


def _measure(request: dict[str, Any]) -> dict[str, Any]:
    scripts: dict[str, types.ModuleType] = {}
    caller, args, prepared = _Caller(), request["args"], []
    during, loading = request["function"][0], True
    try:
        function = _find(scripts, *request["function"])
        if request["setup"]:
            during = request["setup"][0]
            setup = _find(scripts, *request["setup"])
            during, loading = f"the setup {request['setup'][1]}", False
            state = caller.prepare(setup)
            if _lacks_argument(function, args):
                prepared = [state]
        during, loading = request["function"][1], False
        calls = range(request["warmup"] + request["repeat"])
        # A call may use its arguments up, which would leave the next one nothing to do.
        samples = [caller.time(function, prepared + deepcopy(args)) * 1000 for _ in calls]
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
