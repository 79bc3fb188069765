"""The JSON of `scan`. Its keys are a released contract."""

from ledger.model.reports.scan import Checked, Dependency, Scan
from ledger.model.values import Record
from ledger.publish.links import links_json
from ledger.publish.terminal.dependencies import summary


def scan_json(report: Scan) -> Record:
    return {
        "uses": list(map(_use_json, report.uses)),
        "release": report.release,
        "unread": report.unread,
        "dependencies": list(map(_dependency_json, report.dependencies)),
        "unfollowed": [{"file": place.file, "line": place.line} for place in report.unfollowed],
        "links": links_json(report.links),
        "problems": report.problems,
        "passed_over": report.passed_over,
    }


def _use_json(use: Checked) -> Record:
    return {
        "name": use.name,
        "file": use.file,
        "line": use.line,
        "keyword": use.keyword,
        "outcome": use.judgement.outcome,
        "reason": use.judgement.reason,
        "package": use.package,
        "version": use.version,
        "at": use.at,
        "accepted": use.accepted is not None,
    }


def _dependency_json(dependency: Dependency) -> Record:
    return {
        "name": dependency.name,
        "declared": dependency.declared,
        "floor": dependency.floor.version if dependency.floor else None,
        "newest": dependency.newest.version if dependency.newest else None,
        "needs": dependency.needs,
        "breaks_in": dependency.breaks_in,
        "outcome": dependency.outcome,
        "reason": summary(dependency),
        "file": dependency.file,
        "line": dependency.line,
    }
