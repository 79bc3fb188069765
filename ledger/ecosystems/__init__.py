"""Where packages come from. The rest of the tool sees an ecosystem only through `interface.py`."""

from ledger.ecosystems.interface import Ecosystem
from ledger.ecosystems.npm.ecosystem import NpmEcosystem
from ledger.ecosystems.python.ecosystem import PythonEcosystem
from ledger.model.claim import Claim
from ledger.model.evidence import RecordedEnvironment
from ledger.model.setup import is_npm

_PYTHON, _NPM = PythonEcosystem(), NpmEcosystem()
ECOSYSTEMS: tuple[Ecosystem, ...] = (_PYTHON, _NPM)


def ecosystem_of(package: str | None) -> Ecosystem:
    """By a claim's `package`. Python also has the claims that name none."""
    return _NPM if is_npm(package) else _PYTHON


def at_release(claim: Claim, version: str) -> Claim:
    """The claim as a sweep runs it."""
    assert claim.package
    return claim.at_package(ecosystem_of(claim.package).pin(claim.package, version))


def as_recorded(claim: Claim, version: str | None, environment: RecordedEnvironment) -> Claim:
    """The claim as a replay runs it: at the recorded release, with the recorded dependencies."""
    control = claim.definition.get("control")
    if claim.package and version:
        claim = at_release(claim, version).changed({"control": control})
    if environment.packages is None:
        return claim
    if control:
        # The pins are the claim's own; its control is resolved as it was declared.
        keys = ("with", "python", "dependencies_as_of", "environment", "lockfile")
        control = {key: claim.definition.get(key) for key in keys} | control
    setup = ecosystem_of(claim.package).recorded_setup(claim.package, environment)
    return claim.changed(
        {
            "control": control,
            "with": list(setup.extra),
            "python": setup.python,
            "dependencies_as_of": None,
            "environment": None,
            "lockfile": setup.lockfile,
        }
    )
