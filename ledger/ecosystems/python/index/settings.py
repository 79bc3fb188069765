"""Where packages come from and how to get in: one record, for listing and installing alike."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct

from ledger.ecosystems.python.index import installer_config as config
from ledger.ecosystems.python.index.access import netrc_login, network_settings
from ledger.ecosystems.python.index.installer_config import (
    IndexTable,
    Layer,
    first_with,
    is_on,
    setting,
)
from ledger.ecosystems.python.requirements import canonical_name
from ledger.model.errors import Unavailable
from ledger.system.network.settings import NetworkSettings, Server, split_login


class Rule(StrEnum):
    """What a source's having a package means for the sources after it."""

    HIDES = "first-index"
    HIDES_UNLESS_COPY = "unsafe-first-match"
    ADDS = "unsafe-best-match"


@dataclass(frozen=True)
class Source(Server):
    """An index, or when `flat` a page or folder of files. No address means the public index."""

    rule: Rule = Rule.HIDES
    flat: bool = False

    @property
    def folder(self) -> Path | None:
        parts = urlsplit(self.address)
        return Path(unquote(parts.path)) if parts.scheme == "file" else None

    @property
    def address_with_login(self) -> str:
        if not self.login:
            return self.address
        login = ":".join(quote(part, safe="") for part in self.login)
        return self.address.replace("://", f"://{login}@", 1)


class IndexSettings(Struct, frozen=True):
    network: NetworkSettings
    # In the order in which they are asked: find-links, extra indexes, the default index.
    sources: tuple[Source, ...] = ()
    strategy: Rule = Rule.HIDES
    # Why no package, or why a certain package, can be fetched as the settings ask.
    refusal: str = ""
    refused_packages: Mapping[str, str] = {}

    @property
    def identity(self) -> list[object]:
        """What cached answers depend on. A new password changes nothing."""
        return [[source.address, source.rule.value, source.flat] for source in self.sources]

    def insist(self, package: str = "") -> None:
        if refusal := self.refusal or self.refused_packages.get(canonical_name(package)):
            raise Unavailable(refusal)


def index_settings(root: Path) -> IndexSettings:
    """Never raises: faulty settings stop only the claims that need an index."""
    try:
        return _read(root)
    except Unavailable as refusal:
        return IndexSettings(network_settings((), [], []), refusal=str(refusal))


def _read(root: Path) -> IndexSettings:
    uv = [config.uv_variables(), *config.uv_files(root)]
    pip = [config.pip_variables(), *config.pip_files()]
    chosen = first_with("index-strategy", uv)
    try:
        rule = Rule(chosen.text("index-strategy") or Rule.HIDES)
    except ValueError:
        raise Unavailable(f"`index-strategy` in {chosen.origin} is not one of uv's") from None
    sources = tuple(dict.fromkeys(_sources(uv, pip, rule)))
    if rule is Rule.HIDES and any(source.rule is Rule.HIDES_UNLESS_COPY for source in sources):
        rule = Rule.HIDES_UNLESS_COPY
    return IndexSettings(
        network=network_settings(sources, uv, pip),
        sources=sources,
        strategy=rule,
        refusal=_keyring_refusal(sources, uv + pip),
        refused_packages=dict(_tied_packages(uv)),
    )


def _sources(uv: list[Layer], pip: list[Layer], rule: Rule) -> Iterator[Source]:
    for layer in uv:
        for address in layer.words("find-links"):
            yield replace(_source(address, layer), rule=Rule.ADDS, flat=True)
    for source in _pip_sources("find-links", pip):
        yield replace(source, rule=Rule.ADDS, flat=True)
    if is_on(setting("no-index", uv)):
        return
    for layer in uv:
        for table in layer.indexes:
            if not table.default and not table.explicit:
                yield replace(_table_source(table, layer), rule=rule)
        for address in layer.words("extra-index-url"):
            yield replace(_source(address, layer), rule=rule)
    if is_on(setting("no-index", pip)):
        # That is about pip's indexes, and does not undo one that uv was given.
        if default := _default_index(uv):
            yield default
        return
    for source in _pip_sources("extra-index-url", pip):
        yield replace(source, rule=rule if rule is Rule.ADDS else Rule.HIDES_UNLESS_COPY)
    # Either tool's variables come before both tools' files.
    yield _default_index([uv[0], pip[0], *uv[1:], *pip[1:]]) or Source()


def _default_index(layers: list[Layer]) -> Source | None:
    """That of the first layer that names one."""
    for layer in layers:
        for table in layer.indexes:
            if table.default:
                return _table_source(table, layer)
        if address := layer.text("index-url"):
            return _source(address, layer)
    return None


def _pip_sources(key: str, pip: list[Layer]) -> Iterator[Source]:
    """pip passes over a folder that is not there, so machines come with such settings."""
    layer = first_with(key, pip)
    for address in layer.words(key):
        if "://" in address.removeprefix("file://") or _local(address, layer).exists():
            yield _source(address, layer)


def _table_source(table: IndexTable, layer: Layer) -> Source:
    source = _source(table.url, layer, table.name)
    if table.authenticate == "always" and not source.login:
        raise Unavailable(
            f'an index in {layer.origin} has `authenticate = "always"` and no login; '
            "set UV_INDEX_<NAME>_USERNAME and _PASSWORD, or use .netrc"
        )
    return replace(source, flat=table.format == "flat")


def _source(address: str, layer: Layer, name: str = "") -> Source:
    if named := re.match(r"([\w.-]+)=(.*)", address):
        name, address = named.groups()
    if "://" not in address.removeprefix("file://"):
        if not (path := _local(address, layer)).exists():
            raise Unavailable(f"{path}, a source of packages in {layer.origin}, does not exist")
        return Source(path.as_uri())
    server = split_login(address)
    address, login = server.address, server.login
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Unavailable(f"an index in {layer.origin} is neither an HTTP address nor a folder")
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", name).upper()
    user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    if name and (user or password):
        login = user, password
    if not login or not login[1]:
        stored = netrc_login(parts.hostname)
        if stored and (not login or login[0] == stored[0]):
            login = stored
    return Source(address, login)


def _keyring_refusal(sources: tuple[Source, ...], layers: list[Layer]) -> str:
    """Without its login an index may deny having a package, and the public one would be judged."""
    layer = first_with("keyring-provider", layers)
    remote = [source for source in sources if source.address and not source.folder]
    if layer.text("keyring-provider") in ("", "disabled", "auto") or all(
        source.login and source.login[1] for source in remote
    ):
        return ""
    return (
        f"`keyring-provider` in {layer.origin} is not supported; "
        "put the index's login in .netrc or in its address"
    )


def _tied_packages(uv: list[Layer]) -> Iterator[tuple[str, str]]:
    for layer in uv:
        for name in layer.tied_packages:
            yield (
                canonical_name(name),
                f"`tool.uv.sources` in {layer.origin} ties {name} to one index, which is not "
                "supported; set UV_NO_CONFIG=1 and name that index in UV_INDEX",
            )


def _local(address: str, layer: Layer) -> Path:
    path = unquote(urlsplit(address).path) if address.startswith("file:") else address
    return (layer.folder / os.path.expanduser(path)).resolve()
