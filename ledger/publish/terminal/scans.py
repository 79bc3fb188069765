"""The parts of the report of `scan`: breaks, notices and the table of dependencies."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import WORST_FIRST, Checked, Dependency, Notice, Place, Scan, Tried
from ledger.model.values import clip, count, fold
from ledger.publish.terminal.layout import Block, coloured, inert
from ledger.uses.notebooks import place_in_notebook

_TEST_FILE = re.compile(r"(^|/)(tests?/.*|test_[^/]*|[^/]*_test\.py|tests\.py|conftest\.py)$")
_LONGEST_NOTE = 200
_MOST_LISTED = 5


def finding_blocks(report: Scan, everything: bool) -> list[Block]:
    """Breaks, what could not be checked, and notices. Known breaks only with `everything`."""
    uses: dict[Outcome, list[Checked]] = defaultdict(list)
    for use in report.uses:
        if not use.known:
            uses[use.judgement.outcome].append(use)
    known = [use for use in report.uses if use.known and everything]
    # A package's very first release lacks much, and one bound mends it all.
    unbounded = {d.name: d for d in report.dependencies if d.needs and not d.has_lower_bound}
    breaks: list[Checked] = []
    too_old: dict[str, list[Checked]] = defaultdict(list)
    for use in uses[Outcome.FAIL]:
        is_too_old = use.at == "floor" and use.package in unbounded and not everything
        (too_old[use.package] if is_too_old else breaks).append(use)
    return [
        *_break_blocks(Outcome.FAIL, breaks, everything),
        *(_unbounded_block(unbounded[name], group) for name, group in too_old.items()),
        *_trouble_blocks(uses[Outcome.ERROR] + uses[Outcome.SKIPPED], everything),
        *_break_blocks("known", known, everything),
        *_notice_blocks(report.notices, everything),
    ]


def _block(label: str, title: str, details: Iterable[str]) -> Block:
    return Block(label, title, [(text,) for text in dict.fromkeys(details) if text])


def _break_blocks(label: str, uses: Sequence[Checked], everything: bool) -> list[Block]:
    """Each name once. Those that only tests use come last."""
    blocks = []
    for group in sorted(by_name(uses), key=_is_only_in_tests):
        title = "  ".join(filter(None, [group[0].name, _breaking_releases(group)]))
        if _is_only_in_tests(group):
            title += "  (only in tests)"
        details = [places(group, everything), *map(reason_at_release, group)]
        blocks.append(_block(label, title, [*details, *map(_suggestion, group)]))
    return blocks


def _unbounded_block(dependency: Dependency, uses: Sequence[Checked]) -> Block:
    title = f"{dependency.name} has no lower bound, and needs >={dependency.needs}"
    lacks = f"{uses[0].version} lacks {_listed((use.name for use in uses), everything=False)}"
    return _block(Outcome.FAIL, title, [f"{dependency.file}:{dependency.line}", lacks])


def by_name(uses: Iterable[Checked]) -> list[list[Checked]]:
    groups = defaultdict(list)
    for use in uses:
        groups[use.name].append(use)
    return list(groups.values())


def _is_only_in_tests(uses: Sequence[Checked]) -> bool:
    return all(_TEST_FILE.search(os.path.relpath(use.file)) for use in uses)


def _breaking_releases(uses: Sequence[Checked]) -> str:
    releases = [f"breaks in {use.package} {use.breaks_in}" for use in uses if use.breaks_in]
    return "; ".join(dict.fromkeys(releases))


def _suggestion(use: Checked) -> str:
    return f"Likely replacement: {use.replacement}" if use.replacement else ""


def reason_at_release(use: Checked) -> str:
    reason = use.judgement.reason
    if use.version in reason:
        return reason
    return f"{use.package} {use.version}: {reason}"


def explanation(use: Checked, with_release: bool = True) -> str:
    """All that the report says of one use, as one text."""
    reason = reason_at_release(use) if with_release else use.judgement.reason
    parts = [reason, _breaking_releases([use]), _suggestion(use)]
    return "; ".join(filter(None, parts))


def _trouble_blocks(uses: Sequence[Checked], everything: bool) -> list[Block]:
    """Each reason once, as one failed import keeps many uses from being checked."""
    groups = defaultdict(list)
    for use in uses:
        groups[use.judgement.outcome, reason_at_release(use)].append(use)
    return [
        _block(
            outcome,
            _listed((use.name for use in group), everything),
            [places(group, everything), reason],
        )
        for (outcome, reason), group in groups.items()
    ]


def by_kind_and_name(notices: Iterable[Notice]) -> dict[tuple[str, str], list[Notice]]:
    groups: dict[tuple[str, str], list[Notice]] = defaultdict(list)
    for notice in notices:
        groups[notice.kind, notice.name].append(notice)
    return groups


def _notice_blocks(notices: Sequence[Notice], everything: bool) -> list[Block]:
    return [
        _block(
            "notice",
            f"{name}  ({kind})",
            [places(group, everything), *map(notice_reason, group)],
        )
        for (kind, name), group in by_kind_and_name(notices).items()
    ]


def notice_reason(notice: Notice) -> str:
    if notice.version in notice.reason or notice.kind == "undeclared":
        return notice.reason
    return f"{notice.package} {notice.version}: {notice.reason}"


def undecided_blocks(report: Scan) -> list[Block]:
    undecided = (use for use in report.uses if use.judgement.outcome is Outcome.INCONCLUSIVE)
    blocks = [
        _block(
            Outcome.INCONCLUSIVE,
            group[0].name,
            [places(group, everything=True), *map(reason_at_release, group)],
        )
        for group in by_name(undecided)
    ]
    if report.unfollowed:
        title = "a vendor's object goes out of sight, so its uses are unchecked"
        lines = (f"{_where(p)}  {p.name} {p.how}".rstrip() for p in sorted(report.unfollowed))
        blocks.append(_block("Not followed:", title, lines))
    return blocks


def places(found: Iterable[Checked | Notice], everything: bool) -> str:
    return _listed(map(_where, found), everything)


def _where(found: Checked | Notice | Place) -> str:
    cell = place_in_notebook(found.file, found.line)
    return f"{found.file}:{found.line}" + (f" ({cell})" if cell else "")


def _listed(items: Iterable[str], everything: bool) -> str:
    unique = list(dict.fromkeys(items))
    if everything or len(unique) <= _MOST_LISTED:
        return ", ".join(unique)
    return f"{', '.join(unique[:_MOST_LISTED])} and {len(unique) - _MOST_LISTED} more"


def fails_as_known(packages: Collection[str], uses: Iterable[Checked]) -> bool:
    """Whether these packages have broken uses, and every one of them is known."""
    now = (use for use in uses if use.package in packages and use.at != "from")
    return {use.known for use in now if use.judgement.outcome is Outcome.FAIL} == {True}


def label_of(dependency: Dependency, uses: Iterable[Checked]) -> str:
    is_known = dependency.outcome is Outcome.FAIL and fails_as_known({dependency.name}, uses)
    return "known" if is_known else dependency.outcome


def dependency_lines(
    dependencies: Sequence[Dependency], uses: Sequence[Checked], everything: bool
) -> list[str]:
    used = [each for each in dependencies if each.outcome is not Outcome.UNCHECKED]
    rows = [
        [
            label_of(each, uses),
            each.name,
            f"through {each.through}" if each.through else each.declared or "any",
            *_at_each_release(each, uses),
        ]
        for each in used
    ]
    rows = [[inert(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for dependency, row in zip(used, rows, strict=True):
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width]
        lines.append("  ".join([coloured(row[0], widths[0]), *cells[1:]]).rstrip())
        for note in _notes(dependency):
            shown = note if everything else clip(note, _LONGEST_NOTE)
            lines.append(" " * (widths[0] + 4) + inert(shown))
    return lines


def unchecked_blocks(dependencies: Sequence[Dependency]) -> list[Block]:
    names_by_reason: dict[str, list[str]] = {}
    for dependency in dependencies:
        if dependency.outcome is Outcome.UNCHECKED:
            names_by_reason.setdefault(dependency.reason, []).append(dependency.name)
    return [
        Block("", f"Not checked ({reason or 'not used'}): {', '.join(names)}")
        for reason, names in names_by_reason.items()
    ]


def summary(dependency: Dependency, uses: Sequence[Checked]) -> str:
    """The table's line and notes, as one text."""
    if dependency.outcome is Outcome.UNCHECKED:
        return dependency.reason
    parts = [*_at_each_release(dependency, uses), *_notes(dependency)]
    return "; ".join(filter(None, parts))


