"""The documents of `--json` and of the Python API. Their keys are a released contract."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import to_builtins

from ledger.model.entry import Judged
from ledger.model.values import Record

if TYPE_CHECKING:
    from ledger.model.outcome import Outcome
    from ledger.model.reports.checks import Recorded, SweepReport, Verification
    from ledger.model.reports.corrections import Audit, Correction, Replay
    from ledger.model.reports.entries import Logged, Shown
    from ledger.model.reports.folders import Built, CacheContents
    from ledger.model.standing import Standing
    from ledger.model.sweep import Range, Sweep


def verify_json(report: Verification) -> Record:
    issues = None
    if report.tracking:
        from ledger.publish.issues import tracking_json

        issues = tracking_json(report.tracking)
    return {
        "claims": [_claim_json(item, report.recorded) for item in report.claims],
        "summary": {str(outcome): number for outcome, number in report.counts.items()},
        "issues": issues,
        "interrupted": report.interrupted,
    }


def _claim_json(item: Recorded, recorded: bool) -> Record:
    result, claim = item.result, item.result.claim
    exists = recorded or not item.changed
    return {
        "id": claim.id,
        "outcome": result.outcome,
        "expect": claim.expect,
        "basis": result.basis,
        "reason": result.reason,
        "version": result.version,
        "quoted": result.quoted,
        "stage": result.stage,
        "changed": item.changed,
        "entry": item.entry.id if item.entry and exists else None,
        "previous": item.previous,
        "causes": item.causes,
        "rule_edited": bool(item.entry and item.entry.rule_edited),
        "conditions": claim.conditions,
    }


def sweeps_json(report: SweepReport) -> Record:
    return {
        "claims": [sweep_json(sweep) for sweep in report.sweeps],
        "ran": report.ran,
        "known": report.known,
        "not_swept": report.passed_over,
    }


def sweep_json(sweep: Sweep) -> Record:
    def ends(span: Range) -> Record:
        return {"first": span.first, "last": span.last}

    def verdict_range(verdict: Outcome, span: Range) -> Record:
        edges = {"open_start": span.open_start, "open_end": span.open_end}
        return ends(span) | {"outcome": verdict} | edges

    asked = [point for point in sweep.points if point.asked]
    return {
        "id": sweep.claim.id,
        "axis": sweep.axis,
        "releases": [
            {
                "version": point.version,
                "outcome": point.outcome,
                "quoted": point.quoted,
                "yanked": point.yanked,
                "day": point.day,
                "reason": point.reason,
                "entry": point.entry.id if point.entry else None,
            }
            for point in asked
            if point.outcome
        ],
        "ranges": [verdict_range(verdict, span) for verdict, span in sweep.verdict_ranges],
        "summary": sweep.summary,
        "quoted": list(map(ends, sweep.quoted_ranges)),
        "stale": list(map(ends, sweep.stale_ranges)),
        "turns": [{"version": point.version, "turn": turn} for turn, point in sweep.turns],
        "conditions": sweep.claim.conditions,
        "left_out": [{"version": p.version, "reason": p.left_out} for p in asked if p.left_out],
    }


def status_json(standings: Sequence[Standing]) -> Record:
    return {"claims": [standing_json(standing) for standing in standings]}


def standing_json(standing: Standing) -> Record:
    entry = standing.entry if standing.verdict else None
    return {
        "id": standing.claim.id,
        "verdict": standing.verdict,
        "entry": entry and entry.id,
        "verified_at": entry and standing.latest.observed_at,
        "last_outcome": standing.last_outcome,
        "flags": list(standing.flags),
        "last_reason": standing.latest.reason,
        "expect": standing.claim.expect,
        "basis": entry and entry.basis,
        "version": entry and entry.version,
        "quoted": entry and entry.quoted,
        "conditions": standing.claim.conditions,
    }


def log_json(log: Sequence[Logged]) -> Record:
    return {"entries": [_entry_json(logged) for logged in log]}


def show_json(report: Shown) -> Record:
    standing, opened = report.standing, report.opened
    document: Record = {"claim": standing and standing_json(standing), "entry": None}
    if report.sweep:
        document["sweep"] = sweep_json(report.sweep)
    if opened:
        document["entry"] = opened.stored | _entry_json(opened)
    if opened and opened.check:
        document |= {
            "definition": opened.check.claim.definition,
            "scripts": opened.check.claim.scripts,
            "evidence": opened.check.stored_evidence,
            "environment": opened.check.stored_environment,
        }
    return document


def _entry_json(logged: Logged) -> Record:
    entry = logged.entry
    judged = entry if isinstance(entry, Judged) else None
    return {
        "id": entry.id,
        "claim": entry.claim,
        "ref": entry.ref,
        "kind": entry.kind,
        "verdict": entry.verdict,
        "causes": judged.causes if judged else [],
        "version": entry.version,
        "recorded_at": entry.recorded_at,
        "retracted": logged.retracted,
        "rule_edited": bool(judged and judged.rule_edited),
        "target": entry.target,
        "reason": entry.reason,
        "actor": entry.actor,
        "basis": judged and judged.basis,
        "quoted": judged and judged.quoted,
    }


def correction_json(report: Correction) -> Record:
    return {
        "entries": [entry.id for entry in report.added],
        "affected": [{"id": entry.id, "claim": entry.claim} for entry in report.affected],
    }


def replay_json(report: Sequence[Replay]) -> Record:
    replays = [
        {
            "entry": replay.entry.id,
            "claim": replay.entry.about,
            "verdict": replay.entry.verdict,
            "outcome": replay.result.outcome,
            "reason": replay.result.reason,
            "agrees": replay.agrees,
        }
        for replay in report
    ]
    return {"replays": replays}


def audit_json(audit: Audit) -> Record:
    return {"whole": not audit.problems, **to_builtins(audit)}


def site_json(report: Built) -> Record:
    return {**to_builtins(report, enc_hook=str), "explorer": not report.no_explorer}


def cache_json(report: CacheContents) -> Record:
    return {"path": str(report.path), "bytes": report.bytes, **to_builtins(report, enc_hook=str)}
