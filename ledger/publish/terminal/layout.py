"""Text for a terminal. Everything passes through `inert`, since much of it is a vendor's."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence

import click
from msgspec import Struct

from ledger.model.reports.draft import Baseline
from ledger.model.values import clip, count, fold

# Control codes, and the marks that reorder text.
_ACTIVE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_COLOURS = {
    "PASS": "green",
    "ok": "green",
    "FAIL": "red",
    "PARTIAL": "yellow",
    "INCONCLUSIVE": "cyan",
    "ERROR": "magenta",
}
_WIDEST_NAME = 44
_MOST_NAMED = 10
_LONGEST_QUOTE = 300
_NARROWEST, _WIDEST = 30, 110


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def heading(text: str) -> str:
    return click.style(inert(text), bold=True)


def coloured(outcome: str, width: int = 0) -> str:
    colour = _COLOURS.get(outcome)
    return click.style(inert(outcome).ljust(width), fg=colour, bold=bool(colour), dim=not colour)


class Row(Struct, frozen=True):
    outcome: str
    name: str
    text: str
    notes: Sequence[str] = ()


def table(rows: Sequence[Row]) -> list[str]:
    """Three columns. Only a terminal gets wrapped lines; grep wants them whole."""
    outcome_width = max((len(row.outcome) for row in rows), default=0)
    name_width = min(max((len(row.name) for row in rows), default=0), _WIDEST_NAME)
    indent = outcome_width + name_width + 4
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 0
    stacked = 0 < columns < indent + 50
    margin = " " * (4 if stacked else indent)
    lines = []
    for row in rows:
        texts = [" ".join(inert(text).split()) for text in (row.text, *row.notes) if text]
        if columns:
            width = max(columns - len(margin), 20)
            texts = [
                line
                for text in texts
                for line in textwrap.wrap(text, width, break_on_hyphens=False)
            ]
        first = "" if stacked or not texts else texts.pop(0)
        start = f"{coloured(row.outcome, outcome_width)}  {inert(row.name).ljust(name_width)}"
        lines += [f"{start}  {first}".rstrip(), *(margin + text for text in texts)]
    return lines


class Block(Struct, frozen=True):
    """A finding and its details, as plain words. Without a label it is a sentence."""

    label: str
    title: str
    rows: Sequence[tuple[str, ...]] = ()


# A string is text whose columns are already aligned.
Section = Sequence[Block | str]


def section_lines(section: Section) -> list[str]:
    parts = (block_lines(part) if isinstance(part, Block) else [part] for part in section)
    return [line for lines in parts for line in lines]


def aligned(lines: Sequence[str]) -> Section:
    return ["\n".join(lines)] if lines else []


def fixed_section(baseline: Baseline | None) -> Section:
    if not baseline or not baseline.fixed:
        return []
    title = f"no longer found, and can be deleted from {baseline.file}"
    return [Block("fixed", title, [(claim,) for claim in baseline.fixed])]


def baseline_totals(baseline: Baseline, new: int, known: int) -> str:
    return f"{new} new, {known} known, {len(baseline.fixed)} fixed."


def block_lines(block: Block) -> list[str]:
    """The cells of its rows are aligned, but for each row's last, which may be long."""
    if not block.label:
        return wrapped(block.title, margin="  ")
    widths: dict[int, int] = {}
    for row in block.rows:
        for column, cell in enumerate(row[:-1]):
            widths[column] = min(max(widths.get(column, 0), len(cell)), _WIDEST_NAME)
    lines = [f"{coloured(block.label, len('FAIL'))}  {inert(block.title)}"]
    for row in block.rows:
        cells = [cell.ljust(widths[column]) for column, cell in enumerate(row[:-1])]
        margin = " " * (widths[0] + 4 if cells else 2)
        lines += wrapped("  ".join([*cells, row[-1]]), "  ", margin)
    return lines


def facts(pairs: Mapping[str, object]) -> list[str]:
    """Labelled values; empty ones are left out."""
    shown = {label: inert(str(value)) for label, value in pairs.items() if value}
    width = max(map(len, shown), default=0) + 2
    return [
        click.style(inert(label).ljust(width), dim=True) + text.replace("\n", "\n" + " " * width)
        for label, text in shown.items()
    ]


def paragraphs(blocks: Iterable[Sequence[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block)


def tally(total: int, noun: str, counts: Iterable[tuple[str, int]]) -> str:
    """Such as `3 claims: 2 PASS, 1 FAIL.`"""
    parts = ", ".join(f"{number} {name}" for name, number in counts if number)
    return f"{count(total, noun)}: {parts}." if parts else f"{count(total, noun)}."


def conditions_text(conditions: Mapping[str, str]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in conditions.items())


def wrapped(text: str, start: str = "", margin: str | None = None) -> list[str]:
    """Only a terminal gets wrapped lines; grep wants them whole."""
    text = inert(text).replace("\n", " ")
    if not text.strip() or not sys.stdout.isatty():
        return [start + text]
    return textwrap.wrap(
        text,
        max(min(shutil.get_terminal_size().columns, _WIDEST), _NARROWEST),
        initial_indent=start,
        subsequent_indent=margin or " " * len(start),
        break_on_hyphens=False,
    )


def quoted(words: str, start: str, margin: str | None = None) -> list[str]:
    return wrapped(f"“{clip(fold(words), _LONGEST_QUOTE)}”", start, f"{margin or start} ")


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
