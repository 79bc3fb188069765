"""`redact`: deletes stored output, and adds an entry that says so."""

from collections.abc import Sequence, Set

from msgspec import to_builtins
from msgspec.structs import replace

from ledger.claims.workspace import Workspace
from ledger.engine.secrets import tidy_reason
from ledger.history.lookup import Reasons, by_name, find, stored_reasons
from ledger.history.reading import History, open_history
from ledger.history.redacting import (
    redacted_words,
    suspect_words,
    without_words,
    words_of,
    words_of_claim,
)
from ledger.history.run_writer import Draft
from ledger.model.entry import Entry, Redaction
from ledger.model.errors import LedgerError
from ledger.model.issues import IssueRef
from ledger.model.reports.corrections import Correction
from ledger.model.values import count, in_full
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.system.scrubbing.secret_forms import HashedWords

# A shorter word of letters alone would also be found inside ordinary ones.
_DISTINCTIVE_LENGTH = 12


def redact(workspace: Workspace, names: Sequence[str], reason: str) -> Correction:
    """An entry loses its output; a claim or an issue, the reasons of its skips and errors.

    The claim's other outputs, past and future, lose the words that were in those.
    """
    reason = tidy_reason(workspace, reason)
    advice = ["Earlier commits and published sites still hold the output. Revoke any secret in it."]
    with open_history(workspace.root) as history:
        asked: list[Redaction] = []
        for name in names:
            if entry := history.find(name):
                if "evidence" not in entry.blobs:
                    kind = entry.kind
                    raise LedgerError(f"{entry.short_id} is a {kind}, and has no stored output.")
                asked.append(_of_entry(entry, history, reason))
                continue
            claim, ref, reasons = _reasons_of(workspace, history, name)
            asked += _of_reasons(claim, ref, reasons, history, reason)
            advice.append(
                f"The reasons of {name}'s skips and errors are gone. "
                "To remove a verdict's output, name its entry."
            )
            if reasons.embedded:
                advice.append(f"{_embedded(name, reasons)}.")
        draft = Draft(history, "redact")
        doomed = {redaction.blob for redaction in asked}
        redactions = [redaction for redaction in asked if not redaction.claim]
        for claim_names in _names_of_claims(workspace, asked):
            named = [redaction for redaction in asked if redaction.claim in claim_names]
            redactions += _covering(claim_names, named, doomed, draft)
            doomed.update(redaction.blob for redaction in redactions)
        recorded = {(each.about, each.blob) for each in history.corrections.redactions}
        for redaction in redactions:
            if (redaction.about, redaction.blob) not in recorded:
                recorded.add((redaction.about, redaction.blob))
                draft.append(redaction, [str(redaction.about)])
        # The record comes first: a blob that is gone without one would be damage.
        if draft.entries:
            draft.write()
        for blob in (*doomed, *history.corrections.redacted):
            history.index.journal.blob_path(blob).unlink(missing_ok=True)
        sharing = [entry for entry in history.entries() if _output_of(entry, history) in doomed]
    affected = [*sharing, *(entry for entry in draft.entries if not entry.target)]
    return Correction("Redacted", draft.entries, affected, "\n".join(advice))


def _output_of(entry: Entry, history: History) -> str:
    return history.corrections.remainder_of(entry.blobs.get("evidence", ""))


def _of_entry(entry: Entry, history: History, reason: str) -> Redaction:
    blob = _output_of(entry, history)
    return Redaction(claim=entry.claim, ref=entry.ref, target=entry.id, blob=blob, reason=reason)


def _of_reasons(
    claim: str | None, ref: str | None, reasons: Reasons, history: History, reason: str
) -> list[Redaction]:
    blobs = sorted(map(history.corrections.remainder_of, reasons.blobs))
    return [Redaction(claim=claim, ref=ref, blob=blob, reason=reason) for blob in blobs]


def _names_of_claims(workspace: Workspace, asked: Sequence[Redaction]) -> list[tuple[str, ...]]:
    """Each claim's present id, and those that it had before."""
    known = {name: tuple(claim.names) for claim in workspace.claims for name in claim.names}
    return sorted({known.get(each.claim, (each.claim,)) for each in asked if each.claim})


def _covering(
    names: tuple[str, ...], named: Sequence[Redaction], doomed: Set[str], draft: Draft
) -> list[Redaction]:
    """Those of one claim, with their words; then one for each of its other outputs that has any."""
    history, reason = draft.history, named[0].reason
    entries = [entry for entry in history.entries(names) if "evidence" in entry.blobs]
    public = _written_text(entries, history)
    hashed = list(words_of_claim(names, redacted_words(history)))
    redactions: list[Redaction] = []
    suspects: set[str] = set()
    for redaction in named:
        blobs = {}
        if earlier := history.corrections.redacted.get(redaction.blob):
            # Claims may share an output, and then its words are known only as hashes.
            blobs = earlier.blobs
            hashed += words_of(earlier, history)
        elif words := suspect_words(history.blob(redaction.blob) or "", public):
            suspects |= words
            hashed.append(HashedWords.of(words))
            blobs = {"words": draft.blob(to_builtins(hashed[-1], order="sorted"))}
        redactions.append(replace(redaction, blobs=blobs))
    # While the words themselves are at hand, they can be found cut or encoded too.
    distinctive = [w for w in suspects if not w.isalpha() or len(w) >= _DISTINCTIVE_LENGTH]
    scrub = Scrubber(distinctive, redacted=hashed)
    others = [_of_entry(entry, history, reason) for entry in entries]
    others += _of_reasons(names[0], None, stored_reasons(names, history), history, reason)
    for other in others:
        output = None if other.blob in doomed else history.blob(other.blob)
        if output and (remainder := without_words(output, scrub)) != output:
            redactions.append(replace(other, blobs={"remainder": draft.blob(remainder)}))
    return redactions


def _written_text(entries: Sequence[Entry], history: History) -> str:
    """The claim and its scripts, which the history holds in any case."""
    parts = [(part, blob) for entry in entries for part, blob in entry.blobs.items()]
    written = {blob for part, blob in parts if part.startswith(("definition", "script"))}
    return "\n".join(in_full(history.shared_blob(blob)) for blob in written)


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
