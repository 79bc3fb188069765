"""The text of `ask`: the verdict, then where it turns, then what the vendor says."""

from collections.abc import Iterator, Sequence

from ledger.model.reports.ask import Answer, Answers, Range
from ledger.model.values import count
from ledger.publish.terminal.layout import coloured, heading, paragraphs, quoted, wrapped

_MARGIN = " " * len("FAIL  ")
_SWEEP = "To try every release, save the answer with --write FILE --all, and run `ledger sweep`."


def answers_text(report: Answers) -> str:
    blocks = [list(_lines(answer)) for answer in report.answers]
    if len(blocks) > 1:
        for block, answer in zip(blocks, report.answers, strict=True):
            block.insert(0, heading(answer.name))
    if any(each.untried for answer in report.answers for each in answer.ranges):
        blocks.append(wrapped(_SWEEP))
    return paragraphs(blocks)


def _lines(answer: Answer) -> Iterator[str]:
    start = f"{coloured(answer.outcome)}  "
    first, *rest = wrapped(answer.reason, " " * (len(answer.outcome) + 2), _MARGIN)
    yield from (start + first.lstrip(), *rest)
    details = [_turns(answer.ranges)]
    details += [f"{each.outcome}: {each.reason}" for each in answer.ranges if each.reason]
    if answer.deprecated:
        details.append(f"deprecated: “{answer.deprecated}”")
    if answer.signature:
        details.append(f"signature: {answer.signature}")
    for text in filter(None, details):
        yield from wrapped(text, _MARGIN, _MARGIN + "  ")
    if answer.summary:
        yield from quoted(answer.summary, _MARGIN)


def _turns(ranges: Sequence[Range]) -> str:
    if not ranges:
        return ""
    spans = [
        f"{each.outcome} {each.first}" + (f" to {each.last}" if each.releases > 1 else "")
        for each in ranges
    ]
    untried = sum(each.untried for each in ranges)
    tried = count(sum(each.releases for each in ranges) - untried, "release")
    assumed = f", {untried} assumed to be like those on both sides" if untried else ""
    return f"{', '.join(spans)}; {tried} tried{assumed}"
