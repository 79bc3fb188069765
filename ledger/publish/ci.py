"""What CI systems read: JUnit XML, and GitHub Actions' annotations and job summary."""

import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ledger.model.outcome import Outcome
from ledger.model.reports.checks import Recorded, Verification
from ledger.model.values import clip
from ledger.publish.citation import prose
from ledger.publish.terminal.layout import conditions_text, inert
from ledger.publish.terminal.verification import closing_lines

_MOST_SUMMARISED = 200


def _message(item: Recorded) -> str:
    result, claim = item.result, item.result.claim
    label = f"{result.outcome} ({result.basis})" if result.outcome.is_verdict else result.outcome
    parts = [f"{label}: {result.reason}"]
    if result.unexpected:
        parts.append(f"expected {claim.expect}")
    if claim.conditions:
        parts.append(conditions_text(claim.conditions))
    if item.entry and item.entry.rule_edited:
        parts.append("its rule was edited")
    return inert("; ".join(parts))


def _trouble(item: Recorded) -> str | None:
    """The JUnit element that it needs."""
    if item.result.outcome is Outcome.ERROR:
        return "error"
    if item.result.unexpected:
        return "failure"
    return None if item.result.outcome.is_verdict else "skipped"


def junit(report: Verification) -> bytes:
    troubles = list(map(_trouble, report.claims))
    counts = {"errors": "error", "failures": "failure", "skipped": "skipped"}
    totals = {name: str(troubles.count(tag)) for name, tag in counts.items()}
    time = f"{sum(item.result.seconds for item in report.claims):.3f}"
    root = ElementTree.Element("testsuites", time=time)
    suite = ElementTree.SubElement(
        root, "testsuite", totals, name="ledger", tests=str(len(troubles)), time=time
    )
    for item, trouble in zip(report.claims, troubles, strict=True):
        claim = item.result.claim
        place = {
            "classname": inert(claim.vendor),
            "file": inert(claim.file),
            "line": str(claim.line),
        }
        case = ElementTree.SubElement(suite, "testcase", place, name=claim.id)
        case.set("time", f"{item.result.seconds:.3f}")
        attributes = {"message": _message(item)} if trouble else {}
        ElementTree.SubElement(case, trouble or "system-out", attributes).text = _message(item)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document


def annotation(level: str, file: Path, line: int, title: str, message: str) -> str:
    def escaped(text: str, signs: str) -> str:
        return text.translate({ord(sign): f"%{ord(sign):02X}" for sign in f"%\r\n{signs}"})

    path = os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE") or ".")
    place = f"file={escaped(path, ':,')},line={line},title={escaped(title, ':,')}"
    return f"::{level} {place}::{escaped(inert(message), '')}"


def annotations(report: Verification, root: Path) -> Iterator[str]:
    for item in report.claims:
        claim, is_bad = item.result.claim, _trouble(item) in ("error", "failure")
        if is_bad or item.flipped:
            level = "error" if is_bad else "notice"
            yield annotation(level, root / claim.file, claim.line, claim.id, _message(item))


def job_summary(report: Verification) -> str:
    noted = [item for item in report.claims if item.flipped or _trouble(item)]
    noted.sort(key=lambda item: _trouble(item) == "skipped")
    rows = [
        f"| `{i.result.claim.id}` | {prose(clip(_message(i), 500))} |"
        for i in noted[:_MOST_SUMMARISED]
    ]
    table = ["", "| Claim | Outcome |", "|---|---|", *rows] if rows else []
    return "\n".join(["### Vendor ledger", "", " ".join(closing_lines(report)), *table, ""])
