"""`cite`, posting a citation, and finding citations that have gone out of date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ledger.actions.lookup import by_name, find
from ledger.claims.site_settings import SiteSettings, load_settings
from ledger.claims.workspace import Workspace
from ledger.history.reading import History, open_history
from ledger.history.standing import Standing
from ledger.model.entry import JudgedEntry, ReleaseEntry
from ledger.model.errors import LedgerError
from ledger.model.refs import IssueRef
from ledger.model.reports.audit import OutdatedCitation
from ledger.model.reports.cite import Citation, CiteReport
from ledger.model.values import digest
from ledger.probes.reproduction import reproduction
from ledger.publish import citing
from ledger.publish.citation import citation_markdown, cited_claim
from ledger.sources.github.comments import post_comment
from ledger.system.files import cache_root, files_under, lock_of, locked

_ID = re.compile(r"(?<![0-9A-Za-z])[0-9a-f]{7,64}(?![0-9A-Za-z])")
_LARGEST_SEARCHED = 16 * 1024 * 1024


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
        steps = reproduction(history.claim_of(entry), history.environment_json(entry), read)
        citation = citing.cite(entry, standing, history, settings, steps)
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


def outdated_citations(workspace: Workspace, paths: Sequence[str]) -> Iterator[OutdatedCitation]:
    """Each line that has the id of a retracted or superseded entry, whole or shortened."""
    with open_history(workspace.root) as history:
        standings = by_name(workspace, history)

        @cache
        def outdated(prefix: str) -> tuple[str, str | None, str] | None:
            """The entry's whole id, its claim, and what became of it."""
            with suppress(LedgerError):
                if not (entry := history.find(prefix)) or not entry.verdict:
                    return None
                standing = standings.get(entry.about or "")
                if history.corrections.retraction_of(entry):
                    return entry.id, entry.about, "retracted"
                if history.successor(entry, standing.claim if standing else None):
                    return entry.id, entry.about, "superseded"
            return None

        for file in _text_files(paths, workspace.root):
            # Ids are ASCII, so they are found whatever the encoding of the words around them.
            for number, raw in enumerate(file.read_bytes().replace(b"\0", b"").splitlines(), 1):
                prefixes = _ID.findall(raw.decode("ascii", "replace"))
                for cited in dict.fromkeys(map(outdated, prefixes)):
                    if cited:
                        yield OutdatedCitation(str(file), number, *cited)


def _text_files(paths: Sequence[str], root: Path) -> Iterator[Path]:
    """The history and the site name old entries on purpose."""
    own = {root / "history", root / "site" / "public"}

    def passes_over(folder: Path) -> bool:
        return folder.name in (".git", ".venv", "node_modules") or folder.resolve() in own

    return (f for f in files_under(paths, passes_over) if f.stat().st_size <= _LARGEST_SEARCHED)
