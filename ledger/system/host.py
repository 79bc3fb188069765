"""What evidence says of where it was taken: this machine, unnamed, and this build of the tool."""

import hashlib
import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct

import ledger

_CODE = (".py", ".js", ".mjs", ".cjs")


class Host(Struct, frozen=True):
    system: str
    processor: str
    cores: int
    # How many processes wanted a core, on average over the last minute.
    load: float


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def this_host() -> Host:
    system = f"{platform.system()} {platform.machine()}"
    return Host(system, _processor(), usable_cores(), round(os.getloadavg()[0], 2))


def _processor() -> str:
    with suppress(OSError):
        if model := re.search(r"(?m)^model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return model[1]
    return platform.processor() or platform.machine()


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
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if name != "__pycache__"]
        files = (f"{parent}/{name}" for name in names if name.endswith(_CODE))
        yield from filter(os.path.isfile, files)
