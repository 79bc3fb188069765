"""`scan`: the vendor API that the user's code uses, checked against the real package."""

from collections.abc import Sequence
from pathlib import Path

from ledger.claims.workspace import Workspace
from ledger.engine.check_many import in_parallel, open_run, tasks_for
from ledger.engine.claim_context import ClaimContext
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.observation import Result
from ledger.model.progress import Progress
from ledger.model.reports.scan import Scan
from ledger.model.values import Record
from ledger.scanning.files import find_uses, module_names
from ledger.scanning.weighing import claims_for, weigh


def scan(paths: Sequence[str], shared_keys: Record, progress: Progress) -> Scan:
    """`shared_keys` are the keys of a claim that say which environment to look in."""
    base = Claim({"id": "scan", "says": "", **shared_keys})
    run, scrub = open_run(Workspace(Path.cwd(), (base,)), progress)
    context = ClaimContext(base, run)
    try:
        modules = list(module_names(context.modules(), context.environment().search_path))
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure
    found = find_uses(paths, modules)
    results: list[Result] = []
    claims = claims_for([use for _, use in found.uses], base)
    with progress.counting(len(claims), "names"):
        tasks = tasks_for(claims, run, scrub)
        in_parallel(tasks, run, None, results.append, progress.show)
    by_id = {result.claim.id: result for result in results}
    checked = (weigh(file, use, by_id) for file, use in found.uses)
    return Scan(context.title, list(dict.fromkeys(filter(None, checked))), found.unread)
