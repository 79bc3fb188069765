"""The text of `status`, `log` and `show`."""

import json
from collections import Counter
from collections.abc import Sequence

from ledger.model.claim import Claim
from ledger.model.entry import (
    SHORT_ID,
    Entry,
    IssueEntry,
    Judged,
    ReleaseEntry,
    Retraction,
    Review,
)
from ledger.model.reports.entries import Logged, OpenedEntry, RecordedCheck, Shown
from ledger.model.standing import Standing
from ledger.model.times import to_minute
from ledger.model.values import clip, count, fold, in_full
from ledger.publish.terminal.layout import (
    Row,
    coloured,
    conditions_text,
    facts,
    heading,
    inert,
    paragraphs,
    table,
    tally,
)
from ledger.publish.terminal.verification import sweep_lines


def status_text(standings: Sequence[Standing]) -> str:
    rows = [_row(standing) for standing in standings]
    live = [standing for standing in standings if standing.is_live]
    counts = Counter(standing.verdict or "without a verdict" for standing in live)
    totals = tally(len(live), "claim", counts.most_common())
    if ended := Counter(standing.life for standing in standings if not standing.is_live):
        totals += f" Not counted: {', '.join(f'{n} {life}' for life, n in ended.items())}."
    return paragraphs([table(rows), [totals]])


def _row(standing: Standing) -> Row:
    claim, entry, latest = standing.claim, standing.entry, standing.latest
    parts, notes = [], []
    if entry and standing.verdict:
        at = f" at {entry.version}" if entry.version else ""
        parts.append(f"{entry.basis}{at}, {to_minute(str(latest.observed_at))}")
        if not claim.expects(standing.verdict):
            parts.append(f"expected {claim.expect}")
        if claim.conditions:
            notes.append(f"conditions: {conditions_text(claim.conditions)}")
    elif "gap" in standing.flags:
        parts.append("unknown until it runs again")
    elif not entry and not latest.outcome and claim.probes:
        parts.append("never run")
    if not claim.probes:
        parts.append(claim.unchecked or "")
    if standing.flags:
        parts.append(f"[{', '.join(standing.flags)}]")
    if latest.outcome:
        notes.append(f"last attempt {latest.outcome}: {latest.reason}")
    without_verdict = "-" if claim.probes else "UNCHECKED"
    return Row(standing.verdict or without_verdict, claim.id, "  ".join(parts), notes)


def log_text(log: Sequence[Logged]) -> str:
    return "\n".join(map(_log_line, log)) or "Nothing is recorded yet. Run `ledger verify`."


def _log_line(logged: Logged) -> str:
    entry = logged.entry
    what = coloured(entry.verdict if isinstance(entry, Judged) else entry.kind, 12)
    summary = _summary(entry)
    if logged.retracted:
        summary += " [retracted]"
    return f"{entry.short_id}  {to_minute(entry.recorded_at)}  {what}  {inert(summary)}"


def _summary(entry: Entry) -> str:
    parts = [entry.about]
    if entry.version:
        parts.append(f"at {entry.version}")
    if isinstance(entry, Judged) and entry.causes:
        parts.append(f"(cause: {', '.join(entry.causes)})")
    if isinstance(entry, Judged) and entry.rule_edited:
        parts.append("[rule edited]")
    if isinstance(entry, IssueEntry):
        parts.append(entry.state)
        if entry.changes:
            parts.append(f"(changed: {', '.join(entry.changes)})")
    if isinstance(entry, ReleaseEntry):
        parts.append("(swept)")
    if isinstance(entry, Retraction) and entry.script:
        parts.append(f"of {entry.script}")
    elif entry.target:
        parts.append(f"of {entry.target[:SHORT_ID]}")
    if isinstance(entry, Review):
        parts.append("(agrees)" if entry.agrees else f"(got {entry.verdict})")
    if entry.reason:
        parts.append(f"by {entry.actor}: {fold(entry.reason)}")
    return " ".join(filter(None, parts))


