"""Lists a package's public names with their docstrings.

It says which module it is busy with, so that if it dies, the next worker can leave that one out.
"""

from __future__ import annotations

import gc
import importlib
import traceback
from contextlib import suppress
from types import ModuleType
from typing import Any

from .blame import identify
from .channel import Send
from .exports import lacking_part, listed_in
from .places import docstring_place, export_lines, installed_path
from .public_modules import ImportTimedOut, ImportTimeout, is_own, is_public, is_script, submodules
from .public_names import Name, PublicNames, own_docstring, shown_signature
from .signatures import declared_signature


def serve(request: dict[str, Any], send: Send) -> None:
    # Importing makes much that lasts and little garbage.
    gc.set_threshold(100_000)
    names = PublicNames(request["roots"])
    modules = _import_all(request, names, send)
    while holders := names.unopened():
        for holder in holders:
            send({"status": "reading", "module": holder.start})
            names.add_members(holder)
    chosen = names.chosen()
    documented = list(filter(None, map(_documented, chosen)))
    send({"status": "listed", **modules, "names": len(chosen), "documented": documented})


def _import_all(request: dict[str, Any], names: PublicNames, send: Send) -> dict[str, Any]:
    timeout = ImportTimeout(request["seconds"])
    read, scripts, unchecked = 0, 0, dict(request["fatal"])
    public = []
    waiting = [root for root in request["roots"] if all(map(is_public, root.split(".")))]
    # A package may itself have a name such as `test_tools`.
    wanted = waiting[:] if len(waiting) == 1 else []
    while waiting:
        path = waiting.pop(0)
        if is_script(path) and path not in wanted:
            scripts += 1
        elif path not in unchecked:
            send({"status": "reading", "module": path})
            try:
                with timeout.applied():
                    module = importlib.import_module(path)
                    names.add_module(path, module, path)
                    waiting += submodules(path, module)
                public.append(_imported(path, module, request["roots"]))
                read += 1
            except BaseException as error:
                unchecked[path] = _why_not(error)
                if lacking_part(error):
                    public.append(_broken(path, error))
    return {"modules": read, "scripts": scripts, "unchecked": unchecked, "public": public}


def _imported(path: str, module: ModuleType, roots: list[str]) -> dict[str, Any]:
    file = vars(module).get("__file__") or ""
    # A module may put another package's in its place.
    names = listed_in(module) if is_own(vars(module).get("__name__"), roots) else []
    return {"name": path, "file": installed_path(file), "exports": export_lines(file, names)}


def _broken(path: str, error: BaseException) -> dict[str, Any]:
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = {"file": installed_path(last.filename), "line": last.lineno}
    return {"name": path, **place, "failing_import": last.line or str(error)}


def _why_not(error: BaseException) -> str:
    if isinstance(error, ImportTimedOut):
        return str(error)
    if isinstance(error, SystemExit):
        return f"it exits when it is imported, with {error.code!r}"
    message = identify(error, ())["message"]
    return f"importing it raised {type(error).__name__}" + (f": {message}" if message else "")


def _documented(name: Name) -> dict[str, Any] | None:
    text, signature = "", None
    # Much that is written in C has no signature, and a default's repr may raise.
    with suppress(Exception):
        text = own_docstring(name.found)
        if text and callable(name.found):
            signature = shown_signature(declared_signature(name.found))
    if not text:
        return None
    described = {"target": name.target, "docstring": text, "what": name.what}
    with suppress(Exception):
        described.update(docstring_place(name.found, text))
    return {**described, "signature": signature}
