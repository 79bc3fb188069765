"""A project's wheel: what the resolver, the installer and the history are told of it."""

import io
import re
import zipfile
from pathlib import Path

from msgspec import Struct

from ledger.ecosystems.python.requirements import canonical_name, project_pin
from ledger.model.errors import Broken
from ledger.model.setup import Project
from ledger.system.files import write_atomically

_REQUIRES = re.compile(r"(?im)^Requires-Dist: *(.*\S)")


class ProjectWheel(Struct, frozen=True):
    project: Project
    file: Path

    @property
    def name(self) -> str:
        return canonical_name(self.file.name.partition("-")[0])

    @property
    def recorded(self) -> str:
        return project_pin(self.name, self.project.path)

    @property
    def to_install(self) -> str:
        return f"{self.name} @ {self.file.as_uri()}"

    def to_resolve(self, vendor: str | None) -> str:
        """A requirement for the project, in which it admits any release of the vendor's package.

        uv's own overrides would also drop the extras that it asks for, and others' bounds.
        """
        if vendor == self.name:
            raise Broken(
                f"`package` and the project in {self.project.path} are both {vendor}. "
                "Let `package` name one of its dependencies, or remove one of the two."
            )
        file = self._admitting(vendor) if vendor else self.file
        return f"{self.name}{self.project.extras} @ {file.as_uri()}"

    def _admitting(self, vendor: str) -> Path:
        """A wheel of metadata alone, which is never installed."""
        stub = self.file.parent / f"any-{vendor}" / self.file.name
        if not stub.exists():
            data = io.BytesIO()
            with zipfile.ZipFile(self.file) as wheel, zipfile.ZipFile(data, "w") as copy:
                for name in wheel.namelist():
                    if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                        copy.writestr(name, _without_bounds(wheel.read(name).decode(), vendor))
            write_atomically(stub, data.getvalue())
        return stub


def _without_bounds(metadata: str, vendor: str) -> str:
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet

    def loosened(line: re.Match[str]) -> str:
        requirement = Requirement(line[1])
        if canonical_name(requirement.name) == vendor:
            requirement.specifier, requirement.url = SpecifierSet(), None
        return f"Requires-Dist: {requirement}"

    headers = re.split(r"\r?\n\r?\n", metadata, maxsplit=1)[0]
    return _REQUIRES.sub(loosened, headers) + "\n"
