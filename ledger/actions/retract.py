"""`retire` ends a claim; `retract` voids entries, or all that rests on a script."""

from collections.abc import Sequence
from pathlib import Path

from ledger.claims.workspace import Workspace, read_script
from ledger.engine.secrets import tidy_reason
from ledger.history.lookup import find, find_entry
from ledger.history.reading import open_history
from ledger.history.run_writer import Draft
from ledger.model.entry import Entry, Redaction, Retirement, Retraction
from ledger.model.errors import LedgerError
from ledger.model.reports.corrections import Correction
from ledger.model.values import sha256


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


def retract(
    workspace: Workspace, names: Sequence[str], scripts: Sequence[str], reason: str
) -> Correction:
    reason = tidy_reason(workspace, reason)
    with open_history(workspace.root) as history:
        draft = Draft(history, "retract")
        targets = [find_entry(workspace, history, name) for name in names]
        voided = {entry.id: entry for entry in targets}
        for target in voided.values():
            _retract_entry(target, reason, draft)
        for script in dict.fromkeys(scripts):
            resting = _retract_script(*_script(workspace.root, script), reason, draft)
            voided |= {entry.id: entry for entry in resting}
        draft.write()
    return Correction("Retracted", draft.entries, list(voided.values()))


def _retract_entry(target: Entry, reason: str, draft: Draft) -> None:
    if isinstance(target, Redaction):
        raise LedgerError(f"{target.short_id} is a redaction; what it removed is gone.")
    if earlier := draft.history.corrections.retraction_of(target):
        raise LedgerError(f"{target.short_id} is already retracted, by {earlier.short_id}.")
    retraction = Retraction(claim=target.claim, ref=target.ref, target=target.id, reason=reason)
    draft.append(retraction, [target.about] if target.about else [])


def _retract_script(path: str, code: str, reason: str, draft: Draft) -> list[Entry]:
    """Returns the entries that rest on it."""
    if earlier := draft.history.corrections.retracted_code.get(code):
        raise LedgerError(f"{path} as it is now is already retracted, by {earlier.short_id}.")
    resting = [entry for entry in draft.history.entries() if code in dict(entry.scripts).values()]
    if not resting:
        remedy = "If you have fixed it already, restore the old code, retract, then fix it."
        raise LedgerError(f"nothing rests on {path} as it is now. {remedy}")
    draft.append(Retraction(script=path, code=code, reason=reason), [])
    return resting


def _script(root: Path, name: str) -> tuple[str, str]:
    for path in (root / name.partition("::")[0], Path(name)):
        if (text := read_script(path)) is not None:
            path = path.resolve()
            shown = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
            return shown, sha256(text)
    raise LedgerError(f"cannot read {name}. Name a script as the claims do, such as probes/x.py.")
