"""From questions to answers at one release, by the claims that `scan` would make of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from ledger.ecosystems import language_of
from ledger.ecosystems.interface import PYTHON
from ledger.engine.check_uses import Trial, check_uses
from ledger.engine.weigh_uses import question_about, subject_of
from ledger.model.causes import Misfit
from ledger.model.observation import Description, Lookup
from ledger.model.outcome import Judgement, Outcome
from ledger.model.replies import AttributeFound, ParametersFound
from ledger.model.reports.ask import Answer
from ledger.model.reports.scan import Subject
from ledger.model.requests import AttributeQuestion, ParameterQuestion
from ledger.model.values import Record, clip
from ledger.scanning.context import ScanContext
from ledger.uses.questions import Question
from ledger.uses.records import Use

_LONGEST_TEXT = 2000
# In the `repr` of a default. It differs from run to run.
_ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)")

Finding = tuple[Subject, Judgement]


def try_questions(keys: Record, questions: Sequence[Question], context: ScanContext) -> Trial:
    """In the setup that `keys` declare. Raises CannotCheck if that cannot be installed."""
    describing = [_describing(question) for question in questions]
    return check_uses(keys, uses_to_try(questions), context.run, context.scrub, describing)


def uses_to_try(questions: Iterable[Question]) -> list[Use]:
    """`C.member` may mean the member of an instance, so that is tried too."""
    uses = []
    for use in (use for question in questions for use in question.uses):
        uses.append(use)
        if "." in use.holder:
            uses += [Use("", 0, use.holder), replace(use, through_instance=True)]
    return list(dict.fromkeys(uses))


def answer(
    question: Question, trial: Trial, context: ScanContext, others: Iterable[Trial] = ()
) -> Answer:
    """`trial` is from `try_questions`, and `others` are of other releases."""
    findings = deciding(question, trial, others)
    subject, judgement = findings[-1]
    [reply] = trial.context.inspect_all([_describing(question)])
    found = reply if isinstance(reply, AttributeFound) else AttributeFound("")
    described, release = found.description or Description(), trial.context.release()
    keywords = [use.keyword for use in question.uses if use.dotted == question.target]
    deprecations = [described.deprecated_keywords.get(name) for name in keywords if name]
    similar = _lookup(trial, question.target).similar
    if subject.keyword and judgement.outcome is not Outcome.PASS:
        similar = _similar_keywords(subject.target, subject.keyword, trial)
    similar = tuple(map(context.scrub, similar))

    def quoted(words: str | None) -> str | None:
        return clip(context.scrub(words), _LONGEST_TEXT) if words else None

    return Answer(
        question.text,
        judgement.outcome,
        _reason(findings, trial, similar),
        release.name,
        release.version,
        signature=quoted(_ADDRESS.sub("", described.signature or "")),
        summary=quoted(described.summary),
        similar=similar,
        deprecated=quoted(next(filter(None, deprecations), described.deprecated)),
    )


def deciding(question: Question, trial: Trial, others: Iterable[Trial] = ()) -> list[Finding]:
    """The first part that fails, or else the first in doubt, or else all that were asked."""
    findings = list(_findings(question, trial, others))
    failed = [each for each in findings if each[1].outcome is Outcome.FAIL]
    doubted = [each for each in findings if each[1].outcome is not Outcome.PASS]
    # That a callee is there goes without saying.
    of_calls = [each for each in findings if not _is_name(each[0])]
    if question.uses[-1].is_name:
        of_calls.append(findings[-1])
    return (failed or doubted)[:1] or of_calls or findings[-1:]


def _is_name(subject: Subject) -> bool:
    return str(subject) == subject.target


def _reason(findings: Sequence[Finding], trial: Trial, similar: Sequence[str]) -> str:
    """The probe's, with the release. It need not list the parameters, as the signature does."""
    subject, judgement = findings[-1]
    target, where = subject.target, f"in {trial.version}"
    if _is_name(subject):
        return judgement.reason
    if judgement.outcome is Outcome.PASS and subject.arguments:
        return f"{target} takes ({subject.arguments}) {where}"
    if judgement.outcome is Outcome.PASS and subject.keyword:
        keywords = [each.keyword for each, _ in findings if each.keyword and each.target == target]
        return f"{target} takes {', '.join(keywords)} {where}"
    like = f" (similar: {', '.join(similar)})" if similar else ""
    lookup = trial.results[subject].lookup
    if judgement.outcome is Outcome.FAIL and subject.keyword and lookup and not lookup.handed_on:
        return f"{target} takes no {subject.keyword} {where}{like}"
    return f"{trial.context.title}: {judgement.reason}{like}"


def _findings(question: Question, trial: Trial, others: Iterable[Trial]) -> Iterator[Finding]:
    # What `scan` doubts of a probe's FAIL holds only of Python's objects.
    rows = trial.checked(others) if language_of(trial.keys["package"]).name == PYTHON else {}
    for typed in question.uses:
        use = _as_meant(typed, trial)
        subject, result = subject_of(use), trial.results[subject_of(use)]
        if use.made_by and _lookup(trial, use.made_by).type != "class":
            reason = f"{use.made_by} is no class, and only a call would show what it returns"
            yield subject, Judgement(Outcome.INCONCLUSIVE, reason)
        elif use in rows and use.override is None:
            yield rows[use].subject, rows[use].judgement
        elif not _adds_nothing(use, result.cause):
            yield subject, result.judgement


def _as_meant(use: Use, trial: Trial) -> Use:
    """As `scan` prints them, `C.method(...)` and `C.field` are of an instance."""
    if "." not in use.holder or _lookup(trial, use.holder).type != "class":
        return use
    if use.arguments or (use.is_name and _lookup(trial, use.dotted).member == use.dotted):
        return replace(use, through_instance=True)
    return use


def _adds_nothing(use: Use, cause: object) -> bool:
    """Each keyword of a call has a use of its own."""
    if not use.arguments:
        return False
    if isinstance(cause, Misfit):
        return bool(cause.unknown_keywords)
    return use.arguments.partial and not use.arguments.positional


def _describing(question: Question) -> AttributeQuestion:
    return AttributeQuestion(question.target, details=("notices", "text"))


def _lookup(trial: Trial, name: str) -> Lookup:
    result = trial.results.get(Subject(name))
    return (result and result.lookup) or Lookup()


def _similar_keywords(target: str, keyword: str, trial: Trial) -> tuple[str, ...]:
    """Of the callee, and of those that it hands the keyword on to."""
    signatures = [_lookup(trial, target).signature]
    [reply] = trial.context.inspect_all([ParameterQuestion(target, keyword, keywords=(keyword,))])
    if isinstance(reply, ParametersFound) and (end := reply.destinations.get(keyword)):
        callees = trial.context.inspect_all([question_about(name) for name in end.path])
        signatures += [each.signature for each in callees if isinstance(each, AttributeFound)]
    names: set[str] = set()
    for each in filter(None, signatures):
        names.update(each.positional[each.positional_only :], each.keyword_only)
    return tuple(get_close_matches(keyword, names - {keyword, "self", "cls"}))
