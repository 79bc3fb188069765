"""`cite`: a citation, and with --post a comment that holds it."""

from collections.abc import Iterator, Sequence

from ledger.claims.site_settings import SiteSettings, load_settings
from ledger.claims.workspace import Selection, Workspace
from ledger.history.lookup import find
from ledger.history.reading import History, open_history
from ledger.model.entry import JudgedEntry, ReleaseEntry
from ledger.model.errors import LedgerError
from ledger.model.issues import IssueRef
from ledger.model.reports.cite import Citation, CiteReport
from ledger.model.standing import Standing
from ledger.model.values import digest
from ledger.probes.reproduction import reproduction
from ledger.publish.citation import citation_markdown, cited_claims
from ledger.publish.gather_citation import gather_citation
from ledger.publish.markdown import fits_a_comment
from ledger.sources.github.comments import post_comment
from ledger.system.files import cache_root, lock_of, locked


def cite(
    workspace: Workspace, names: Sequence[str], target: IssueRef | None, send: bool
) -> CiteReport:
    settings = load_settings(workspace.root)
    by_entry: dict[str, Citation] = {}
    known_as: set[str] = set()
    with open_history(workspace.root) as history:
        for name in _without_globs(names, workspace):
            entry, standing = _citable(workspace, history, name)
            if target and (objection := _objection_to_posting(entry, standing, history, settings)):
                raise LedgerError(f"{entry.short_id} is {objection}, so it is not posted.")
            read = history.evidence_of(entry).read
            steps = reproduction(history.claim_of(entry), history.environment_of(entry), read)
            by_entry[entry.id] = gather_citation(entry, standing, history, settings, steps)
            known_as.update(standing.claim.names if standing else [entry.claim])
    citations = list(by_entry.values())
    if target and not fits_a_comment(citation_markdown(*citations)):
        raise LedgerError(f"{len(citations)} claims do not fit in one comment. Name fewer.")
    if not (target and send):
        return CiteReport(citations, target)
    return CiteReport(citations, target, *_post(citations, known_as, target))


def _without_globs(names: Sequence[str], workspace: Workspace) -> Iterator[str]:
    for name in names:
        if set(name).isdisjoint("*?["):
            yield name
        else:
            yield from (claim.id for claim in Selection([name]).apply(workspace.claims))


def _citable(
    workspace: Workspace, history: History, name: str
) -> tuple[JudgedEntry, Standing | None]:
    found = find(workspace, history, name)
    entry, standing = found.entry, found.standing
    if not isinstance(entry, JudgedEntry):
        raise LedgerError(f"{name} has no verdict to cite. Run `ledger verify` first.")
    if standing and name in standing.claim.names and not standing.verdict:
        why = "retracted" if "retracted" in standing.flags else "edited"
        raise LedgerError(
            f"{name} has no standing verdict: it is {why}. Run `ledger verify {name}`."
        )
    return entry, standing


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


def _post(citations: Sequence[Citation], names: set[str], ref: IssueRef) -> tuple[str, str]:
    """`names` are all the ids that the claims have had."""

    def is_replaced(comment: str) -> bool:
        """Editing one that also cites another claim would lose that."""
        cited = cited_claims(comment)
        return bool(cited) and cited <= names

    # Two posts at once would each find no comment yet.
    with locked(lock_of(cache_root() / "replies" / digest(ref.key))):
        return post_comment(ref, citation_markdown(*citations), is_replaced)
