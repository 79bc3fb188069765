"""The registries and logins in npm's settings. npm uses them; we read them to keep them secret."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ledger.system.network.settings import NetworkSettings, Server, split_login

_PREFIX = "npm_config_"
_SECRET_KEYS = ("_authtoken", "_auth", "_password")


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


def no_cutoff(root: Path) -> str:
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
