"""What a timing depends on in this machine. None of it names the machine or its user."""

import os
import platform
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct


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