def _at_each_release(dependency: Dependency, uses: Sequence[Checked]) -> list[str]:
    locked = f"locked {_finding(dependency, dependency.locked, uses)}" if dependency.locked else ""
    return [_at_floor(dependency, uses), locked, _at_newest(dependency, uses)]


def _at_floor(dependency: Dependency, uses: Sequence[Checked]) -> str:
    floor, stand_in = dependency.floor, dependency.stand_in
    parts = []
    # With a lock, a floor that was never declared is of no concern.
    if not dependency.has_lower_bound and (floor or not dependency.locked):
        parts.append("no lower bound")
    elif floor:
        parts.append(f"floor {_finding(dependency, floor, uses)}")
        if stand_in:
            parts.append(_finding(dependency, stand_in, uses))
    lacks = any(tried and tried.outcome is Outcome.FAIL for tried in (floor, stand_in))
    if dependency.needs and (lacks or not dependency.has_lower_bound):
        parts.append(f"needs >={dependency.needs}")
    return "; ".join(parts)


def _at_newest(dependency: Dependency, uses: Sequence[Checked]) -> str:
    newest = dependency.newest
    if dependency.breaks_in:
        return f"breaks in {dependency.breaks_in}: {_first_of(dependency.broken_names)}"
    return f"newest {_finding(dependency, newest, uses)}" if newest else ""


