"""The reports of `log` and `show`."""

import json
from collections.abc import Sequence

from ledger.history.reading import History
from ledger.history.standing import Standing
from ledger.history.sweeps import recorded_sweep
from ledger.model.claim import Claim
from ledger.model.entry import SHORT_ID, Entry
from ledger.model.times import to_minute
from ledger.model.values import Record, clip, count, fold, in_full
from ledger.publish.status import standing_json
from ledger.publish.sweeps import sweep_json, sweep_lines
from ledger.publish.terminal import coloured, conditions_text, facts, heading, inert, paragraphs


def entry_json(entry: Entry, history: History) -> Record:
    return {
        "id": entry.id,
        "claim": entry.get("claim"),
        "ref": entry.get("ref"),
        "kind": entry.kind,
        "verdict": entry.verdict,
        "causes": entry.get("causes", []),
        "version": entry.get("version"),
        "recorded_at": entry.recorded_at,
        "retracted": bool(history.corrections.retraction_of(entry)),
        "rule_edited": entry.get("rule_edited", False),
        "target": entry.get("target"),
        "reason": entry.get("reason"),
        "actor": entry.get("actor"),
        "basis": entry.get("basis"),
        "quoted": entry.get("quoted"),
    }


def log_json(entries: Sequence[Entry], history: History) -> Record:
    return {"entries": [entry_json(entry, history) for entry in entries]}


def log_text(entries: Sequence[Entry], history: History) -> str:
    lines = [_log_line(entry, history) for entry in entries]
    return "\n".join(lines) or "Nothing is recorded yet. Run `ledger verify`."


def _log_line(entry: Entry, history: History) -> str:
    what = coloured(entry.kind if entry.get("reason") else entry.verdict or entry.kind, 12)
    summary = inert(_summary(entry, history))
    return f"{entry.short_id}  {to_minute(entry.recorded_at)}  {what}  {summary}"


def _summary(entry: Entry, history: History) -> str:
    parts = [entry.about, entry.get("version") and f"at {entry.get('version')}"]
    if causes := entry.get("causes"):
        parts.append(f"(cause: {', '.join(causes)})")
    if entry.get("rule_edited"):
        parts.append("[rule edited]")
    if entry.kind == "issue":
        changes = ", ".join(entry.get("changes"))
        parts.append(entry.get("state") + (f" (changed: {changes})" if changes else ""))
    if entry.kind == "release":
        parts.append("(swept)")
    if target := entry.get("script") or entry.get("target", "")[:SHORT_ID]:
        parts.append(f"of {target}")
    if entry.kind == "review":
        parts.append("(agrees)" if entry.get("agrees") else f"(got {entry.verdict})")
    if entry.get("reason"):
        parts.append(f"by {entry.get('actor')}: {fold(entry.get('reason'))}")
    if history.corrections.retraction_of(entry):
        parts.append("[retracted]")
    return " ".join(filter(None, parts))


def show_json(standing: Standing | None, entry: Entry | None, history: History) -> Record:
    document: Record = {"claim": standing_json(standing) if standing else None, "entry": None}
    if standing and (sweep := recorded_sweep(standing.claim, history)):
        document["sweep"] = sweep_json(sweep)
    if entry:
        document["entry"] = entry.record | entry_json(entry, history)
    if entry and entry.verdict:
        claim = history.claim_of(entry)
        document |= {
            "definition": claim.definition,
            "scripts": claim.scripts,
            "evidence": history.evidence(entry),
            "environment": history.environment(entry),
        }
    return document


def show_text(standing: Standing | None, entry: Entry | None, history: History) -> str:
    blocks = []
    if entry and entry.verdict:
        blocks += [_claim_block(history.claim_of(entry)), *_evidence_blocks(entry, history)]
    elif standing:
        blocks.append(_claim_block(standing.claim))
    if entry and entry.kind == "issue":
        blocks.append([heading(str(entry.about)), *facts(history.evidence(entry).get("facts", {}))])
    if entry:
        corrections = history.corrections
        remarks = [corrections.retraction_of(entry), *corrections.reviews_of(entry)]
        if entry.get("reason"):
            remarks.insert(0, entry)
        blocks.append([_log_line(remark, history) for remark in remarks if remark])
    if standing:
        blocks.append(_standing_block(standing))
        if sweep := recorded_sweep(standing.claim, history):
            blocks.append([heading(f"By {sweep.axis}"), *sweep_lines(sweep)])
    return paragraphs(blocks)


def _claim_block(claim: Claim) -> list[str]:
    source = claim.source
    pairs = {
        "says": claim.says,
        "source": ", ".join(filter(None, map(source.get, ("by", "url")))),
        "unchecked": claim.get("unchecked"),
        "quote": source.get("quote"),
        "conditions": conditions_text(claim.conditions),
    }
    return [heading(claim.id), *facts(pairs)]


def _evidence_blocks(entry: Entry, history: History) -> list[list[str]]:
    evidence, environment = history.evidence(entry), history.environment(entry)
    packages = environment.get("packages", [])
    pairs = {
        "reason": evidence["reason"],
        "version": entry.get("version"),
        "quoted": {True: "the words are there", False: "the words are not there"}.get(
            entry.get("quoted")
        ),
        "rule": entry.get("rule_edited") and "edited after its first verdict",
        "cause": ", ".join(entry.get("causes", ())),
        "recorded": f"{to_minute(entry.recorded_at)} by {entry.get('actor')}",
        "read": "\n".join(f"{what}: {state}" for what, state in evidence["read"].items()),
        "ran on": f"Python {environment['python']}, {environment['platform']}",
        "sandbox": environment.get("sandbox"),
        "hash seed": environment.get("hash_seed"),
        "packages": packages and f"{count(len(packages), 'pin')}: {clip(' '.join(packages), 200)}",
        "entry": entry.id,
    }
    retracted = ", since retracted" if history.corrections.retraction_of(entry) else ""
    blocks = [
        [
            f"{coloured(str(entry.verdict))} ({entry.get('basis', entry.kind)}){retracted}",
            *facts(pairs),
        ]
    ]
    probes = history.claim_of(entry).get("probe")
    for probe, finding in zip(probes, evidence["probes"], strict=False):
        shown = {key: in_full(finding[key]) for key in ("observed", "details") if key in finding}
        outcome = finding["outcome"] if len(probes) > 1 else None
        blocks.append(
            facts({"probe": json.dumps(probe, ensure_ascii=False), "outcome": outcome, **shown})
        )
    for finding in evidence["probes"][len(probes) :]:
        blocks.append(facts({"control": f"{finding['outcome']}: {finding['reason']}"}))
    return blocks


def _standing_block(standing: Standing) -> list[str]:
    latest = standing.latest
    attempt = (
        latest.outcome
        and f"{latest.outcome}, {to_minute(str(latest.attempted_at))}: {latest.reason}"
    )
    return facts(
        {
            "standing": standing.verdict
            or ("no verdict" if standing.claim.probes else "UNCHECKED"),
            "confirmed": standing.verdict and to_minute(str(latest.observed_at)),
            "flags": ", ".join(standing.flags),
            "last attempt": attempt,
        }
    )
