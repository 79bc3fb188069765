"""A source of statements: the parameters and the defaults that docstrings document."""

from ledger.drafting.defaults import StatedDefault, mentions_default, stated_default
from ledger.drafting.entries import Entry, read_entries
from ledger.drafting.interface import Drafted, Subject, first_words, vendors_claim
from ledger.model.claim import Claim
from ledger.model.reports.draft import DocumentedName, Statement, StatementKind
from ledger.model.values import Record, fold

_QUOTE_WORDS = 14


def draft_parameters(subject: Subject) -> Drafted:
    drafted = Drafted()
    for name in subject.documented:
        if name.what not in ("module", "property"):
            _add_entries(name, subject.base, drafted)
    return drafted


def _add_entries(name: DocumentedName, base: Claim, drafted: Drafted) -> None:
    seen = {"self", "cls"}
    for entry in read_entries(name.docstring):
        if entry is None:
            drafted.passed_over.append("entries with no clear parameter name")
        elif entry.name not in seen:
            seen.add(entry.name)
            drafted.statements.append(_parameter(name, entry, base))
            # Most entries have none, and the patterns are slow.
            if not any("default" in line.lower() for line in entry.lines):
                continue
            if default := stated_default(entry):
                drafted.statements.append(_default(name, entry, default, base))
            elif mentions_default(entry):
                drafted.passed_over.append("defaults that are not one plain literal")


def _parameter(name: DocumentedName, entry: Entry, base: Claim) -> Statement:
    quote = first_words(entry.lines[0])
    says = f"{name.target} has a parameter {entry.name}."
    return _statement(StatementKind.PARAMETER, name, entry, says, quote, {}, base)


def _default(name: DocumentedName, entry: Entry, default: StatedDefault, base: Claim) -> Statement:
    quote = _unique_ending(default.words, fold(name.docstring))
    says = f"The default of {entry.name} in {name.target} is {default.spelling}."
    matchers = {"equals": default.value}
    return _statement(StatementKind.DEFAULT, name, entry, says, quote, matchers, base)


def _unique_ending(words: str, docstring: str) -> str:
    """Other entries say "Defaults to False." too, and would keep a corrected one standing."""
    parts = words.split(" ")
    for start in range(len(parts) - _QUOTE_WORDS, 0, -1):
        ending = " ".join(parts[start:])
        if docstring.count(ending) == 1:
            return ending
    return words


def _statement(
    kind: StatementKind,
    name: DocumentedName,
    entry: Entry,
    says: str,
    quote: str,
    matchers: Record,
    base: Claim,
) -> Statement:
    target, parameter = name.target, entry.name
    suffix = "-default" if kind is StatementKind.DEFAULT else ""
    probe = {"parameter": target, "name": parameter, **matchers, "documented": True}
    words = f"{target}-{parameter}{suffix}"
    claim = vendors_claim(base, words, says, probe, docstring=target, quote=quote)
    line = name.line_of(entry.lines[0])
    return Statement(kind, target, parameter, quote, claim, file=name.file, line=line)
