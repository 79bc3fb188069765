"""The text of `draft`."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from ledger.drafting.entries import read_entries
from ledger.model.outcome import Outcome
from ledger.model.reports.draft import (
    CheckedStatement,
    Draft,
    Harm,
    Statement,
    StatementKind,
    Written,
)
from ledger.model.values import count, fold
from ledger.publish.terminal.folders import written_text
from ledger.publish.terminal.layout import (
    Block,
    Section,
    aligned,
    baseline_totals,
    coloured,
    fixed_section,
    heading,
    inert,
    paragraphs,
    quoted,
    section_lines,
    some_of,
    wrapped,
)

_LABEL = "  FAIL  "
_MARGIN = " " * len(_LABEL)
_HEADINGS = {
    Harm.IMPORT: "The package does not import",
    Harm.README: "In the README",
    Harm.DOCS: "In the docs",
    Harm.EXPORTS: "In modules and `__all__`",
    Harm.DOCSTRINGS: "In docstrings",
}
_IN_PYTHON = {"null": "None", "true": "True", "false": "False"}
_TEXT_OR_WORD = re.compile(r'"(?:\\.|[^"\\])*"|\w+')
_LONGEST_ENTRY = 240

# What is wrong in the docstring of one name.
Faults = list[CheckedStatement]
_MOST_LISTED = 10
# Under one heading.
_MOST_FINDINGS = 20


def by_docstring(statements: Sequence[CheckedStatement]) -> list[list[Faults]]:
    """Copies of a docstring that are wrong in the same way go together."""
    by_target: dict[str, dict[str | None, CheckedStatement]] = {}
    for each in sorted(statements, key=lambda each: each.statement.kind is StatementKind.DEFAULT):
        # Of a parameter that is not there, the default is no further news.
        by_target.setdefault(each.statement.target, {}).setdefault(each.statement.name, each)
    copies: dict[tuple[str, ...], list[Faults]] = {}
    for target, by_name in sorted(by_target.items()):
        faults = list(by_name.values())
        docstring = faults[0].documented.docstring if faults[0].documented else target
        copies.setdefault((docstring, *map(_reason, faults)), []).append(faults)
    return list(copies.values())


def _docstring_lines(copies: Sequence[Faults], folder: str | None) -> list[str]:
    faults, *others = copies
    lines = _signature_lines(faults[0])
    for each in faults:
        lines += _fail_lines(_reason(each))
        lines += _quote_lines(each.statement, _vendors_words(each), folder)
    if others:
        targets = [other[0].statement.target for other in others]
        lines += wrapped(f"The same docstring is as wrong in {some_of(targets)}.", "  ")
    return lines


def subject_of(statement: Statement) -> str:
    """As a user would write it."""
    if not statement.name:
        return statement.target
    if statement.kind is StatementKind.EXTRA:
        return f"{statement.target}[{statement.name}]"
    return f"{statement.target}({statement.name}=)"


def _statement_lines(checked: CheckedStatement, folder: str | None) -> list[str]:
    statement = checked.statement
    quote = _quote_lines(statement, statement.quote, folder)
    return [heading(subject_of(statement)), *_fail_lines(checked.reason), *quote]


def _fail_lines(reason: str) -> list[str]:
    first, *rest = wrapped(reason, _LABEL)
    return [first.replace("FAIL", coloured("FAIL"), 1), *rest]


def _quote_lines(statement: Statement, words: str, folder: str | None) -> list[str]:
    place = ""
    if statement.file:
        # From the current folder, so that an editor can open it.
        file = inert(os.path.normpath(os.path.join(folder or ".", statement.file)))
        place = f"{file}:{statement.line}  " if statement.line else f"{file}  "
    return quoted(words, _MARGIN + place, _MARGIN)


def _finding_sections(report: Draft) -> Iterator[Section]:
    for harm, group in groupby(report.contradictions, lambda each: each.statement.harm):
        if harm is Harm.DOCSTRINGS:
            findings = [_docstring_lines(each, report.folder) for each in by_docstring(list(group))]
        else:
            findings = [_statement_lines(each, report.folder) for each in group]
        yield [Block("", f"{_HEADINGS[harm]}:")]
        yield from map(aligned, findings[:_MOST_FINDINGS])
        if more := len(findings[_MOST_FINDINGS:]):
            yield [Block("", f"And {more:,} more. --json and --junit list them all.")]


def _signature_lines(checked: CheckedStatement) -> list[str]:
    target = inert(checked.statement.target)
    signature = checked.documented.signature if checked.documented else None
    first, *rest = wrapped(target + (signature or ""), "", "    ")
    return [click.style(first[: len(target)], bold=True) + first[len(target) :], *rest]


def _reason(checked: CheckedStatement) -> str:
    """Without what the signature above it already says, and with values as Python spells them."""
    target = checked.statement.target
    missing = rf"^{re.escape(target)}\(.*\) does not declare "
    reason = re.sub(missing, "there is no parameter ", checked.reason)
    if checked.statement.kind is StatementKind.DEFAULT:
        start, _, values = reason.partition(f" in {target} ")
        if values:
            spelled = _TEXT_OR_WORD.sub(lambda word: _IN_PYTHON.get(word[0], word[0]), values)
            return f"{start} {spelled}"
    return reason


def _vendors_words(checked: CheckedStatement) -> str:
    """A claim quotes only enough to find the place. A reader wants the entry from its name on."""
    quote = fold(checked.statement.quote)
    for entry in read_entries(checked.documented.docstring if checked.documented else ""):
        if entry and entry.name == checked.statement.name:
            words = fold(" ".join(entry.lines))
            if len(words) <= _LONGEST_ENTRY or words.startswith(quote):
                return words
            return f"{entry.name} … {quote}"
    return quote


def draft_text(report: Draft, *, command: str = "", written: Written | None = None) -> str:
    """`command` is the user's own, without `--write`."""
    command = command or f"ledger draft {shlex.quote(report.package)}"
    closing = [line for sentence in closing_lines(report) for line in wrapped(sentence)]
    body = map(section_lines, sections(report))
    return paragraphs([*body, closing, _next_lines(report, command, written)])


