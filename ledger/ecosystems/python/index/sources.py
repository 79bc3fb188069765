"""A source of packages, and what an installer's settings say about all of its sources."""

import os
import re
import sys
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from ledger.model.errors import Unavailable
from ledger.model.values import digest
from ledger.system.files import cache_root, read_record, write_record
from ledger.system.network.settings import Server, WithSecrets, split_login
from ledger.system.text import NotText, decode


class Rule(Enum):
    """What a source's having a package means for the sources after it."""

    HIDES = auto()
    HIDES_UNLESS_COPY = auto()
    # The same, but pip ranks no index above another: between two servers, nothing decides.
    UNRANKED = auto()
    ADDS = auto()


class Source(Server, frozen=True):
    """An index, or when `flat` a page or folder of files. No address means the public index."""

    rule: Rule = Rule.UNRANKED
    flat: bool = False
    # The statuses besides 404 by which it says that it lacks a package.
    ignored_codes: tuple[int, ...] = ()

    @property
    def folder(self) -> Path | None:
        parts = urlsplit(self.address)
        return Path(unquote(parts.path)) if parts.scheme == "file" else None

    @property
    def is_public(self) -> bool:
        if not self.address or self.folder:
            return not self.address
        # Older Pipfiles have the address that it had before.
        addresses = _public_address(), _public_address().replace(".org", ".python.org")
        return any(map(self.is_at, addresses))

    def is_at(self, address: str) -> bool:
        own = self.address or _public_address()
        return own.rstrip("/") == split_login(address).address.rstrip("/")

    @property
    def address_with_login(self) -> str:
        if not self.login:
            return self.address
        login = ":".join(quote(part, safe="") for part in self.login)
        return self.address.replace("://", f"://{login}@", 1)


class Installer(WithSecrets, frozen=True):
    """The settings of uv, or those of pip."""

    # In the order in which they are asked: find-links, extra indexes, the default index.
    sources: tuple[Source, ...] = (Source(),)
    # One of uv's index strategies.
    strategy: str = "first-index"
    # Whose settings ask for a keyring, if any do.
    keyring_origin: str = ""
    authority: str = ""
    trusts_system: bool = False
    client_certificate: str = ""
    insecure_hosts: tuple[str, ...] = ()
    proxy: str = ""

    @property
    def names_a_source(self) -> bool:
        return [source.address for source in self.sources] != [""]


def source_at(address: str, origin: str, start: Path = Path(), name: str = "") -> Source:
    """With its login. A relative path starts at `start`, and `name` is uv's for the index."""
    if path := local_path(address, start):
        if not path.exists():
            raise Unavailable(f"{path}, a source of packages in {origin}, does not exist")
        return Source(path.as_uri())
    server = split_login(address)
    address, login = server.address, server.login
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Unavailable(f"an index in {origin} is neither an HTTP address nor a folder")
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", name).upper()
    user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    if name and (user or password):
        login = user, password
    if not login or not login[1]:
        stored = _netrc_login(parts.hostname)
        if stored and (not login or login[0] == stored[0]):
            login = stored
    return Source(address, login)


def local_path(address: str, start: Path = Path()) -> Path | None:
    if "://" in address.removeprefix("file://"):
        return None
    path = unquote(urlsplit(address).path) if address.startswith("file:") else address
    return (start / os.path.expanduser(path)).resolve()


def read_settings_file(path: Path) -> str:
    try:
        data = path.read_bytes()
        # Guessing an encoding needs a slow import.
        return decode(data, "ascii" if data.isascii() and b"\0" not in data else None)
    except NotText as error:
        raise Unavailable(f"{path} may name an index, but {error}") from None
    except OSError as error:
        raise Unavailable(f"{path} may name an index, but: {error.strerror}") from None


def config_folders() -> list[Path]:
    """The user's, then the system's."""
    user = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    system = os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg"
    return [Path(user), *map(Path, system.split(os.pathsep))]


def is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on", "y", "t")


def _netrc_login(host: str) -> tuple[str, str] | None:
    import netrc

    path = os.path.expanduser(os.environ.get("NETRC") or "~/.netrc")
    with suppress(OSError, ValueError, netrc.NetrcParseError):
        if entry := netrc.netrc(path).authenticators(host):
            return entry[0], entry[2]
    return None


def _public_address() -> str:
    """Kept in the cache, as importing the library that knows it takes longer than many runs."""
    is_imported = "pypi_simple" in sys.modules
    if not is_imported and (known := read_record(_public_address_file(), str)):
        return known
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    if not is_imported:
        with suppress(OSError):
            write_record(_public_address_file(), PYPI_SIMPLE_ENDPOINT)
    return PYPI_SIMPLE_ENDPOINT


def _public_address_file() -> Path:
    return cache_root() / "parsed" / f"{digest('public index')}.json"
