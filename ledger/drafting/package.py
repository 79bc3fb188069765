"""Lists a release's public names, has each source draft statements, and checks them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import distributions

from msgspec.structs import replace

from ledger.drafting.checking import check_statements
from ledger.drafting.exports import draft_exports
from ledger.drafting.extras import draft_extras
from ledger.drafting.interface import Drafted, Source, Subject
from ledger.drafting.page_uses import draft_page_uses
from ledger.drafting.parameters import draft_parameters
from ledger.ecosystems import ecosystem_of
from ledger.ecosystems.module_names import module_names
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.model.claim import Claim
from ledger.model.observation import Result
from ledger.model.outcome import Outcome
from ledger.model.progress import Progress
from ledger.model.replies import Listed
from ledger.model.reports.draft import (
    CheckedStatement,
    DocumentedName,
    Draft,
    Statement,
    StatementKind,
    UncheckedModule,
)
from ledger.model.requests import ListRequest
from ledger.model.values import clip, fold
from ledger.system.scrubbing.scrubber import Scrubber

_IMPORT_SECONDS = 20
# The worker gives up on an import by itself. Only one that is deaf to signals has to be killed.
_GRACE_SECONDS = 5


def _sources(run: RunContext, scrub: Scrubber, with_examples: bool) -> Iterator[Source]:
    yield partial(draft_page_uses, run=run, scrub=scrub)
    yield draft_parameters
    yield draft_exports
    yield draft_extras
    if with_examples:
        # Its readers of Markdown and reStructuredText are slow to import.
        from ledger.drafting.examples import draft_examples

        yield draft_examples


def draft_package(
    base: Claim, run: RunContext, scrub: Scrubber, progress: Progress, *, with_examples: bool
) -> Draft:
    """`base` has the keys that all claims will share. Raises CannotCheck if it does not install."""
    context = SetupContext(base.setup, run)
    package = ecosystem_of(base.package).pin(base.package or "", context.release().version)
    listed = _list_names(context, base.stated_timeout or _IMPORT_SECONDS, progress)
    subject = Subject(
        context, listed.documented, base.changed({"package": package}), modules=listed.public
    )
    drafts = [source(subject) for source in _sources(run, scrub, with_examples)]
    statements = [statement for drafted in drafts for statement in drafted.statements]
    results = {result.claim.id: result for drafted in drafts for result in drafted.settled}
    interrupted = False
    try:
        check_statements(statements, results, run, scrub, progress)
    except KeyboardInterrupt:
        interrupted = True
    by_target = {name.target: name for name in listed.documented}
    return Draft(
        release=context.title,
        package=package,
        statements=[
            _weighed(each, results.get(each.claim.id), by_target.get(each.target))
            for each in statements
        ],
        modules=listed.modules,
        names=listed.names,
        docstrings=len(listed.documented),
        unchecked_modules=_unchecked_modules(listed, results, scrub),
        not_drafted=_not_drafted(drafts, listed),
        pages=sum(drafted.pages for drafted in drafts),
        blocks=sum(drafted.blocks for drafted in drafts),
        unread={page: text for drafted in drafts for page, text in drafted.unread.items()},
        missed_pages=any(drafted.missed_pages for drafted in drafts),
        with_examples=with_examples,
        interrupted=interrupted,
    )


def _list_names(context: SetupContext, seconds: float, progress: Progress) -> Listed:
    roots = sorted(set(module_names(context.modules(), context.environment().search_path)))
    progress.announce(f"reading the docstrings of {context.title}")
    listed = context.list_names(ListRequest(roots, seconds), seconds + _GRACE_SECONDS)
    # Other distributions may install into the same folder, and their words are not this one's.
    found = distributions(name=context.release().name, path=[*context.environment().search_path])
    own = {None, *(str(file) for each in found for file in each.files or ())}
    documented = [name for name in listed.documented if name.file in own]
    public = [module for module in listed.public if module.file in own]
    return replace(listed, documented=documented, public=public)


def _weighed(
    statement: Statement, result: Result | None, name: DocumentedName | None
) -> CheckedStatement:
    if not result:
        return CheckedStatement(statement, Outcome.SKIPPED, "the run was interrupted", name)
    # An example can go wrong for many reasons that are not the vendor's fault.
    is_example = statement.kind is StatementKind.EXAMPLE
    if is_example and result.outcome in (Outcome.FAIL, Outcome.PARTIAL):
        return CheckedStatement(
            statement, Outcome.INCONCLUSIVE, result.reason, name, to_review=True
        )
    return CheckedStatement(statement, result.outcome, result.reason, name)


def _unchecked_modules(
    listed: Listed, results: dict[str, Result], scrub: Scrubber
) -> list[UncheckedModule]:
    """Not those that are reported as findings."""
    failed = [each.claim.probes[0] for each in results.values() if each.outcome is Outcome.FAIL]
    reported = {probe.target for probe in failed if probe.kind == "module"}
    return [
        UncheckedModule(name, clip(fold(scrub(reason)), 300))
        for name, reason in sorted(listed.unchecked.items())
        if name not in reported
    ]


def _not_drafted(drafts: Sequence[Drafted], listed: Listed) -> dict[str, int]:
    counts = Counter(reason for drafted in drafts for reason in drafted.passed_over)
    counts["modules of tests, examples or set-up scripts"] = listed.scripts
    return {reason: number for reason, number in counts.most_common() if number}
