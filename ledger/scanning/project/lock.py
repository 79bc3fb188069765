"""What a lock would install on this machine, and whether it is in step with its project."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from packaging.markers import Marker
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from ledger.ecosystems.python.index.lock_files import LockFile
from ledger.ecosystems.python.index.lock_formats import Entry, Need
from ledger.ecosystems.python.requirements import EXACT_PIN
from ledger.model.errors import LedgerError
from ledger.model.values import digest
from ledger.scanning.project.declared import Declared, Lock, Locked, Place, Reading
from ledger.system.network.settings import split_login

# Several tools leave these out of a lock.
INSTALLERS = ("pip", "setuptools", "wheel", "distribute")
_REMOTE = re.compile(r"(?<!file)://|@[\w.-]+:")
_ASKS_FOR_A_GROUP = re.compile(
    r"""extra\s*[=!]=\s*["'][^"']*["']|["'][^"']*["'] (not )?in (extras|dependency_groups)"""
)


def read_lock(files: Sequence[LockFile], reading: Reading) -> Lock | None:
    """The first file is the lock, and the others add their groups to it. Raises LedgerError."""
    if not files:
        return None
    python = _python(reading.requires_python)
    main = _Selection(files[0], python)
    declared = [each for each in reading.dependencies if main.holds(each.marker)]
    packages: dict[str, Locked] = {}
    located: dict[str, Place] = {}
    remote: dict[str, Locked] = {}
    for file in reversed(files):
        selection = _Selection(file, python)
        for name, entry in selection.installed(declared).items():
            place = Place(file.file, entry.line)
            if entry.location:
                located[name] = place
                if _REMOTE.search(entry.location):
                    remote[name] = Locked(_revision(entry), place.shown_file, entry.line)
            else:
                needs = None if entry.needs is None else tuple(selection.needs(name, entry))
                packages[name] = Locked(entry.version, place.shown_file, entry.line, needs)
    exempt = {*located, *reading.elsewhere, *reading.overridden}
    exempt.update(entry.name for entry in files[0].entries if entry.overridden)
    for line in declared:
        if line.name not in exempt and (problem := _out_of_step(line, packages, files[0])):
            if files[0].format.made_from in ("", Path(line.file).name):
                raise LedgerError(f"{problem}; {files[0].format.remedy}")
            reading.passed_over.append(f"{problem}, so it is not taken for this project's lock")
            return None
    for name in sorted({line.name for line in declared} & located.keys() - reading.elsewhere):
        reading.pass_over(located[name], name, name)
    reading.elsewhere.update(located)
    return Lock(Place(files[0].file).shown_file, packages, remote)


def _revision(entry: Entry) -> str:
    source = f"{split_login(entry.location).address} {entry.revision}"
    commits = re.findall(r"[#@ ]([0-9a-f]{40})\b", source)
    return str(commits[-1] if commits else digest(source))[:12]


def _out_of_step(line: Declared, packages: dict[str, Locked], lock: LockFile) -> str:
    if line.extra and not (
        lock.format.has_every_group and line.file.endswith(lock.format.made_from)
    ):
        return ""
    start = f"{line.file}:{line.line}: {Place(lock.file).shown_file} is out of step: it"
    if not (locked := packages.get(line.name)):
        return "" if line.name in INSTALLERS else f"{start} lacks {line.name}"
    # Groups that exclude each other may each have a release of their own.
    others = [each.version for each in lock.entries if each.name == line.name and line.extra]
    if any(map(line.allows, filter(None, [locked.version, *others]))):
        return ""
    return f"{start} has {line.name} {locked.version}, which is outside {line.written}"


class _Selection:
    """The entries of one file that are for this machine, with every extra and group."""

    def __init__(self, lock: LockFile, python: str) -> None:
        self._lock, self._python = lock, python
        self._markers: dict[str, bool] = {"": True}
        self._by_name: dict[str, list[Entry]] = {}
        for entry in lock.entries:
            if not entry.location and not _is_release(entry):
                raise self._malformed("a package lacks a valid name and version", entry.line)
            if any(self.holds(marker, entry.line) for marker in entry.markers or [""]):
                self._by_name.setdefault(entry.name, []).append(entry)

    def holds(self, marker: str, line: int = 1) -> bool:
        if marker not in self._markers:
            short = self._python.rpartition(".")[0]
            python = {"python_full_version": self._python, "python_version": short}
            try:
                with_groups = Marker(_ASKS_FOR_A_GROUP.sub('python_version > "0"', marker))
                self._markers[marker] = with_groups.evaluate(python)
            except (ValueError, KeyError):
                raise self._malformed("a package has an invalid marker", line) from None
        return self._markers[marker]

    def installed(self, declared: Sequence[Declared]) -> dict[str, Entry]:
        """A package that is needed only on other platforms may have no marker of its own."""
        needed = {n.name for x in self._lock.entries for n in x.needs or () if n.name != x.name}
        waiting = [*(line.name for line in declared), *sorted(self._by_name.keys() - needed)]
        chosen: dict[str, Entry] = {}
        for name in waiting:
            if name in self._by_name and name not in chosen:
                chosen[name] = self._choose(name, declared)
                waiting += self.needs(name, chosen[name])
        return chosen

    def needs(self, name: str, chosen: Entry) -> list[str]:
        same = [each for each in self._by_name[name] if each.version == chosen.version]
        names = {need.name for entry in same for need in self._needs_here(entry)}
        return sorted(names & self._by_name.keys() - {name})

    def _needs_here(self, entry: Entry) -> list[Need]:
        return [need for need in entry.needs or () if self.holds(need.marker, entry.line)]

    def _choose(self, name: str, declared: Sequence[Declared]) -> Entry:
        """Poetry's older locks tell several releases apart only by what asks for them."""
        entries = self._by_name[name]
        if len({each.version for each in entries}) == 1 or any(x.location for x in entries):
            return max(entries, key=lambda each: bool(each.location))
        lines = [line for line in declared if line.name == name]
        needs = [
            need
            for listed in self._by_name.values()
            for entry in listed
            for need in self._needs_here(entry)
            if need.name == name and _admits(entry.python, self._python)
        ]

        def fit(entry: Entry) -> tuple[bool, bool, int, Version]:
            return (
                all(line.allows(entry.version) for line in lines if not line.extra),
                _admits(entry.python, self._python),
                sum(_admits(need.constraint, entry.version) for need in needs)
                + sum(line.allows(entry.version) for line in lines),
                Version(entry.version),
            )

        return max(entries, key=fit)

    def _malformed(self, problem: str, line: int) -> LedgerError:
        message = f"this lock cannot be read: {problem}; {self._lock.format.remedy}"
        return LedgerError(Place(self._lock.file, line).says(message))


def _is_release(entry: Entry) -> bool:
    """Both become a line of uv's input, where other text could be an option or an address."""
    try:
        Version(entry.version)
    except InvalidVersion:
        return False
    return entry.name[:1].isalnum() and bool(EXACT_PIN.fullmatch(f"{entry.name}=={entry.version}"))


def _python(requires_python: str) -> str:
    """This Python, or else the nearest that the project allows."""
    _, minor, patch, *_ = sys.version_info
    others = sorted(range(8, minor + 10), key=lambda other: abs(other - minor))
    versions = [f"3.{minor}.{patch}", *(f"3.{other}.99" for other in others)]
    try:
        return next(filter(SpecifierSet(requires_python).contains, versions), versions[0])
    except InvalidSpecifier:
        return versions[0]


def _admits(constraint: str, version: str) -> bool:
    from poetry.core.constraints import version as poetry

    try:
        return poetry.parse_constraint(constraint or "*").allows(poetry.Version.parse(version))
    except ValueError:
        return True
