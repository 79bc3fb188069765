"""The Node of this machine, and what the sandbox must show of it."""

import os
import shutil
from pathlib import Path

from msgspec import Struct

from ledger.model.errors import Unavailable
from ledger.system.resources import Resources

OLDEST = 18
REMEDY = f"install Node.js {OLDEST} or newer with npm, and put both on PATH"


class Node(Struct, frozen=True):
    program: Path
    version: str

    @property
    def prefix(self) -> Path:
        return self.program.parent.parent

    @property
    def readable(self) -> list[str]:
        """Not all of its prefix, which may be the user's home."""
        return [str(self.program), str(self.prefix / "lib"), str(self.prefix / "include")]


def find_program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise Unavailable(f"needs {name}, which is not installed; {REMEDY}")
    return os.path.abspath(path)


def find_node(resources: Resources) -> Node:
    """What is on PATH may be a version manager's shim, so Node is asked where it is."""
    argv = [find_program("node"), "-p", "process.versions.node + ' ' + process.execPath"]
    ending = resources.processes.run(argv, env=os.environ, cwd=resources.root, timeout=60)
    version, _, program = ending.output.strip().rpartition("\n")[2].partition(" ")
    major = version.partition(".")[0]
    if ending.code or not major.isdigit():
        raise Unavailable(f"`node` does not start; {REMEDY}")
    if int(major) < OLDEST:
        raise Unavailable(f"Node {version} is too old; {REMEDY}")
    return Node(Path(program), version)
