"""npm's `Packages`: the registry, npm and the worker, brought together for one run."""

import os
import sys
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from ledger.ecosystems.npm.command import OPTIONS_DIGEST, Npm, network_settings
from ledger.ecosystems.npm.environments import NpmEnvironment
from ledger.ecosystems.npm.lockfiles import pins_in, resolve
from ledger.ecosystems.npm.notation import Requirement
from ledger.ecosystems.npm.registry import Registry, files_in, manifest_in
from ledger.ecosystems.python.launching import start_worker
from ledger.ecosystems.releases import Build, Builds, Release
from ledger.model.errors import Broken
from ledger.model.requests import McpRequest, Request
from ledger.model.setup import Setup
from ledger.model.values import compact, digest
from ledger.system.files import READY
from ledger.system.network.connections import Connections
from ledger.system.network.downloads import Downloads
from ledger.system.resources import Resources
from ledger.system.sandbox.allowance import Allowance
from ledger.system.sandbox.processes import Ending

WORKER = Path(__file__).resolve().parent / "worker"


class NpmPackages:
    def __init__(self, resources: Resources) -> None:
        self._resources, self._once = resources, resources.once
        self._npm = Npm(resources)
        self._registry = Registry(self._npm, resources)

    @property
    def downloads(self) -> Downloads:
        """For a claim's own files, which have no business with the registry's logins."""
        root, cache, offline = self._resources.root, self._resources.cache, self._resources.offline
        settings = replace(network_settings(root), servers=())
        return Downloads(cache, Connections(settings, cache), offline)

    def releases(self, package: str) -> list[Release]:
        return self._registry.releases(Requirement.of(package).name)

    def release(self, setup: Setup) -> Release:
        package = setup.package or ""
        return self._once(("npm release", package), lambda: self._registry.release(package))

    def metadata(self, setup: Setup) -> str:
        release, tarball = self.release(setup), self.source_archive(setup)
        return self._once(("package.json", release), lambda: manifest_in(tarball, release))

    def source_archive(self, setup: Setup) -> Path:
        release = self.release(setup)
        return self._once(("tarball", release), lambda: self._registry.tarball(release))

    def builds(self, setup: Setup) -> Builds:
        release = self.release(setup)
        name = f"{release.name.lstrip('@').replace('/', '-')}-{release.version}.tgz"
        return Builds([Build(name, lambda: files_in(self.source_archive(setup), release))], total=1)

    def file_address(self, package: str, file_name: str) -> str:
        raise Broken("only npm knows where its files are")

    def environment(self, setup: Setup) -> NpmEnvironment:
        return self._once(setup, lambda: self._build(setup))

    def run_worker(self, setup: Setup, request: Request, allowance: Allowance) -> Ending:
        environment, sandbox = self.environment(setup), self._resources.sandbox
        message = to_builtins(request)
        message["root"] = str(environment.folder)
        allowance = replace(
            allowance,
            readable=[*allowance.readable, *environment.readable, str(WORKER)],
            env={"PATH": environment.programs_path, **allowance.env},
        )
        argv = [str(environment.node.program), str(WORKER / "launch.mjs")]
        with environment.in_use():
            if isinstance(request, McpRequest):
                # One client serves both ecosystems. It only starts the server, and talks to it.
                allowance = replace(allowance, readable=[*allowance.readable, sys.base_prefix])
                return start_worker(sandbox, os.path.realpath(sys.executable), request, allowance)
            return sandbox.run(argv, allowance, stdin=compact(message), reports=True)

    def _build(self, setup: Setup) -> NpmEnvironment:
        resources, node, release = self._resources, self._npm.node, self.release(setup)
        lockfile = setup.lockfile or resolve(setup, release, self._npm, self._registry, resources)
        built = setup.build
        name = digest(lockfile, OPTIONS_DIGEST, self._registry.identity, node.version, built)
        folder = resources.cache / "environments" / name
        environment = NpmEnvironment(
            folder,
            node,
            lockfile,
            built,
            pins=pins_in(lockfile),
            search_path=(str(folder / "node_modules"),),
            readable=(str(folder), *node.readable),
        )
        if not environment.is_intact():
            resources.newly_built[setup] = folder
            resources.announce(f"installing {release}")
            environment.install(f"installing {release}", self._npm, resources.sandbox)
        os.utime(folder / READY)
        return environment
