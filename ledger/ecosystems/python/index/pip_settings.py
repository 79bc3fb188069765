"""pip's variables and files. They are read here, since pip itself may not be installed."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ledger.ecosystems.python.index.sources import (
    Installer,
    Rule,
    Source,
    config_folders,
    is_on,
    local_path,
    read_settings_file,
    source_at,
)
from ledger.model.errors import Unavailable

_ORIGIN = "pip's settings"


def pip_settings() -> Installer:
    values = _values()
    links = _existing(values.get("find-links", ""))
    sources = [replace(source, rule=Rule.ADDS, flat=True) for source in links]
    if not is_on(values.get("no-index", "")):
        sources += _existing(values.get("extra-index-url", ""))
        default = values.get("index-url")
        sources.append(source_at(default, _ORIGIN) if default else Source())
    wants_keyring = values.get("keyring-provider") in ("import", "subprocess")
    return Installer(
        sources=tuple(sources),
        keyring_origin=_ORIGIN if wants_keyring else "",
        authority=values.get("cert", ""),
        client_certificate=values.get("client-cert", ""),
        insecure_hosts=tuple(values.get("trusted-host", "").split()),
        proxy=values.get("proxy", ""),
    )


def _existing(addresses: str) -> Iterator[Source]:
    """pip passes over a folder that is not there, so machines come with such settings."""
    for address in addresses.split():
        path = local_path(address)
        if not path or path.exists():
            yield source_at(address, _ORIGIN)


def _values() -> dict[str, str]:
    """Variables outrank any file's [install], which outranks any file's [global]."""
    files = [_sections(path) for path in reversed(_files()) if os.path.isfile(path)]
    layers = [file.get(section, {}) for section in ("global", "install") for file in files]
    layers.append({name[4:]: os.environ[name] for name in os.environ if name.startswith("PIP_")})
    return {
        name.lower().replace("_", "-").removeprefix("--"): value.strip()
        for layer in layers
        for name, value in layer.items()
        if value.strip()
    }


def _files() -> list[Path]:
    """The strongest first."""
    named = os.path.expanduser(os.environ.get("PIP_CONFIG_FILE", ""))
    if named == os.devnull:
        return []
    user, *system = config_folders()
    prefixes = [os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX"), sys.prefix]
    paths = [Path(named), *(Path(prefix, "pip.conf") for prefix in prefixes if prefix)]
    if not os.path.isfile(named):
        paths += [Path.home() / "Library/Application Support/pip/pip.conf"]
        paths += [user / "pip/pip.conf", Path.home() / ".pip/pip.conf"]
    paths += [Path("/etc/pip.conf"), Path("/Library/Application Support/pip/pip.conf")]
    return paths + [folder / "pip/pip.conf" for folder in system]


def _sections(path: Path) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.RawConfigParser()
    try:
        parser.read_string(read_settings_file(path))
    except configparser.Error as error:
        # The error's own words quote the line, which may hold a password.
        raise Unavailable(
            f"{path} may name an index, but cannot be parsed ({type(error).__name__}); "
            "`pip config list` shows the line"
        ) from None
    return {name: dict(parser.items(name)) for name in parser.sections()}
