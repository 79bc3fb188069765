"""What a claim asks for: the environment to run in, the user's own code in it, and its needs."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache

from msgspec import Struct

from ledger.model import fingerprints

# Stands among a claim's brought paths for whichever of these files the workspace has.
PYTEST_SETTINGS = ":pytest"
PYTEST_SETTINGS_FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini"),
    *("setup.cfg", "conftest.py"),
)
_PROJECT = re.compile(r"([^][\0\n]+?)\s*(\[[\w.,\s-]*\])?")
_NAMED_PROJECT = re.compile(r"\w[\w.-]*(\[[\w.,-]*\])? @ (\..*)")
NPM_PREFIX = "npm:"
DEFAULT_MEMORY = "2GB"
_SIZE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([MGT])(?:i?B)?", re.IGNORECASE | re.ASCII)
_UNITS = {"M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


class Project(Struct, frozen=True):
    # `.` or `./folder`, which no path in `needs.workspace` is.
    path: str
    # With their brackets.
    extras: str = ""

    @classmethod
    def of(cls, text: str) -> "Project":
        """ValueError says what to write instead."""
        if not (parts := _PROJECT.fullmatch(text)):
            raise ValueError('write a folder, and any extras after it, as in ".[test]".')
        path = posixpath.normpath(parts[1].replace("\\", "/"))
        if path.split("/")[0] == "..":
            raise ValueError("a project must be in the workspace. Keep claims/ in or above it.")
        return cls(path if path == "." else f"./{path}", "".join((parts[2] or "").split()))

    def __str__(self) -> str:
        return self.path + self.extras

    def as_package(self, name: str) -> str:
        return f"{name}{self.extras} @ {self.path}"


def project_named_by(package: str) -> Project | None:
    """Raises ValueError as `Project.of` does."""
    parts = _NAMED_PROJECT.fullmatch(package)
    return Project.of(parts[2] + (parts[1] or "")) if parts else None


def is_project(requirement: str) -> bool:
    return requirement.startswith(".")


def folder_of_tests(target: str) -> str:
    """The outermost one, since tests share helpers and data. It may be `.`, the workspace."""
    path = target.partition("::")[0]
    if "/" not in path and path.endswith(".py"):
        return "."
    return path.partition("/")[0]


class Setup(Struct, frozen=True):
    """The environment that a claim declares. Claims with equal setups share one."""

    package: str | None = None
    extra: tuple[str, ...] = ()
    python: str | None = None
    build: bool = False
    as_of: str | None = None
    existing: str | None = None
    # Whether a probe needs pytest, which nobody has to declare.
    has_pytest: bool = False
    # What a replay of an npm claim installs, in place of resolving the rest.
    lockfile: str | None = None

    @property
    def own_project(self) -> Project | None:
        """The project that `package` names in place of a release, as in `demo @ .`."""
        return project_named_by(self.package or "")

    @property
    def projects(self) -> list[Project]:
        """All that it installs from the workspace."""
        others = [Project.of(text) for text in self.extra if is_project(text)]
        return [self.own_project, *others] if self.own_project else others

    def last_day(self, published: str | None) -> str | None:
        """The last day whose uploads count. It is never before the release itself came out."""
        if not self.as_of:
            return None
        day = published and published[:10]
        return day if self.as_of == "release" else max(self.as_of, day or "")

    @property
    def key(self) -> str:
        return _key_of(self)


@cache
def _key_of(setup: Setup) -> str:
    return fingerprints.of_setup(setup)


class Download(Struct, frozen=True):
    url: str
    sha256: str


class Needs(Struct, frozen=True):
    """All that a probe gets from outside its sandbox."""

    variables: tuple[str, ...] = ()
    network: bool = False
    # By their paths under the probe's HOME.
    files: Mapping[str, Download] = {}
    # Files and folders that are copied into its working directory.
    workspace: tuple[str, ...] = ()


def parse_size(text: str) -> int:
    """In bytes."""
    written = _SIZE.fullmatch(text)
    if not written or not float(written[1]):
        raise ValueError("write an amount with its unit, such as 4GB or 500MB.")
    return max(1, int(float(written[1]) * _UNITS[written[2].upper()]))


def spell_size(size: int) -> str:
    if size >= _UNITS["G"]:
        return f"{size / _UNITS['G']:g} GB"
    return f"{size / _UNITS['M']:g} MB"
