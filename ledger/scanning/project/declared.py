"""What a project says that it depends on, and the notes that are kept while its files are read."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ledger.model.reports.scan import At
from ledger.model.values import clip
from ledger.system.files import MOST_BYTES
from ledger.system.text import NotText, decode

_LOCATION = re.compile(
    r"[.~/$]|[A-Za-z]:\\|file:|[\w+]+://|[\w.-]+[/\\]|\S+\.(whl|zip|tgz|tar\.\w+)\s*(;|$)"
)


class Declared(Struct, frozen=True):
    """One requirement, as one line of a project file has it. A name may have several."""

    name: str  # normalised
    specifier: str  # PEP 440, or empty when any release will do
    file: str
    line: int
    written: str = ""  # the constraint in the project's own words, such as Poetry's ^1.2
    extras: tuple[str, ...] = ()  # the dependency's own, as in requests[socks]
    marker: str = ""
    extra: str = ""  # the project's extra that brings it; empty when it is always installed
    # What Poetry's `^1 || ^3` leaves out within `specifier`, which cannot say "or".
    alternatives: tuple[str, ...] = ()

    def allows(self, version: str) -> bool:
        return any(
            not specifier or SpecifierSet(specifier).contains(version, prereleases=True)
            for specifier in self.alternatives or [self.specifier]
        )


class Locked(Struct, frozen=True):
    """One package of a lock, at the release that this machine would install."""

    version: str
    file: str
    line: int
    # The names of the packages that it needs. None if the lock does not say.
    needs: tuple[str, ...] | None = None


class Lock(Struct, frozen=True):
    file: str
    # By normalised name. Those from git, a URL or a path are in `Project.left_out` instead.
    packages: Mapping[str, Locked]
    # Those from git or a URL. In place of a version, each has its commit or its address's digest.
    located: Mapping[str, Locked] = {}


class Project(Struct, frozen=True):
    root: Path
    dependencies: Sequence[Declared]
    # What could not be read, so that dependencies may be missing: `file:line: what, and remedy`.
    problems: Sequence[str] = ()
    # Requirements that have no releases to check (git, a URL, a path), in the same form.
    passed_over: Sequence[str] = ()
    name: str = ""
    requires_python: str = ""
    repositories: Sequence[str] = ()  # the addresses that it gives as its own
    # Its own name, and those of what is passed over. No package of the index stands for these.
    left_out: frozenset[str] = frozenset()
    lock: Lock | None = None
    # From `[tool.ledger]`.
    exclude: Sequence[str] = ()
    known: Path | None = None
    at: Sequence[At] = ()


class Place(Struct, frozen=True):
    file: Path
    line: int = 1

    @property
    def shown_file(self) -> str:
        return os.path.relpath(self.file)

    def says(self, message: str) -> str:
        # An address may hold a login or a token, and the message may reach a public log.
        message = re.sub(r"(?<=://)[^/\s]*@", "", message)
        message = re.sub(r"(://[^?\s]*)\?\S*", r"\1", message)
        return f"{self.shown_file}:{self.line}: {message}"


class Reading(Struct):
    """What the readers of one project's files have found so far, and what they cannot read."""

    dependencies: list[Declared] = []
    problems: list[str] = []
    passed_over: list[str] = []
    # The names of what is passed over: the index may hold somebody else's package under one.
    elsewhere: set[str] = set()
    # Those from an index of their own, each with why it is passed over unless a lock has it.
    tied: dict[str, str] = {}
    # Whether a file has said what is always installed, even if that is nothing.
    has_main_list: bool = False
    name: str = ""
    requires_python: str = ""
    repositories: list[str] = []
    # Those whose declared ranges the project tells its installer to ignore.
    overridden: list[str] = []
    exclude: list[str] = []
    known: Path | None = None
    at: list[At] = []

    def text_of(self, file: Path, named_at: Place | None = None) -> str | None:
        """None if it cannot be read, which is then complained of."""
        try:
            if not file.is_file():
                reason = "is not a file; correct the path"
            elif file.stat().st_size > MOST_BYTES:
                reason = f"is larger than {MOST_BYTES >> 20} MB"
            else:
                data = file.read_bytes()
                return decode(data) if data else ""
        except NotText as error:
            reason = str(error)
        except OSError as error:
            reason = f"cannot be read: {error.strerror}"
        self.complain(named_at or Place(file), f"{os.path.relpath(file)} {reason}")
        return None

    def complain(self, place: Place, message: str) -> None:
        self.problems.append(place.says(message))

    def pass_over(self, place: Place, what: str, name: str = "") -> None:
        self.elsewhere.add(canonicalize_name(name))
        message = f"{what} comes from git, a URL or a path, so it has no releases to check"
        self.passed_over.append(place.says(message))

    def tie(self, place: Place, name: str, index: str) -> None:
        self.tied[canonicalize_name(name)] = place.says(
            f'{name} comes from the index "{index}", and a namesake in another may be a '
            f"stranger's. Scan with `--package {name}`, and that index first in UV_INDEX"
        )

    def add(self, text: str, place: Place, extra: str = "") -> None:
        """Takes one requirement in PEP 508's notation, or a location as pip takes it."""
        text = text.strip()
        if _LOCATION.match(text):
            egg = re.search(r"[#&]egg=([\w.-]+)", text)
            self.pass_over(place, text, egg[1] if egg else "")
            return
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            self.complain(place, f'"{clip(text)}" is not a requirement; write such as "rich>=13"')
            return
        if requirement.url:
            self.pass_over(place, f"{requirement.name} @ {requirement.url}", requirement.name)
            return
        # packaging sorts the clauses as text, which would put the upper bound first.
        clauses = sorted(map(str, requirement.specifier), key=lambda c: (c[0] in "<!", c))
        self.dependencies.append(
            Declared(
                name=canonicalize_name(requirement.name),
                specifier=",".join(clauses),
                file=place.shown_file,
                line=place.line,
                written=",".join(clauses),
                extras=tuple(sorted(requirement.extras)),
                marker=str(requirement.marker or ""),
                extra=extra,
            )
        )
