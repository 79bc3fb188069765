"""What a comparison says of each package that moved."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Change, Checked, Fix, Flip, Notice, Scan
from ledger.model.values import count
from ledger.publish.terminal import scans
from ledger.publish.terminal.layout import Block

_WORST_FIRST = ("FAIL", "ERROR", "SKIPPED", "PARTIAL", "INCONCLUSIVE", "known", "ok", "UNCHECKED")


def change_blocks(report: Scan, everything: bool) -> list[Block]:
    """Worst first. Those that the code does not import, and that bring no news, are counted."""
    blocks, unreached = [], 0
    for change in _changes(report):
        rows = list(_rows(change, report, everything))
        if _is_incidental(change, report) and not rows and not everything:
            unreached += 1
        else:
            blocks.append(_block(change, report, rows))
    blocks.sort(key=lambda block: (_WORST_FIRST.index(block.label), not block.rows))
    if unreached:
        moved = count(unreached, "more package" if blocks else "package")
        blocks.append(Block("", f"{moved} moved, which this code does not import."))
    return blocks


def _is_incidental(change: Change, report: Scan) -> bool:
    """Whether the code does not reach it, or only through a move that has its own block."""
    if change.outcome is Outcome.UNCHECKED:
        return True
    imported = {each.name for each in report.dependencies} | {use.package for use in report.uses}
    if change.name in imported or not any(each.name in change.through for each in _changes(report)):
        return False
    return change.outcome in (Outcome.PASS, Outcome.INCONCLUSIVE)


def apart_from_moves(report: Scan) -> Scan:
    """What is left to report after `change_blocks`."""
    if not report.comparison:
        return report
    changes = _changes(report)
    shown = {(name, each.outcome) for each in changes for name in (each.name, *each.through)}
    breaks = {id(use) for change in changes for use in _breaks(change, report)}
    return replace(
        report,
        uses=[use for use in report.uses if id(use) not in breaks and use.at != "from"],
        notices=[n for n in report.notices if not any(_is_about(n, each) for each in changes)],
        dependencies=[
            each
            for each in report.dependencies
            if each.outcome not in (Outcome.PASS, Outcome.UNCHECKED)
            and (each.name, each.outcome) not in shown
        ],
    )


def totals(report: Scan) -> str:
    assert report.comparison
    moved, old = len(report.comparison.changes), report.comparison.already_broken
    text = f"{count(moved, 'package')} moved ({report.comparison.against})."
    return f"{text} Left out: {count(old, 'use')} already broken." if old else text


def move_text(change: Change) -> str:
    if change.before and change.after:
        return f"{change.name} {change.before} -> {change.after}"
    return f"{change.name} {change.after or change.before} {'added' if change.after else 'removed'}"


def is_decided(flip: Flip) -> bool:
    return flip.before.is_verdict and flip.after.is_verdict


def flip_text(flip: Flip) -> str:
    if not is_decided(flip):
        return f"could not be checked: {flip.reason}"
    return f"{flip.before} -> {flip.after}: {flip.reason}"


def fix_text(fix: Fix) -> str:
    can_go = "; its workaround can go" if fix.relied_on_at else ""
    return f"released in {fix.released_in}{can_go}: {fix.title}"


def _changes(report: Scan) -> Sequence[Change]:
    return report.comparison.changes if report.comparison else ()


def _breaks(change: Change, report: Scan) -> list[Checked]:
    uses = [use for use in report.uses if (use.package, use.at) == (change.name, "to")]
    return [use for use in uses if use.judgement.outcome is Outcome.FAIL and not use.known]


def _is_about(notice: Notice, change: Change) -> bool:
    return (notice.package, notice.version) == (change.name, change.after)


def label_of(change: Change, report: Scan) -> str:
    """Its outcome, with its claims and the known findings taken into account."""
    if any(flip.fails for flip in change.flips):
        return Outcome.FAIL
    if change.outcome is Outcome.FAIL and not change.conflicts:
        is_known = scans.fails_as_known({change.name, *change.through}, report.uses)
        return "known" if is_known else Outcome.FAIL
    is_unchecked = any(flip.is_unchecked for flip in change.flips)
    return Outcome.ERROR if is_unchecked and not change.conflicts else change.outcome


def _block(change: Change, report: Scan, rows: Sequence[tuple[str, ...]]) -> Block:
    label, title = label_of(change, report), move_text(change)
    if label == Outcome.PASS:
        names = {change.name, *change.through}
        uses = [use for use in report.uses if use.package in names and use.at != "from"]
        own = [use for use in uses if use.package == change.name]
        outcomes = scans.outcomes(own or uses)
        if outcomes[Outcome.PASS]:
            through = "" if own else f", through {', '.join(change.through)}"
            return Block("ok", f"{title}  {scans.share_passed(outcomes)} checked{through}", rows)
        return Block(Outcome.UNCHECKED, f"{title}  no use could be decided", rows)
    is_news = change.reason and not any(change.reason in row for row in rows)
    notes = [("note", change.reason)] if is_news else []
    return Block(label, f"{title}  ({change.file})" if change.file else title, [*rows, *notes])


def _rows(change: Change, report: Scan, everything: bool) -> Iterator[tuple[str, ...]]:
    for uses in scans.by_name(_breaks(change, report)):
        why = scans.explanation(uses[0], with_release=False)
        yield "breaks", uses[0].name, scans.places(uses, everything), why
    for conflict in change.conflicts:
        yield "conflicts", conflict
    for flip in change.flips:
        yield "flips" if is_decided(flip) else "claim", flip.claim, "", flip_text(flip)
    notices = [notice for notice in report.notices if _is_about(notice, change)]
    for (kind, name), group in scans.by_kind_and_name(notices).items():
        yield kind, name, scans.places(group, everything), group[0].reason
    for fix in change.fixes:
        yield "fixes", fix.ref, ", ".join(fix.relied_on_at), fix_text(fix)
