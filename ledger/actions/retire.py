"""`retire`: stops checking a claim, and keeps its history."""

from ledger.claims.workspace import Workspace
from ledger.engine.stated_reason import tidy_reason
from ledger.history.lookup import find
from ledger.history.reading import open_history
from ledger.history.store.run_writer import Draft
from ledger.model.entry import Retirement
from ledger.model.errors import LedgerError
from ledger.model.reports.corrections import Correction


def retire(workspace: Workspace, name: str, reason: str) -> Correction:
    reason = tidy_reason(workspace, reason)
    with open_history(workspace.root) as history:
        standing = find(workspace, history, name).standing
        if not standing or name not in standing.claim.names:
            raise LedgerError(f"{name} is an entry. `retire` takes the id of a claim.")
        if earlier := history.corrections.retirement_of(standing.claim.names):
            raise LedgerError(f"{name} is already retired, by {earlier.short_id}.")
        draft = Draft(history, "retire")
        entry = draft.append(
            Retirement(claim=standing.claim.id, reason=reason), standing.claim.names
        )
        draft.write()
    return Correction(
        "Retired", [entry], [entry], f"`ledger retract {entry.short_id}` undoes this."
    )
