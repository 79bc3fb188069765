"""What CI systems read: JUnit XML and GitHub Actions' annotations, from one list of cases."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from msgspec import Struct
from msgspec.structs import replace

from ledger.model.errors import LedgerError
from ledger.model.outcome import Outcome
from ledger.publish.terminal.layout import inert
from ledger.system.files import require_writable

# JUnit's names for them.
Trouble = Literal["error", "failure", "skipped"]
Level = Literal["error", "warning", "notice"]

_TROUBLES: dict[Outcome, Trouble | None] = {
    Outcome.PASS: None,
    Outcome.FAIL: "failure",
    Outcome.ERROR: "error",
}
_LEVELS: dict[Outcome, Level] = {
    Outcome.FAIL: "error",
    Outcome.ERROR: "error",
    Outcome.SKIPPED: "warning",
}
# How our reports begin. The rest may be missing, if the run was killed.
_OUR_START = re.compile(
    rb'<\?xml [^>]*>\s*<testsuites\b[^>]*>\s*<testsuite [^>]*\bname="ledger[ "]'
)


class Case(Struct, frozen=True, kw_only=True):
    """One thing that was checked: a JUnit test case and, with a `level`, an annotation."""

    group: str
    # Unique in its group, since readers of JUnit merge cases of one name.
    name: str
    file: str
    line: int
    # None if it passed.
    trouble: Trouble | None
    message: str
    level: Level | None
    # The annotation's, which shows its place by itself.
    title: str
    text: str
    seconds: float = 0


def finding(group: str, name: str, file: str, line: int, outcome: Outcome, reason: str) -> Case:
    """The case of something that is expected to PASS, as is all that `scan` and `draft` find."""
    return Case(
        group=group,
        name=f"{name} ({file}:{line})",
        file=file,
        line=line,
        trouble=_TROUBLES.get(outcome, "skipped"),
        message=f"{outcome}: {reason}",
        level=_LEVELS.get(outcome),
        title=name,
        text=reason,
    )


def known_finding(group: str, name: str, file: str, line: int, reason: str) -> Case:
    """It is neither a failure nor annotated."""
    case = finding(group, name, file, line, Outcome.UNCHECKED, reason)
    return replace(case, message=f"known: {reason}")


def junit(suite_name: str, cases: Sequence[Case]) -> bytes:
    """A JUnit document. `suite_name` starts with "ledger", which marks the file as ours."""
    troubles = [case.trouble for case in cases]
    time = f"{sum(case.seconds for case in cases):.3f}"
    root = ElementTree.Element("testsuites", time=time)
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        errors=str(troubles.count("error")),
        failures=str(troubles.count("failure")),
        skipped=str(troubles.count("skipped")),
        name=suite_name,
        tests=str(len(cases)),
        time=time,
    )
    for case in cases:
        element = ElementTree.SubElement(
            suite,
            "testcase",
            classname=inert(case.group),
            file=inert(case.file),
            line=str(case.line),
            name=inert(case.name),
            time=f"{case.seconds:.3f}",
        )
        message = inert(case.message)
        if case.trouble:
            ElementTree.SubElement(element, case.trouble, message=message).text = message
        else:
            ElementTree.SubElement(element, "system-out").text = message
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document


def require_replaceable(path: Path) -> None:
    """Raises LedgerError for a file with anything to lose. A pipe or a device has nothing."""
    require_writable(path)
    if path.is_file() and not _is_our_report(path):
        raise LedgerError(
            f"{path} is not a JUnit report of this tool, so it is left alone. "
            "Name a new file, as in --junit report.xml."
        )


def write_junit(path: Path, document: bytes) -> None:
    # Again, since the run may have made the file.
    require_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(document)


def _is_our_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1024)
    # An empty file may well be an `__init__.py`.
    return bool(_OUR_START.match(start)) if start else path.suffix == ".xml"


def annotations(cases: Iterable[Case], folder: Path | None) -> Iterator[str]:
    """A line for each case that has a level. Their files are in `folder`, if in the repository."""
    for case in cases:
        if case.level:
            file = folder / case.file if folder else None
            yield annotation(case.level, file, case.line, inert(case.title), case.text)


def annotation(level: Level, file: Path | None, line: int, title: str, message: str) -> str:
    """The line that has GitHub Actions show a message beside a line of a file."""

    def escaped(text: str, signs: str) -> str:
        return text.translate({ord(sign): f"%{ord(sign):02X}" for sign in f"%\r\n{signs}"})

    place = f"title={escaped(title, ':,')}"
    if file:
        path = os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE") or ".")
        place = f"file={escaped(path, ':,')},line={line},{place}"
    return f"::{level} {place}::{escaped(inert(message), '')}"
