"""Where vendor code runs: in the first sandbox that proves, in a trial, that it holds."""

import os
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from shutil import copyfile

from msgspec.structs import replace

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.system.concurrency import Once
from ledger.system.sandbox import bubblewrap, landlock, seatbelt
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending, Processes
from ledger.system.text import encode_script

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SCRATCH_PREFIX = "ledger-probe-"
UNCONFINED = "process"

# Best first. Each gives the command line that runs a command within an allowance.
SANDBOXES: dict[str, Callable[[list[str], Allowance], list[str]]] = {
    "bubblewrap": bubblewrap.confined,
    "landlock": landlock.confined,
    "sandbox-exec": seatbelt.confined,
}
_REMEDY = (
    "Install bubblewrap and allow it user namespaces, or use Linux 5.13 or newer with Landlock on. "
    "To run vendor code unconfined, with all your rights, set LEDGER_SANDBOX=process."
)
_TRIAL = """
import _socket, sys
secret, new, port = sys.argv[1:]
for attempt in (
    lambda: open(secret).read(),
    lambda: open(new, "w"),
    lambda: _socket.socket().connect(("127.0.0.1", int(port))),
):
    try:
        attempt()
        print("allowed")
    except OSError:
        print("refused")
"""


class Sandbox:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._turn: AbstractContextManager[object] = nullcontext()
        self._once = Once()
        # Told once, with the remedy, if vendor code was to run and no sandbox works.
        self.warn: Callable[[str], None] = lambda _: None
        self.was_missed = False

    def limit(self, at_once: int) -> None:
        """Any more wait for their turn, which does not count against their time limit."""
        self._turn = threading.Semaphore(at_once)

    def try_ahead(self) -> None:
        """Runs the trials in the background, so that the first probe need not wait for them."""

        def learn() -> None:
            with suppress(CannotCheck):
                self._once("kind", self._choose)

        threading.Thread(target=learn, daemon=True).start()

    @property
    def kind(self) -> str:
        """The name of the sandbox in use. Raises Unavailable if none works."""
        if kind := self._once("kind", self._choose):
            return kind
        self.was_missed = True
        self._once("warning", lambda: self.warn(_why_none_works()))
        raise Unavailable("it would run vendor code, and no sandbox works here")

    def require(self) -> None:
        _ = self.kind

    def run(
        self, argv: list[str], allowance: Allowance, *, stdin: str = "", reports: bool = False
    ) -> Ending:
        with self._turn:
            return self._run_in(self.kind, argv, allowance, stdin, reports)

    def _choose(self) -> str | None:
        if _wanted() == UNCONFINED:
            return UNCONFINED
        candidates = [kind for kind in SANDBOXES if _wanted() in ("", kind)]
        return next(filter(self._passes_trial, candidates), None)

    def _passes_trial(self, kind: str) -> bool:
        """Systems install a sandbox and then refuse it what it needs, or let it do nothing."""
        python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
        allowance = Allowance(30, readable=[sys.base_prefix, python])
        with tempfile.TemporaryDirectory() as outside, socket.socket() as listener:
            Path(outside, "secret").touch()
            # Without a loopback, there is nothing to connect to.
            with suppress(OSError):
                listener.bind(("127.0.0.1", 0))
                listener.listen()
            targets = [f"{outside}/secret", f"{outside}/new", str(listener.getsockname()[1])]
            try:
                ending = self._run_in(kind, [python, "-I", "-S", "-c", _TRIAL, *targets], allowance)
            except Broken:
                return False
        return ending.output.split()[-3:] == ["refused"] * 3

    def _run_in(
        self,
        kind: str,
        argv: list[str],
        allowance: Allowance,
        stdin: str = "",
        reports: bool = False,
    ) -> Ending:
        with _scratch(allowance) as scratch:
            env = {
                "PATH": SYSTEM_PATH,
                "HOME": str(scratch / "home"),
                "TMPDIR": str(scratch / "tmp"),
                "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
                **allowance.env,
            }
            if kind != UNCONFINED:
                writable = [*allowance.writable, str(scratch)]
                argv = SANDBOXES[kind](argv, replace(allowance, writable=writable))
            ending = self._processes.run(
                argv,
                env=env,
                cwd=scratch / "work",
                stdin=stdin,
                timeout=allowance.timeout,
                reports=reports,
                memory=allowance.memory,
                # Under these two no child can leave the family.
                mark=None if kind in ("bubblewrap", "landlock") else f"HOME={scratch}/home",
            )
            ending.refused = landlock.refusal_noted_in(scratch)
            return ending


def _wanted() -> str:
    return os.environ.get("LEDGER_SANDBOX", "").lower()


def _why_none_works() -> str:
    if not _wanted():
        return f"No sandbox works here, so no vendor code was run. {_REMEDY}"
    if _wanted() in SANDBOXES:
        return f"LEDGER_SANDBOX asks for {_wanted()}, which does not work here. {_REMEDY}"
    return f"LEDGER_SANDBOX must be unset, or one of {', '.join(SANDBOXES)} and {UNCONFINED}."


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
            copyfile(original, place("home", path))
        for path, original in allowance.work_copies.items():
            if original.is_dir():
                place("work", path).mkdir(exist_ok=True)
            else:
                copyfile(original, place("work", path))
                place("work", path).chmod(0o755 if original.stat().st_mode & 0o100 else 0o644)
        for path, text in allowance.work_files.items():
            place("work", path).write_bytes(encode_script(text))
            place("work", path).chmod(0o755)
        yield scratch
