"""The user's Node and npm, run with their registries and logins, and never a script."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from ledger.ecosystems.npm import INSTALLER_FOLDER
from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.values import digest, tail
from ledger.system.files import lock_of, locked
from ledger.system.network.settings import NetworkSettings, Server, split_login
from ledger.system.resources import Resources

OLDEST = 18
REMEDY = f"install Node.js {OLDEST} or newer with npm, and put both on PATH"
_PREFIX = "npm_config_"
_SECRET_KEYS = ("_authtoken", "_auth", "_password")
TIME_LIMIT = 900
# Whatever the user has set, these hold: they decide what is installed, and what runs.
# A list cannot be emptied, so "." names no package.
_OPTIONS = (
    *("--ignore-scripts", "--git=false", "--global=false", "--dry-run=false", "--save"),
    *("--package-lock", "--lockfile-version=3", "--omit-lockfile-registry-resolved"),
    *("--include=optional", "--include=peer", "--legacy-peer-deps=false", "--bin-links"),
    *("--install-strategy=hoisted", "--engine-strict=false", "--force=false"),
    *("--min-release-age-exclude=.", "--tag=latest", "--prefer-offline=false"),
    *("--os=null", "--cpu=null", "--libc=null", "--prefer-dedupe=false", "--location=project"),
    *("--package-lock-only=false", "--strict-peer-deps=false"),
    *("--no-audit", "--no-fund", "--no-update-notifier", "--no-color", "--no-progress"),
    *("--loglevel=error", "--logs-max=0", "--workspaces=false"),
)
# Part of a cache key, so that what npm made under other options is not used again.
OPTIONS_DIGEST = digest(_OPTIONS)
# npm builds a dependency from git by its scripts, whatever `--ignore-scripts` says.
_NO_GIT = {"npm_config_allow_git": "none"}
# npm's own pauses between tries add up to over a minute.
_PATIENCE = {
    "npm_config_fetch_retry_mintimeout": "500",
    "npm_config_fetch_retry_maxtimeout": "2000",
}
_UNREACHABLE = (
    *("EAI_AGAIN", "ENOTFOUND", "ECONNREFUSED", "ENETUNREACH", "EHOSTUNREACH", "ETIMEDOUT"),
    *("ERR_SOCKET_TIMEOUT", "ECONNECTIONTIMEOUT", "EIDLETIMEOUT", "FETCH_ERROR"),
)
_ERROR_LINE = re.compile(r"(?m)^npm (?:error|ERR!) (.*)")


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


def _find_node(resources: Resources) -> Node:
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


def network_settings(root: Path) -> NetworkSettings:
    servers = []
    for key, value in _settings(root):
        if key.endswith(_SECRET_KEYS):
            servers.append(Server(login=("", value)))
        elif key.rpartition(":")[2] == "registry":
            servers.append(split_login(value.rstrip("/")))
        elif key.endswith("proxy"):
            servers.append(Server(login=split_login(value).login))
    return NetworkSettings(
        certificate_remedy="set `cafile` in .npmrc",
        login_remedy="run `npm login`",
        slowness_remedy="try again later",
        patience=30,
        servers=tuple(servers),
    )


def registries(root: Path) -> list[tuple[str, str]]:
    """What tells one source of packages from another."""
    return [(key, value) for key, value in _settings(root) if key.endswith("registry")]


def _no_cutoff(root: Path) -> str:
    """The option that admits releases of any age. npm 11.11 refuses to have both kinds set."""
    keys = {key.replace("_", "-") for key, _ in _settings(root)}
    is_by_age = "min-release-age" in keys and "before" not in keys
    return "--min-release-age=0" if is_by_age else "--before=null"


def _settings(root: Path) -> Iterator[tuple[str, str]]:
    """Those that are overridden too."""
    variables = {
        name.lower().removeprefix(_PREFIX): value
        for name, value in sorted(os.environ.items())
        if name.lower().startswith(_PREFIX)
    }
    yield from variables.items()
    files = [root / ".npmrc", Path(variables.get("userconfig", "~/.npmrc")).expanduser()]
    if "globalconfig" in variables:
        files.append(Path(variables["globalconfig"]))
    elif "prefix" in variables:
        files.append(Path(variables["prefix"], "etc", "npmrc"))
    elif node := shutil.which("node"):
        files += [Path(node).resolve().parent.parent / "etc" / "npmrc", Path("/etc/npmrc")]
    for file in files:
        with suppress(OSError):
            yield from _read(file.read_text("utf-8-sig", "replace"))


def _read(text: str) -> Iterator[tuple[str, str]]:
    text = re.sub(r"\$\{(\w+)\??\}", lambda name: os.environ.get(name[1], ""), text)
    for key, value in re.findall(r"(?m)^[ \t]*([^\s;#=]+)[ \t]*=[ \t]*[\"']?([^\s\"';#]+)", text):
        yield key.lower(), value


class Npm:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    @property
    def node(self) -> Node:
        return self._resources.once("node", lambda: _find_node(self._resources))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="ledger-npm-") as folder:
            # Without one, npm would look for a project in the folders above.
            Path(folder, "package.json").write_text("{}")
            yield Path(folder)

    def run(self, what: str, folder: Path, *arguments: str) -> str:
        """What it prints. `what` names the step in an error, as in "installing uuid 9.0.0"."""
        resources, node = self._resources, self.node
        cache = resources.cache / INSTALLER_FOLDER
        argv = [find_program("npm"), *_OPTIONS, _no_cutoff(resources.root), f"--cache={cache}"]
        if resources.offline:
            argv.append("--offline")
        named = {name.lower() for name in os.environ}
        env = {k: v for k, v in _PATIENCE.items() if k not in named} | dict(os.environ) | _NO_GIT
        env["PATH"] = f"{node.program.parent}{os.pathsep}{env.get('PATH', '')}"
        with (
            locked(lock_of(cache), shared=True),
            self._workspace_settings(folder),
            tempfile.NamedTemporaryFile() as printed,
        ):
            # Only the end of a process's output is kept, and a listing is long.
            redirected = ["/bin/sh", "-c", 'exec "$@" > "$0"', printed.name, *argv, *arguments]
            ending = resources.processes.run(redirected, env=env, cwd=folder, timeout=TIME_LIMIT)
            if ending.cut_short:
                raise Unavailable(f"{what} {ending.cut_short}")
            if ending.code:
                raise _failure(what, ending.output)
            return printed.read().decode(errors="replace")

    @contextmanager
    def _workspace_settings(self, folder: Path) -> Iterator[None]:
        link = folder / ".npmrc"
        link.symlink_to(self._resources.root.resolve() / ".npmrc")
        try:
            yield
        finally:
            link.unlink(missing_ok=True)


def _failure(what: str, output: str) -> CannotCheck:
    """Tells "not available now" from "wrong"."""
    lines = _ERROR_LINE.findall(output)
    code = next((line.removeprefix("code ") for line in lines if line.startswith("code ")), "")
    if code == "ENOTCACHED":
        return Unavailable(f"{what} needs the registry, and the run is offline")
    if code in _UNREACHABLE:
        return Unavailable(f"{what} failed: the registry cannot be reached")
    if code in ("E401", "E403", "E407", "E429", "ENEEDAUTH"):
        return Unavailable(f"{what} was refused ({code}); check your login with `npm whoami`")
    if "CERT" in code or code == "UNABLE_TO_VERIFY_LEAF_SIGNATURE":
        remedy = "set `cafile` in .npmrc"
        return Unavailable(f"{what} failed: the registry's certificate is not trusted; {remedy}")
    if code == "EBADPLATFORM":
        return Unavailable(f"{what} failed: it is not made for this platform")
    if code == "EINTEGRITY":
        return Broken(f"{what} failed: a tarball does not match its integrity hash")
    if code == "ECONNRESET":
        return Broken(f"{what} failed: the reply was cut off")
    if code == "EALLOWGIT":
        return Broken(f"{what} failed: it depends on a git repository, whose scripts would run")
    if re.fullmatch(r"E\d{3}", code):
        missing = re.search(r"'(\S+@[^']*)' (?:could not be found|is not in)", output)
        about = f" for {missing[1]}" if missing else ""
        return Broken(f"{what} failed with HTTP {code[1:]}{about}")
    said = [line for line in lines if not line.startswith(("code ", "Log files", "You can rerun"))]
    return Broken(f"{what} failed: {tail(' '.join(said[:3]) or output, 400)}")
