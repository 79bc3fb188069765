"""A project of the workspace as a wheel: built in the sandbox from a copy, and cached."""

import io
import os
import re
import shutil
import tomllib
import zipfile
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from ledger.ecosystems.python.releases import PythonRelease, ReleaseFile
from ledger.ecosystems.python.requirements import canonical_name, name_in, project_pin
from ledger.ecosystems.python.uv import own_python
from ledger.ecosystems.workers import serve
from ledger.model.errors import Broken
from ledger.model.replies import Built, Failed
from ledger.model.requests import BuildRequest, Request
from ledger.model.setup import Project, Setup
from ledger.model.values import clip, digest, fold
from ledger.system.files import READY, lock_of, locked, write_atomically
from ledger.system.resources import Resources
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending
from ledger.system.workspace_files import Brought

_REQUIRES = re.compile(r"(?im)^Requires-Dist: *(.*\S)")
RunWorker = Callable[[Setup, Request, Allowance], Ending]

_TIMEOUT = 1800
# The copy has no tags to take a version from. Nothing else heeds these variables.
_VERSION_WITHOUT_TAGS = dict.fromkeys(
    (
        *("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION"),
        *("POETRY_DYNAMIC_VERSIONING_BYPASS", "UV_DYNAMIC_VERSIONING_BYPASS"),
    ),
    "0.0.0",
)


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

    def release_of(self, package: str) -> PythonRelease:
        """The project in the place of a release, for a claim whose `package` names it."""
        if canonical_name(name_in(package)) != self.name:
            raise Broken(
                f"the project in {self.project.path} is {self.name}, not {name_in(package)}. "
                "Correct `package`."
            )
        file = ReleaseFile(self.file.name, self.file.as_uri())
        return PythonRelease(self.name, self.file.name.split("-")[1], files=(file,))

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


class _BuildSystem(Struct, rename="kebab"):
    requires: tuple[str, ...] = ("setuptools>=40.8.0",)
    build_backend: str = "setuptools.build_meta:__legacy__"
    backend_path: tuple[str, ...] = ()


class ProjectBuilder:
    def __init__(self, resources: Resources, run_worker: RunWorker) -> None:
        self._resources, self._run_worker = resources, run_worker

    def wheel(self, project: Project, python: str | None) -> ProjectWheel:
        path = project.path
        file = self._resources.once(("wheel", path, python), lambda: self._cached(path, python))
        return ProjectWheel(project, file)

    def _cached(self, path: str, python: str | None) -> Path:
        files = self._resources.brought(path)
        minor_version = (python or own_python().version).split(".")[:2]
        name = digest(path, files.fingerprint, minor_version)
        folder = self._resources.cache / "projects" / name
        with locked(lock_of(folder)):
            if not (folder / READY).exists() or not any(folder.glob("*.whl")):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                self._resources.announce(f"building the project in {path}")
                self._build(path, files, python, folder)
            (folder / READY).touch()
        return next(folder.glob("*.whl"))

    def _build(self, path: str, files: Brought, python: str | None, out: Path) -> None:
        system = _build_system(self._resources.root, path)
        allowance = Allowance(
            _TIMEOUT, writable=[str(out)], env=_VERSION_WITHOUT_TAGS, work_copies=files.originals
        )

        def attempt(requires: tuple[str, ...]) -> tuple[str, ...]:
            setup = Setup(extra=requires, python=python)
            request = BuildRequest(
                path, system.build_backend, system.backend_path, requires, str(out)
            )
            reply = serve(lambda sent: self._run_worker(setup, sent, allowance), request)
            if not isinstance(reply, Built):
                why = reply.reason if isinstance(reply, Failed) else "it gave no answer"
                raise Broken(f"the project in {path} does not build: {clip(fold(why), 400)}")
            return reply.lacking

        # Only once it is installed can a backend say what else it needs.
        if lacking := attempt(system.requires):
            attempt((*system.requires, *lacking))
        if not any(out.glob("*.whl")):
            raise Broken(f"the build of the project in {path} gave no wheel")


def _build_system(root: Path, path: str) -> _BuildSystem:
    name = os.path.normpath(f"{path}/pyproject.toml")
    if not (root / name).is_file():
        if (root / path / "setup.py").is_file():
            return _BuildSystem()
        raise Broken(
            f"the claim names {path}, which has no pyproject.toml or setup.py. "
            "Name the project's folder, or bring plain files with `needs.workspace`."
        )
    try:
        tables = tomllib.loads((root / name).read_text("utf-8-sig"))
        return msgspec.convert(tables.get("build-system", {}), _BuildSystem)
    except ValueError as error:
        raise Broken(f"cannot read {name}: {error}") from None
