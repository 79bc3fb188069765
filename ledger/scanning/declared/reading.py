"""Collects what the readers of one project's files find, and what they cannot read."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ledger.model.values import clip
from ledger.scanning.declared.records import Declared
from ledger.system.files import MOST_BYTES
from ledger.system.text import NotText, decode

_LOCATION = re.compile(
    r"[.~/$]|[A-Za-z]:\\|file:|[\w+]+://|[\w.-]+[/\\]|\S+\.(whl|zip|tgz|tar\.\w+)\s*(;|$)"
)


class Place(NamedTuple):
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


@dataclass
class Reading:
    dependencies: list[Declared] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    # The names of what is passed over: the index may hold somebody else's package under one.
    elsewhere: set[str] = field(default_factory=set)
    # Whether a file has said what is always installed, even if that is nothing.
    has_main_list: bool = False
    name: str = ""
    requires_python: str = ""
    repositories: list[str] = field(default_factory=list)

    def text_of(self, file: Path, named_at: Place | None = None) -> str | None:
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

    def pass_over(self, place: Place, what: str, name: str = "", index: str = "") -> None:
        self.elsewhere.add(canonicalize_name(name))
        message = f"{what} comes from git, a URL or a path, so it has no releases to check"
        if index:
            message = (
                f'{what} comes from the index "{index}", and a namesake in another may be a '
                f"stranger's. Scan with `--package {name}`, and that index first in UV_INDEX"
            )
        self.passed_over.append(place.says(message))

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
