"""uv: finding Pythons, resolving requirements, and installing exactly what was resolved."""

import copy
import json
import os
import platform
import re
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec import Struct

from ledger.ecosystems.python.index.settings import IndexSettings
from ledger.ecosystems.python.index.uv_settings import uv_program
from ledger.ecosystems.python.launching import for_python
from ledger.model.errors import Broken, CannotCheck, NoWheel, Unavailable
from ledger.model.values import clip, digest, fold, tail
from ledger.system.files import write_atomically
from ledger.system.network.connections import Connections
from ledger.system.network.proxy_relay import without_proxy_logins
from ledger.system.network.settings import NetworkSettings
from ledger.system.resources import Resources
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending, Processes

TIMEOUT = 1800
# Settings that say how to reach an index. Tokens are not among them, so no build sees one.
_PASSED_ON = r"(?i:(https?|all|no)_proxy)|UV_(HTTP_\w+|LINK_MODE)"
_NEVER = "sys_platform == 'never'"


class SourceOnly(NoWheel):
    # The name of the package that has no wheel, if uv gives it.
    package = ""


class Unsatisfiable(Broken):
    """The requirements conflict on this Python; another may do."""

    # All of uv's words, of which the message has only the start.
    explanation = ""


class InstallFailed(Broken):
    """For no known reason, so perhaps for damage in uv's cache."""


class Python(Struct, frozen=True, array_like=True):
    path: str
    version: str

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)[:3]))

    @property
    def prefix(self) -> str:
        return str(Path(self.path).parent.parent)


class Steering(Struct, frozen=True):
    """What guides a resolution, besides its requirements."""

    # Pins that are kept where they can be, even if they are yanked.
    preferred: Sequence[str] = ()
    constraints: Sequence[str] = ()
    # The names of packages to leave out, whatever needs them.
    omitted: Sequence[str] = ()


UNSTEERED = Steering()


def own_python() -> Python:
    path = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    return Python(path, platform.python_version())


class Uv:
    def __init__(
        self, settings: IndexSettings, connections: Connections, resources: Resources
    ) -> None:
        self._cache = Path(os.environ.get("UV_CACHE_DIR") or resources.cache / "uv").resolve()
        self._settings, self._network, self._connections = settings, settings.network, connections
        self.online = not resources.offline
        self._processes, self._sandbox = resources.processes, resources.sandbox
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
            redirected = ["/bin/sh", "-c", '"$@" > "$0"', listing.name, uv_program(), *argv]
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
        self,
        requirements: Sequence[str],
        python: Python,
        options: Sequence[str],
        build: bool,
        steering: Steering = UNSTEERED,
    ) -> list[str]:
        self._cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._cache) as folder:
            pins = Path(folder, "pins.txt")
            # uv prefers what its output file already has.
            pins.write_text("\n".join(steering.preferred))
            argv = ["pip", "compile", "-", "--python", python.path, "--output-file", str(pins)]
            argv += ["--no-header", "--no-annotate", *options]
            # No release fits these, so uv does not even download a namesake.
            refused = [f"{name}<0.dev0" for name in self._refused(requirements)]
            constraints = Path(folder, "constraints.txt")
            constraints.write_text("\n".join([*refused, *steering.constraints]))
            argv += ["--constraints", constraints.as_uri()]
            if steering.omitted:
                overrides = Path(folder, "overrides.txt")
                overrides.write_text("".join(f"{name}; {_NEVER}\n" for name in steering.omitted))
                argv += ["--overrides", overrides.as_uri()]
            try:
                self._with_requirements(argv, requirements, python, build, [folder])
            except Unsatisfiable as error:
                for name in re.findall(r"([\w.-]+)<0\.dev0", error.explanation):
                    self._settings.insist(name)
                raise
            return pins.read_text().splitlines()

    def _refused(self, requirements: Sequence[str]) -> list[str]:
        """A project's wheel may bring them from their own address. Its pins are checked later."""
        has_project = any(" @ " in requirement for requirement in requirements)
        return [] if has_project else list(self._settings.refused_packages)

    @contextmanager
    def without_cache(self) -> Iterator[Self]:
        """The same uv with an empty cache, which is deleted afterwards."""
        self._cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._cache, ignore_cleanup_errors=True) as folder:
            afresh = copy.copy(self)
            afresh._cache = Path(folder)
            yield afresh

    def install(self, folder: Path, python: Python, pins: Sequence[str], build: bool) -> None:
        self._run(["venv", "--no-project", "--relocatable", "--python", python.path, str(folder)])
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
        writable: Sequence[str],
    ) -> None:
        # On stdin, the indexes' logins stay out of the process list and out of builds.
        stdin = "\n".join([*self._source_options(), *requirements])
        argv = [*argv, "--index-strategy", self._settings.strategy]
        for host in self._network.insecure_hosts:
            argv += ["--allow-insecure-host", host]
        if config := self._config_file:
            argv += ["--config-file", config]
        if not build:
            self._run([*argv, "--only-binary", ":all:"], stdin)
            return
        readable = [uv_program(), own_python().prefix, python.prefix, self._connections.authorities]
        if config:
            readable.append(config)
        for source in self._settings.sources:
            if folder := source.folder:
                # A page's links often lead to a folder beside it.
                readable.append(str(folder if source.flat and folder.is_dir() else folder.parent))
        # Other environments link to the files in uv's cache, so a build must not reach it.
        with (
            self.without_cache() as apart,
            without_proxy_logins(self._env(), self._connections.authorities) as env,
        ):
            allowance = Allowance(
                TIMEOUT,
                readable=readable,
                writable=[str(apart._cache), *writable],
                env=env,
                network=True,
            )
            ending = self._sandbox.run(apart._argv(argv), for_python(allowance), stdin=stdin)
        self._check(ending)

    @cached_property
    def _config_file(self) -> str | None:
        """For `ignore-error-codes`, which has no option. `explicit` leaves the order to stdin."""
        text = "".join(
            f"[[index]]\nname = '{number}'\nurl = {json.dumps(source.address)}\nexplicit = true\n"
            f"ignore-error-codes = {list(source.ignored_codes)}\n"
            for number, source in enumerate(self._settings.sources)
            if source.ignored_codes
        )
        if not text:
            return None
        path = self._cache / f"{digest(text)}.toml"
        write_atomically(path, text.encode())
        return str(path)

    def _source_options(self) -> Iterator[str]:
        sources = self._settings.sources
        if all(source.flat for source in sources):
            yield "--no-index"
        last_index = next((source for source in reversed(sources) if not source.flat), None)
        for source in sources:
            if source.flat:
                yield f"--find-links {source.address_with_login}"
            elif source != last_index:
                yield f"--extra-index-url {source.address_with_login}"
            elif source.address:
                yield f"--index-url {source.address_with_login}"

    def _run(self, argv: list[str], stdin: str = "") -> None:
        # .netrc may have a login for another host that an index's links lead to.
        env = self._env() | {k: v for k, v in os.environ.items() if k in ("HOME", "PATH", "TMPDIR")}
        if netrc := os.environ.get("NETRC"):
            env["NETRC"] = os.path.abspath(netrc)
        if self._network.client_certificate:
            env["SSL_CLIENT_CERT"] = self._network.client_certificate
        ending = self._processes.run(
            self._argv(argv), env=env, cwd=Path("/"), stdin=stdin, timeout=TIMEOUT
        )
        self._check(ending)

    def _check(self, ending: Ending) -> None:
        if ending.cut_short or ending.code:
            raise _failure(ending, self._network)

    def _argv(self, argv: list[str]) -> list[str]:
        options = ["--quiet", "--no-config", "--no-python-downloads", "--color", "never"]
        options += ["--cache-dir", str(self._cache)]
        if not self.online:
            options.append("--offline")
        return [uv_program(), *argv, *options]

    def _env(self) -> dict[str, str]:
        # A signed link that is broken over lines would escape scrubbing.
        env = {
            "UV_NO_WRAP": "1",
            "UV_HTTP_RETRIES": "1",
            "SSL_CERT_FILE": self._connections.authorities,
        }
        env |= {name: value for name, value in os.environ.items() if re.fullmatch(_PASSED_ON, name)}
        if env.get("UV_LINK_MODE") == "symlink":
            # The sandbox does not show uv's cache, where such links lead.
            del env["UV_LINK_MODE"]
        if self._network.proxy:
            env |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), self._network.proxy)
        return env


