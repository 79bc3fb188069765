"""The two sides that `--since` and `--upgrade` compare."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from ledger.model.reports.scan import At, Scan
from ledger.scanning.changes.compare import ChangeScan
from ledger.scanning.changes.sides import Before, before_at
from ledger.scanning.locked import LockedCode
from ledger.scanning.locks.upgrading import upgraded
from ledger.system.revisions import revision_at


def scan_since(
    code: LockedCode, ref: str, paths: Sequence[str], globs: Sequence[str], at: Collection[At]
) -> Scan:
    with revision_at(ref, code.project.root) as revision:
        before = before_at(revision, ref, code.project.root, paths, code.files, globs)
        return ChangeScan(code, before, at).run(ref)


def scan_upgrade(code: LockedCode, requirements: Sequence[str]) -> Scan:
    old, new = upgraded(code.project, requirements, code.context)
    before = Before(replace(code.project, lock=old), code.files)
    after = LockedCode(code.files, replace(code.project, lock=new), code.context)
    return ChangeScan(after, before, ["locked"]).run(", ".join(requirements))
