"""`--known`: which findings a claim file expects, and which of its findings are fixed."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.version import Version

from ledger.claims.known import question_of, read_known
from ledger.ecosystems import ecosystem_of
from ledger.ecosystems.python.requirements import canonical_name
from ledger.engine.check_uses import claim_about
from ledger.model.claim import Claim
from ledger.model.outcome import Outcome
from ledger.model.reports.draft import Baseline
from ledger.model.reports.scan import At, Checked, Dependency, Scan
from ledger.scanning.saving import AT_LOCKED, TAG

__all__ = ["read_known", "with_known"]


def with_known(scan: Scan, file: Path, whole: bool = False) -> Scan:
    """`whole` says that all of the project's code was scanned. Raises LedgerError."""
    claims = [claim for claim in read_known(file) if _is_about_python(claim)]
    asked = {(use.package, use.subject) for use in scan.uses}
    questions = {
        (package, subject): question_of(claim_about(subject, "use", {"package": package}))
        for package, subject in asked
    }
    places: dict[str, list[int]] = {}
    for place, use in enumerate(scan.uses):
        places.setdefault(questions[use.package, use.subject], []).append(place)

    dependencies = {each.name: each for each in scan.dependencies}
    saw_all = whole and not (scan.comparison or scan.packages or scan.unread or scan.problems)
    uses, fixed = list(scan.uses), []
    for claim in claims:
        dependency = dependencies.get(canonical_name(claim.package_name or ""))
        matching = places.get(question_of(claim), [])
        for place in matching:
            use = uses[place]
            if use.judgement.outcome is Outcome.FAIL and _excuses(claim, use, dependency):
                uses[place] = replace(use, known=True)
        if own := [uses[place] for place in matching if _is_checked_by(claim, uses[place])]:
            if _pass_now(own, saw_all):
                fixed.append(claim.id)
        elif saw_all and not matching and _is_gone(claim, dependency, scan):
            fixed.append(claim.id)
    return replace(scan, uses=uses, baseline=Baseline(str(file), [] if scan.interrupted else fixed))


def _is_about_python(claim: Claim) -> bool:
    is_release = bool(claim.package) and not claim.setup.own_project
    return is_release and ecosystem_of(claim.package) is ecosystem_of(None)


def _pin(claim: Claim) -> Version | None:
    for clause in Requirement(claim.package or "").specifier:
        if clause.operator == "==" and not clause.version.endswith("*"):
            return Version(clause.version)
    return None


def _end(claim: Claim) -> At:
    """Where its finding was made."""
    if AT_LOCKED.items() <= claim.own_conditions.items():
        return "locked"
    return "floor" if _pin(claim) else "newest"


def _excuses(claim: Claim, use: Checked, dependency: Dependency | None) -> bool:
    """A break that was known at one end of a range is news when it reaches the lock."""
    end = _end(claim)
    if end == "locked" or use.at in (end, None):
        return True
    is_same_release = _pin(claim) == Version(use.version)
    if use.at in ("floor", "newest"):
        is_lone = dependency and dependency.floor and dependency.floor.version == use.version
        return is_same_release or bool(is_lone and end == "floor")
    # A project that allows one release has no floor apart from the locked one.
    return is_same_release and bool(dependency and dependency.declared.lstrip("=") == use.version)


def _is_checked_by(claim: Claim, use: Checked) -> bool:
    """Whether this row is of the release that the claim is about, or of its successor."""
    if use.at is None:
        return Requirement(claim.package or "").specifier.contains(use.version, prereleases=True)
    if use.at == "floor":
        pin = _pin(claim)
        return _end(claim) == "floor" and pin is not None and pin <= Version(use.version)
    return _end(claim) == ("locked" if use.at == "to" else use.at)


def _pass_now(uses: Sequence[Checked], saw_all: bool) -> bool:
    """A guard mends only its own use, and another may be in code that was not scanned."""
    return all(use.judgement.outcome is Outcome.PASS or (saw_all and use.guarded) for use in uses)


def _is_gone(claim: Claim, dependency: Dependency | None, scan: Scan) -> bool:
    """For a claim that no use asks about. One written by hand may never have had a use."""
    if TAG not in claim.tags:
        return False
    if not dependency:
        return not scan.passed_over
    ends = {
        "floor": dependency.stand_in or dependency.floor,
        "locked": dependency.locked,
        "newest": dependency.newest,
    }
    if not (tried := ends[_end(claim)]):
        return False
    is_unused = dependency.outcome is tried.outcome is Outcome.UNCHECKED
    return is_unused or tried.outcome in (Outcome.PASS, Outcome.FAIL)