def _finding(dependency: Dependency, tried: Tried, uses: Sequence[Checked]) -> str:
    if tried.outcome is Outcome.PASS:
        release = (dependency.name, tried.version)
        counts = outcomes(use for use in uses if (use.package, use.version) == release)
        # "ok" says how many uses it rests on, and is not said of none.
        verdict = f"ok ({share_passed(counts)})" if counts[Outcome.PASS] else "undecided"
        return f"{tried.version} {verdict}"
    if tried.outcome is Outcome.FAIL:
        return f"{tried.version} lacks {count(len(tried.lacks), 'name')}"
    # The rest of the reason is too long for a column, and stands below it.
    return f"{tried.version} {tried.problem or 'not checked'}"


def share_passed(counts: Counter[Outcome]) -> str:
    passed, total = counts[Outcome.PASS], counts.total()
    return ("" if passed == total else f"{passed:,} of ") + count(total, "use")


def _first_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return "".join(names[:1]) + more


def _notes(dependency: Dependency) -> list[str]:
    """Each once: the dependency's reason often repeats that of one end."""
    tried = filter(
        None, (dependency.floor, dependency.stand_in, dependency.locked, dependency.newest)
    )
    ends = [f"{each.version} {each.reason}" for each in tried if each.reason]
    notes: list[str] = []
    for note in map(fold, [dependency.reason, *ends, *dependency.notes]):
        if note and not any(note in earlier for earlier in notes):
            notes.append(note)
    return notes


def outcomes(uses: Iterable[Checked]) -> Counter[Outcome]:
    """A use that was checked at two releases counts once, by its worse outcome."""
    worst: dict[tuple[str, int, str], Outcome] = {}
    for use in sorted(uses, key=lambda use: WORST_FIRST.index(use.judgement.outcome)):
        worst.setdefault((use.file, use.line, use.name), use.judgement.outcome)
    return Counter(worst.values())
