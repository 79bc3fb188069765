"""Which build of the tool is running, so that a change of verdict can be put down to it."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache

import ledger

_CODE = (".py", ".js", ".mjs", ".cjs")


@cache
def tool_version() -> str:
    """Such as `0.2.0+3fa9c1d2e4b5`. The same code gives the same, wherever it is installed."""
    return f"{ledger.__version__}+{hash_of_code(os.path.dirname(ledger.__file__))}"


def hash_of_code(folder: str) -> str:
    hasher = hashlib.sha256()
    for path in sorted(_code_in(folder)):
        with open(path, "rb", buffering=0) as file:
            hasher.update(b"%s\0%s\0" % (os.fsencode(path.removeprefix(folder)), file.read()))
    return hasher.hexdigest()[:12]


def _code_in(folder: str) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(_CODE) and entry.is_file():
                yield entry.path
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _code_in(entry.path)
