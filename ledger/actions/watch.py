"""`watch`: adds issues to the workspace's watch list, and ties them to a claim."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ledger.claims.workspace import Workspace, load_workspace
from ledger.claims.writing import Edits, sole_writer
from ledger.history.reading import open_history
from ledger.history.standing import standings
from ledger.model import issues
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.issues import IssueRef, Watch
from ledger.model.outcome import Outcome
from ledger.model.reports.issues import Followed
from ledger.model.values import clip, did_you_mean
from ledger.system.concurrency import signals_held


def watch(root: Path, names: Sequence[str], claim_id: str | None = None) -> list[Followed]:
    """`names` are addresses, or `owner/name#N`. Raises LedgerError, and then nothing is changed."""
    refs = {ref.key: ref for ref in map(_ref, names)}
    with sole_writer(root):
        before, edits = load_workspace(root), Edits(root)
        claim = None if claim_id is None else _claim(before, claim_id)
        shows_fix = bool(claim and _can_show_a_fix(claim, before))
        listed = {each.key: each for each in before.listed_watches}
        for key, ref in refs.items():
            item = listed.get(key) or _new_watch(ref, claim, before)
            if claim and shows_fix and not item.fixed_when:
                item = replace(item, fixed_when=claim.id)
            if item != listed.get(key):
                edits.watch(item)
            if claim and item.fixed_when != claim.id and key not in map(str.lower, claim.refs):
                edits.name_issue(claim, ref)
        with signals_held():
            edits.save()
        after = {each.key: each for each in load_workspace(root).watches}
    # Lines move when another item grows.
    unchanged = [replace(each, line=0) for each in before.watches]
    return [Followed(after[key], replace(after[key], line=0) not in unchanged) for key in refs]


def _ref(name: str) -> IssueRef:
    try:
        ref = issues.resolve(name)
    except ValueError:
        remedy = "Give the address of an issue or a pull request, or owner/name#123."
        raise LedgerError(f'"{clip(name)}" names no issue. {remedy}') from None
    issues.refuse_elsewhere(ref)
    return ref


def _claim(workspace: Workspace, name: str) -> Claim:
    by_name = {each: claim for claim in workspace.claims for each in claim.names}
    if name not in by_name:
        remedy = did_you_mean(name, workspace.by_id) or " `ledger status` lists them."
        raise LedgerError(f'there is no claim "{name}".{remedy}')
    return by_name[name]


def _can_show_a_fix(claim: Claim, workspace: Workspace) -> bool:
    """One that passes today may state the fault itself, so its PASS would not mean "fixed"."""
    with open_history(workspace.root) as history:
        verdicts = {each.claim.id: each.verdict for each in standings(workspace.claims, history)}
    return bool(claim.probes) and verdicts[claim.id] is not Outcome.PASS


def _new_watch(ref: IssueRef, claim: Claim | None, workspace: Workspace) -> Watch:
    """In the file where a reader would look for it."""
    owner = ref.partition("/")[0]
    if claim:
        return Watch(ref, claim.definition.get("vendor", owner), file=claim.file)
    for other in workspace.listed_watches:
        if other.ref.repository.lower() == ref.repository.lower():
            return Watch(ref, other.vendor, file=other.file)
    files = {other.file for other in workspace.listed_watches}
    return Watch(ref, owner, file=files.pop() if len(files) == 1 else "claims/watch.yaml")
