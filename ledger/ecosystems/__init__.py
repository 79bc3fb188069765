"""Where packages come from. The rest of the tool sees an ecosystem only through `interface.py`."""

import re

from ledger.ecosystems.interface import Ecosystem, Language
from ledger.ecosystems.npm.ecosystem import NpmEcosystem
from ledger.ecosystems.python.ecosystem import PythonEcosystem
from ledger.model.claim import Claim
from ledger.model.evidence import RecordedEnvironment

_PYTHON, _NPM = PythonEcosystem(), NpmEcosystem()
ECOSYSTEMS: tuple[Ecosystem, ...] = (_PYTHON, _NPM)
# npm's NAME@RANGE and @SCOPE/NAME. Python's NAME@URL has a path or a file's name after the @.
_NPM_SPELLING = re.compile(r"@.*|[\w.-]+@[^:/]+(?<!\.whl)(?<!\.gz)(?<!\.zip)")


def ecosystem_of(package: str | None) -> Ecosystem:
    """By a claim's `package`. Python also has the claims that name none."""
    if package and package.startswith(_NPM.prefix):
        return _NPM
    return _PYTHON


def language_of(package: str | None) -> Language:
    return ecosystem_of(package).language


def read_package(text: str) -> str:
    """A claim's `package`, of any ecosystem. ValueError says what to write instead."""
    if _NPM_SPELLING.fullmatch(text):
        raise ValueError(f"write name==1.2.3 for Python, or {_NPM.prefix}{text} for npm.")
    return ecosystem_of(text).read_package(text)


def read_requirement(text: str) -> str:
    """The same for an item of `with`, where npm's own spelling needs no prefix."""
    if _NPM_SPELLING.fullmatch(text):
        return _NPM.read_requirement(text)
    return ecosystem_of(text).read_requirement(text)


def without_prefix(package: str) -> str:
    """As its own installer spells it."""
    return package.removeprefix(ecosystem_of(package).prefix)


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
