"""Makes the entry of a result: all that it takes to cite it or to run it again."""

from functools import lru_cache

from msgspec import structs

from ledger.history.reading import History
from ledger.history.store.run_writer import Draft
from ledger.model import fingerprints
from ledger.model.claim import Claim
from ledger.model.entry import JudgedEntry, VerdictEntry
from ledger.model.evidence import RecordedEnvironment
from ledger.model.observation import Result
from ledger.system.host import tool_version

# Most claims of a run read the same few things.
_of_subject = lru_cache(fingerprints.of_subject)


def verdict_entry(result: Result, draft: Draft, causes: list[str]) -> VerdictEntry:
    claim, publishable = result.claim, result.publishable
    rule = _rule_of(claim)
    return VerdictEntry(
        claim=claim.id,
        says=publishable.says,
        verdict=result.outcome,
        basis=str(result.basis),
        version=result.version,
        quoted=result.quoted,
        release=_release_of(result),
        shelf_life_days=result.keeps,
        stage=result.stage,
        rule=rule,
        rule_edited=_is_edited(rule, claim, draft.history) if rule else None,
        private=is_private(result),
        digests={
            **claim.digests,
            "subject": subject_fingerprint(result),
            "quote": fingerprints.of_quote(claim.source.get("quote")),
        },
        scripts=[(path, claim.script_hashes.get(path)) for path in claim.scripts],
        blobs=_blobs(result, publishable, draft),
        causes=causes,
    )


def environment_of(result: Result) -> RecordedEnvironment:
    return structs.replace(result.environment, tool=tool_version())


def subject_fingerprint(result: Result) -> str:
    return _of_subject(tuple(read.fingerprint for read in result.inputs))


def is_private(result: Result) -> bool:
    return any(reading.private for reading in result.inputs)


def _blobs(result: Result, publishable: Claim, draft: Draft) -> dict[str, str]:
    evidence = {
        "outcome": str(result.outcome),
        "reason": result.reason,
        "probes": [finding.as_json() for finding in result.findings],
        "read": {reading.what: reading.fingerprint for reading in result.inputs},
    }
    blobs = {
        "definition": draft.blob(publishable.definition),
        "evidence": draft.blob(evidence),
        "environment": draft.blob(environment_of(result).as_json()),
    }
    for number, text in enumerate(publishable.scripts.values()):
        blobs[f"script {number}"] = draft.blob(text)
    return blobs


def _release_of(result: Result) -> str | None:
    for reading in result.inputs:
        if reading.what == "package" and result.version:
            return reading.version
    return None


def _rule_of(claim: Claim) -> str | None:
    rules = [probe.options["rule"] for probe in claim.probes if "rule" in probe.options]
    return fingerprints.of_rules(rules) if rules else None


def _is_edited(rule: str, claim: Claim, history: History) -> bool:
    """A rule chosen after seeing the result proves less, so readers must be told."""
    for entry in history.entries(claim.names):
        if isinstance(entry, JudgedEntry) and entry.rule:
            return entry.rule != rule
    return False
