"""Writes what `scan` decided as a claim file."""

import re
from pathlib import Path

import yaml

from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Scan
from ledger.model.values import Json, Record, digest

_LONGEST_ID = 110


def write_claims(scan: Scan, shared_keys: Record, path: Path) -> int:
    """Saves what was decided, each as it is expected to stay. Returns how many claims that is."""
    decided: dict[str, Checked] = {}
    for use in scan.uses:
        if use.judgement.outcome in (Outcome.PASS, Outcome.FAIL):
            decided.setdefault(use.name, use)
    claims: dict[str, Json] = {}
    for name, use in sorted(decided.items()):
        claim_id = re.sub(r"[^a-z0-9._]+", "-", f"uses-{name.lower()}").strip("-")[:_LONGEST_ID]
        if claim_id in claims:
            claim_id += f"-{digest(name)[:6]}"
        claims[claim_id] = _as_written(claim_id, use)
    document = {**shared_keys, "source": {"by": "self"}, "tags": ["scanned"]}
    document["claims"] = list(claims.values())
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        yaml.safe_dump(document, file, sort_keys=False, allow_unicode=True)
    return len(claims)


def _as_written(claim_id: str, use: Checked) -> Json:
    if use.keyword:
        says = f"{use.target} takes {use.keyword}."
        probe = {"parameter": use.target, "name": use.keyword}
    else:
        says = f"There is {use.target}."
        probe = {"attribute": use.target}
    claim = {"id": claim_id, "says": says, "probe": probe}
    if use.judgement.outcome is Outcome.FAIL:
        claim["expect"] = "FAIL"
    return claim
