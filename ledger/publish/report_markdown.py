"""A report for a pull request's comment or a job's summary: the terminal's, as Markdown."""

from collections.abc import Iterator, Sequence

import click

from ledger.model.reports.draft import Draft
from ledger.model.reports.scan import Scan
from ledger.model.values import clip, count
from ledger.publish.markdown import MOST_CHARACTERS, fenced, length, prose
from ledger.publish.terminal import drafts, scan_report
from ledger.publish.terminal.layout import Block, Section

_LONGEST_CELL = 1000
_MOST_FENCED = 50
_ROOM_FOR_NOTE = 200
_TABLE_HEAD = "\n| | What | Where | Why |\n|---|---|---|---|\n"


def scan_markdown(report: Scan, *, everything: bool = False) -> str:
    closing = scan_report.closing_lines(report, everything)
    return _markdown("ledger scan", closing, scan_report.sections(report, everything))


def draft_markdown(report: Draft) -> str:
    return _markdown("ledger draft", drafts.closing_lines(report), drafts.sections(report))


def _markdown(title: str, closing: Sequence[str], sections: Sequence[Section]) -> str:
    """The totals come first, so that what does not fit in a comment is the least important."""
    totals = " ".join(map(_text, closing))
    pieces = [f"### {title}\n\n{totals}\n"]
    for section in sections:
        for part in section:
            pieces += _block(part) if isinstance(part, Block) else _preformatted(part)
    room = MOST_CHARACTERS - _ROOM_FOR_NOTE
    for number, piece in enumerate(pieces):
        room -= length(piece)
        if room < 0:
            left_out = count(len(pieces) - number, "more entry", "more entries")
            note = f"\nLeft out to fit a comment: {left_out}. `--format text` has them all.\n"
            return "".join(pieces[:number]) + note
    return "".join(pieces)


def _text(words: str) -> str:
    return prose(clip(words, _LONGEST_CELL))


def _block(block: Block) -> Iterator[str]:
    """In pieces, after any of which the document may end."""
    label = f"**{block.label}** " if block.label else ""
    # Markdown would close up the two spaces that part a title.
    yield f"\n{label}{_text(block.title.replace('  ', ' · ') if label else block.title)}\n"
    for number, row in enumerate(block.rows):
        if len(row) == 1:
            yield f"- {_text(row[0])}\n"
        else:
            cells = [*map(_text, row), "", ""][:4]
            yield ("" if number else _TABLE_HEAD) + f"| {' | '.join(cells)} |\n"


def _preformatted(text: str) -> Iterator[str]:
    lines = click.unstyle(text).splitlines()
    for start in range(0, len(lines), _MOST_FENCED):
        yield "\n" + fenced("\n".join(lines[start : start + _MOST_FENCED])) + "\n"
