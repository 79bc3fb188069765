"""What `cite` runs first: a claim with no verdict, the range of a FAIL, its few lines."""

from collections.abc import Sequence

from msgspec.structs import replace

from ledger.actions.find_ranges import find_ranges
from ledger.actions.sweep import obstacle
from ledger.actions.verify import VerifyOptions, verify
from ledger.claims.workspace import Selection, Workspace
from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.engine.check_claim import check
from ledger.engine.check_many import open_run
from ledger.history.lookup import by_name, find
from ledger.history.reading import open_history
from ledger.history.sweeps import recorded_sweep
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.evidence import Evidence
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.reports.cite import Citation
from ledger.model.standing import Standing
from ledger.model.values import clip, count
from ledger.probes import KINDS
from ledger.probes.replies import without_path

# By language: the file that holds a short form, and an end that makes it a `script`.
_AS_SCRIPT = {
    PYTHON: ("short_form.py", "def ended(): return True"),
    JAVASCRIPT: ("short_form.mjs", "export const ended = () => true;"),
}


def complete(workspace: Workspace, names: Sequence[str], progress: Progress) -> dict[str, Result]:
    """Records what the named claims lack. Returns the results of those that gave no verdict."""
    with open_history(workspace.root) as history:
        known = by_name(workspace, history)
        for name in set(names) - set(known):
            find(workspace, history, name)  # A mistyped id is refused before anything runs.
    ids = list(dict.fromkeys(known[name].claim.id for name in names if name in known))
    results = []
    if due := [name for name in ids if _is_due(known[name])]:
        progress.warn(f"Verifying {count(len(due), 'claim')}.")
        report = verify(workspace, VerifyOptions(Selection(due)), progress)
        if report.interrupted:
            raise KeyboardInterrupt
        results = [item.result for item in report.claims]
    with open_history(workspace.root) as history:
        known = by_name(workspace, history)
        faults = [
            (standing.claim, standing.entry)
            for standing in map(known.__getitem__, ids)
            if standing.entry and _wants_range(standing)
            if not recorded_sweep(standing.claim, history)
        ]
    if faults:
        progress.warn(f"Finding which releases have {count(len(faults), 'fault')}.")
        try:
            find_ranges(workspace, faults, progress)
        except (LedgerError, OSError) as problem:
            # As where the history is read-only. The verdict can be cited without a range.
            progress.warn(f"No range was recorded: {problem}")
    return {name: r for r in results if not r.outcome.is_verdict for name in r.claim.names}


def _is_due(standing: Standing) -> bool:
    """Not after a retraction alone: the same probe would bring the same mistake back."""
    is_new = not standing.entry and "gap" not in standing.flags
    return (
        standing.is_live and bool(standing.claim.probes) and (is_new or "edited" in standing.flags)
    )


def _wants_range(standing: Standing) -> bool:
    """Not where twenty more runs could cost money, or many minutes. `sweep` is for those."""
    claim = standing.claim
    is_costly = claim.needs.network or any(probe.is_timed for probe in claim.probes)
    is_fault = standing.verdict is Outcome.FAIL and "undermined" not in standing.flags
    return is_fault and standing.is_live and not is_costly and not obstacle(claim, commits=False)


def with_error(
    citation: Citation, claim: Claim, evidence: Evidence, workspace: Workspace, progress: Progress
) -> Citation:
    """A probe that only looks raises nothing, so the lines are run to get the language's error."""
    short, probe = citation.short_form, claim.probes[0]
    if not short or len(claim.probes) > 1 or not claim.package:
        return citation
    if not KINDS[probe.kind].short_raises(probe, evidence.probes[0]):
        return citation
    path, ending = _AS_SCRIPT[short.language]
    lines = claim.changed(
        {"probe": [{"script": f"{path}::ended"}], "control": None, "source": None}
    )
    run, scrub = open_run(workspace, progress)
    result = check(replace(lines, scripts={path: f"{short.programs[0]}\n{ending}"}), run, scrub)
    if result.version != citation.entry.version:
        return citation
    if not result.findings or not (name := result.findings[0].exception):
        return citation
    message = without_path(result.findings[0].details["message"])
    return replace(citation, error=clip(f"{name}: {message}", 1000))
