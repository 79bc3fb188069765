"""The short form of a reproduction: one install line, and what a maintainer would have typed."""

import re
from shlex import quote

from ledger.model.claim import Claim
from ledger.model.evidence import AlteredClaim, Evidence, RecordedEnvironment
from ledger.model.reports.cite import ShortForm
from ledger.model.setup import NPM_PREFIX, is_npm
from ledger.publish.short_form import javascript, python, shell


def short_form(
    claim: Claim, evidence: Evidence, environment: RecordedEnvironment
) -> ShortForm | None:
    """None unless a few lines can show all that was observed."""
    release = evidence.read.get("package")
    if isinstance(claim, AlteredClaim) or not evidence.probes or (claim.package and not release):
        return None
    if claim.setup.existing:
        return None
    # A pin in `with` may be later than the day, and an installer would then refuse it.
    until = f"{environment.as_of}T23:59:59Z" if environment.as_of and not claim.setup.extra else ""
    if is_npm(claim.package):
        language, write = "js", javascript.program
        install = _npm_install(claim, release or "", until)
    else:
        language, write = "python", python.program
        install = _pip_install(claim, release, environment, until)
    if all(probe.kind == "command" for probe in claim.probes):
        language, write = "sh", shell.program
    # A control's finding comes last, and has no probe.
    found = zip(claim.probes, evidence.probes, strict=False)
    programs = [write(probe, finding, claim) for probe, finding in found]
    if not all(programs):
        return None
    # pkgutil.resolve_name came with Python 3.9.
    if environment.python.startswith("3.8.") and "resolve_name" in "".join(programs):
        return None
    advice = _advice(claim, language, is_dated=bool(until))
    return ShortForm(install, language, tuple(dict.fromkeys(programs)), advice)


def _pip_install(
    claim: Claim, release: str | None, environment: RecordedEnvironment, until: str
) -> str:
    pins = {_name(pin): pin for pin in environment.packages or ()}
    wanted = [_pinned(each, pins.get(_name(each))) for each in claim.setup.extra]
    if claim.package:
        wanted.insert(0, _pinned(claim.package, release))
    if not wanted:
        return ""
    installer = f"uv pip install --exclude-newer {quote(until)}" if until else "pip install"
    return " ".join([installer, *map(quote, wanted)])


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _pinned(requirement: str, pin: str | None) -> str:
    """The pin, with the extras that the requirement asks for."""
    if not pin:
        return requirement
    extras = re.search(r"\[.*?\]", requirement)
    return pin.replace("==", f"{extras[0]}==", 1) if extras and "[" not in pin else pin


def _npm_install(claim: Claim, release: str, until: str) -> str:
    words = ["npm", "install"]
    if not claim.setup.build:
        words.append("--ignore-scripts")
    if until:
        words.append(f"--before={until}")
    words += [each.removeprefix(NPM_PREFIX) for each in (release, *claim.setup.extra)]
    return " ".join(map(quote, words))


def _advice(claim: Claim, language: str, is_dated: bool) -> str:
    sentences = []
    if claim.setup.as_of and not is_dated:
        sentences.append("It ran with older dependencies, which the exact steps pin.")
    if claim.needs.files:
        sentences.append("It needs the files that the exact steps download.")
    if claim.brought_paths:
        sentences.append(f"It reads {', '.join(claim.brought_paths)} from the workspace.")
    if claim.needs.variables:
        sentences.append(f"Set {', '.join(claim.needs.variables)} first.")
    if language == "sh":
        sentences.append("It ran in a scratch folder, with a HOME of its own.")
    elif claim.scripts:
        sentences.append("It ran in a scratch folder.")
    if language == "js":
        sentences.append("Run it as an .mjs file.")
    return " ".join(sentences)
