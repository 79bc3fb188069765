"""`ask`: whether a release has a name, or takes a call."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ledger.claims.parsed import tool_stamp
from ledger.ecosystems import ecosystem_of, read_package
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.progress import Progress
from ledger.model.reports.ask import Answers
from ledger.model.values import Record, digest
from ledger.system.files import cache_root, read_record, write_record

# Seconds for which answers are given again. Even a pinned release's dependencies move on.
_PINNED_LASTS, _UNPINNED_LASTS = 24 * 3600, 300


class AskOptions(Struct, frozen=True):
    # A range of versions, in which to find where each answer turns.
    releases: str | None = None
    # A virtual environment or an interpreter, to ask in place of a release.
    environment: str | None = None
    extra: tuple[str, ...] = ()
    python: str | None = None
    dependencies_as_of: str | None = None
    # A claim file for the FAILs and, with `passing_too`, for the PASSes.
    write: Path | None = None
    passing_too: bool = False


def ask(
    root: Path, package: str | None, uses: Sequence[str], options: AskOptions, progress: Progress
) -> Answers:
    """Packages come from where the project in `root` takes them. Raises LedgerError."""
    if not uses or not (package or options.environment):
        raise LedgerError("name a package and a use, as in: ledger ask httpx httpx.Client")
    path = _cache_file(root, package, uses, options)
    known = read_record(path, tuple[float, Answers]) if path else None
    is_pinned = options.releases is None and ecosystem_of(package).is_pinned(package or "")
    if known and 0 <= time.time() - known[0] < (_PINNED_LASTS if is_pinned else _UNPINNED_LASTS):
        return known[1]
    report = _ask(root, package, uses, options, progress)
    undecided = [span for each in report.answers for span in each.ranges if span.reason]
    if path and not undecided and all(each.is_decided for each in report.answers):
        with suppress(OSError, UnicodeError):
            write_record(path, (time.time(), report))
    return report


def _cache_file(
    root: Path, package: str | None, uses: Sequence[str], options: AskOptions
) -> Path | None:
    """None where the answers rest on what may change unseen, such as a folder or a URL."""
    is_unseen = any(each.startswith(".") or "/" in each or ":" in each for each in options.extra)
    if options.environment or options.write or is_unseen:
        return None
    if not (identity := ecosystem_of(package).identity(root)):
        return None
    sandbox = os.environ.get("LEDGER_SANDBOX")
    key = digest(tool_stamp(), identity, sandbox, ascii((package, list(uses), options)))
    return cache_root() / "parsed" / f"{key}.ask.json"


def _ask(
    root: Path, package: str | None, uses: Sequence[str], options: AskOptions, progress: Progress
) -> Answers:
    # A repeated question does not wait for these imports.
    from ledger.claims.workspace import Workspace
    from ledger.scanning.context import open_scan
    from ledger.scanning.questions.asking import answer_all, read_questions

    shared = _shared_keys(options)
    keys = _target(root, package, options, shared) | shared
    for _, remedy in ecosystem_of(package).setup_mistakes(Claim(keys)):
        raise LedgerError(remedy)
    questions = read_questions(package, uses)
    if options.write:
        from ledger.claims.writing import refuse_unwritable, write_claims

        refuse_unwritable(options.write)
    with open_scan(Workspace(root, (Claim(keys),)), progress, shared) as context:
        answers, claims = answer_all(keys, questions, options.releases, context)
    if not options.write:
        return Answers(answers)
    claims = [each for each in claims if options.passing_too or "expect" in each.definition]
    return Answers(answers, write_claims(options.write, claims))


def _shared_keys(options: AskOptions) -> Record:
    from ledger.claims.keys import read_options

    keys = {"python": options.python, "dependencies_as_of": options.dependencies_as_of}
    return read_options({**keys, "with": list(options.extra)})


def _target(root: Path, package: str | None, options: AskOptions, shared: Record) -> Record:
    if options.environment and (package or shared):
        others = "PACKAGE, --with, --python and --dependencies-as-of"
        raise LedgerError(f"--environment is asked as it is, so leave out {others}.")
    if options.environment:
        path = os.path.abspath(root / os.path.expanduser(options.environment))
        if not os.path.exists(path):
            raise LedgerError(f"there is no {path}. Name a virtual environment or an interpreter.")
        return {"environment": path}
    try:
        return {"package": read_package(package or "")}
    except ValueError as remedy:
        raise LedgerError(f'PACKAGE is "{package}": {remedy}') from None
