"""Reports as an agent gets them: short, and with whatever a vendor may have written in quotes."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ledger.model.outcome import Outcome
from ledger.model.reports.agents import (
    AskReply,
    ClaimsReply,
    CodeReply,
    Finding,
    KnownClaim,
    WatchedIssue,
)
from ledger.model.reports.ask import Answer, Answers
from ledger.model.reports.issues import Tracked
from ledger.model.reports.scan import Checked, Remark, Scan
from ledger.model.standing import State
from ledger.model.values import clip, count, fold

MOST_LISTED = 20
LONGEST_QUOTE = 1000
_PLAIN_NAME = re.compile(r"[\w.#$@/=+!-]{1,120}", re.ASCII)
_INNER_QUOTES = str.maketrans("«»", '""')


def quoted(text: str) -> str:
    """On one line, with nothing invisible, and with no way to end the quotation early."""
    visible = "".join(filter(str.isprintable, clip(fold(text), LONGEST_QUOTE)))
    return f"«{visible.translate(_INNER_QUOTES)}»"


def _name(text: str) -> str:
    """A package chooses its names too, and they may be sentences."""
    return text if _PLAIN_NAME.fullmatch(text) else quoted(text)


def ask_reply(report: Answers) -> AskReply:
    return AskReply(list(map(_answer, report.answers)))


def _answer(answer: Answer) -> Answer:
    ranges = answer.ranges[-MOST_LISTED:]
    return replace(
        answer,
        reason=quoted(answer.reason),
        version=answer.version and _name(answer.version),
        signature=answer.signature and quoted(answer.signature),
        summary=answer.summary and quoted(answer.summary),
        similar=tuple(map(_name, answer.similar[:MOST_LISTED])),
        deprecated=answer.deprecated and quoted(answer.deprecated),
        ranges=tuple(replace(each, reason=each.reason and quoted(each.reason)) for each in ranges),
    )


def code_reply(report: Scan) -> CodeReply:
    uses = sorted(report.uses, key=lambda use: use.line)
    passed = [use for use in uses if use.judgement.outcome is Outcome.PASS]
    broken = [_finding(use) for use in uses if use.judgement.outcome is Outcome.FAIL]
    deprecated = [
        Finding(quoted(notice.reason), notice.line, notice.name)
        for notice in report.notices
        if notice.kind == "deprecated"
    ]
    unchecked = _unchecked(report)
    lists = broken, deprecated, unchecked
    return CodeReply(
        "FAIL" if broken else "PASS" if passed and not unchecked else "INCONCLUSIVE",
        f"{len(broken)} broken, {len(deprecated)} deprecated, {len(unchecked)} unchecked; "
        f"{count(len(passed), 'use')} passed. Only uses of third-party packages are checked.",
        sorted({f"{use.package} {_name(use.version)}" for use in uses}),
        broken[:MOST_LISTED],
        deprecated[:MOST_LISTED],
        unchecked[:MOST_LISTED],
        sum(len(each[MOST_LISTED:]) for each in lists),
    )


def _unchecked(report: Scan) -> list[Finding]:
    decided = (Outcome.PASS, Outcome.FAIL)
    found = [
        Finding(quoted(f"{each.name}: {each.reason}"))
        for each in report.dependencies
        if each.outcome in (Outcome.ERROR, Outcome.SKIPPED)
    ]
    for remark in (*report.unread, *report.problems):
        if isinstance(remark, Remark):
            found.append(Finding(clip(remark.message, LONGEST_QUOTE), remark.line))
        else:
            found.append(Finding(quoted(remark)))
    found += [_finding(use) for use in report.uses if use.judgement.outcome not in decided]
    for place in report.unfollowed:
        found.append(Finding(f"it is {place.how}, and not followed", place.line, _name(place.name)))
    return found


def _finding(use: Checked) -> Finding:
    replacement = use.replacement and _name(use.replacement)
    return Finding(quoted(use.judgement.reason), use.line, clip(use.name), replacement)


def claims_reply(states: Sequence[State], issues: Sequence[Tracked]) -> ClaimsReply:
    return ClaimsReply(
        list(map(_claim, states[:MOST_LISTED])),
        list(map(_issue, issues[:MOST_LISTED])),
        len(states[MOST_LISTED:]) + len(issues[MOST_LISTED:]),
    )


def _claim(state: State) -> KnownClaim:
    standing, claim = state.standing, state.standing.claim
    entry = standing.entry if standing.verdict else None
    return KnownClaim(
        id=claim.id,
        says=quoted(claim.says),
        package=claim.package,
        verdict=standing.verdict,
        version=entry.version if entry else None,
        verified_at=standing.latest.observed_at if entry else None,
        flags=standing.flags,
        ranges=clip(state.sweep.summary, LONGEST_QUOTE) if state.sweep else None,
    )


def _issue(tracked: Tracked) -> WatchedIssue:
    return WatchedIssue(
        ref=str(tracked.watch.ref),
        title=quoted(tracked.item.facts.title) if tracked.item.facts else None,
        state=tracked.item.state,
        stage=tracked.stage,
        released_in=tracked.released_in,
        alerts=tracked.alerts,
        claims=tracked.watch.claims[:MOST_LISTED],
    )
