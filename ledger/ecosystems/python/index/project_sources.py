"""What a project's own files say about where its packages come from."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, convert

from ledger.ecosystems.python.index.lock_files import find_locks
from ledger.ecosystems.python.index.sources import read_settings_file
from ledger.ecosystems.python.requirements import (
    CONSTRAINT_FLAGS,
    REQUIREMENT_FLAGS,
    canonical_name,
    entries_in,
    requirements_files,
)
from ledger.model.errors import LedgerError, Unavailable

_NAMED_LOCATION = re.compile(r"\s*([\w.-]+)\s*(?:\[.*?\])?\s*@|.*[#&]egg=([\w.-]+)")
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "Pipfile")
_LOCATION_KEYS = {"git", "url", "path", "file", "workspace"}


class Mention(Struct, frozen=True):
    file: Path
    # As written. Empty where a package comes from git, a URL or a path.
    address: str = ""


class ProjectSources(Struct):
    # The options in its requirements files, which uv and pip both follow.
    default_indexes: list[Mention] = []
    extra_indexes: list[Mention] = []
    find_links: list[Mention] = []
    no_index: bool = False
    # The indexes that Poetry, PDM or Pipenv may take any package from.
    foreign_indexes: list[Mention] = []
    # The packages that have a source of their own.
    ties: dict[str, Mention] = {}
    # Where its lock or Pipfile takes each package from, if it says.
    locked: list[tuple[str, Mention]] = []


class _Index(Struct):
    name: str = ""
    url: str = ""
    priority: str = ""


class _Group(Struct):
    dependencies: dict[str, object] = {}


class _Tool(Struct, rename="kebab"):
    """The keys of uv, Poetry and PDM that bear on sources."""

    index: list[_Index] = []
    source: list[_Index] = []
    sources: dict[str, object] = {}
    dependencies: dict[str, object] = {}
    group: dict[str, _Group] = {}


def project_folder(start: Path) -> Path:
    """The nearest with a project file, within the repository; or else `start`."""
    for folder in (start, *start.parents):
        described = (folder / name for name in _PROJECT_FILES)
        if any(map(os.path.isfile, described)) or requirements_files(folder):
            return folder
        if os.path.exists(folder / ".git"):
            break
    return start


def project_sources(folder: Path, workspace: Path) -> ProjectSources:
    """The sources of a uv workspace's root apply to each member that does not override them."""
    found = ProjectSources()
    for file in dict.fromkeys([workspace / "pyproject.toml", folder / "pyproject.toml"]):
        if os.path.isfile(file):
            _read_pyproject(file, found)
    files = [file.resolve() for file in requirements_files(folder) if os.path.isfile(file)]
    for file in files:
        # The list grows by what each file includes.
        files += [each for each in _read_requirements(file, found) if each not in files]
    if os.path.isfile(folder / "Pipfile"):
        _read_pipfile(folder / "Pipfile", found)
    _read_locks(folder, found)
    return found


def _read_locks(folder: Path, found: ProjectSources) -> None:
    try:
        locks = find_locks(folder)
    except LedgerError as error:
        raise Unavailable(f"a lock may name an index, but {error}") from None
    for lock in locks:
        for entry in lock.entries:
            if entry.index:
                found.locked.append((entry.name, Mention(lock.file, entry.index)))
            elif entry.location and not lock.is_project(entry, folder):
                found.ties.setdefault(entry.name, Mention(lock.file))


def _read_pipfile(file: Path, found: ProjectSources) -> None:
    import tomllib

    try:
        document = tomllib.loads(read_settings_file(file))
        indexes = convert(document.pop("source", []), list[_Index])
        tables = convert(document, dict[str, dict[str, object]])
    except (ValueError, RecursionError) as error:
        raise Unavailable(f"{file} may name an index, but cannot be parsed: {error}") from None
    found.foreign_indexes += [Mention(file, index.url) for index in indexes]
    addresses = {index.name: index.url for index in indexes}
    for table in tables.values():
        for name, keys in table.items():
            if isinstance(keys, dict) and _LOCATION_KEYS & keys.keys():
                found.ties[canonical_name(name)] = Mention(file)
            elif isinstance(keys, dict) and (address := addresses.get(str(keys.get("index")))):
                found.locked.append((canonical_name(name), Mention(file, address)))


def _read_requirements(file: Path, found: ProjectSources) -> Iterator[Path]:
    for line, flag, value in entries_in(read_settings_file(file)):
        if flag in ("-i", "--index-url", "--pypi-url"):
            found.default_indexes.append(Mention(file, value))
        elif flag == "--extra-index-url":
            found.extra_indexes.append(Mention(file, value))
        elif flag in ("-f", "--find-links"):
            found.find_links.append(Mention(file, value))
        elif flag == "--no-index":
            found.no_index = True
        elif flag in REQUIREMENT_FLAGS + CONSTRAINT_FLAGS:
            if not os.path.isfile(file.parent / value):
                raise Unavailable(
                    f"{file}:{line} includes what may name an index, but is no file here; "
                    "name a copy of it"
                )
            yield (file.parent / value).resolve()
        else:
            _tie_if_located(value, file, found)


def _read_pyproject(file: Path, found: ProjectSources) -> None:
    text = read_settings_file(file)
    if not re.search(r"source|tool\.poetry|@\s*[\w+]+:", text):
        return
    import tomllib

    try:
        document = tomllib.loads(text)
        tools = convert(document.get("tool", {}), dict[str, object])
        uv, poetry, pdm = (convert(tools.get(name, {}), _Tool) for name in ("uv", "poetry", "pdm"))
    except (ValueError, RecursionError) as error:
        raise Unavailable(f"{file} may name an index, but cannot be parsed: {error}") from None
    project = document.get("project")
    lists = [document.get("dependency-groups")]
    if isinstance(project, dict):
        lists += [project.get("dependencies"), project.get("optional-dependencies")]
    for requirement in _strings(lists):
        _tie_if_located(requirement, file, found)
    found.foreign_indexes += [
        Mention(file, index.url)
        for index in poetry.source + pdm.source
        if index.url and index.priority != "explicit"
    ]
    addresses = {index.name: index.url for index in uv.index + poetry.source}
    groups = [group.dependencies for group in poetry.group.values()]
    for table in (uv.sources, poetry.dependencies, *groups):
        for name, choices in table.items():
            for choice in choices if isinstance(choices, list) else [choices]:
                keys = choice if isinstance(choice, dict) else {}
                index = str(keys.get("index") or keys.get("source") or "pypi")
                if index.lower() != "pypi" or addresses.get(index):
                    found.ties[canonical_name(name)] = Mention(file, addresses.get(index, index))
                elif _LOCATION_KEYS & keys.keys():
                    found.ties[canonical_name(name)] = Mention(file)


def _tie_if_located(requirement: str, file: Path, found: ProjectSources) -> None:
    if named := _NAMED_LOCATION.match(requirement):
        found.ties[canonical_name(named[1] or named[2])] = Mention(file)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