def show_text(report: Shown) -> str:
    standing, opened = report.standing, report.opened
    blocks = []
    if opened and opened.check:
        blocks.append(_claim_block(opened.check.claim))
        blocks.append(_verdict_block(opened, opened.check))
        blocks += _probe_blocks(opened.check)
    elif standing:
        blocks.append(_claim_block(standing.claim))
    if opened and isinstance(opened.entry, IssueEntry):
        blocks.append([heading(opened.entry.ref), *facts(opened.stored_issue_facts or {})])
    if opened:
        remarks = [opened, *opened.remarks] if opened.entry.reason else opened.remarks
        blocks.append([_log_line(remark) for remark in remarks])
    if standing:
        if opened and opened.check and opened.check.claim.says != standing.claim.says:
            # What follows is about the claim as it is today.
            blocks.append([heading("Rewritten"), *facts({"now says": standing.claim.says})])
        blocks.append(_standing_block(standing))
    if report.sweep:
        blocks.append([heading(f"By {report.sweep.axis}"), *sweep_lines(report.sweep)])
    return paragraphs(blocks)


def _claim_block(claim: Claim) -> list[str]:
    source = claim.source
    pairs = {
        "says": claim.says,
        "source": ", ".join(filter(None, [source.get("by"), source.get("url")])),
        "unchecked": claim.unchecked,
        "quote": source.get("quote"),
        "conditions": conditions_text(claim.conditions),
    }
    return [heading(claim.id), *facts(pairs)]


def _verdict_block(opened: OpenedEntry, check: RecordedCheck) -> list[str]:
    entry, environment = opened.entry, check.environment
    pairs = {"reason": check.evidence.reason, "version": entry.version}
    basis = entry.kind
    if isinstance(entry, Judged):
        basis = entry.basis
        if entry.quoted is not None:
            pairs["quoted"] = "the words are there" if entry.quoted else "the words are not there"
        if entry.rule_edited:
            pairs["rule"] = "edited after its first verdict"
        pairs["cause"] = ", ".join(entry.causes)
    pairs |= {
        "recorded": f"{to_minute(entry.recorded_at)} by {entry.actor}",
        "read": "\n".join(f"{what}: {state}" for what, state in check.evidence.read.items()),
        "ran on": f"{environment.runtime}, {environment.platform}",
        "sandbox": environment.sandbox,
        "hash seed": environment.hash_seed,
        "tool": environment.tool,
    }
    if pins := environment.packages:
        pairs["packages"] = f"{count(len(pins), 'pin')}: {clip(' '.join(pins), 200)}"
    pairs["entry"] = entry.id
    title = f"{coloured(str(entry.verdict))} ({basis})"
    if opened.retracted:
        title += ", since retracted"
    return [title, *facts(pairs)]


def _probe_blocks(check: RecordedCheck) -> list[list[str]]:
    probes, findings = check.claim.definition["probe"], check.evidence.probes
    blocks = []
    for probe, finding in zip(probes, findings, strict=False):
        pairs = {"probe": json.dumps(probe, ensure_ascii=False)}
        if len(probes) > 1:
            pairs["outcome"] = finding.outcome
        if finding.has_observed:
            pairs["observed"] = in_full(finding.observed)
        if finding.has_details:
            pairs["details"] = in_full(finding.details)
        blocks.append(facts(pairs))
    for finding in findings[len(probes) :]:
        blocks.append(facts({"control": f"{finding.outcome}: {finding.reason}"}))
    return blocks


def _standing_block(standing: Standing) -> list[str]:
    latest = standing.latest
    pairs = {"standing": "no verdict" if standing.claim.probes else "UNCHECKED"}
    if standing.verdict:
        pairs = {"standing": standing.verdict, "confirmed": to_minute(str(latest.observed_at))}
    pairs["flags"] = ", ".join(standing.flags)
    if latest.outcome:
        when = to_minute(str(latest.attempted_at))
        pairs["last attempt"] = f"{latest.outcome}, {when}: {latest.reason}"
    return facts(pairs)
