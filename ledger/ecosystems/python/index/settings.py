"""Where packages come from and how to get in: one record, for listing and installing alike.

A package is the one that the project's own installer would take. That is uv if uv's settings name
a source, and otherwise pip. Where we cannot tell, the package is refused with the reason.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ledger.ecosystems.python.index.pip_settings import pip_settings
from ledger.ecosystems.python.index.project_sources import (
    Mention,
    ProjectSources,
    project_folder,
    project_sources,
)
from ledger.ecosystems.python.index.sources import (
    Installer,
    Rule,
    Source,
    is_on,
    local_path,
    source_at,
)
from ledger.ecosystems.python.index.uv_settings import uv_settings, workspace_root
from ledger.ecosystems.python.requirements import canonical_name
from ledger.model.errors import Unavailable
from ledger.system.network.settings import NetworkSettings, Server, split_login

_USUAL_PATIENCE = 30
_CERTIFICATE_REMEDY = "if its authority is your own, name that in SSL_CERT_FILE"
_LOGIN_REMEDY = "check its limits, and the login in its address, .netrc or UV_INDEX_<NAME>_PASSWORD"


def network_settings(servers: Sequence[Server], installer: Installer) -> NetworkSettings:
    replacing = [
        os.environ.get("SSL_CERT_FILE", ""),
        *os.environ.get("SSL_CERT_DIR", "").split(":"),
    ]
    adding = [os.environ.get(name, "") for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")]
    adding.append(installer.authority)
    client = os.environ.get("SSL_CLIENT_CERT") or installer.client_certificate
    return NetworkSettings(
        certificate_remedy=_CERTIFICATE_REMEDY,
        login_remedy=_LOGIN_REMEDY,
        slowness_remedy="UV_HTTP_TIMEOUT sets that limit",
        patience=_patience(),
        servers=tuple(servers),
        authorities=tuple(dict.fromkeys(_absolute(path) for path in replacing + adding if path)),
        usual_authorities=installer.trusts_system or not any(map(os.path.exists, replacing)),
        client_certificate=client and _absolute(client),
        insecure_hosts=installer.insecure_hosts,
        proxy=installer.proxy,
    )


def _patience() -> int:
    seconds = os.environ.get("UV_HTTP_TIMEOUT", "")
    return int(seconds) if seconds.isdecimal() and int(seconds) else _USUAL_PATIENCE


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


# The public index keeps its files on a host of their own, in folders named for their hashes.
_PUBLIC_FILE = re.compile(r"https://files\.[^/]+/packages/(?:[0-9a-f]{2}/){2}[0-9a-f]{60}/")


class IndexSettings(Struct, frozen=True):
    network: NetworkSettings
    # In the order in which they are asked: find-links, extra indexes, the default index.
    sources: tuple[Source, ...] = ()
    # One of uv's index strategies.
    strategy: str = "first-index"
    # pip's indexes, when uv's settings are followed. Nothing is taken from them, but a package
    # that one of them has is not taken from the public index either.
    rivals: tuple[Source, ...] = ()
    # Those that the project takes from one source alone.
    tied_packages: Mapping[str, Source] = {}
    # Why no package, or why a certain package, can be fetched as the settings ask.
    refusal: str = ""
    refused_packages: Mapping[str, str] = {}

    @property
    def identity(self) -> list[object]:
        """What cached answers depend on. A new password changes nothing."""
        sources = [[each.address, each.rule.name, each.flat] for each in self.sources]
        rivals = [each.address for each in self.rivals]
        return [sources, rivals, sorted(self.tied_packages), sorted(self.refused_packages)]

    def sources_of(self, name: str) -> tuple[Source, ...]:
        return (self.tied_packages[name],) if name in self.tied_packages else self.sources

    def insist(self, package: str = "") -> None:
        if refusal := self.refusal or self.refused_packages.get(canonical_name(package)):
            raise Unavailable(refusal)


def index_settings(start: Path) -> IndexSettings:
    """Never raises: faulty settings stop only the claims that need an index."""
    try:
        return _read(start.resolve())
    except Unavailable as refusal:
        return IndexSettings(network_settings((), Installer()), refusal=str(refusal))


def _read(start: Path) -> IndexSettings:
    folder = project_folder(start)
    workspace = workspace_root(folder)
    installer, rivals = _choose(uv_settings(start, os.path.isfile(workspace / "uv.lock")))
    project = project_sources(folder, workspace)
    named = list(_with_options(installer, project))
    sources = _public_last(list(dict.fromkeys([*_only_in_lock(project, named), *named])))
    strategy = installer.strategy
    if strategy == "first-index" and any(each.rule is Rule.UNRANKED for each in sources[:-1]):
        # An extra index may be an old copy of a later one. `PackageIndex.confirm` checks that.
        strategy = "unsafe-first-match"
    tied, refused = _ties(project, sources)
    return IndexSettings(
        network=network_settings([*sources, *rivals], installer),
        sources=sources,
        strategy=strategy,
        rivals=rivals,
        tied_packages=tied,
        refusal=_keyring_refusal(installer, sources) or _foreign_refusal(project, sources),
        refused_packages=refused,
    )


def _choose(uv: Installer) -> tuple[Installer, tuple[Source, ...]]:
    """The installer whose settings are followed, and its rivals."""
    if all(source.address for source in uv.sources):
        return uv, ()
    pip = pip_settings()
    if uv.names_a_source:
        return uv, tuple(source for source in pip.sources if source.address and not source.flat)
    # Where both take the public index, only one may know the way there.
    knows_the_way = uv.proxy or uv.insecure_hosts or uv.trusts_system
    return (uv if knows_the_way and not pip.names_a_source else pip), ()


def _with_options(installer: Installer, project: ProjectSources) -> Iterator[Source]:
    """The installer's sources, as the options in the requirements files change them."""
    known = installer.sources
    yield from (replace(_mentioned(each, known), flat=True) for each in project.find_links)
    yield from (source for source in known if source.flat)
    if project.no_index:
        return
    indexes = [source for source in known if not source.flat]
    if not indexes:
        return
    *extras, default = indexes
    yield from extras
    yield from (_mentioned(each, known) for each in project.extra_indexes + project.default_indexes)
    # For pip the file's index replaces the default one. For uv, one that its settings name stays.
    if not project.default_indexes or (default.address and default.rule is not Rule.UNRANKED):
        yield default


