"""What `scan` decided, as claims to keep."""

import re

from ledger.model.claim import Claim
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Scan
from ledger.model.values import Record, digest

_LONGEST_ID = 110


def claims_to_save(scan: Scan, shared_keys: Record) -> list[Claim]:
    """One for each name, which is expected to stay as it was found."""
    decided: dict[str, Checked] = {}
    for use in scan.uses:
        if use.judgement.outcome in (Outcome.PASS, Outcome.FAIL):
            decided.setdefault(use.name, use)
    base = Claim({**shared_keys, "source": {"by": "self"}, "tags": ["scanned"]})
    claims: dict[str, Claim] = {}
    for name, use in sorted(decided.items()):
        claim_id = re.sub(r"[^a-z0-9._]+", "-", f"uses-{name.lower()}").strip("-")[:_LONGEST_ID]
        if claim_id in claims:
            claim_id += f"-{digest(name)[:6]}"
        claims[claim_id] = _claim(claim_id, use, base)
    return list(claims.values())


def _claim(claim_id: str, use: Checked, base: Claim) -> Claim:
    if use.keyword:
        says = f"{use.target} takes {use.keyword}."
        probe = {"parameter": use.target, "name": use.keyword}
    else:
        says = f"There is {use.target}."
        probe = {"attribute": use.target}
    expect = "FAIL" if use.judgement.outcome is Outcome.FAIL else None
    return base.changed({"id": claim_id, "says": says, "probe": [probe], "expect": expect})
