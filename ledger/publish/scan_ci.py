"""`scan` for CI systems: JUnit XML, and GitHub Actions' annotations."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Scan
from ledger.publish.ci import annotation
from ledger.publish.terminal.layout import inert
from ledger.publish.terminal.scans import reason_at_release, summary

_ELEMENTS = {Outcome.PASS: "system-out", Outcome.FAIL: "failure", Outcome.ERROR: "error"}
_LEVELS = {Outcome.FAIL: "error", Outcome.ERROR: "error", Outcome.SKIPPED: "warning"}


class _Case(NamedTuple):
    group: str
    name: str
    file: str
    line: int
    outcome: Outcome
    message: str


def _cases(report: Scan) -> Iterator[_Case]:
    for each in report.dependencies:
        yield _Case("dependencies", each.name, each.file, each.line, each.outcome, summary(each))
    for use in report.uses:
        name = f"{use.name} at {use.at}" if use.at else use.name
        outcome = use.judgement.outcome
        yield _Case(use.package, name, use.file, use.line, outcome, reason_at_release(use))
    for message in (*report.problems, *report.unread):
        yield _placed("not read", Outcome.ERROR, message)
    for message in report.passed_over:
        yield _placed("passed over", Outcome.SKIPPED, message)
    for file, line in report.unfollowed:
        message = "a vendor's object goes out of sight here"
        yield _Case("not followed", "not followed", file, line, Outcome.UNCHECKED, message)


def _placed(group: str, outcome: Outcome, message: str) -> _Case:
    """From a message of the form `file:line: text`."""
    if parts := re.fullmatch(r"(.+?):(\d+): (.*)", message, re.DOTALL):
        return _Case(group, group, parts[1], int(parts[2]), outcome, parts[3])
    return _Case(group, group, ".", 1, outcome, message)


def junit(report: Scan) -> bytes:
    cases = list(_cases(report))
    elements = [_ELEMENTS.get(case.outcome, "skipped") for case in cases]
    counts = {"errors": "error", "failures": "failure", "skipped": "skipped"}
    totals = {name: str(elements.count(element)) for name, element in counts.items()}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", totals, name="ledger scan", tests=str(len(cases))
    )
    for case, element in zip(cases, elements, strict=True):
        place = {"classname": inert(case.group), "file": inert(case.file), "line": str(case.line)}
        # Readers merge cases of one name, so the place is part of it.
        name = inert(f"{case.name} ({case.file}:{case.line})")
        parent = ElementTree.SubElement(suite, "testcase", place, name=name)
        message = inert(f"{case.outcome}: {case.message}")
        attributes = {} if case.outcome is Outcome.PASS else {"message": message}
        ElementTree.SubElement(parent, element, attributes).text = message
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document


def annotations(report: Scan) -> Iterator[str]:
    for case in _cases(report):
        if level := _LEVELS.get(case.outcome):
            yield annotation(level, Path(case.file), case.line, inert(case.name), case.message)
