"""Reads the questions, finds whose they are, and answers them."""

import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from ledger.ecosystems import ecosystem_of, language_of
from ledger.ecosystems.interface import PYTHON
from ledger.ecosystems.module_names import module_names
from ledger.ecosystems.python.requirements import canonical_name, name_in
from ledger.engine.check_uses import Trial, claim_about
from ledger.engine.setup_context import SetupContext
from ledger.model.claim import Claim
from ledger.model.errors import Broken, CannotCheck, LedgerError, NoWheel
from ledger.model.outcome import Outcome
from ledger.model.reports.ask import Answer
from ledger.model.values import Record, clip
from ledger.scanning.context import ScanContext
from ledger.scanning.questions.answers import answer, deciding, try_questions
from ledger.uses.questions import Question, about_name, read_question

# Modules that are often taken for the name of their package.
_PACKAGES = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "git": "GitPython",
    "jwt": "PyJWT",
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}
_MOST_NAMED = 8
_LONGEST_ID = 110


def read_questions(package: str | None, texts: Sequence[str]) -> list[Question]:
    """Raises LedgerError."""
    language, questions = language_of(package), []
    for text in map(str.strip, texts):
        try:
            if language.name == PYTHON:
                questions.append(read_question(text))
            elif remedy := language.target_remedy(text):
                raise ValueError(remedy)
            elif "(" in text:
                raise ValueError("JavaScript declares no keywords, so leave the call out.")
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
    _install(setup, questions[0])
    owners = {question: _owner(question, setup, context) for question in questions}
    answers = {each: _foreign(each, setup) for each in questions if not owners[each]}
    claims = []
    for package in dict.fromkeys(filter(None, owners.values())):
        own = [question for question in owners if owners[question] == package]
        trial = try_questions({**keys, "package": package}, own, context)
        ranges, others = {}, []
        if releases is not None:
            from ledger.scanning.questions.ranges import ranges_over

            ranges, others = ranges_over(releases, own, trial, context)
        for each in own:
            found = answer(each, trial, context, others)
            answers[each] = replace(found, ranges=ranges.get(each, ()))
            if found.outcome in (Outcome.PASS, Outcome.FAIL):
                claims.append(_claim(each, trial, others))
    return [answers[question] for question in questions], claims


def _install(setup: SetupContext, question: Question) -> None:
    try:
        setup.environment()
    except Broken as failure:
        package, module = setup.setup.package or "", _module(question)
        why = str(failure)
        if isinstance(failure, NoWheel):
            why = "it, or a dependency, has no wheel for this Python, and `ask` builds nothing"
            why = f"{setup.title} cannot be installed: {why}"
        remedy = "Check the name and the version of PACKAGE."
        if module in _PACKAGES and canonical_name(name_in(package)) == canonical_name(module):
            remedy = _which_package(module)
        elif package and not isinstance(failure, NoWheel):
            remedy = "PACKAGE is the name that you install, and any version, as in a claim."
        raise Broken(f"{why.rstrip('.')}. {remedy}") from failure


def _module(question: Question) -> str:
    return re.split("[.#]", question.target)[0]


def _which_package(module: str) -> str:
    if package := _PACKAGES.get(module):
        return f"{module} is the import name of the package {package}, so ask that."
    return f"Ask the package that installs {module}; its name may differ from the import name."


def _owner(question: Question, setup: SetupContext, context: ScanContext) -> str | None:
    """The package to ask. A dependency's names, and Python's own, are not the package's."""
    package, target = setup.setup.package, question.target
    if package and language_of(package).name != PYTHON:
        is_own = re.match(f"{re.escape(setup.release().name)}($|[/#])", target)
        return package if is_own else None
    if package:
        is_own = _is_in(target, _modules(setup, setup.release().name))
        return package if is_own or _is_in(target, _newest_modules(package, context)) else None
    environment, likely = setup.environment(), canonical_name(_module(question))
    for name in sorted(map(name_in, environment.pins), key=lambda name: name != likely):
        # An editable install lists none of its modules.
        if _is_in(target, _modules(setup, name)):
            return name
        if name == likely and environment.may_hide_modules(name):
            return name
    return None


def _is_in(target: str, modules: Sequence[str]) -> bool:
    return any(f"{target}.".startswith(f"{module}.") for module in modules)


def _modules(setup: SetupContext, name: str) -> list[str]:
    environment = setup.environment()
    files = setup.once(("modules", environment, name), lambda: environment.modules_of(name))
    return sorted(set(module_names(files, environment.search_path)))


def _newest_modules(package: str, context: ScanContext) -> list[str]:
    """A module that came later is the package's too, and this release lacks it."""
    from ledger.scanning.releases.wheels import shipped_by

    with suppress(CannotCheck):
        newest = SetupContext.of({"package": name_in(package)}, context.run).release()
        return list(shipped_by([newest], context.run) or ())
    return []


def _foreign(question: Question, setup: SetupContext) -> Answer:
    package, module = setup.setup.package, _module(question)
    if not package:
        reason = f"no package in that environment has {question.target}. Install it, or name it."
    elif language_of(package).name != PYTHON:
        name = setup.release().name
        reason = f"{question.target} is not in {name}. Write {name}#EXPORT or {name}/PATH#EXPORT."
    else:
        shipped = ", ".join(_modules(setup, setup.release().name)[:_MOST_NAMED])
        reason = f"{question.target} is not in a module of {setup.title}, which ships "
        reason += f"{shipped or 'none'}. Start with one of those. {_which_package(module)}"
    return Answer(question.text, Outcome.ERROR, reason)


def _claim(question: Question, trial: Trial, others: Sequence[Trial]) -> Claim:
    findings = deciding(question, trial, others)
    package = ecosystem_of(trial.keys["package"]).pin(trial.keys["package"], trial.version)
    keys = {**trial.keys, "package": package, "source": {"by": "self"}}
    if findings[0][1].outcome is Outcome.FAIL:
        keys["expect"] = "FAIL"
    stem = re.sub(r"[^a-z0-9._]+", "-", f"{question.text}-in-{trial.version}".lower())
    claims = [claim_about(each, stem.strip("-._")[:_LONGEST_ID], keys) for each, _ in findings]
    # That a callee is there goes without saying.
    claims = [each for each in claims if each.probes[0].kind != "attribute"] or claims[:1]
    if len(claims) == 1:
        return claims[0]
    probes = [probe for each in claims[::-1] for probe in each.definition["probe"]]
    return claims[0].changed({"says": f"{question.text} is a valid use.", "probe": probes})