def _only_in_lock(project: ProjectSources, known: Sequence[Source]) -> Iterator[Source]:
    """The private indexes that the lock takes packages from, and that no setting names."""
    if project.no_index or is_on(os.environ.get("UV_NO_SOURCES", "")):
        return
    for mention in dict.fromkeys(mention for _, mention in project.locked):
        address = mention.address
        is_index = address.startswith(("http://", "https://")) and not _is_file(address)
        if is_index and not _is_public(address) and not any(s.is_at(address) for s in known):
            yield _mentioned(mention, known)


def _mentioned(mention: Mention, known: Sequence[Source]) -> Source:
    """The installer's settings may have the login that a shared file leaves out."""
    for source in known:
        if source.address and source.is_at(mention.address):
            return source
    if "${" in mention.address:
        # Filling them in would let a scanned project send any variable to any server.
        raise Unavailable(
            f"an index in {mention.file} has variables in its address, and those are not filled "
            "in. Keep them to the login, and name the index in UV_INDEX or PIP_EXTRA_INDEX_URL"
        )
    return source_at(mention.address, str(mention.file), mention.file.parent)


def _public_last(sources: list[Source]) -> tuple[Source, ...]:
    """pip's settings often name a private index as the default, and the public one as an extra."""
    if len(sources) > 1:
        sources = sorted(sources, key=lambda each: each.rule is Rule.UNRANKED and each.is_public)
    # The unnamed public index can only be uv's default, so it stays at the very end.
    return tuple(sorted(sources, key=lambda each: not each.address))


def _keyring_refusal(installer: Installer, sources: Sequence[Source]) -> str:
    """Without its login an index may deny having a package, and the public one would be judged."""
    remote = [source for source in sources if source.address and not source.folder]
    if not installer.keyring_origin or all(source.login and source.login[1] for source in remote):
        return ""
    return (
        f"`keyring-provider` in {installer.keyring_origin} is not supported; "
        "put the index's login in .netrc or in its address"
    )


def _foreign_refusal(project: ProjectSources, sources: Sequence[Source]) -> str:
    for index in project.foreign_indexes:
        file, address = index.file, index.address
        if not any(source.is_at(address) for source in sources) and not Source(address).is_public:
            return (
                f"{file} gives its installer an index that may have any package, and a namesake "
                "in another may be a stranger's; name that index in UV_INDEX"
            )
    return ""


def _ties(
    project: ProjectSources, sources: Sequence[Source]
) -> tuple[dict[str, Source], dict[str, str]]:
    """The packages that must come from one source, and why others cannot be had."""
    if is_on(os.environ.get("UV_NO_SOURCES", "")):
        return {}, {}
    ties = project.ties
    tied = {name: source for name, tie in ties.items() if (source := _tied_source(tie, sources))}
    refused = {name: _tie_refusal(name, tie) for name, tie in ties.items() if name not in tied}
    for name, mention in project.locked:
        if name in ties or _is_public(mention.address):
            continue
        source = next((each for each in sources if _serves(each, mention)), None)
        if not source or tied.get(name, source) != source:
            refused[name] = _tie_refusal(name, mention)
        elif len(sources) > 1:
            tied[name] = source
    return tied, refused


def _is_public(address: str) -> bool:
    """Such a package comes from wherever the user's settings lead, which may be a mirror."""
    return bool(_PUBLIC_FILE.match(address)) or Source(address).is_public


def _is_file(address: str) -> bool:
    return address.endswith((".whl", ".tar.gz", ".zip"))


def _serves(source: Source, mention: Mention) -> bool:
    """A lock may give a folder by a relative path, and only a file's address for its index."""
    is_file = _is_file(mention.address)
    if path := local_path(mention.address, mention.file.parent):
        return source.folder == (path.parent if is_file else path)
    if is_file:
        return source.address.split("/")[:3] == split_login(mention.address).address.split("/")[:3]
    return source.is_at(mention.address)


def _tied_source(tie: Mention, sources: Sequence[Source]) -> Source | None:
    """uv is given the indexes in order, and no ties. So only a tie to the first can be followed."""
    for source in sources:
        if tie.address and source.is_at(tie.address):
            return source
        if not source.flat:
            break
    return None


def _tie_refusal(name: str, tie: Mention) -> str:
    where, remedy = "git, a URL or a path", "if it is not, set UV_NO_SOURCES=1"
    if tie.address:
        where, remedy = "an index of its own", "name that index first in UV_INDEX"
        if local_path(tie.address):
            where, remedy = "a folder", "name that in UV_FIND_LINKS"
    return f"{tie.file} takes {name} from {where}, so a namesake may be a stranger's; {remedy}"
