"""Where vendor code runs: bubblewrap if it works here, else a plain process."""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field

from ledger.model.errors import CannotCheck, Unavailable
from ledger.system.sandbox.mounts import mounts
from ledger.system.sandbox.processes import Ending, Processes
from ledger.system.text import encode_script

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SCRATCH_PREFIX = "ledger-probe-"


class Allowance(Struct, frozen=True):
    """All that a sandboxed process gets."""

    timeout: float
    readable: Sequence[str] = ()
    writable: Sequence[str] = ()
    # Paths inside those, which may lead out again through links that must be shown too.
    links: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    home_files: Mapping[str, Path] = field(default_factory=dict)
    work_files: Mapping[str, str] = field(default_factory=dict)
    # Files and folders of the workspace, by their place in the working directory.
    work_copies: Mapping[str, Path] = field(default_factory=dict)
    # In bytes, for the process and its children together.
    memory: int | None = None


class Sandbox:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._turn: AbstractContextManager[object] = nullcontext()

    def limit(self, at_once: int) -> None:
        """Any more wait for their turn, which does not count against their time limit."""
        self._turn = threading.Semaphore(at_once)

    def try_ahead(self) -> None:
        """Learns the `kind` in the background, so that the first probe need not wait for it."""

        def learn() -> None:
            with suppress(CannotCheck):
                _ = self.kind

        threading.Thread(target=learn, daemon=True).start()

    @cached_property
    def kind(self) -> str:
        wanted = os.environ.get("LEDGER_SANDBOX", "").lower()
        if wanted not in ("", "bubblewrap", "process"):
            raise Unavailable("LEDGER_SANDBOX must be `bubblewrap` or `process`")
        # Some systems install bubblewrap and then refuse it namespaces, so it is tried first.
        if wanted != "process" and shutil.which("bwrap"):
            trial = _in_bubblewrap(["true"], Allowance(10), [])
            if self._processes.run(trial, env={"PATH": SYSTEM_PATH}, timeout=10).code == 0:
                return "bubblewrap"
        if wanted == "bubblewrap":
            raise Unavailable("LEDGER_SANDBOX asks for bubblewrap, which does not work here")
        return "process"

    def run(
        self, argv: list[str], allowance: Allowance, *, stdin: str = "", reports: bool = False
    ) -> Ending:
        with self._turn, _scratch(allowance) as scratch:
            env = {
                "PATH": SYSTEM_PATH,
                "HOME": str(scratch / "home"),
                "TMPDIR": str(scratch / "tmp"),
                "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
                **allowance.env,
            }
            if self.kind == "bubblewrap":
                argv = _in_bubblewrap(argv, allowance, [str(scratch)])
            return self._processes.run(
                argv,
                env=env,
                cwd=scratch / "work",
                stdin=stdin,
                timeout=allowance.timeout,
                reports=reports,
                memory=allowance.memory,
                # Under bubblewrap no child can leave the family.
                mark=f"HOME={scratch}/home" if self.kind == "process" else None,
            )


@contextmanager
def _scratch(allowance: Allowance) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()

        def place(folder: str, path: str) -> Path:
            (scratch / folder / path).parent.mkdir(parents=True, exist_ok=True)
            return scratch / folder / path

        for folder in ("home", "work", "tmp"):
            (scratch / folder).mkdir()
        for path, original in allowance.home_files.items():
            shutil.copyfile(original, place("home", path))
        for path, original in allowance.work_copies.items():
            if original.is_dir():
                place("work", path).mkdir(exist_ok=True)
            else:
                shutil.copyfile(original, place("work", path))
                place("work", path).chmod(0o755 if original.stat().st_mode & 0o100 else 0o644)
        for path, text in allowance.work_files.items():
            place("work", path).write_bytes(encode_script(text))
            place("work", path).chmod(0o755)
        yield scratch


def _in_bubblewrap(command: list[str], allowance: Allowance, scratch: list[str]) -> list[str]:
    argv = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
    argv += ["--cap-drop", "ALL"]
    if allowance.network:
        argv.append("--share-net")
    argv += mounts(
        allowance.readable, [*allowance.writable, *scratch], [command[0], *allowance.links]
    )
    return [*argv, "--proc", "/proc", "--dev", "/dev", "--", *command]
