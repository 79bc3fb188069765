"""`ask`: whether a release has a name, or takes a call."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.progress import Progress
from ledger.model.reports.ask import Answers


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
    return _ask(root, package, uses, options, progress)


def _ask(
    root: Path, package: str | None, uses: Sequence[str], options: AskOptions, progress: Progress
) -> Answers:
    from ledger.claims.keys import read_options
    from ledger.claims.workspace import Workspace
    from ledger.ecosystems import ecosystem_of, read_package
    from ledger.engine.check_many import open_run
    from ledger.model.claim import Claim
    from ledger.scanning.context import ScanContext
    from ledger.scanning.questions.asking import answer_all, read_questions

    shared = read_options(
        {
            "with": list(options.extra),
            "python": options.python,
            "dependencies_as_of": options.dependencies_as_of,
        }
    )
    if options.environment and (package or shared):
        raise LedgerError(
            "--environment is asked as it is, so leave out PACKAGE, --with, --python "
            "and --dependencies-as-of."
        )
    try:
        keys = {"package": read_package(package)} if package else {}
    except ValueError as remedy:
        raise LedgerError(f'PACKAGE is "{package}": {remedy}') from None
    if options.environment:
        keys = {"environment": str(root / Path(options.environment).expanduser())}
    base = Claim(keys | shared)
    for _, remedy_ in ecosystem_of(package).setup_mistakes(base):
        raise LedgerError(remedy_)
    questions = read_questions(package, uses)
    if options.write:
        from ledger.claims.writing import refuse_unwritable, write_claims

        refuse_unwritable(options.write)
    run, scrub = open_run(Workspace(root, (base,)), progress)
    context = ScanContext(run, scrub, progress, shared)
    try:
        answers, claims = answer_all(keys | shared, questions, options.releases, context)
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure
    if not options.write:
        return Answers(answers)
    claims = [each for each in claims if options.passing_too or "expect" in each.definition]
    return Answers(answers, write_claims(options.write, claims))
