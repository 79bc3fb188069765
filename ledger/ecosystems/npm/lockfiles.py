"""From a setup to the lockfile that says exactly what to install."""

import json
import platform
import sys

import msgspec
from msgspec import Struct, field

from ledger.ecosystems.npm.command import OPTIONS_DIGEST, Npm
from ledger.ecosystems.npm.notation import Requirement
from ledger.ecosystems.npm.registry import Registry
from ledger.ecosystems.releases import Release
from ledger.model.errors import Broken, Unavailable
from ledger.model.setup import Setup
from ledger.model.times import today
from ledger.model.values import Json, compact, digest
from ledger.system.files import lock_of, locked, read_record, write_record
from ledger.system.resources import Resources

# These say nothing about what is installed, and a reproduction quotes the whole lockfile.
_NOISE = ("funding", "license", "deprecated")


class LockedPackage(Struct, frozen=True):
    # Only where it differs from the folder's.
    name: str = ""
    version: str = ""
    # Only for what comes from elsewhere than the registry.
    resolved: str = ""
    programs: dict[str, str] = field(default_factory=dict, name="bin")
    has_install_script: bool = field(default=False, name="hasInstallScript")
    # Old packages have a list here, which npm ignores.
    engines: Json = None

    @property
    def node_range(self) -> str:
        return str(self.engines.get("node", "")) if isinstance(self.engines, dict) else ""


class _Lockfile(Struct, frozen=True):
    packages: dict[str, LockedPackage]


class _Resolution(Struct, frozen=True):
    lockfile: str
    day: str


def packages_in(lockfile: str) -> dict[str, LockedPackage]:
    """By their folders."""
    packages = msgspec.json.decode(lockfile, type=_Lockfile).packages
    return {folder: package for folder, package in packages.items() if folder}


def manifest_of(lockfile: str) -> str:
    """The package.json that a lockfile was made from."""
    return json.dumps(json.loads(lockfile)["packages"][""])


def pins_in(lockfile: str) -> tuple[str, ...]:
    pins = {
        f"{package.name or folder.rpartition('node_modules/')[2]}@{package.version}"
        for folder, package in packages_in(lockfile).items()
    }
    return tuple(sorted(pins))


def resolve(
    setup: Setup, release: Release, npm: Npm, registry: Registry, resources: Resources
) -> str:
    wanted = {extra.name: extra.wanted for extra in map(Requirement.of, setup.extra)}
    wanted[release.name] = release.version
    before = _cutoff(setup, release)
    machine = sys.platform, platform.machine()
    key = digest("npm", OPTIONS_DIGEST, registry.identity, wanted, before, machine)
    path = resources.cache / "resolutions" / f"{key}.json"
    with locked(lock_of(path)):
        kept = None if resources.refresh else read_record(path, _Resolution)
        if kept and (resources.offline or kept.day == today() or (before and before < kept.day)):
            return kept.lockfile
        resources.announce(f"resolving {release}")
        try:
            lockfile = _lock(wanted, before, npm, f"resolving {release}")
        except Unavailable:
            # The probe still runs for real, and its evidence has the lockfile that it ran on.
            if kept:
                return kept.lockfile
            raise
        write_record(path, _Resolution(lockfile, today()))
        return lockfile


def _cutoff(setup: Setup, release: Release) -> str | None:
    """The end of that day, since a project's packages are published one after another."""
    if not setup.as_of:
        return None
    if not release.published:
        # npm would ignore the date in silence.
        raise Broken(f"`dependencies_as_of` needs upload times, and {release} has none")
    return f"{setup.last_day(release.published)}T23:59:59.999Z"


def _lock(wanted: dict[str, str], before: str | None, npm: Npm, what: str) -> str:
    with npm.scratch() as folder:
        (folder / "package.json").write_text(compact({"name": "probe", "dependencies": wanted}))
        dated = [f"--before={before}"] if before else []
        npm.run(what, folder, "install", "--package-lock-only", "--prefer-online", *dated)
        written = json.loads((folder / "package-lock.json").read_bytes())
    for package in written["packages"].values():
        for key in _NOISE:
            package.pop(key, None)
    return compact(written)