def _failure(ending: Ending, network: NetworkSettings) -> CannotCheck:
    if ending.cut_short:
        # uv's own timeout starts again at every byte, so a very slow index ends here.
        return Unavailable(f"the install {ending.cut_short}")
    # uv exits with the same code whatever went wrong; only its words tell.
    output = fold(ending.output)
    cause = clip(re.sub(r"^.*?(cause|error): (?!No solution)| hint: .*", "", output), 400)
    if why := re.search(r"invalid peer certificate: (\w+)", output):
        problem = f"the certificate of a package server is not trusted ({why[1]})"
        return Unavailable(f"{problem}; {network.certificate_remedy}")
    if "Failed to build" in output:
        return Broken(f"the build from source failed: {tail(output, 400)}")
    if status := re.search("401 Unauthorized|403 Forbidden|429 Too Many", output):
        return Unavailable(f"an index refused with HTTP {status[0][:3]}; {network.login_remedy}")
    if re.search("timed out|network timeout", output, re.IGNORECASE):
        return Unavailable(f"fetching packages timed out; {network.slowness_remedy}")
    cut_off = "error sending request|network (was|connectivity is) disabled|dns error"
    if re.search(cut_off, output, re.IGNORECASE):
        return Unavailable("the packages are not in the cache, and the index is not available")
    if re.search("no usable wheels|has no wheels|Wheels are required", output):
        lack = SourceOnly(f"no wheel: {cause} Try another `python`, or allow `build: true`.")
        if named := re.search(r"(?:Wheels are required|[Ww]heels.{0,40}?) for `([\w.-]+)`", output):
            lack.package = named[1]
        return lack
    if "No solution" in output:
        conflict = Unsatisfiable(f"the requirements do not resolve: {cause}")
        conflict.explanation = output
        return conflict
    return InstallFailed(f"the install failed: {cause}")


def clean_cache(cache: Path) -> None:
    """Environments keep their own links to what they need. uv waits for its other users."""
    argv = [uv_program(), "cache", "clean", "--no-config", "--cache-dir", str(cache / "uv")]
    Processes().run(argv, env={"UV_LOCK_TIMEOUT": "5"}, timeout=TIMEOUT)
