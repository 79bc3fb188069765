"""The short form of a reproduction: one install line, and what a maintainer would have typed."""

import re
from shlex import quote

from ledger.model.altered import AlteredClaim
from ledger.model.claim import Claim
from ledger.model.evidence import Evidence, RecordedEnvironment
from ledger.model.reports.cite import ShortForm
from ledger.model.setup import NPM_PREFIX, is_npm
from ledger.publish.short_form import javascript, python


def short_form(
    claim: Claim, evidence: Evidence, environment: RecordedEnvironment
) -> ShortForm | None:
    """None unless a few lines can show all that was observed."""
    release = evidence.read.get("package")
    if isinstance(claim, AlteredClaim) or not evidence.probes or (claim.package and not release):
        return None
    if claim.brought_paths or claim.needs.files or claim.setup.existing:
        return None
    if is_npm(claim.package):
        language, write = "js", javascript.program
        install = _npm_install(claim, release or "")
    else:
        language, write = "python", python.program
        install = _pip_install(claim, release, environment)
    # A control's finding comes last, and has no probe.
    found = zip(claim.probes, evidence.probes, strict=False)
    programs = [write(probe, finding, claim) for probe, finding in found]
    if not all(programs):
        return None
    # pkgutil.resolve_name came with Python 3.9.
    if environment.python.startswith("3.8.") and "resolve_name" in "".join(programs):
        return None
    return ShortForm(install, language, tuple(dict.fromkeys(programs)), _advice(claim))


def _pip_install(claim: Claim, release: str | None, environment: RecordedEnvironment) -> str:
    pins = {_name(pin): pin for pin in environment.packages or ()}
    wanted = [_pinned(each, pins.get(_name(each))) for each in claim.setup.extra]
    if claim.package:
        wanted.insert(0, _pinned(claim.package, release))
    if not wanted:
        return ""
    installer = "pip install"
    if claim.setup.as_of:
        installer = f"uv pip install --exclude-newer {quote(claim.setup.as_of)}"
    return " ".join([installer, *map(quote, wanted)])


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _pinned(requirement: str, pin: str | None) -> str:
    """The pin, with the extras that the requirement asks for."""
    if not pin:
        return requirement
    extras = re.search(r"\[.*?\]", requirement)
    return pin.replace("==", f"{extras[0]}==", 1) if extras and "[" not in pin else pin


def _npm_install(claim: Claim, release: str) -> str:
    words = ["npm", "install"]
    if not claim.setup.build:
        words.append("--ignore-scripts")
    if claim.setup.as_of:
        words.append(f"--before={claim.setup.as_of}")
    words += [each.removeprefix(NPM_PREFIX) for each in (release, *claim.setup.extra)]
    return " ".join(map(quote, words))


def _advice(claim: Claim) -> str:
    sentences = []
    if claim.needs.variables:
        sentences.append(f"Set {', '.join(claim.needs.variables)} first.")
    if claim.scripts:
        sentences.append("It ran in an empty folder, with an empty HOME.")
    if is_npm(claim.package):
        sentences.append("Run it as an .mjs file.")
    return " ".join(sentences)
