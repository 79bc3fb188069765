"""Where vendor code runs: bubblewrap if it works here, else a plain process with guards."""

import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ledger.model.errors import Unavailable
from ledger.model.values import Record, compact
from ledger.subjects.processes import Ending, Processes

WORKER = Path(__file__).resolve().parent.parent / "worker"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SCRATCH_PREFIX = "ledger-probe-"

_SYSTEM = [
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/os-release", "/etc/fonts"),
    *("/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf", "/etc/resolv.conf"),
    *("/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/ssl/certs", "/etc/pki/ca-trust"),
    *("/etc/ssl/openssl.cnf", "/etc/pki/tls/certs"),
]


@dataclass(frozen=True)
class Allowance:
    """All that a sandboxed process gets."""

    timeout: float
    readable: Sequence[str] = ()
    writable: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    home_files: Mapping[str, Path] = field(default_factory=dict)
    work_files: Mapping[str, str] = field(default_factory=dict)


class Sandbox:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._turn: AbstractContextManager[object] = nullcontext()

    def limit(self, at_once: int) -> None:
        """Any more wait for their turn, which does not count against their time limit."""
        self._turn = threading.Semaphore(at_once)

    @cached_property
    def kind(self) -> str:
        wanted = os.environ.get("LEDGER_SANDBOX", "").lower()
        if wanted not in ("", "bubblewrap", "process"):
            raise Unavailable("LEDGER_SANDBOX must be `bubblewrap` or `process`")
        # Some systems install bubblewrap and then refuse it namespaces, so it is tried first.
        if wanted != "process" and shutil.which("bwrap"):
            trial = [*_bubblewrap(Allowance(10), []), "true"]
            if self._processes.run(trial, env={"PATH": SYSTEM_PATH}, timeout=10).code == 0:
                return "bubblewrap"
        if wanted == "bubblewrap":
            raise Unavailable("LEDGER_SANDBOX asks for bubblewrap, which does not work here")
        return "process"

    def work(
        self, python: str, request: Record, allowance: Allowance, worker: Path = WORKER
    ) -> Ending:
        """Has the worker, or a compiled copy of it, serve one request in that interpreter."""
        allowance = replace(allowance, readable=[*allowance.readable, str(worker)])
        argv = [python, str(worker / "launch.py")]
        return self.run(argv, allowance, stdin=compact(request), reports=True)

    def run(
        self, argv: list[str], allowance: Allowance, *, stdin: str = "", reports: bool = False
    ) -> Ending:
        with self._turn, _scratch(allowance) as scratch:
            env = {
                "PATH": SYSTEM_PATH,
                "HOME": str(scratch / "home"),
                "TMPDIR": str(scratch / "tmp"),
                "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
                "PYTHONDONTWRITEBYTECODE": "1",
                "PYTHONHASHSEED": "0",
                "PYTHONNOUSERSITE": "1",
                **allowance.env,
            }
            if self.kind == "bubblewrap":
                argv = [*_bubblewrap(allowance, [str(scratch)]), *argv]
            elif reports:
                env |= _guards(env, allowance.network)
            try:
                return self._processes.run(
                    argv,
                    env=env,
                    cwd=scratch / "work",
                    stdin=stdin,
                    timeout=allowance.timeout,
                    reports=reports,
                )
            finally:
                if self.kind == "process":
                    _kill_strays(scratch)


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
        for path, text in allowance.work_files.items():
            place("work", path).write_text(text, encoding="utf-8")
            place("work", path).chmod(0o755)
        yield scratch


def _bubblewrap(allowance: Allowance, scratch: Iterable[str]) -> list[str]:
    argv = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
    argv += ["--cap-drop", "ALL", *(["--share-net"] if allowance.network else [])]
    if "/" in allowance.readable:
        argv += ["--ro-bind", "/", "/"]
    else:
        argv += ["--tmpfs", "/tmp"]
        for path in dict.fromkeys([*_SYSTEM, *allowance.readable]):
            argv += ["--ro-bind-try", path, path]
    for path in [*allowance.writable, *scratch]:
        argv += ["--bind", path, path]
    return [*argv, "--proc", "/proc", "--dev", "/dev", "--"]


def _guards(env: Mapping[str, str], network: bool) -> dict[str, str]:
    search_path = filter(None, [str(WORKER / "guard"), env.get("PYTHONPATH")])
    return {
        "PYTHONPATH": os.pathsep.join(search_path),
        "LEDGER_WORKER": "1",
        "LEDGER_NETWORK": "1" if network else "",
    }


def _kill_strays(scratch: Path) -> None:
    """Children that left the process group still carry the probe's HOME."""
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if os.fsencode(f"HOME={scratch}/home\0") in environment.read_bytes():
                os.kill(int(environment.parent.name), signal.SIGKILL)
