"""Builds the wheel of a project, through the hooks of PEP 517."""

from __future__ import annotations

import functools
import importlib
import os
import shutil
import subprocess
import sys
from typing import Any

from .channel import Send


def serve(request: dict[str, Any], send: Send) -> None:
    os.chdir(request["folder"])
    try:
        send(_build(request))
    except (Exception, SystemExit) as error:
        send({"status": "broken", "reason": f"{type(error).__name__}: {error}"})


def _build(request: dict[str, Any]) -> dict[str, Any]:
    _track_files()
    sys.path[:0] = map(os.path.abspath, request["backend_path"])
    module, _, inner = request["backend"].partition(":")
    names = filter(None, inner.split("."))
    backend: Any = functools.reduce(getattr, names, importlib.import_module(module))
    wanted: list[str] = getattr(backend, "get_requires_for_build_wheel", list)()
    if lacking := [each for each in wanted if each not in request["installed"]]:
        return {"status": "built", "lacking": lacking}
    backend.build_wheel(request["out"])
    return {"status": "built", "lacking": []}


def _track_files() -> None:
    """Some backends ask git which data files to ship, and the copy has no repository."""
    if shutil.which("git"):
        subprocess.run(["git", "init", "-q"], check=False)
        subprocess.run(["git", "add", "--all", "--force"], check=False)
