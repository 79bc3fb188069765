"""The lockfiles of uv, Poetry, PDM and Pipenv, and pylock.toml, each turned into one shape."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert, field

from ledger.ecosystems.python.requirements import canonical_name, name_in

T = TypeVar("T")


class Need(Struct, frozen=True):
    name: str
    marker: str = ""
    constraint: str = ""  # in PEP 440's notation or in Poetry's


class Entry(Struct, frozen=True):
    """One release in a lock. A name may have several, for different Pythons or platforms."""

    name: str  # normalised
    version: str
    line: int
    markers: tuple[str, ...] = ()  # it is installed where any of them holds
    python: str = ""
    needs: tuple[Need, ...] | None = None
    # The address of its index or find-links, or failing that of its file. It may hold a login.
    index: str = ""
    # Git, a URL or a path.
    location: str = ""
    revision: str = ""  # unless the location includes it
    # Whether the project overrides the ranges that are declared for it.
    overridden: bool = False


class BadLock(ValueError):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class _Located(Struct, kw_only=True):
    git: str = ""
    hg: str = ""
    svn: str = ""
    url: str = ""
    file: str = ""
    path: str = ""
    # PDM's, Pipenv's and pylock.toml's words for the same.
    revision: str = ""
    ref: str = ""
    commit_id: str = field(default="", name="commit-id")

    @property
    def commit(self) -> str:
        return self.commit_id or self.revision or self.ref

    @property
    def location(self) -> str:
        return self.git or self.hg or self.svn or self.url or self.file or self.path


class _UvNeed(Struct):
    name: str
    version: str = ""
    marker: str = ""


class _UvPackage(Struct, rename="kebab"):
    name: str
    source: dict[str, str]
    version: str = ""
    resolution_markers: tuple[str, ...] = ()
    dependencies: list[_UvNeed] = []
    # Only the extras that something asks for are in a lock.
    optional_dependencies: dict[str, list[_UvNeed]] = {}
    dev_dependencies: dict[str, list[_UvNeed]] = {}


class _UvManifest(Struct):
    overrides: list[_UvNeed] = []


def uv_entries(text: str) -> Iterator[Entry]:
    document = _toml(text)
    _insist_known(document.get("version"), "1")
    overridden = {x.name for x in convert(document.get("manifest", {}), _UvManifest).overrides}
    for table, line in _tables(document, "package", text):
        package = _shaped(table, _UvPackage, line)
        groups = [*package.optional_dependencies.values(), *package.dev_dependencies.values()]
        index = package.source.get("registry", "")
        yield Entry(
            canonical_name(package.name),
            package.version,
            line,
            markers=package.resolution_markers,
            needs=tuple(
                Need(canonical_name(need.name), need.marker, need.version)
                for group in (package.dependencies, *groups)
                for need in group
            ),
            index=index,
            location="" if index else next(iter(package.source.values()), ""),
            overridden=package.name in overridden,
        )


class _PoetryNeed(Struct):
    version: str = ""
    markers: str = ""


class _PoetrySource(Struct):
    type: str = "legacy"
    url: str = ""
    reference: str = ""
    resolved_reference: str = ""


class _PoetryPackage(Struct, rename="kebab"):
    name: str
    version: str
    python_versions: str = ""
    markers: str | dict[str, str] = ""
    groups: list[str] = []
    dependencies: dict[str, str | _PoetryNeed | list[str | _PoetryNeed]] = {}
    source: _PoetrySource | None = None


def poetry_entries(text: str) -> Iterator[Entry]:
    document = _toml(text)
    metadata = _metadata(document, "metadata")
    _insist_known(metadata.get("lock-version", "1.0"), "1", "2")
    for table, line in _tables(document, "package", text):
        package = _shaped(table, _PoetryPackage, line)
        source, markers = package.source or _PoetrySource(), package.markers
        by_group = dict.fromkeys(package.groups, "") | markers if isinstance(markers, dict) else {}
        yield Entry(
            canonical_name(package.name),
            package.version,
            line,
            markers=(markers,) if isinstance(markers, str) else tuple(by_group.values()),
            python=package.python_versions,
            needs=tuple(_poetry_needs(package)),
            index=source.url if source.type == "legacy" else "",
            location="" if source.type == "legacy" else source.url,
            revision=source.resolved_reference or source.reference,
        )


def _poetry_needs(package: _PoetryPackage) -> Iterator[Need]:
    for name, listed in package.dependencies.items():
        for each in listed if isinstance(listed, list) else [listed]:
            need = _PoetryNeed(each) if isinstance(each, str) else each
            yield Need(canonical_name(name), need.markers, need.version)


class _PdmPackage(_Located):
    name: str
    version: str = ""
    marker: str = ""
    requires_python: str = ""
    dependencies: list[str] = []


def pdm_entries(text: str) -> Iterator[Entry]:
    """A package stands once more for each set of its extras. Its index is not recorded."""
    document = _toml(text)
    _insist_known(_metadata(document, "metadata").get("lock_version"), "2", "3", "4")
    for table, line in _tables(document, "package", text):
        package = _shaped(table, _PdmPackage, line)
        yield Entry(
            canonical_name(package.name),
            package.version,
            line,
            markers=(package.marker,),
            python=package.requires_python,
            needs=tuple(map(_need_in, package.dependencies)),
            location=package.location,
            revision=package.commit,
        )


def _need_in(requirement: str) -> Need:
    wanted, _, marker = requirement.partition(";")
    constraint = re.search(r"[<>=!~].*", wanted.partition("@")[0])
    return Need(canonical_name(name_in(wanted)), marker, constraint[0] if constraint else "")


class _PylockPackage(Struct):
    name: str
    version: str = ""
    marker: str = ""
    index: str = ""
    vcs: _Located | None = None
    directory: _Located | None = None
    archive: _Located | None = None
    sdist: _Located | None = None
    wheels: list[_Located] = []


def pylock_entries(text: str) -> Iterator[Entry]:
    """`dependencies` is optional there and may be partial, so it is not read."""
    document = _toml(text)
    _insist_known(document.get("lock-version"), "1")
    for table, line in _tables(document, "packages", text):
        package = _shaped(table, _PylockPackage, line)
        direct = package.vcs or package.directory or package.archive
        file = next(iter(package.wheels), package.sdist) or _Located()
        yield Entry(
            canonical_name(package.name),
            package.version,
            line,
            markers=(package.marker,),
            index=package.index or file.location,
            location=direct.location if direct else "",
            revision=direct.commit if direct else "",
        )


class _PipenvPackage(_Located):
    version: str = ""
    markers: str = ""
    index: str = ""


class _PipenvSource(Struct):
    url: str
    name: str = ""


def pipenv_entries(text: str) -> Iterator[Entry]:
    document = convert(json.loads(text), dict[str, dict[str, object]])
    meta = _metadata(document, "_meta")
    _insist_known(meta.get("pipfile-spec"), "6")
    sources = {x.name: x.url for x in convert(meta.get("sources", []), list[_PipenvSource])}
    # What comes with another package names no index.
    only = next(iter(sources.values())) if len(sources) == 1 else ""
    default = document.get("default", {})
    for group in sorted(document.keys() - {"_meta"}):
        for name, table in document[group].items():
            # Groups are locked one by one, and may disagree.
            if group != "default" and name in default:
                continue
            start = text.find(f'"{name}"', text.find(f'"{group}"'))
            line = text.count("\n", 0, start) + 1
            package = _shaped(table, _PipenvPackage, line)
            yield Entry(
                canonical_name(name),
                package.version.lstrip("="),
                line,
                markers=(package.markers,),
                index=sources.get(package.index, only),
                location=package.location,
                revision=package.commit,
            )


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _metadata(document: dict[str, Any], key: str) -> dict[str, object]:
    if key not in document:
        raise BadLock(f'it has no "{key}"')
    return convert(document[key], dict[str, object])


def _insist_known(version: object, *majors: str) -> None:
    if version is None:
        raise BadLock("it does not give the version of its format")
    if str(version).partition(".")[0] not in majors:
        raise BadLock(
            f"version {version} of its format is unknown, and may need a newer vendor-ledger"
        )


def _tables(document: dict[str, Any], key: str, text: str) -> Iterator[tuple[object, int]]:
    """Each with the line of its version, which is the one that a bump changes."""
    lines: list[int] = []
    in_table = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("["):
            in_table = line.startswith(f"[[{key}]]")
            lines += [number] if in_table else []
        elif in_table and line.startswith("version ="):
            lines[-1] = number
    tables = convert(document.get(key, []), list[object])
    return zip(tables, lines if len(lines) == len(tables) else [1] * len(tables), strict=True)


def _shaped(table: object, shape: type[T], line: int) -> T:
    try:
        return convert(table, shape)
    except ValidationError as error:
        raise BadLock(f"a package has the wrong shape ({error})", line) from None
