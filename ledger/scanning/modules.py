"""Which of the project's own files an import means."""

import os
from collections.abc import Iterable
from pathlib import Path

from ledger.scanning.scopes import Module


class OwnModules:
    def __init__(self, modules: Iterable[Module]) -> None:
        # By the path without `.py` or `/__init__.py`.
        self._by_stem = {_stem(module): module for module in modules}
        self._roots: dict[Module, list[str]] = {}

    def find(self, dotted: str, importer: Module, level: int = 0) -> Module | None:
        """`level` counts the dots of a relative import."""
        if level:
            roots = [os.path.abspath(importer.path.joinpath(*[".."] * level))]
        else:
            roots = self._roots_of(importer)
        tail = f"/{dotted.replace('.', '/')}" if dotted else ""
        for root in roots:
            found = self._by_stem.get(root + tail)
            # A file named after the package that it wraps does not import itself.
            if found and (level or found is not importer):
                return found
        return None

    def submodule(self, package: Module, name: str) -> Module | None:
        return self._by_stem.get(f"{_stem(package)}/{name}")

    def _roots_of(self, importer: Module) -> list[str]:
        if importer not in self._roots:
            folders = map(str, Path(os.path.abspath(importer.path)).parents)
            outside = [folder for folder in folders if folder not in self._by_stem]
            self._roots[importer] = [root + sub for root in outside for sub in ("", "/src")]
        return self._roots[importer]


def _stem(module: Module) -> str:
    return os.path.abspath(module.path).removesuffix(".py").removesuffix("/__init__")
