"""The JSON of `ask`, `draft` and `scan`. Its keys are a released contract."""

from collections.abc import Sequence

from msgspec import to_builtins
from msgspec.structs import asdict

from ledger.model.reports.ask import Answers
from ledger.model.reports.draft import CheckedStatement, Draft
from ledger.model.reports.scan import Change, Checked, Dependency, Link, Scan
from ledger.model.values import Json, Record
from ledger.publish.issues import problem_of
from ledger.publish.terminal.bumps import label_of
from ledger.publish.terminal.scans import summary


def ask_json(report: Answers) -> Record:
    return {"answers": to_builtins(report.answers)}


def draft_json(report: Draft) -> Record:
    return {
        "claims": list(map(_claim, report.statements)),
        "summary": report.counts,
        "release": report.release,
        "checked": report.tally.checked,
        "read": {
            "pages": report.pages,
            "blocks": report.blocks,
            "modules": report.modules,
            "names": report.names,
            "docstrings": report.docstrings,
        },
        "not_checked": [
            {"module": module.name, "reason": module.reason} for module in report.unchecked_modules
        ],
        "not_drafted": dict(report.not_drafted),
        "fixed": list(report.baseline.fixed) if report.baseline else [],
        "interrupted": report.interrupted,
    }


def _claim(checked: CheckedStatement) -> Record:
    statement = checked.statement
    return {
        "id": statement.claim.id,
        "kind": statement.kind,
        "target": statement.target,
        "name": statement.name,
        "quote": statement.quote,
        "origin": statement.origin,
        "file": statement.file,
        "line": statement.line,
        "outcome": checked.outcome,
        "reason": checked.reason,
        "to_review": checked.to_review,
        "known": checked.known,
    }


def links_json(links: Sequence[Link]) -> list[Json]:
    return [_link_json(link) for link in links]


def _link_json(link: Link) -> Json:
    mention, workaround = link.mention, link.workaround
    tracked, facts = workaround.tracked, workaround.tracked.item.facts
    return {
        "ref": mention.ref,
        "file": _encodable(mention.file),
        "line": mention.line,
        "state": tracked.item.state,
        "stage": tracked.stage if facts else None,
        "released_in": tracked.released_in,
        "removable": workaround.removable,
        "title": facts and facts.title,
        "floors": {floor.package: floor.version for floor in workaround.floors},
        "problem": problem_of(tracked),
    }


def scan_json(report: Scan) -> Record:
    comparison = report.comparison
    return {
        "uses": list(map(_use_json, report.uses)),
        "release": report.release,
        "unread": list(map(str, report.unread)),
        "dependencies": [_dependency_json(each, report.uses) for each in report.dependencies],
        "unfollowed": [asdict(place) for place in report.unfollowed],
        "links": links_json(report.links),
        "problems": [_encodable(str(remark)) for remark in report.problems],
        "passed_over": [_encodable(str(remark)) for remark in report.passed_over],
        "notices": [asdict(notice) for notice in report.notices],
        "changes": [_change_json(c, report) for c in comparison.changes] if comparison else [],
        "already_broken": comparison.already_broken if comparison else 0,
        "fixed": list(report.baseline.fixed) if report.baseline else [],
        "interrupted": report.interrupted,
    }


def _change_json(change: Change, report: Scan) -> Record:
    label = label_of(change, report)
    return {
        "name": change.name,
        "from": change.before,
        "to": change.after,
        "file": _encodable(change.file),
        "line": change.line,
        "outcome": change.outcome if label == "known" else label,
        "reason": change.reason,
        "through": list(change.through),
        "conflicts": list(change.conflicts),
        "flips": [
            {
                "claim": flip.claim,
                "from": flip.before,
                "to": flip.after,
                "reason": flip.reason,
                "fails": flip.fails,
            }
            for flip in change.flips
        ],
        "fixes": [asdict(fix) for fix in change.fixes],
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
        "known": use.known,
        "guarded": use.guarded,
        "breaks_in": use.breaks_in,
        "replacement": use.replacement,
    }


def _dependency_json(dependency: Dependency, uses: Sequence[Checked]) -> Record:
    return {
        "name": dependency.name,
        "declared": dependency.declared,
        "floor": dependency.floor.version if dependency.floor else None,
        "locked": dependency.locked.version if dependency.locked else None,
        "newest": dependency.newest.version if dependency.newest else None,
        "needs": dependency.needs,
        "breaks_in": dependency.breaks_in,
        "outcome": dependency.outcome,
        "reason": summary(dependency, uses),
        "file": _encodable(dependency.file),
        "line": dependency.line,
        "through": dependency.through,
    }


def _encodable(text: str) -> str:
    """A file's name need not be UTF-8, and strict readers of JSON refuse a lone surrogate."""
    return text.encode(errors="backslashreplace").decode()
