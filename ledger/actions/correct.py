"""`retract`, `retire` and `redact`: each adds an entry, and none changes one."""

from collections.abc import Sequence
from pathlib import Path

from ledger.actions.lookup import by_name, find, find_entry
from ledger.claims.scripts import read_script
from ledger.claims.workspace import Workspace
from ledger.engine.secrets import scrubber_for, secrets_of
from ledger.history.reading import History, open_history
from ledger.history.reasons import Reasons, stored_reasons
from ledger.history.store.run_writer import Draft
from ledger.model.entry import Entry, Redaction, Retirement, Retraction
from ledger.model.errors import LedgerError
from ledger.model.refs import IssueRef
from ledger.model.reports.corrections import Correction
from ledger.model.values import count, sha256


def tidy_reason(workspace: Workspace, reason: str) -> str:
    if not reason.strip():
        raise LedgerError("the reason is empty. Say why, for whoever reads the history.")
    scrub = scrubber_for(workspace.root, workspace.claims).knowing(secrets_of(*workspace.claims))
    return str(scrub(reason.strip()))


def retract(
    workspace: Workspace, names: Sequence[str], scripts: Sequence[str], reason: str
) -> Correction:
    reason = tidy_reason(workspace, reason)
    with open_history(workspace.root) as history:
        draft = Draft(history, "retract")
        voided = {e.id: e for e in (find_entry(workspace, history, name) for name in names)}
        for target in voided.values():
            if isinstance(target, Redaction):
                raise LedgerError(f"{target.short_id} is a redaction; what it removed is gone.")
            if earlier := history.corrections.retraction_of(target):
                raise LedgerError(f"{target.short_id} is already retracted, by {earlier.short_id}.")
            retraction = Retraction(
                claim=target.claim, ref=target.ref, target=target.id, reason=reason
            )
            draft.append(retraction, [target.about] if target.about else [])
        for script in dict.fromkeys(scripts):
            path, code = _script(workspace.root, script)
            if earlier := history.corrections.retracted_code.get(code):
                raise LedgerError(
                    f"{path} as it is now is already retracted, by {earlier.short_id}."
                )
            resting = [entry for entry in history.entries() if code in dict(entry.scripts).values()]
            if not resting:
                remedy = "If you have fixed it already, restore the old code, retract, then fix it."
                raise LedgerError(f"nothing rests on {path} as it is now. {remedy}")
            draft.append(Retraction(script=path, code=code, reason=reason), [])
            voided |= {entry.id: entry for entry in resting}
        draft.write()
    return Correction("Retracted", draft.entries, list(voided.values()))


def _script(root: Path, name: str) -> tuple[str, str]:
    for path in (root / name.partition("::")[0], Path(name)):
        if (text := read_script(path)) is not None:
            path = path.resolve()
            shown = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
            return shown, sha256(text)
    raise LedgerError(f"cannot read {name}. Name a script as the claims do, such as probes/x.py.")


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


def redact(workspace: Workspace, names: Sequence[str], reason: str) -> Correction:
    """An entry loses its output; a claim or an issue, the reasons of its skips and errors."""
    reason = tidy_reason(workspace, reason)
    advice = ["Earlier commits and published sites still hold the output. Revoke any secret in it."]
    with open_history(workspace.root) as history:
        doomed: dict[str, Redaction] = {}
        for name in names:
            if entry := history.find(name):
                blob = _output_of(entry)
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


def _output_of(entry: Entry) -> str:
    if not (blob := entry.blobs.get("evidence")):
        raise LedgerError(f"{entry.short_id} is a {entry.kind}, and has no stored output.")
    return blob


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
