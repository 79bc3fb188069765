"""uv's and pip's variables and files, found where those tools look for them."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct, ValidationError, convert

from ledger.model.errors import Unavailable
from ledger.model.values import Json
from ledger.system.text import NotText, decode

_UV_VARIABLES = {
    "UV_INDEX_URL": "index-url",
    "UV_DEFAULT_INDEX": "index-url",
    "UV_INDEX": "index",
    "UV_EXTRA_INDEX_URL": "extra-index-url",
    "UV_FIND_LINKS": "find-links",
    "UV_NO_INDEX": "no-index",
    "UV_INDEX_STRATEGY": "index-strategy",
    "UV_KEYRING_PROVIDER": "keyring-provider",
    "UV_INSECURE_HOST": "allow-insecure-host",
    "UV_NATIVE_TLS": "native-tls",
    "UV_SYSTEM_CERTS": "system-certs",
}


class IndexTable(Struct, frozen=True):
    """One of uv's [[index]] tables."""

    url: str
    name: str = ""
    default: bool = False
    explicit: bool = False
    format: str = ""
    authenticate: str = ""


@dataclass(frozen=True)
class Layer:
    """Settings from one place, by their names in a file. Relative paths start at `folder`."""

    origin: str
    values: Mapping[str, object] = field(repr=False)
    folder: Path = Path()
    indexes: Sequence[IndexTable] = field(default=(), repr=False)
    # Those that `tool.uv.sources` ties to one index.
    tied_packages: Sequence[str] = ()

    def text(self, key: str) -> str:
        return str(self.values.get(key, "")).strip()

    def words(self, key: str) -> list[str]:
        value = self.values.get(key, "")
        return list(map(str, value)) if isinstance(value, list) else str(value).split()


def is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on", "y", "t")


def first_with(key: str, layers: list[Layer]) -> Layer:
    return next((layer for layer in layers if layer.text(key)), Layer("", {}))


def setting(key: str, layers: list[Layer]) -> str:
    return first_with(key, layers).text(key)


def uv_variables() -> Layer:
    values = {key: os.environ[name] for name, key in _UV_VARIABLES.items() if os.environ.get(name)}
    indexes = [IndexTable(word) for word in values.pop("index", "").split()]
    values["find-links"] = values.get("find-links", "").replace(",", " ")
    return Layer("uv's variables", values, indexes=indexes)


def pip_variables() -> Layer:
    named = (name for name in os.environ if name.startswith("PIP_"))
    return Layer("pip's variables", {_pip_key(name[4:]): os.environ[name] for name in named})


def uv_files(root: Path) -> Iterator[Layer]:
    """The strongest first."""
    if named := os.environ.get("UV_CONFIG_FILE"):
        yield from _uv_layers(Path(named).expanduser())
        return
    if is_on(os.environ.get("UV_NO_CONFIG", "")):
        return
    folders = [root.absolute(), *root.absolute().parents]
    nearby = (folder / name for folder in folders for name in ("uv.toml", "pyproject.toml"))
    yield from next(filter(None, map(_uv_layers, filter(os.path.isfile, nearby))), [])
    system = [folder / "uv/uv.toml" for folder in _system_folders()]
    for choices in ([_user_folder() / "uv/uv.toml"], system):
        if path := next(filter(os.path.isfile, choices), None):
            yield from _uv_layers(path)


def pip_files() -> Iterator[Layer]:
    """The strongest first: any file's [install] comes before any file's [global]."""
    named = os.path.expanduser(os.environ.get("PIP_CONFIG_FILE", ""))
    if named == os.devnull:
        return
    prefixes = [os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX"), sys.prefix]
    paths = [Path(named), *(Path(prefix, "pip.conf") for prefix in prefixes if prefix)]
    if not os.path.isfile(named):
        paths += [Path.home() / "Library/Application Support/pip/pip.conf"]
        paths += [_user_folder() / "pip/pip.conf", Path.home() / ".pip/pip.conf"]
    paths += [Path("/etc/pip.conf"), Path("/Library/Application Support/pip/pip.conf")]
    paths += [folder / "pip/pip.conf" for folder in _system_folders()[:-1]]
    files = {path: _pip_sections(path) for path in paths if os.path.isfile(path)}
    for section in ("install", "global"):
        for path, sections in files.items():
            yield Layer(str(path), sections.get(section, {}))


def _uv_layers(path: Path) -> list[Layer]:
    text = _read(path)
    is_project = path.name == "pyproject.toml"
    if is_project and "uv" not in text:
        return []
    import tomllib

    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Unavailable(f"{path} may name an index, but is not valid TOML: {error}") from None
    if is_project and (table := table.get("tool", {}).get("uv")) is None:
        return []
    return [_uv_layer(path, values) for values in (table.get("pip", {}), table)]


def _uv_layer(path: Path, table: Json) -> Layer:
    try:
        indexes = convert(table.get("index", []), list[IndexTable])
    except ValidationError:
        raise Unavailable(f"{path}: write each index as an [[index]] table with a `url`") from None
    tied = [
        name
        for name, ties in table.get("sources", {}).items()
        if any("index" in tie for tie in (ties if isinstance(ties, list) else [ties]))
    ]
    return Layer(str(path), table, path.parent, indexes, tied)


def _pip_sections(path: Path) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.RawConfigParser()
    try:
        parser.read_string(_read(path))
    except configparser.Error as error:
        # The error's own words quote the line, which may hold a password.
        raise Unavailable(
            f"{path} may name an index, but cannot be parsed ({type(error).__name__}); "
            "`pip config list` shows the line"
        ) from None
    return {name: {_pip_key(k): v for k, v in parser.items(name)} for name in parser.sections()}


def _read(path: Path) -> str:
    try:
        # uv and pip read nothing else here.
        return decode(path.read_bytes(), "utf-8")
    except NotText as error:
        raise Unavailable(f"{path} may name an index, but {error}") from None
    except OSError as error:
        raise Unavailable(f"{path} may name an index, but: {error.strerror}") from None


def _pip_key(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _user_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _system_folders() -> list[Path]:
    listed = os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg"
    return [*map(Path, listed.split(os.pathsep)), Path("/etc")]
