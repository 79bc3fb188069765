"""`redact`: deletes stored output, and adds an entry that says so."""

from collections.abc import Sequence

from ledger.claims.workspace import Workspace
from ledger.engine.stated_reason import tidy_reason
from ledger.history.lookup import Reasons, by_name, find, stored_reasons
from ledger.history.reading import History, open_history
from ledger.history.store.run_writer import Draft
from ledger.model.entry import Redaction
from ledger.model.errors import LedgerError
from ledger.model.refs import IssueRef
from ledger.model.reports.corrections import Correction
from ledger.model.values import count


def redact(workspace: Workspace, names: Sequence[str], reason: str) -> Correction:
    """An entry loses its output; a claim or an issue, the reasons of its skips and errors."""
    reason = tidy_reason(workspace, reason)
    advice = ["Earlier commits and published sites still hold the output. Revoke any secret in it."]
    with open_history(workspace.root) as history:
        doomed: dict[str, Redaction] = {}
        for name in names:
            if entry := history.find(name):
                if not (blob := entry.blobs.get("evidence")):
                    kind = entry.kind
                    raise LedgerError(f"{entry.short_id} is a {kind}, and has no stored output.")
                redaction = Redaction(
                    claim=entry.claim, ref=entry.ref, target=entry.id, blob=blob, reason=reason
                )
                doomed.setdefault(blob, redaction)
                continue
            claim, ref, reasons = _reasons_of(workspace, history, name)
            doomed = {
                blob: Redaction(claim=claim, ref=ref, blob=blob, reason=reason)
                for blob in sorted(reasons.blobs)
            } | doomed
            advice.append(
                f"The reasons of {name}'s skips and errors are gone. "
                "To remove a verdict's output, name its entry."
            )
            if reasons.embedded:
                advice.append(f"{_embedded(name, reasons)}.")
        draft = Draft(history, "redact")
        for blob, redaction in doomed.items():
            if blob not in history.corrections.redacted:
                draft.append(redaction, [str(redaction.about)])
        # The record comes first: a blob that is gone without one would be damage.
        if draft.entries:
            draft.write()
        for blob in doomed:
            history.index.journal.blob_path(blob).unlink(missing_ok=True)
        sharing = [entry for entry in history.entries() if entry.blobs.get("evidence") in doomed]
    affected = [*sharing, *(entry for entry in draft.entries if not entry.target)]
    return Correction("Redacted", draft.entries, affected, "\n".join(advice))


def _reasons_of(
    workspace: Workspace, history: History, name: str
) -> tuple[str | None, str | None, Reasons]:
    """The claim's id or the issue's key, and the reasons that are stored for it."""
    claim, ref = None, None
    if issue := IssueRef.among_names(name):
        ref, names = issue.key, [issue.key]
    elif standing := by_name(workspace, history).get(name):
        claim, names = standing.claim.id, list(standing.claim.names)
    else:
        # A claim that never had a verdict, and has left the files, is only in the rolls.
        claim, names = name, [name]
    reasons = stored_reasons(names, history)
    if reasons.blobs:
        return claim, ref, reasons
    if reasons.embedded:
        raise LedgerError(f"{_embedded(name, reasons)}. Revoke any secret in them.")
    if not issue:
        find(workspace, history, name)
    remedy = f"To remove an output, name its entry; `ledger log {name}` lists them."
    raise LedgerError(f"{name} is not an entry, and has no recorded skip or error. {remedy}")


def _embedded(name: str, reasons: Reasons) -> str:
    stored = f"An earlier version stored {count(reasons.embedded, 'reason')} of {name}"
    return f"{stored} where `redact` cannot reach"
