"""What a wheel tells without being installed: its modules, and the words in its source."""

import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath

from ledger.ecosystems.releases import Build, InstalledFile, Release
from ledger.engine.run_context import RunContext
from ledger.model.errors import CannotCheck, NoWheel
from ledger.model.setup import Setup
from ledger.scanning.code import SHARES_ITS_FOLDER
from ledger.uses.cache import cached
from ledger.uses.records import Use

# An `__init__.py` that only declares a namespace is a few lines, under a licence.
_LONGEST_DECLARATION = 2000


def shipped_by(releases: Iterable[Release], run: RunContext) -> frozenset[str] | None:
    """The modules of the first of these that has a wheel. None if none has."""
    for release in releases:
        if not release.is_prebuilt:
            continue
        try:
            build = _wheel_of(release, run)
        except NoWheel:
            continue
        key = ("modules", build.name, repr(release))
        return frozenset(cached(key, list[str], partial(_modules_in, build)))
    return None


def _wheel_of(release: Release, run: RunContext) -> Build:
    """The smallest. Raises NoWheel."""
    pin = f"{release.name}=={release.version}"
    return run.packages(pin).builds(Setup(pin)).readable[0]


def _modules_in(build: Build) -> list[str]:
    with build.open() as files:
        packages = _outermost_packages(files)
        loose = [
            file.path
            for file in files
            if file.path.endswith((".py", ".so", ".pyd")) and not file.path.startswith(packages)
        ]
    names = set()
    for path in map(PurePosixPath, [*packages, *loose]):
        parts = [*path.parts[:-1], path.name.partition(".")[0]]
        if all(map(str.isidentifier, parts)) and parts[-1] != "__init__":
            names.add(".".join(parts))
    return sorted(names)


def _outermost_packages(files: Sequence[InstalledFile]) -> tuple[str, ...]:
    """Their folders. Those within are not read: a large wheel has hundreds."""
    folders: tuple[str, ...] = ()
    starts = [file for file in files if file.path.endswith("/__init__.py")]
    for file in sorted(starts, key=lambda file: file.path.count("/")):
        if not file.path.startswith(folders) and _starts_a_package(file):
            folders += (file.path.removesuffix("__init__.py"),)
    return folders


def _starts_a_package(file: InstalledFile) -> bool:
    if not file.read:
        return False
    return file.size > _LONGEST_DECLARATION or not SHARES_ITS_FOLDER.search(file.read())


def modules_in_any(ends: Sequence[Collection[str]]) -> set[str]:
    """What any of these releases ships. A folder that one of them shares is not its own."""
    names = {name for end in ends for name in end}
    shared = {name.rpartition(".")[0] for name in names}
    return {name for name in names - shared if name not in sys.stdlib_module_names}


def modules_by_dependency(
    shipped: Mapping[str, Sequence[Collection[str]]], own: Collection[str]
) -> dict[str, set[str]]:
    """Each dependency's modules. One that several ship is theirs who ship it at both ends."""
    always = {
        name: {module for module in modules_in_any(ends) if all(module in end for end in ends)}
        for name, ends in shipped.items()
    }
    taken = {module for modules in always.values() for module in modules}
    return {
        name: {
            module
            for module in always[name] | (modules_in_any(ends) - taken)
            if module.partition(".")[0] not in own
        }
        for name, ends in shipped.items()
    }


def words_of(uses: Iterable[Use]) -> set[str]:
    return {word for use in uses for word in (*use.dotted.split("."), use.keyword) if word}


def mentioned_in(release: Release, words: Collection[str], run: RunContext) -> set[str] | None:
    """The words that are in its Python files, or in their paths. None if it cannot be read."""
    try:
        wheel = _wheel_of(release, run)
        key = ("mentions", wheel.name, repr(release), sorted(words))
        return set(cached(key, list[str], partial(_search, wheel, words)))
    except CannotCheck:
        return None


def _search(wheel: Build, words: Collection[str]) -> list[str]:
    unseen = {word.encode() for word in words}
    with wheel.open() as files:
        for file in files:
            if file.read and file.path.endswith((".py", ".pyi")):
                text = b"%s\n%s" % (file.path.encode(), file.read())
                unseen -= {word for word in unseen if _has_word(text, word)}
    return [word for word in words if word.encode() not in unseen]


def _has_word(text: bytes, word: bytes) -> bool:
    # A pattern that starts with the word is many times faster than one that starts with `\b`.
    return bool(re.search(rb"%s\b(?<!\w%s)" % (word, word), text))
