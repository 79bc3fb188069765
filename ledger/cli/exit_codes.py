"""What each command's report comes to for the shell."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.model.reports.audit import Audit
    from ledger.model.reports.corrections import Replays
    from ledger.model.reports.scan import Scan
    from ledger.model.reports.sweep import SweepReport
    from ledger.model.reports.verify import Verification

AS_EXPECTED = 0
FINDING = 1
COULD_NOT_CHECK = 2
INTERRUPTED = 130


def of_verify(report: "Verification", *, strict: bool) -> int:
    if report.interrupted:
        return INTERRUPTED
    if report.has_errors or (strict and report.has_skips):
        return COULD_NOT_CHECK
    if any(item.result.unexpected for item in report.claims):
        return FINDING
    return AS_EXPECTED


def of_sweep(report: "SweepReport") -> int:
    if report.interrupted:
        return INTERRUPTED
    if report.incomplete or not any(sweep.verdict_ranges for sweep in report.sweeps):
        return COULD_NOT_CHECK
    return AS_EXPECTED


def of_scan(report: "Scan") -> int:
    if not report.uses or report.has_errors:
        return COULD_NOT_CHECK
    return FINDING if report.has_failures else AS_EXPECTED


def of_replay(report: "Replays") -> int:
    agreements = {replay.agrees for replay in report.replays}
    if None in agreements:
        return COULD_NOT_CHECK
    return FINDING if False in agreements else AS_EXPECTED


def of_audit(report: "Audit") -> int:
    return FINDING if report.problems or report.citations else AS_EXPECTED
