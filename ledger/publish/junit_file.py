"""The name under which `cli/scan.py` writes its report."""

from ledger.publish.ci import write_junit as write_report

__all__ = ["write_report"]
