"""The file that `--junit` names: new, or an earlier report of ours."""

import re
from pathlib import Path

from ledger.model.errors import LedgerError
from ledger.system.files import require_writable

# How `verify` and `scan` begin a report. The rest may be missing, if the run was killed.
_OUR_START = re.compile(
    rb'<\?xml [^>]*>\s*<testsuites\b[^>]*>\s*<testsuite [^>]*\bname="ledger[ "]'
)


def require_replaceable(path: Path) -> None:
    """Raises LedgerError for a file with anything to lose. A pipe or a device has nothing."""
    require_writable(path)
    if path.is_file() and not _is_our_report(path):
        raise LedgerError(
            f"{path} is not a JUnit report of this tool, so it is left alone. "
            "Name a new file, as in --junit report.xml."
        )


def write_report(path: Path, document: bytes) -> None:
    # Again, since the run may have made the file.
    require_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(document)


def _is_our_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1024)
    # An empty file may well be an `__init__.py`.
    return bool(_OUR_START.match(start)) if start else path.suffix == ".xml"
