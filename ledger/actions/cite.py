"""`cite`: a citation, and with --post a comment that holds it."""

from collections.abc import Sequence

from ledger.claims.site_settings import SiteSettings, load_settings
from ledger.claims.workspace import Workspace
from ledger.history.lookup import find
from ledger.history.reading import History, open_history
from ledger.model.entry import JudgedEntry, ReleaseEntry
from ledger.model.errors import LedgerError
from ledger.model.refs import IssueRef
from ledger.model.reports.cite import Citation, CiteReport
from ledger.model.standing import Standing
from ledger.model.values import digest
from ledger.probes.reproduction import reproduction
from ledger.publish.citation import citation_markdown, cited_claim
from ledger.publish.gather_citation import gather_citation
from ledger.sources.github.comments import post_comment
from ledger.system.files import cache_root, lock_of, locked


def cite(workspace: Workspace, name: str, target: IssueRef | None, send: bool) -> CiteReport:
    settings = load_settings(workspace.root)
    with open_history(workspace.root) as history:
        found = find(workspace, history, name)
        entry, standing = found.entry, found.standing
        if not isinstance(entry, JudgedEntry):
            raise LedgerError(f"{name} has no verdict to cite. Run `ledger verify` first.")
        if standing and name in standing.claim.names and not standing.verdict:
            why = "retracted" if "retracted" in standing.flags else "edited"
            raise LedgerError(
                f"{name} has no standing verdict: it is {why}. Run `ledger verify {name}`."
            )
        if target and (objection := _objection_to_posting(entry, standing, history, settings)):
            raise LedgerError(f"{entry.short_id} is {objection}, so it is not posted.")
        read = history.evidence_of(entry).read
        steps = reproduction(history.claim_of(entry), history.environment_of(entry), read)
        citation = gather_citation(entry, standing, history, settings, steps)
    if not (target and send):
        return CiteReport(citation, target)
    names = standing.claim.names if standing else [entry.claim]
    return CiteReport(citation, target, *_post(citation, names, target))


def _objection_to_posting(
    entry: JudgedEntry, standing: Standing | None, history: History, settings: SiteSettings
) -> str | None:
    if history.corrections.retraction_of(entry):
        return "retracted"
    if standing and _is_edited(entry, standing):
        return "from before its claim was edited"
    if standing and "undermined" in standing.flags:
        return "undermined by a claim that it depends on"
    if not settings.may_publish(entry):
        return "from a private repository"
    return None


def _is_edited(entry: JudgedEntry, standing: Standing) -> bool:
    claim = standing.claim
    if "missing" in standing.flags:
        return False
    if isinstance(entry, ReleaseEntry):
        axes = ["commit", "release"] if claim.package else ["commit"]
        return entry.sweep not in map(claim.sweep_key, axes)
    return bool(entry.differs_from(claim.digests))


def _post(citation: Citation, names: Sequence[str], ref: IssueRef) -> tuple[str, str]:
    """`names` are all the ids that the claim has had: a comment about any of them is edited."""
    # Two posts at once would each find no comment yet.
    with locked(lock_of(cache_root() / "replies" / digest(ref.key))):
        return post_comment(
            ref, citation_markdown(citation), lambda text: cited_claim(text) in names
        )
