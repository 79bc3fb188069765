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
from ledger.model.entry import Entry
from ledger.model.errors import LedgerError
from ledger.model.files import cache_root, files_under, lock_of, locked
from ledger.model.values import Record, digest
from ledger.probes.reproduction import reproduction
from ledger.publish.citation import Citation, cite, cited_claim
from ledger.subjects.comments import post_comment

_ID = re.compile(r"(?<![0-9A-Za-z])[0-9a-f]{7,64}(?![0-9A-Za-z])")
_LARGEST_SEARCHED = 16 * 1024 * 1024


def citation_of(
    entry: Entry, standing: Standing | None, history: History, settings: SiteSettings
) -> Citation:
    steps = reproduction(
        history.claim_of(entry), history.environment(entry), history.evidence(entry)["read"]
    )
    return cite(entry, standing, history, settings, steps)


def prepare(
    workspace: Workspace, name: str, *, for_posting: bool
) -> tuple[Citation, Sequence[str]]:
    """The citation, and every id that its claim has had."""
    settings = load_settings(workspace.root)
    with open_history(workspace.root) as history:
        found = find(workspace, history, name)
        entry, standing = found.entry, found.standing
        flags = standing.flags if standing else ()
        if not entry or entry.kind not in ("verdict", "release"):
            raise LedgerError(f"{name} has no verdict to cite. Run `ledger verify` first.")
        if standing and name in standing.claim.names and not standing.verdict:
            why = "retracted" if "retracted" in flags else "edited"
            raise LedgerError(
                f"{name} has no standing verdict: it is {why}. Run `ledger verify {name}`."
            )
        objections = {
            "retracted": history.corrections.retraction_of(entry),
            "from before its claim was edited": standing and _is_edited(entry, standing),
            "undermined by a claim that it depends on": "undermined" in flags,
            "from a private repository": not settings.may_publish(entry),
        }
        if for_posting and (objection := next(filter(objections.get, objections), None)):
            raise LedgerError(f"{entry.short_id} is {objection}, so it is not posted.")
        names = standing.claim.names if standing else [str(entry.about)]
        return citation_of(entry, standing, history, settings), names


def _is_edited(entry: Entry, standing: Standing) -> bool:
    claim = standing.claim
    if "missing" in standing.flags:
        return False
    if entry.kind == "release":
        axes = ["commit", *(["release"] if claim.get("package") else [])]
        return entry.get("sweep") not in map(claim.sweep_key, axes)
    return bool(entry.differs_from(claim.digests))


def post(citation: Citation, names: Sequence[str], ref: str) -> tuple[str, str]:
    # Two posts at once would each find no comment yet.
    with locked(lock_of(cache_root() / "replies" / digest(ref.lower()))):
        return post_comment(ref, citation.to_markdown(), lambda text: cited_claim(text) in names)


def outdated_citations(workspace: Workspace, paths: Sequence[str]) -> Iterator[Record]:
    """Each line that has the id of a retracted or superseded entry, whole or shortened."""
    with open_history(workspace.root) as history:
        standings = by_name(workspace, history)

        @cache
        def outdated(prefix: str) -> Record | None:
            with suppress(LedgerError):
                if not (entry := history.find(prefix)) or not entry.verdict:
                    return None
                standing = standings.get(entry.about or "")
                cited = {"entry": entry.id, "claim": entry.about}
                if history.corrections.retraction_of(entry):
                    return cited | {"status": "retracted"}
                if history.successor(entry, standing.claim if standing else None):
                    return cited | {"status": "superseded"}
            return None

        for file in _text_files(paths, workspace.root):
            # Ids are ASCII, so they are found whatever the encoding of the words around them.
            for number, raw in enumerate(file.read_bytes().replace(b"\0", b"").splitlines(), 1):
                line = raw.decode("ascii", "replace")
                found = {
                    cited["entry"]: cited for cited in map(outdated, _ID.findall(line)) if cited
                }
                yield from (
                    {"file": str(file), "line": number, **cited} for cited in found.values()
                )


def _text_files(paths: Sequence[str], root: Path) -> Iterator[Path]:
    """The history and the site name old entries on purpose."""
    own = {root / "history", root / "site" / "public"}

    def passes_over(folder: Path) -> bool:
        return folder.name in (".git", ".venv", "node_modules") or folder.resolve() in own

    return (f for f in files_under(paths, passes_over) if f.stat().st_size <= _LARGEST_SEARCHED)
