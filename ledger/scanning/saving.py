"""What `scan` decided, as claims to keep."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ledger.ecosystems.python.requirements import canonical_name, name_in
from ledger.engine.check_uses import claim_about
from ledger.model.claim import Claim
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import At, Checked, Scan, Tried
from ledger.model.values import digest

TAG = "scanned"
# The condition that tells a claim about the locked release from one about a floor.
AT_LOCKED = {"release": "locked"}
_LONGEST_ID = 110


class _Group(Struct, frozen=True):
    """The uses of one package at one release, and what tells their claims from others'."""

    package: str
    tried: Tried
    at: At | None = None
    id_suffix: str = ""
    where: str = ""


def claims_to_save(scan: Scan, everything: bool = True) -> list[Claim]:
    """One for each broken name and release, or each decided one. It expects what was found."""
    claims: dict[str, Claim] = {}
    for group in _groups(scan):
        for name, use in sorted(_decided(scan, group).items()):
            if not everything and use.judgement.outcome is not Outcome.FAIL:
                continue
            claim_id = id_words(f"uses-{name}{group.id_suffix}")
            if claim_id in claims:
                claim_id += f"-{digest(name + group.id_suffix)[:6]}"
            claims[claim_id] = _claim(claim_id, use, group)
    return list(claims.values())


def id_words(words: str) -> str:
    """The words in the characters that an id may have."""
    return re.sub(r"[^a-z0-9._]+", "-", words.lower()).strip("-").lstrip("._")[:_LONGEST_ID]


def _groups(scan: Scan) -> Iterator[_Group]:
    names = [canonical_name(name_in(tried.keys["package"])) for tried in scan.packages]
    for name, tried in zip(names, scan.packages, strict=True):
        yield _pinned(name, tried, None) if names.count(name) > 1 else _Group(name, tried)
    for dependency in scan.dependencies:
        if floor := dependency.stand_in or dependency.floor:
            yield _pinned(dependency.name, floor, "floor")
        if locked := dependency.locked:
            where = f" in the locked {dependency.name}"
            yield _Group(dependency.name, locked, "locked", "-in-locked", where)
        if newest := dependency.newest:
            where = f" in the newest {dependency.name} allowed"
            yield _Group(dependency.name, newest, "newest", "-in-newest", where)
            if not locked:
                where = f" in {dependency.name} as it is installed"
                yield _Group(dependency.name, newest, "locked", "-in-locked", where)


def _pinned(name: str, tried: Tried, at: At | None) -> _Group:
    return _Group(name, tried, at, f"-in-{tried.version}", f" in {name} {tried.version}")


def _decided(scan: Scan, group: _Group) -> dict[str, Checked]:
    decided: dict[str, Checked] = {}
    for use in scan.uses:
        at = "locked" if use.at == "to" else use.at
        if (use.package, use.version, at) != (group.package, group.tried.version, group.at):
            continue
        # Uses of one name may differ, as two subclasses do. The broken one is kept.
        if use.judgement.outcome is Outcome.FAIL:
            decided[use.name] = use
        elif use.judgement.outcome is Outcome.PASS:
            decided.setdefault(use.name, use)
    return decided


def _claim(claim_id: str, use: Checked, group: _Group) -> Claim:
    keys = {**group.tried.keys, "source": {"by": "self"}, "tags": [TAG]}
    if group.at == "locked":
        keys["conditions"] = AT_LOCKED
    if use.judgement.outcome is Outcome.FAIL:
        keys["expect"] = "FAIL"
    return claim_about(use.subject, claim_id, keys, group.where)
