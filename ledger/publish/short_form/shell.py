"""The line that shows what a `command` probe observed."""

import shlex

from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.setup import is_npm


def program(probe: Probe, finding: Finding, claim: Claim) -> str:
    """Empty if it runs a script of the user's, which the reader does not have."""
    if claim.scripts:
        return ""
    settings = [f"{name}={shlex.quote(value)}" for name, value in claim.env.items()]
    if is_npm(claim.package):
        settings.append('PATH="$PWD/node_modules/.bin:$PATH"')
    return " ".join([*settings, shlex.join(probe.target)])
