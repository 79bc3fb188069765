"""`audit`: the journal's own checks, and what git remembers of it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import filter as matching
from pathlib import Path

from ledger.history.audit import Audit, Auditor, Problem
from ledger.history.journal import Journal, identify
from ledger.model.errors import CannotCheck
from ledger.subjects.repositories import Repository, repository_around

_FROM_A_COPY = "Restore it from a backup, or from the branch or CI job that wrote it."


def audit(root: Path) -> Audit:
    auditor = Auditor(Journal(root))
    found = auditor.audit()
    added: dict[str, str] = {}
    try:
        if repository := repository_around(root):
            added = repository.additions("history")
            dropped = list(_dropped(root, repository, added, auditor))
            unexplained = [
                p for p in found.problems if not matching([d.path for d in dropped], p.path)
            ]
            found.problems = [*dropped, *unexplained]
            if repository.shallow:
                found.notes.append("This clone is shallow, so earlier commits were not checked.")
        else:
            found.notes.append("Nothing is committed to git, so a removed last run would not show.")
    except CannotCheck as failure:
        found.notes.append(f"Git's record was not checked: {failure}")
    found.problems = [_with_remedy(problem, added, root) for problem in found.problems]
    return found


def _dropped(
    root: Path, repository: Repository, added: dict[str, str], auditor: Auditor
) -> Iterator[Problem]:
    for path, commit in sorted(added.items()):
        if not path.endswith(".jsonl") or (root / path).exists():
            continue
        # A file that was never a sound run is no loss, and neither is one that only moved.
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            run = json.loads(repository.text(commit, path).partition("\n")[0])
            if identify(run) == run["id"] and not auditor.has_run(run["id"]):
                removal = repository.removal(path)
                how = (
                    f"commit {removal[:8]} dropped it" if removal else "it is not in the work tree"
                )
                yield Problem(path, f"it was added in {commit[:8]}, and {how}")


def _with_remedy(problem: Problem, added: dict[str, str], root: Path) -> Problem:
    if problem.remedy:
        return problem
    if commit := added.get(problem.path):
        return replace(problem, remedy=f"git restore --source={commit[:12]} -- {problem.path}")
    foreign = " If no run of yours did, delete it." if (root / problem.path).exists() else ""
    return replace(problem, remedy=_FROM_A_COPY + foreign)
