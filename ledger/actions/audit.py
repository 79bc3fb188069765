"""`audit`: the journal's own checks, and what git remembers of it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ledger.claims.workspace import Workspace, load_workspace
from ledger.history.reading import History, open_history
from ledger.history.run_writer import Draft
from ledger.history.store.audit import Auditor, GitArchive
from ledger.history.store.indexing import open_index
from ledger.history.store.journal import Journal
from ledger.model.entry import Acceptance
from ledger.model.errors import CannotCheck
from ledger.model.reports.corrections import Audit, Problem
from ledger.sources.git.repositories import repository_around

_FROM_A_COPY = "Restore it from a backup, or from the branch or CI job that wrote it."
_OR_ACCEPT = "If what is missing is gone for good: ledger audit --accept-gaps --reason TEXT"


def audit(root: Path, cited_in: Sequence[str] = (), accept_because: str | None = None) -> Audit:
    """`cited_in` are files and folders to search for outdated citations."""
    if accept_because is None:
        found = _advised(root)
    else:
        found = accept(load_workspace(root), accept_because)
    if cited_in and not found.problems:
        from ledger.publish.outdated_citations import find_outdated

        workspace = load_workspace(root)
        with open_history(root) as history:
            found.citations += find_outdated(cited_in, workspace, history)
    return found


def _advised(root: Path) -> Audit:
    found, _ = _audit(root)
    if found.problems and all(problem.missing for problem in found.problems):
        found.notes.append(_OR_ACCEPT)
    return found


def accept(workspace: Workspace, reason: str) -> Audit:
    """Records that what is missing is gone for good, unless anything else is wrong."""
    from ledger.engine.secrets import tidy_reason

    reason = tidy_reason(workspace, reason)
    found, last_dropped_at = _audit(workspace.root)
    gone = [problem.missing for problem in found.problems if problem.missing]
    if len(gone) < len(found.problems):
        found.notes.append("Nothing was accepted: an edited or forged file has to be restored.")
        return found
    if not gone:
        found.notes.append("There was no gap to accept.")
        return found
    with open_index(workspace.root) as index:
        draft = Draft(History(index), "audit")
        entry = draft.append(
            Acceptance(gone=sorted(gone), until=last_dropped_at, reason=reason), []
        )
        draft.write()
    found = _advised(workspace.root)
    found.notes.append(f"Recorded as {entry.short_id}. Commit history/.")
    return found


def _audit(root: Path) -> tuple[Audit, str | None]:
    try:
        repository = repository_around(root)
        if not repository:
            note = "Nothing is committed to git, so a removed last run would not show."
            return _check(root, None, [note])
        notes = ["This clone is shallow, so earlier commits were not checked."]
        return _check(root, GitArchive(root, repository), notes if repository.shallow else [])
    except CannotCheck as failure:
        return _check(root, None, [f"Git's record was not checked: {failure}"])


def _check(root: Path, archive: GitArchive | None, notes: list[str]) -> tuple[Audit, str | None]:
    auditor = Auditor(Journal(root), archive)
    found = auditor.audit()
    problems = [_with_remedy(problem, archive, root) for problem in found.problems]
    return replace(found, problems=problems, notes=notes), auditor.last_dropped_at


def _with_remedy(problem: Problem, archive: GitArchive | None, root: Path) -> Problem:
    if problem.remedy:
        return problem
    if archive and (commit := archive.commit_of(problem.path)):
        return replace(problem, remedy=f"git restore --source={commit[:12]} -- {problem.path}")
    foreign = " If no run of yours did, delete it." if (root / problem.path).exists() else ""
    return replace(problem, remedy=_FROM_A_COPY + foreign)
