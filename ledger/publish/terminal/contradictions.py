"""A draft's FAILs: the vendor's words under the real signature, once for each docstring."""

import re
from collections.abc import Sequence

import click

from ledger.drafting.entries import read_entries
from ledger.model.reports.draft import CheckedStatement, StatementKind
from ledger.model.values import fold
from ledger.publish.terminal.layout import coloured, inert
from ledger.publish.terminal.prose import quoted, some_of, wrapped

_LABEL = "  FAIL  "
_IN_PYTHON = {"null": "None", "true": "True", "false": "False"}
_TEXT_OR_WORD = re.compile(r'"(?:\\.|[^"\\])*"|\w+')
_LONGEST_ENTRY = 240

# What is wrong in the docstring of one name.
Faults = list[CheckedStatement]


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


def docstring_lines(copies: Sequence[Faults]) -> list[str]:
    faults, *others = copies
    lines = _signature_lines(faults[0])
    for each in faults:
        first, *rest = wrapped(_reason(each), _LABEL)
        lines += [first.replace("FAIL", coloured("FAIL"), 1), *rest]
        lines += quoted(_vendors_words(each), " " * len(_LABEL))
    if others:
        targets = [other[0].statement.target for other in others]
        lines += wrapped(f"The same docstring is as wrong in {some_of(targets)}.", "  ")
    return lines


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
