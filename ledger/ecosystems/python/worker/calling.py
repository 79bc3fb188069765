"""Calls one function: the vendor's, or one in a probe script."""

from __future__ import annotations

import inspect
import os
import sys
import tokenize
import types
from collections import abc
from typing import Any

from .absence import NotThere
from .blame import describe
from .channel import Send
from .encoding import ReadingRaised, TooLarge, encode
from .names import module_parts, resolve
from .warning_watch import WarningWatch

# What has to be awaited or drawn out before it shows anything.
_NOT_PLAIN = (abc.Awaitable, abc.AsyncIterator, abc.Iterator)


def serve(request: dict[str, Any], send: Send) -> None:
    watch = WarningWatch(request["exceptions"])
    if request["warnings"]:
        watch.start(keeps_errors=request["warnings"] == "unless errors")
    reply = {"is_plain": True, **_call(request, watch), **watch.report()}
    if request["script"] is None:
        reply["module_parts"] = module_parts(request["target"].split("."))
    send(reply)


def load_script(path: str) -> types.ModuleType:
    # Under a private name, a script cannot shadow the package it is named for.
    module = sys.modules["_probe"] = types.ModuleType("_probe")
    module.__file__ = os.path.abspath(path)
    with tokenize.open(path) as file:
        source = file.read()
    _offer_to_children(path, source)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def _offer_to_children(path: str, source: str) -> None:
    """A pool's processes, unless they are forks, import the script by its private name."""
    # Beside the working directory, in the probe's own scratch folder.
    folder = os.path.abspath("../script")
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, "_probe.py"), "w", encoding="utf-8") as file:
        file.write(f"__file__ = {os.path.abspath(path)!r}\n")
        file.write(f"exec(compile({source!r}, {path!r}, 'exec'))\n")
    sys.path.append(folder)


def settled(value: Any) -> Any:
    """What an awaitable or an asynchronous generator comes to."""
    if not (inspect.isawaitable(value) or inspect.isasyncgen(value)):
        return value
    import asyncio

    async def wait() -> Any:
        return [item async for item in value] if inspect.isasyncgen(value) else await value

    return asyncio.run(wait())


def _find(request: dict[str, Any]) -> Any:
    if request["script"] is None:
        return resolve(request["target"])
    function = getattr(load_script(request["script"]), request["target"], None)
    if function is None:
        raise NotThere("broken", reason=f"{request['script']} has no function {request['target']}")
    return function


def _call(request: dict[str, Any], watch: WarningWatch) -> dict[str, Any]:
    own = request["own"]
    try:
        function = _find(request)
    except NotThere as absence:
        return absence.reply
    except BaseException as error:
        return describe(error, own, True, request["exceptions"])
    if obstacle := _obstacle(function, request["target"]):
        return {"status": "broken", "reason": obstacle}
    if request["script"] is None:
        package = sys.modules[request["target"].split(".")[0]]
        # A namespace package is shared with other distributions, so it is not all the subject's.
        if getattr(package, "__file__", None):
            own = [*own, *getattr(package, "__path__", [package.__file__])]
    # Python's own notation, since JSON cannot carry a mapping with numbers for keys.
    args, kwargs = eval(request["arguments"], {"inf": float("inf"), "nan": float("nan")})
    watch.stage = "calling"
    try:
        result = function(*args, **kwargs)
    except BaseException as error:
        return describe(error, own, False, request["exceptions"])
    is_plain = not issubclass(type(result), _NOT_PLAIN)
    return {**_reply_with(result, request, own, watch), "is_plain": is_plain}


def _reply_with(
    result: Any, request: dict[str, Any], own: list[str], watch: WarningWatch
) -> dict[str, Any]:
    try:
        value = settled(result)
    except BaseException as error:
        return describe(error, own, False, request["exceptions"])
    watch.stage = "converting"
    try:
        return {"status": "returned", "value": encode(value, request["attributes"])}
    except ReadingRaised as reading:
        return describe(reading.error, own, False, request["exceptions"])
    except MemoryError as error:
        return describe(error, own, False)
    except TooLarge as error:
        # A generator's body is the call itself, and has not come to its end.
        status = "broken" if inspect.isgenerator(value) else "unreadable"
        return {"status": status, "reason": str(error)}
    except Exception as error:
        return {"status": "unreadable", "reason": f"{type(error).__name__}: {error}"}


def _obstacle(function: Any, name: str) -> str | None:
    if not callable(function):
        return f"{name} cannot be called; use an `attribute` probe for its value"
    is_unbound = inspect.isroutine(function) and not inspect.ismethod(function)
    code = getattr(function, "__code__", None) if is_unbound else None
    if code and code.co_varnames[: code.co_argcount][:1] == ("self",):
        return f"{name} is a method and needs an instance; use a `script` probe"
    return None
