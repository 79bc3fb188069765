"""Finds a package's public modules, and imports them without waiting for ever."""

from __future__ import annotations

import os
import pkgutil
import re
import signal
import sys
import traceback
from contextlib import contextmanager
from types import ModuleType
from typing import Any, Iterator

# Importing one of these runs a program, and none of them is anybody's API.
_SCRIPT = re.compile(r"tests?|test_.*|.*_tests?|conftest|setup|examples")
_TOP_LEVEL_SCRIPT = re.compile(r"benchmarks?|docs?|scripts")
_BUNDLED = {"_vendor", "_vendored", "vendored"}


def is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")


def is_script(module: str) -> bool:
    parts = module.split(".")
    return bool(_TOP_LEVEL_SCRIPT.fullmatch(parts[0]) or any(map(_SCRIPT.fullmatch, parts)))


def is_own(module: object, roots: list[str]) -> bool:
    """Whether that is the name of a module which the vendor wrote."""
    if not isinstance(module, str) or _BUNDLED.intersection(module.split(".")):
        return False
    return any(module == root or module.startswith(f"{root}.") for root in roots)


def submodules(name: str, module: ModuleType) -> list[str]:
    folders = list(vars(module).get("__path__", ()))
    found = {each.name for each in pkgutil.iter_modules(folders)}
    # pkgutil passes over a folder that has no __init__.py, though Python imports it.
    for folder in filter(os.path.isdir, folders):
        found.update(entry.name for entry in os.scandir(folder) if _holds_code(entry.path))
    return [f"{name}.{child}" for child in sorted(found - _BUNDLED) if is_public(child)]


def _holds_code(folder: str) -> bool:
    return any(file.endswith(".py") for _, _, files in os.walk(folder) for file in files)


class ImportTimedOut(BaseException):
    """No Exception, so that the vendor's handlers let it through."""


class ImportTimeout:
    """Gives up on a slow import, and from then on at once on any that leads to the same module."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._stuck: set[str] = set()
        sys.meta_path.insert(0, self)

    @contextmanager
    def applied(self) -> Iterator[None]:
        signal.signal(signal.SIGALRM, self._give_up)
        signal.setitimer(signal.ITIMER_REAL, self._seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name in self._stuck:
            raise ImportTimedOut(f"{name} did not finish importing within {self._seconds:g} s")

    def _give_up(self, number: int, frame: Any) -> None:
        for outer, _ in traceback.walk_stack(frame):
            if outer.f_code.co_name == "<module>":
                self._stuck.add(outer.f_globals.get("__name__", ""))
                break
        raise ImportTimedOut(
            f"it did not finish importing within {self._seconds:g} s; "
            "raise `--timeout` if it needs longer"
        )
