"""The reason that a user gives for a correction, a review or an accepted gap."""

from ledger.claims.workspace import Workspace
from ledger.engine.secrets import scrubber_for, secrets_of
from ledger.model.errors import LedgerError


def tidy_reason(workspace: Workspace, reason: str) -> str:
    if not reason.strip():
        raise LedgerError("the reason is empty. Say why, for whoever reads the history.")
    scrub = scrubber_for(workspace.root, workspace.claims).knowing(secrets_of(*workspace.claims))
    return str(scrub(reason.strip()))
