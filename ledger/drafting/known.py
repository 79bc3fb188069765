"""`draft --known`: which findings a claim file expects, and which of its findings are fixed."""

from pathlib import Path

from msgspec.structs import replace

from ledger.claims.known import package_asked, question_of, read_known
from ledger.model.claim import Claim
from ledger.model.outcome import Outcome
from ledger.model.reports.draft import Baseline, Draft

_DRAFTED_KINDS = ("attribute", "parameter", "arguments", "module", "metadata")


def with_known(report: Draft, file: Path) -> Draft:
    """Raises LedgerError."""
    package = package_asked(Claim({"package": report.package}))
    claims = [claim for claim in read_known(file) if package_asked(claim) == package]
    expected = set(map(question_of, claims))
    statements, outcomes = [], dict[str, set[Outcome]]()
    for checked in report.statements:
        question = question_of(checked.statement.claim)
        outcomes.setdefault(question, set()).add(checked.outcome)
        is_known = checked.outcome is Outcome.FAIL and question in expected
        statements.append(replace(checked, known=is_known))

    def is_fixed(claim: Claim) -> bool:
        if found := outcomes.get(question_of(claim)):
            return found == {Outcome.PASS}
        return _was_drafted(claim) and _would_have_been_read(claim, report)

    fixed = [] if report.interrupted else [claim.id for claim in claims if is_fixed(claim)]
    return replace(report, statements=statements, baseline=Baseline(str(file), fixed))


def _was_drafted(claim: Claim) -> bool:
    """One that was written by hand may never have had a statement."""
    probe = claim.probes[0]
    is_beside_a_draft = claim.drafted and claim.source.get("by") == "vendor"
    return bool(
        probe.options.get("documented") or (is_beside_a_draft and probe.kind in _DRAFTED_KINDS)
    )


def _would_have_been_read(claim: Claim, report: Draft) -> bool:
    """What is said goes unseen on a page that is not read, or in a module that does not import."""
    probe, page = claim.probes[0], str(claim.source.get("readme"))
    word = probe.options.get("name") or probe.options.get("contains") or probe.target.split(".")[-1]
    for start, text in report.unread.items():
        if page.startswith(start) and (text is None or str(word) in text):
            return False
    unread = [module.name for module in report.unchecked_modules]
    for each in report.statements:
        if each.statement.is_import and each.outcome is not Outcome.PASS:
            unread.append(each.statement.target)
    target = f"{probe.target}."
    return not report.is_incomplete and not any(target.startswith(f"{name}.") for name in unread)
