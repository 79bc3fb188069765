"""From uses to results. Each use becomes an ordinary claim, and a probe decides it."""

from collections.abc import Iterator, Sequence

from ledger.engine.batches import check_batch
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.engine.weigh_uses import (
    Trial,
    module_of,
    modules_of_hooks,
    names_of_makers,
    question_about,
    subject_of,
)
from ledger.model.claim import Claim
from ledger.model.reports.scan import Subject
from ledger.model.requests import AttributeQuestion
from ledger.model.values import Record
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.uses.conditions import NameTest, ValueTest, single_tests
from ledger.uses.records import Use

__all__ = ["Trial", "check_uses", "claim_about"]


def check_uses(
    keys: Record,
    uses: Sequence[Use],
    run: RunContext,
    scrub: Scrubber,
    also: Sequence[AttributeQuestion] = (),
) -> Trial:
    """Probes the uses in the setup that `keys` declare, as a claim would: `package` and so on.

    The same worker answers the questions in `also`. Raises CannotCheck if that cannot be installed.
    """
    context = SetupContext.of(keys, run)
    context.environment()
    run.announce(f"checking {context.title}")
    subjects = dict.fromkeys(subject for use in uses for subject in _subjects_behind(use))
    claims = {each: claim_about(each, f"use-{n}", keys) for n, each in enumerate(subjects)}
    questions = list(dict.fromkeys(question for use in uses for question in _questions(use)))
    results, replies = check_batch(list(claims.values()), [*questions, *also], run, scrub)
    answers = dict(zip(questions, replies, strict=False))
    by_subject = {each: results[claims[each].id] for each in subjects}
    return Trial(keys, context, uses, by_subject, answers, scrub)


def claim_about(subject: Subject, claim_id: str, keys: Record, where: str = "") -> Claim:
    """The claim that is checked for a use, and saved for it. `where` ends its sentence."""
    probe: Record
    if call := subject.arguments:
        says = f"{subject.target} takes ({call})"
        options = {
            "positional": call.positional,
            "keywords": list(call.keywords),
            "partial": call.partial,
            "on_instance": call.on_instance,
        }
        probe = {"arguments": subject.target} | {k: v for k, v in options.items() if v}
    elif subject.keyword:
        says = f"{subject.target} takes {subject.keyword}"
        probe = {"parameter": subject.target, "name": subject.keyword}
    elif subject.override is not None:
        signature = ", ".join(filter(None, ("self", subject.override)))
        says = f"A method that takes ({signature}) can override {subject.target}"
        probe = {"override": subject.target, "signature": signature}
    elif subject.defines is not None:
        defined = ", ".join(subject.defines) or "nothing"
        says = f"A subclass of {subject.target} that defines {defined} is not abstract"
        probe = {"subclass": subject.target}
        if subject.defines:
            probe["defines"] = list(subject.defines)
    elif subject.is_module:
        says, probe = f"{subject.target} can be imported", {"module": subject.target}
    else:
        says = f"There is {subject.target}"
        # Some release ships the module, so its name is not misspelt.
        probe = {"attribute": subject.target, "own_module": True}
        if subject.on_instance:
            probe["on_instance"] = True
    return Claim({**keys, "id": claim_id, "says": f"{says}{where}.", "probe": [probe]})


def _subjects_behind(use: Use) -> Iterator[Subject]:
    """The use's own, and the names that it rests on."""
    yield subject_of(use)
    if module := module_of(use):
        yield module
    tests = single_tests(use.condition)
    tested = [test.dotted for test in tests if isinstance(test, NameTest) and not test.is_foreign]
    for name in (use.dotted, use.made_by, *use.counterparts, *use.behind, *tested):
        if name:
            yield Subject(name)


def _questions(use: Use) -> Iterator[AttributeQuestion]:
    """What must be known of a use, and is no claim."""
    if use.override is None:
        yield question_about(use.dotted)
    yield from map(question_about, [*modules_of_hooks(use), *names_of_makers(use)])
    for test in single_tests(use.condition):
        if isinstance(test, NameTest) and test.is_foreign:
            yield AttributeQuestion(test.dotted)
        elif isinstance(test, ValueTest):
            yield AttributeQuestion(test.dotted, wants_value=True)
            yield AttributeQuestion(test.dotted.rpartition(".")[0])
