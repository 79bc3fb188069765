"""Python's `Packages`: the index, uv and the worker, brought together for one run."""

import os
from pathlib import Path

from msgspec.structs import replace

from ledger.ecosystems.python.cached_environments import (
    compile_if_reused,
    compiled_worker,
    install,
    installed_in,
    is_intact,
)
from ledger.ecosystems.python.environments import PythonEnvironment, adopt
from ledger.ecosystems.python.index.package_index import PackageIndex
from ledger.ecosystems.python.index.settings import index_settings
from ledger.ecosystems.python.launching import start_worker
from ledger.ecosystems.python.projects import ProjectBuilder
from ledger.ecosystems.python.releases import PythonRelease
from ledger.ecosystems.python.requirements import name_in
from ledger.ecosystems.python.resolving import Resolver
from ledger.ecosystems.python.uv import Uv
from ledger.ecosystems.releases import Builds
from ledger.model.errors import Broken, NoWheel
from ledger.model.requests import Request, SkimRequest
from ledger.model.setup import Setup
from ledger.model.values import digest
from ledger.system.network.connections import Connections
from ledger.system.network.downloads import Downloads
from ledger.system.resources import Resources
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending
from ledger.system.sandbox.sandbox import SYSTEM_PATH


class PythonPackages:
    def __init__(self, resources: Resources) -> None:
        self._resources, self._once = resources, resources.once
        settings = index_settings(resources.project)
        connections = Connections(settings.network, resources.cache)
        self.downloads = Downloads(resources.cache, connections, resources.offline)
        self._index = PackageIndex(settings, connections, resources)
        self._uv = Uv(settings, connections, resources)
        self.resolver = Resolver(self._uv, self._index, self.downloads, resources)
        self._builder = ProjectBuilder(resources, self.run_worker)

    def releases(self, package: str) -> list[PythonRelease]:
        return self._index.releases(name_in(package))

    def release(self, setup: Setup) -> PythonRelease:
        if not (package := setup.package):
            raise Broken("the claim names no `package`")
        if project := setup.own_project:
            return self._builder.wheel(project, setup.python).release_of(package)
        if setup.existing:
            return self._once(
                ("installed", setup), lambda: self.environment(setup).release_of(package)
            )
        return self._index.release(package)

    def metadata(self, setup: Setup) -> str:
        release = self.release(setup)
        if setup.existing:
            return self.environment(setup).metadata_of(release.name)
        return self._once(release, lambda: release.metadata(self.downloads))

    def source_archive(self, setup: Setup) -> Path:
        if project := setup.own_project:
            return self._resources.root / project.path
        return self._as_published(setup).sdist(self.downloads)

    def builds(self, setup: Setup) -> Builds:
        from ledger.ecosystems.python.wheels import builds_of

        return builds_of(self._as_published(setup), setup.python, self.downloads)

    def file_address(self, package: str, file_name: str) -> str:
        for file in self._index.release(package).files:
            if file.name == file_name:
                return file.url
        raise Broken(f"the index has no {file_name}")

    def environment(self, setup: Setup) -> PythonEnvironment:
        if setup.existing:
            # Not resolved: a virtual environment's python is a link to the one outside it.
            path = Path(os.path.abspath(self._resources.root / Path(setup.existing).expanduser()))
            return self._once(path, lambda: adopt(path, self._resources.sandbox))
        return self._once(setup, lambda: self._build(setup))

    def run_worker(self, setup: Setup, request: Request, allowance: Allowance) -> Ending:
        environment, resources = self.environment(setup), self._resources
        worker = self._once(
            ("worker", environment.version),
            lambda: compiled_worker(environment, resources.cache, resources.processes),
        )
        allowance = replace(
            allowance,
            readable=[*allowance.readable, *environment.readable],
            env={"PATH": f"{Path(environment.python).parent}:{SYSTEM_PATH}", **allowance.env},
        )
        with environment.in_use():
            # Most of the releases that a scan skims are never asked anything again.
            if not isinstance(request, SkimRequest):
                compile_if_reused(environment, resources.processes)
            return start_worker(resources.sandbox, environment.python, request, allowance, worker)

    def _as_published(self, setup: Setup) -> PythonRelease:
        """A release that was found in the user's own environment does not know its files."""
        release = self.release(setup)
        if release.files:
            return release
        return self._index.release(f"{release.name}=={release.version}")

    def _build(self, setup: Setup) -> PythonEnvironment:
        release = self.release(setup) if setup.package else None
        if release and not release.wheels and not setup.build:
            raise NoWheel(f"{release} has no wheel; allow `build: true` to build it from source")
        wheels = [self._builder.wheel(project, setup.python) for project in setup.projects]
        projects = {wheel.name: wheel for wheel in wheels}
        resolution = self.resolver.resolve(setup, None if setup.own_project else release, wheels)
        to_install, recorded = [], []
        for pin in resolution.pins:
            wheel = projects.get(name_in(pin))
            to_install.append(wheel.to_install if wheel else pin)
            recorded.append(wheel.recorded if wheel else pin)
        python = resolution.python
        sources = (self._index.settings.identity, setup.build)
        name = digest(python.path, python.version, to_install, sources)
        folder = self._resources.cache / "environments" / name
        if not is_intact(folder):
            self._resources.newly_built[setup] = folder
            self._resources.announce(f"installing {release or ', '.join(setup.extra) or 'Python'}")
            install(folder, replace(resolution, pins=tuple(to_install)), self._uv, setup.build)
        return installed_in(folder, replace(resolution, pins=tuple(recorded)))
