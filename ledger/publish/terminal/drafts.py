"""The text of `draft`."""

import re
import shlex
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from ledger.model.documented import StatementKind
from ledger.model.outcome import Outcome
from ledger.model.reports.draft import CheckedStatement, Draft
from ledger.model.reports.written import Written
from ledger.model.values import clip, count
from ledger.publish.terminal.layout import heading, inert, paragraphs, tally
from ledger.publish.terminal.saved import written_text

_MOST_LISTED = 10
_LONGEST_QUOTE = 240
_WIDEST = 110
_COLOURS = {"FAIL": "red", "review": "cyan"}

Group = list[CheckedStatement]


def draft_text(report: Draft, *, command: str = "", written: Written | None = None) -> str:
    """`command` is the user's own, without `--write`."""
    to_review = [each for each in report.statements if each.to_review]
    return paragraphs(
        [
            *map(_docstring_lines, _by_docstring(report.contradictions)),
            _review_lines(to_review),
            _trouble_lines(report),
            _not_drafted_lines(report),
            _closing_lines(report),
            _next_lines(report, command or f"ledger draft {shlex.quote(report.package)}", written),
        ]
    )


def _by_docstring(statements: Sequence[CheckedStatement]) -> list[list[Group]]:
    """Each docstring's statements, together with those of its copies that are wrong alike."""
    by_target: dict[str, Group] = {}
    for each in statements:
        by_target.setdefault(each.statement.target, []).append(each)
    copies: dict[tuple[str, ...], list[Group]] = {}
    for target, group in by_target.items():
        docstring = group[0].documented.docstring if group[0].documented else target
        faults = (f"{each.statement.kind} {each.statement.name}" for each in group)
        copies.setdefault((docstring, *faults), []).append(group)
    return [sorted(groups, key=_is_inherited) for groups in copies.values()]


def _is_inherited(group: Group) -> bool:
    return bool(group[0].documented and group[0].documented.is_inherited)


def _docstring_lines(copies: Sequence[Group]) -> list[str]:
    group, *others = copies
    target, documented = group[0].statement.target, group[0].documented
    lines = [heading(target)]
    for each in group:
        lines += _labelled("says", f"“{_quote(each)}”")
        lines += _labelled("FAIL", _reason(each))
    if documented and documented.signature:
        lines += _labelled("code", target.rpartition(".")[2] + documented.signature)
    if others:
        targets = [other[0].statement.target for other in others]
        lines += _labelled("also", f"The same docstring is wrong on {_some(targets)}.")
    return lines


def _quote(each: CheckedStatement) -> str:
    return clip(" ".join(each.statement.quote.split()), _LONGEST_QUOTE)


def _reason(each: CheckedStatement) -> str:
    return each.reason


def _review_lines(statements: Sequence[CheckedStatement]) -> list[str]:
    if not statements:
        return []
    lines = [heading(f"{count(len(statements), 'example')} to review")]
    lines += _wrapped("These did not give what they show. Often that is not the vendor's fault.")
    for each in statements:
        lines += ["", inert(each.statement.target)]
        lines += _labelled("says", _quote(each)) + _labelled("review", each.reason)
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
        lines += _wrapped(f"{_some(list(dict.fromkeys(sharing)))}: {reason}", "  ", "    ")
    if rest := [name for sharing in list(names.values())[_MOST_LISTED:] for name in sharing]:
        lines += _wrapped(f"For other reasons: {_some(list(dict.fromkeys(rest)))}", "  ", "    ")
    return lines


def _not_drafted_lines(report: Draft) -> list[str]:
    counted = Counter(report.not_drafted)
    counted["public names without a docstring"] += report.names - report.docstrings
    rows = [(f"{number:,}", why) for why, number in counted.most_common() if number]
    rows.append(("all", "prose, types and return values"))
    if not report.with_examples:
        rows.append(("all", "examples; --examples runs them"))
    width = max(len(number) for number, _ in rows)
    lines = [heading("Not drafted")]
    for number, why in rows:
        lines += _wrapped(why, f"  {number:>{width}}  ")
    return lines


def _closing_lines(report: Draft) -> list[str]:
    read = f"{count(report.docstrings, 'docstring')} in {count(report.modules, 'module')}"
    sentences = [f"Read {read} of {report.release}."]
    if report.statements:
        sentences.append(tally(len(report.statements), "statement", report.counts.items()))
    if not any(each.outcome.is_verdict for each in report.statements):
        sentences.append(f"Nothing was verified: {_why_nothing(report)}.")
    elif report.contradictions:
        kinds = Counter(each.statement.kind for each in report.contradictions)
        what = " and ".join(count(kinds[kind], kind) for kind in StatementKind if kinds[kind])
        where = count(len(_by_docstring(report.contradictions)), "docstring")
        sentences.append(f"The code contradicts {what}, in {where}.")
    else:
        sentences.append("No contradiction was found.")
    sentences.append("Finding nothing is no proof that a docstring is right.")
    return [line for sentence in sentences for line in _wrapped(sentence)]


def _why_nothing(report: Draft) -> str:
    if report.statements:
        return "no statement could be decided"
    if not report.modules:
        return "no module could be read"
    if not report.docstrings:
        return "its public names have no docstrings"
    return "no docstring documents a parameter in Google, NumPy or Sphinx style"


def _next_lines(report: Draft, command: str, written: Written | None) -> list[str]:
    if written and (written.added or written.known):
        return _wrapped(written_text(written)) + _after_saving(written)
    lines = _wrapped(written_text(written)) if written else []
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
    return [*_wrapped(f"Next, {purpose}:"), f"  {heading(command)}"]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def _labelled(label: str, text: str) -> list[str]:
    start = f"  {label}  "
    first, *rest = _wrapped(text, start)
    colour = _COLOURS.get(label)
    styled = click.style(start, fg=colour, bold=bool(colour), dim=not colour)
    return [styled + first[len(start) :], *rest]


def _wrapped(text: str, start: str = "", margin: str | None = None) -> list[str]:
    """Only a terminal gets wrapped lines; grep wants them whole."""
    text = " ".join(inert(text).split())
    if not text or not sys.stdout.isatty():
        return [start + text]
    return textwrap.wrap(
        text,
        max(min(shutil.get_terminal_size().columns, _WIDEST), 30),
        initial_indent=start,
        subsequent_indent=margin or " " * len(start),
        break_on_hyphens=False,
    )
