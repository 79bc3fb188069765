"""Makes stored parts readable when they are missing, or when scrubbing went too far.

Early releases took a variable's value out of every claim's record, keys included. With
`BACKEND=python`, the key `python` became `<secret>`. The format's own keys are put back here.
Values never are: that would be a guess, and one of them may really be a secret.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec

from ledger.model.claim import Claim
from ledger.model.entry import Entry, JudgedEntry
from ledger.model.evidence import UNKNOWN, AlteredClaim, Evidence, Finding, RecordedEnvironment
from ledger.model.values import Json, Record, compact
from ledger.system.scrubbing.scrubber import SECRET

S = TypeVar("S", bound=msgspec.Struct)
MISSING = "part of its record is missing"
SCRUBBED = "a secret or a local path was taken out of its record"

# In the order in which they were written, which tells one `<secret>` from another.
_ENVIRONMENT_KEYS = ("platform", "python", "sandbox", "packages", "tool")
_FINDING_KEYS = ("outcome", "reason", "observed", "details", "stage")
_CONTROL_KEYS = ("control", "outcome", "reason")
# No observation depends on these.
_DESCRIPTIVE = ("says", "source", "conditions", "vendor", "tags", "issues", "depends_on", "expect")
# The entry's fingerprint shows whether these are as they were.
_FINGERPRINTED = ("probe", "control", "env")


def was_scrubbed(value: Json) -> bool:
    return SECRET in compact(value)


def _could_be(stored: str, key: str) -> bool:
    return bool(re.fullmatch(".+".join(map(re.escape, stored.split(SECRET))), key))


def _with_keys(record: Record, keys: Sequence[str]) -> Record:
    lacking = [key for key in keys if key not in record]
    mended = {}
    for stored, value in record.items():
        fitting = [key for key in lacking if SECRET in stored and _could_be(stored, key)]
        key = fitting[0] if fitting else stored
        mended[key] = value
        if key in keys:
            lacking = [other for other in lacking if keys.index(other) > keys.index(key)]
    return mended


def mended_environment(stored: Record | None) -> Record:
    environment = _with_keys(stored or {}, _ENVIRONMENT_KEYS)
    for key in ("platform", "python"):
        if not isinstance(environment.get(key), str):
            environment[key] = UNKNOWN
    return environment


def is_known(value: Json) -> bool:
    return value != UNKNOWN and not was_scrubbed(value)


def is_exact(environment: Record) -> bool:
    """Whether the same environment can be made again from this record."""
    # Two keys that both became `<secret>` left only one, and which is anyone's guess.
    has_its_keys = environment["platform"] != UNKNOWN and is_known(list(environment))
    if "packages" not in environment:
        return has_its_keys and "sandbox" not in environment
    runtime = environment.get("node", environment["python"])
    return has_its_keys and is_known(runtime) and is_known(environment["packages"])


def mended_evidence(stored: Record) -> Record:
    if "probes" not in stored:
        return stored
    return stored | {"probes": [_mended_finding(finding) for finding in stored["probes"]]}


def _mended_finding(stored: Record) -> Record:
    is_control = isinstance(next(iter(stored.values()), None), dict)
    finding = _with_keys(stored, _CONTROL_KEYS if is_control else _FINDING_KEYS)
    return finding | {key: finding.get(key, UNKNOWN) for key in ("outcome", "reason")}


def typed_evidence(mended: Record) -> Evidence:
    findings = tuple(_what_fits(finding, Finding) for finding in mended.get("probes", ()))
    return Evidence(reason=mended.get("reason", ""), probes=findings, read=mended.get("read", {}))


def typed_environment(mended: Record) -> RecordedEnvironment:
    return _what_fits(mended, RecordedEnvironment)


def _what_fits(mended: Record, kind: type[S]) -> S:
    """Where two keys became one `<secret>`, the first was left with the value of the second."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(mended, kind)
    fitting = {}
    for key, value in mended.items():
        with suppress(msgspec.ValidationError):
            msgspec.convert({key: value}, kind)
            fitting[key] = value
    return msgspec.convert(fitting, kind)


def lost_claim(entry: Entry) -> AlteredClaim:
    """What the entry itself knows of a claim whose definition is missing."""
    definition = {"id": entry.about, "says": _sentence(entry), "probe": [{UNKNOWN: MISSING}]}
    return AlteredClaim(definition, why=MISSING)


def mended_claim(stored: Claim, entry: Entry) -> Claim:
    """An AlteredClaim, unless it runs just as the claim did."""
    definition = {_claim_key(key, value): value for key, value in stored.definition.items()}
    others = {k: v for k, v in definition.items() if k not in (*_DESCRIPTIVE, *_FINGERPRINTED)}
    claim = Claim({"says": _sentence(entry)} | definition, stored.scripts)
    if not was_scrubbed(others) and _has_its_probe(claim, entry):
        return claim
    # These are parsed even for a claim that is only shown.
    unreadable = [
        key for key in ("shelf_life", "formerly") if was_scrubbed(claim.definition.get(key))
    ]
    probes = [
        {SECRET: probe} if "compare" in probe and was_scrubbed(probe) else probe
        for probe in claim.definition.get("probe", [{UNKNOWN: SCRUBBED}])
    ]
    readable = claim.changed({**dict.fromkeys(unreadable), "probe": probes})
    return AlteredClaim(readable.definition, stored.scripts, why=SCRUBBED)


def _claim_key(stored: str, value: Json) -> str:
    if SECRET not in stored:
        return stored
    if _could_be(stored, "probe") and isinstance(value, list) and _are_mappings(value):
        return "probe"
    if _could_be(stored, "python") and re.fullmatch(r"3(\.\d+)+", str(value)):
        return "python"
    return stored


def _are_mappings(items: Sequence[Json]) -> bool:
    return bool(items) and all(isinstance(item, dict) for item in items)


def _has_its_probe(claim: Claim, entry: Entry) -> bool:
    if isinstance(entry, JudgedEntry):
        return "probe" not in entry.differs_from(claim.digests)
    # A review has no fingerprints but those of its scripts.
    same_scripts = claim.script_hashes == dict(entry.scripts)
    return same_scripts and not was_scrubbed([claim.definition.get(key) for key in _FINGERPRINTED])


def _sentence(entry: Entry) -> str:
    return entry.says if isinstance(entry, JudgedEntry) else ""
