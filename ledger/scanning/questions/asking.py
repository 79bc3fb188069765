"""From the words that were typed to answers, and to claims that expect them."""

from collections.abc import Sequence

from msgspec.structs import replace

from ledger.ecosystems import ecosystem_of, language_of
from ledger.ecosystems.interface import PYTHON
from ledger.engine.check_uses import Trial, claim_about
from ledger.engine.setup_context import SetupContext
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.outcome import Outcome
from ledger.model.reports.ask import Answer, Range
from ledger.model.values import Record, clip, digest
from ledger.scanning.context import ScanContext
from ledger.scanning.questions.answers import answer, deciding, try_questions
from ledger.scanning.questions.packages import Unowned, install, namesake, owner_of
from ledger.scanning.saving import id_words
from ledger.uses.questions import Question, about_name, read_question


def read_questions(package: str | None, texts: Sequence[str]) -> list[Question]:
    """Raises LedgerError."""
    language, questions = language_of(package), []
    for text in map(str.strip, texts):
        try:
            if language.name == PYTHON:
                questions.append(read_question(text))
            elif "(" in text:
                raise ValueError("JavaScript declares no keywords, so leave the call out.")
            elif remedy := language.target_remedy(text):
                raise ValueError(remedy)
            else:
                questions.append(about_name(text))
        except ValueError as problem:
            raise LedgerError(f'cannot read the use "{clip(text)}": {problem}') from None
    return questions


def answer_all(
    keys: Record, questions: Sequence[Question], releases: str | None, context: ScanContext
) -> tuple[list[Answer], list[Claim]]:
    """The answers in order, and claims that expect the decided ones. Raises CannotCheck.

    `keys` has a `package` or an `environment`.
    """
    setup = SetupContext.of(keys, context.run)
    install(setup)
    answers: dict[Question, Answer] = {}
    by_package: dict[str, list[Question]] = {}
    for question in questions:
        try:
            package = owner_of(question.target, setup, releases, context.run)
            by_package.setdefault(package, []).append(question)
        except Unowned as why:
            answers[question] = Answer(question.text, Outcome.ERROR, str(why))
    claims: dict[str, Claim] = {}
    for package, own in by_package.items():
        trial = try_questions({**keys, "package": package}, own, context)
        ranges: dict[Question, tuple[Range, ...]] = {}
        others: list[Trial] = []
        if releases is not None:
            from ledger.scanning.questions.over_releases import ranges_over

            ranges, others = ranges_over(releases, own, trial, context)
        for each in own:
            found = answer(each, trial, context, others)
            answers[each] = replace(_advised(found, keys), ranges=ranges.get(each, ()))
            if found.is_decided:
                claim = _claim(each, trial, others)
                if all(claim.probes != other.probes for other in claims.values()):
                    claims[claim.id] = claim
    return [answers[question] for question in questions], list(claims.values())


def _advised(found: Answer, keys: Record) -> Answer:
    advice = namesake(keys.get("package")) if found.outcome is Outcome.FAIL else ""
    if found.outcome is Outcome.ERROR and keys.keys() == {"package"}:
        advice = (
            "An old release may need --dependencies-as-of release, and an optional part --with."
        )
    return replace(found, reason=f"{found.reason.rstrip('.')}. {advice}") if advice else found


def _claim(question: Question, trial: Trial, others: Sequence[Trial]) -> Claim:
    findings = deciding(question, trial, others)
    package = ecosystem_of(trial.keys["package"]).pin(trial.keys["package"], trial.version)
    keys = {**trial.keys, "package": package, "source": {"by": "self"}}
    if findings[0][1].outcome is Outcome.FAIL:
        keys["expect"] = "FAIL"
    name = findings[0][0] if len(findings) == 1 else question.text
    # The words alone would give `Path` and `path` one id, and a later run would save only one.
    claim_id = f"{id_words(f'{name}-in-{trial.version}')}-{digest(str(name), keys)[:4]}"
    claims = [claim_about(subject, claim_id, keys) for subject, _ in findings]
    if len(claims) == 1:
        return claims[0]
    probes = [probe for each in claims for probe in each.definition["probe"]]
    return claims[0].changed({"says": f"Code can use {question.text}.", "probe": probes})
