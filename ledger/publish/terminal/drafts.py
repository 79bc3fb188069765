"""The text of `draft`."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ledger.model.outcome import Outcome
from ledger.model.reports.draft import CheckedStatement, Draft, Written
from ledger.model.values import count
from ledger.publish.terminal.contradictions import by_docstring, docstring_lines
from ledger.publish.terminal.layout import heading, paragraphs
from ledger.publish.terminal.prose import quoted, some_of, wrapped
from ledger.publish.terminal.saved import written_text

_MOST_LISTED = 10


def draft_text(report: Draft, *, command: str = "", written: Written | None = None) -> str:
    """`command` is the user's own, without `--write`."""
    to_review = [each for each in report.statements if each.to_review]
    return paragraphs(
        [
            *map(docstring_lines, by_docstring(report.contradictions)),
            _review_lines(to_review),
            _trouble_lines(report),
            _not_drafted_lines(report),
            _closing_lines(report),
            _next_lines(report, command or f"ledger draft {shlex.quote(report.package)}", written),
        ]
    )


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
    if not report.docstrings:
        return []
    counted = Counter(report.not_drafted)
    counted["public names without a docstring"] += report.names - report.docstrings
    rows = [(f"{number:,}", why) for why, number in counted.most_common() if number]
    rows.append(("all", "prose, types and return values"))
    if not report.with_examples:
        rows.append(("all", "examples; --examples runs them"))
    width = max(len(number) for number, _ in rows)
    lines = [heading("Not drafted")]
    for number, why in rows:
        lines += wrapped(why, f"  {number:>{width}}  ")
    return lines


def _closing_lines(report: Draft) -> list[str]:
    read = f"{count(report.docstrings, 'docstring')} in {count(report.modules, 'module')}"
    sentences = [f"Read {read} of {report.release}."]
    if report.statements:
        sentences.append(_tally(report))
    if not report.has_verdict:
        sentences.append(f"Nothing was verified: {_why_nothing(report)}.")
    elif report.contradictions:
        where = count(len(by_docstring(report.contradictions)), "docstring")
        sentences.append(f"The code contradicts {where}.")
    else:
        sentences.append("No contradiction was found.")
    if report.interrupted:
        sentences.append("Interrupted; the rest were not checked.")
    sentences.append("Finding nothing wrong is no proof that the docs are right.")
    return [line for sentence in sentences for line in wrapped(sentence)]


def _tally(report: Draft) -> str:
    parts = (f"{number:,} {outcome}" for outcome, number in report.counts.items() if number)
    return f"{count(len(report.statements), 'statement')}: {', '.join(parts)}."


def _why_nothing(report: Draft) -> str:
    if report.statements:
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
        return wrapped(written_text(written)) + _after_saving(written)
    lines = wrapped(written_text(written)) if written else []
    name = re.split(r"[^\w.-]", report.package)[0]
    save = f"--write {shlex.quote(written.file if written else f'claims/{name}.yaml')}"
    if report.contradictions:
        return lines + _step("keep the contradictions as claims", f"{command} {save}")
    if report.counts[Outcome.PASS]:
        return lines + _step("keep what holds as claims", f"{command} --all {save}")
    if report.unchecked_modules:
        return lines + _step("add what an import lacks, if anything", f"{command} --with PACKAGE")
    if report.docstrings and not report.with_examples:
        return lines + _step("try its examples", f"{command} --examples")
    return lines + _step("write claims of your own, starting from a sample", "ledger init")


def _after_saving(written: Written) -> list[str]:
    if written.workspace is None:
        return _step("move the file into a claims/ folder, and record verdicts", "ledger verify")
    here = Path.cwd()
    is_inside = Path(written.workspace) in (here, *here.parents)
    folder = "" if is_inside else f" -C {shlex.quote(written.workspace)}"
    return _step("record their verdicts", f"ledger{folder} verify")


def _step(purpose: str, command: str) -> list[str]:
    """The command stays on one line, to be pasted."""
    return [*wrapped(f"Next, {purpose}:"), f"  {heading(command)}"]
