"""`cite`: a citation, and with --post a comment that holds it."""

from collections.abc import Sequence

from ledger.actions.complete_citations import complete, with_error
from ledger.claims.site_settings import SiteSettings, load_settings
from ledger.claims.workspace import Selection, Workspace
from ledger.history.lookup import Found, find
from ledger.history.reading import History, open_history
from ledger.model.entry import JudgedEntry, ReleaseEntry
from ledger.model.errors import LedgerError
from ledger.model.issues import IssueRef
from ledger.model.observation import Result
from ledger.model.progress import Progress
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
    workspace: Workspace,
    names: Sequence[str],
    progress: Progress,
    *,
    target: IssueRef | None = None,
    send: bool = False,
    run: bool = True,
) -> CiteReport:
    """Without `run` it only reads the history. `send` posts no verdict that is not there yet."""
    settings = load_settings(workspace.root)
    wanted = _wanted(names, workspace)
    unverified = complete(workspace, list(wanted), progress) if run and not send else {}
    by_entry: dict[str, Citation] = {}
    known_as: set[str] = set()
    to_show = []
    with open_history(workspace.root) as history:
        for name, is_named in wanted.items():
            found = find(workspace, history, name)
            entry, standing = found.entry, found.standing
            if why := _why_not_citable(name, found, unverified.get(name)):
                if is_named:
                    raise LedgerError(why)
                progress.warn(f"Left out: {why}")
                continue
            assert isinstance(entry, JudgedEntry)
            if target and (objection := _objection_to_posting(entry, standing, history, settings)):
                raise LedgerError(f"{entry.short_id} is {objection}, so it is not posted.")
            read = history.evidence_of(entry).read
            steps = reproduction(history.claim_of(entry), history.environment_of(entry), read)
            by_entry[entry.id] = gather_citation(entry, standing, history, settings, steps)
            if run and standing and name in standing.claim.names and standing.is_live:
                to_show.append((entry.id, standing.claim, history.evidence_of(entry)))
            known_as.update(standing.claim.names if standing else [entry.claim])
    # A check opens the history itself, so it must be closed by now.
    for key, claim, evidence in to_show:
        by_entry[key] = with_error(by_entry[key], claim, evidence, workspace, progress)
    citations = list(by_entry.values())
    if not citations:
        raise LedgerError("none of those claims has a verdict to cite.")
    if target and not fits_a_comment(citation_markdown(*citations)):
        raise LedgerError(f"{len(citations)} claims do not fit in one comment. Name fewer.")
    if not (target and send):
        return CiteReport(citations, target)
    return CiteReport(citations, target, *_post(citations, known_as, target))


def _wanted(names: Sequence[str], workspace: Workspace) -> dict[str, bool]:
    """Each id, and whether it was named, as opposed to matched by a glob."""
    wanted: dict[str, bool] = {}
    for name in names:
        if set(name).isdisjoint("*?["):
            wanted[name] = True
        else:
            for claim in Selection([name]).apply(workspace.claims):
                wanted.setdefault(claim.id, False)
    return wanted


def _why_not_citable(name: str, found: Found, attempt: Result | None) -> str | None:
    entry, standing = found.entry, found.standing
    if attempt:
        return f"{name} has no verdict to cite. It is {attempt.outcome}: {attempt.reason}"
    if standing and not entry and not standing.claim.probes:
        return f"{name} has no verdict to cite, as it has no probe."
    if not isinstance(entry, JudgedEntry):
        return f"{name} has no verdict to cite. Run `ledger verify` first."
    if standing and name in standing.claim.names and not standing.verdict:
        why = "retracted" if "retracted" in standing.flags else "edited"
        return f"{name} has no standing verdict: it is {why}. Run `ledger verify {name}`."
    return None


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