def sections(report: Draft) -> list[Section]:
    """The findings, the most harmful first, and then what was not decided or not read."""
    return [
        *_finding_sections(report),
        fixed_section(report.baseline),
        aligned(_review_lines([each for each in report.statements if each.to_review])),
        aligned(_trouble_lines(report)),
        aligned(_not_drafted_lines(report)),
    ]


def _review_lines(statements: Sequence[CheckedStatement]) -> list[str]:
    if not statements:
        return []
    lines = [heading(f"{count(len(statements), 'example')} to review")]
    lines += wrapped("These did not give what they show. Often that is not the vendor's fault.")
    for each in statements:
        lines += ["", *wrapped(each.statement.target)]
        lines += wrapped(each.reason, "  ") + quoted(each.statement.quote, "  ")
    return lines


def _trouble_lines(report: Draft) -> list[str]:
    """What could not be checked, once for each reason."""
    names: dict[str, list[str]] = {}
    for module in report.unchecked_modules:
        names.setdefault(module.reason, []).append(module.name)
    for each in report.statements:
        if each.outcome in (Outcome.ERROR, Outcome.SKIPPED):
            names.setdefault(each.reason, []).append(each.statement.target)
    if not names:
        return []
    lines = [heading("Not checked")]
    for reason, sharing in list(names.items())[:_MOST_LISTED]:
        lines += wrapped(f"{some_of(list(dict.fromkeys(sharing)))}: {reason}", "  ", "    ")
    if rest := [name for sharing in list(names.values())[_MOST_LISTED:] for name in sharing]:
        lines += wrapped(f"For other reasons: {some_of(list(dict.fromkeys(rest)))}", "  ", "    ")
    return lines


def _not_drafted_lines(report: Draft) -> list[str]:
    if not (report.docstrings or report.not_drafted):
        return []
    counted = Counter(report.not_drafted)
    counted["public names without a docstring"] += report.names - report.docstrings
    rows = [(f"{number:,}", why) for why, number in counted.most_common() if number]
    rows.append(("all", "prose, types and return values"))
    if not report.with_examples:
        rows.append(("all", "outputs of examples; --examples runs them"))
    width = max(len(number) for number, _ in rows)
    lines = [heading("Not drafted")]
    for number, why in rows:
        lines += wrapped(why, f"  {number:>{width}}  ")
    return lines


def closing_lines(report: Draft) -> list[str]:
    pages = f"{count(report.blocks, 'Python block')} in {count(report.pages, 'page')}"
    code = f"{count(report.docstrings, 'docstring')} in {count(report.modules, 'module')}"
    sentences = [f"Read {f'{pages}, and ' if report.pages else ''}{code} of {report.release}."]
    if report.statements:
        sentences.append(_tally(report))
    tally, new = report.tally, len(report.contradictions)
    if not (tally.checked and report.has_verdict):
        sentences.append(f"Nothing was verified: {_why_nothing(report)}.")
    elif tally.failed:
        sentences.append(f"The code contradicts {tally.failed:,} of the {tally.checked:,} decided.")
    else:
        sentences.append("No contradiction was found.")
    if report.baseline:
        sentences.append(baseline_totals(report.baseline, new, tally.failed - new))
    if report.missed_pages:
        sentences.append("Not every page could be read, so the check is incomplete.")
    if report.interrupted:
        sentences.append("Interrupted; the rest were not checked.")
    return [*sentences, "Finding nothing wrong is no proof that the docs are right."]


def _tally(report: Draft) -> str:
    parts = (f"{number:,} {outcome}" for outcome, number in report.counts.items() if number)
    return f"{count(len(report.statements), 'statement')}: {', '.join(parts)}."


def _why_nothing(report: Draft) -> str:
    if not all(each.only_imports for each in report.statements):
        return "no statement could be decided"
    if not report.modules:
        return "no module could be read"
    if report.unchecked_modules:
        return f"{count(len(report.unchecked_modules), 'module')} could not be read"
    if not report.docstrings:
        return "its public names have no docstrings"
    return "no docstring documents a parameter in Google, NumPy or Sphinx style"


def _next_lines(report: Draft, command: str, written: Written | None) -> list[str]:
    if written and (written.added or written.known):
        return written_text(written).splitlines()
    lines = wrapped(written_text(written)) if written else []
    name = re.split(r"[^\w.-]", report.package)[0]
    file = f"claims/{name}.yaml"
    if report.folder and report.folder.startswith(".."):
        file = f"{report.folder}/{file}"
    if named := written or report.baseline:
        file = named.file
    save = f"--write {shlex.quote(file)}"
    if report.contradictions:
        return lines + _step("keep the contradictions as claims", f"{command} {save}")
    if report.folder and report.tally.checked:
        return lines
    if report.has_verdict:
        return lines + _step("keep what holds as claims", f"{command} --all {save}")
    if report.unchecked_modules:
        return lines + _step("add what an import lacks, if anything", f"{command} --with PACKAGE")
    if report.docstrings and not report.with_examples:
        return lines + _step("try its examples", f"{command} --examples")
    return lines + _step("write claims of your own, starting from a sample", "ledger init")


def _step(purpose: str, command: str) -> list[str]:
    """The command stays on one line, to be pasted."""
    return [*wrapped(f"Next, {purpose}:"), f"  {heading(command)}"]
