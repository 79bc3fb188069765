"""uv: finding Pythons, resolving requirements, and installing exactly what was resolved."""

import json
import os
import platform
import re
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ledger.model.errors import Broken, CannotCheck, NoWheel, Unavailable
from ledger.model.values import clip, fold
from ledger.subjects.downloads import local_path
from ledger.subjects.processes import Ending, Processes
from ledger.subjects.sandbox import Allowance, Sandbox

TIMEOUT = 1800
# Settings that say how to reach an index. Tokens are not among them, so no build sees one.
_PASSED_ON = re.compile(
    r"(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|UV_(NATIVE_TLS|SYSTEM_CERTS|HTTP_\w+"
    r"|INSECURE_HOST|INDEX|EXTRA_INDEX_URL|FIND_LINKS|LINK_MODE)"
)
_UNREACHABLE = re.compile(
    r"error sending request|network (was|connectivity is) disabled|dns error|timed out"
    r"|401 Unauthorized|403 Forbidden|429 Too Many",
    re.IGNORECASE,
)
_NO_WHEEL = re.compile(r"no usable wheels|has no wheels|Wheels are required")


class Unsatisfiable(Broken):
    """The requirements conflict on this Python; another may do."""


@dataclass(frozen=True)
class Python:
    path: str
    version: str

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)[:3]))

    @property
    def prefix(self) -> str:
        return str(Path(self.path).parent.parent)


def own_python() -> Python:
    path = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    return Python(path, platform.python_version())


def extra_sources() -> list[str]:
    return [
        os.environ.get(name, "") for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS")
    ]


class Uv:
    def __init__(
        self, cache: Path, index: str | None, processes: Processes, sandbox: Sandbox, offline: bool
    ) -> None:
        self._cache = Path(os.environ.get("UV_CACHE_DIR") or cache / "uv").resolve()
        self._index, self.online = index, not offline
        self._processes, self._sandbox = processes, sandbox
        # Finding uv reads these, and before Python 3.12 their first reading is not thread-safe.
        sysconfig.get_config_vars()

    @cached_property
    def pythons(self) -> list[Python]:
        """Every installed CPython that the worker can run on, newest first."""
        # pyenv's shims hide all of its versions but one.
        pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
        folders = [*os.get_exec_path(), *map(str, pyenv.glob("versions/*/bin"))]
        path = os.pathsep.join(folder for folder in folders if not folder.endswith("/shims"))
        argv = ["python", "list", "--only-installed", "--output-format", "json", "--no-config"]
        env = {**os.environ, "PATH": path, "UV_CACHE_DIR": str(self._cache)}
        with tempfile.NamedTemporaryFile("r") as listing:
            redirected = ["/bin/sh", "-c", '"$@" > "$0"', listing.name, _program(), *argv]
            self._processes.run(redirected, env=env, timeout=60)
            listed = json.loads(listing.read() or "[]")
        found = {
            Python(os.path.realpath(item["path"]), item["version"])
            for item in listed
            if item["implementation"] == "cpython" and item["variant"] == "default"
        }
        usable = [python for python in found | {own_python()} if python.numbers >= (3, 8)]
        return sorted(usable, key=lambda python: (python.numbers, python.path), reverse=True)

    def resolve(
        self, requirements: Sequence[str], python: Python, options: Sequence[str], build: bool
    ) -> list[str]:
        self._cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._cache) as folder:
            pins = Path(folder, "pins.txt")
            argv = ["pip", "compile", "-", "--python", python.path, "--output-file", str(pins)]
            argv += ["--no-header", "--no-annotate", *options]
            self._with_requirements(argv, requirements, python, build)
            return pins.read_text().splitlines()

    def install(self, folder: Path, python: Python, pins: Sequence[str], build: bool) -> None:
        self._run(["venv", "--no-project", "--python", python.path, str(folder)])
        if pins:
            argv = ["pip", "install", "-r", "-", "--no-deps"]
            argv += ["--python", str(folder / "bin" / "python")]
            self._with_requirements(argv, pins, python, build, [str(folder)])

    def _with_requirements(
        self,
        argv: list[str],
        requirements: Sequence[str],
        python: Python,
        build: bool,
        writable: Sequence[str] = (),
    ) -> None:
        # On stdin, the index's credentials stay out of the process list and out of builds.
        folder = local_path(self._index) if self._index else None
        index = folder.resolve().as_uri() if folder else self._index
        stdin = "\n".join([*([f"--index-url {index}"] if index else []), *requirements])
        if not build:
            self._run([*argv, "--only-binary", ":all:"], stdin)
            return
        certificates = [os.environ.get(name) for name in ("SSL_CERT_FILE", "SSL_CERT_DIR")]
        allowance = Allowance(
            TIMEOUT,
            readable=[
                str(p)
                for p in (
                    _program(),
                    python.prefix,
                    folder and folder.resolve().parent,
                    *certificates,
                )
                if p
            ],
            writable=[str(self._cache), *writable],
            env=self._env(),
            network=True,
        )
        _check(self._sandbox.run(self._argv(argv), allowance, stdin=stdin))

    def _run(self, argv: list[str], stdin: str = "") -> None:
        # HOME is where uv finds .netrc.
        env = self._env() | {k: v for k, v in os.environ.items() if k in ("HOME", "PATH", "TMPDIR")}
        ending = self._processes.run(
            self._argv(argv), env=env, cwd=Path("/"), stdin=stdin, timeout=TIMEOUT
        )
        _check(ending)

    def _argv(self, argv: list[str]) -> list[str]:
        options = ["--quiet", "--no-config", "--no-python-downloads", "--color", "never"]
        options += ["--cache-dir", str(self._cache), *([] if self.online else ["--offline"])]
        return [_program(), *argv, *options]

    def _env(self) -> dict[str, str]:
        passed = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
        return {"UV_HTTP_RETRIES": "1", **passed}


def _program() -> str:
    from uv import find_uv_bin

    return os.path.realpath(find_uv_bin())


def _check(ending: Ending) -> None:
    if ending.cut_short:
        raise Broken(f"the install {ending.cut_short}")
    if ending.code:
        raise _failure(fold(ending.output))


def _failure(output: str) -> CannotCheck:
    """uv exits with the same code whatever went wrong; only its words tell."""
    cause = clip(re.sub(r"^.*?(cause|error): (?!No solution)| hint: .*", "", output), 400)
    if "Failed to build" in output:
        return Broken(f"the build from source failed: …{output[-400:]}")
    if _UNREACHABLE.search(output):
        return Unavailable("the packages are not in the cache, and the index is not available")
    if _NO_WHEEL.search(output):
        return NoWheel(f"no wheel: {cause} Try another `python`, or allow `build: true`.")
    if "No solution" in output:
        return Unsatisfiable(f"the requirements do not resolve: {cause}")
    return Broken(f"the install failed: {cause}")


def clean_cache(cache: Path) -> None:
    """Environments keep their own links to what they need. uv waits for its other users."""
    argv = [_program(), "cache", "clean", "--no-config", "--cache-dir", str(cache / "uv")]
    Processes().run(argv, env={"UV_LOCK_TIMEOUT": "5"}, timeout=TIMEOUT)
