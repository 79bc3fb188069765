"""The watch list: what `watch` names, and what claims do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ledger.model.claim import Claim
from ledger.model.errors import Mistake
from ledger.model.issues import IssueRef, Watch, is_elsewhere, short_ref
from ledger.model.values import did_you_mean


def watch_list(listed: Sequence[Watch], claims: Sequence[Claim]) -> list[Watch]:
    watches = {watch.key: watch for watch in listed}
    naming = {watch.key: [watch.fixed_when] if watch.fixed_when else [] for watch in listed}
    for claim in claims:
        elsewhere = [short_ref(address) for address in claim.addresses if is_elsewhere(address)]
        for ref in claim.refs:
            if ref in elsewhere:
                continue
            watches.setdefault(ref.lower(), Watch(IssueRef(ref), ref.partition("/")[0]))
            naming.setdefault(ref.lower(), []).append(claim.id)
    return [replace(w, claims=tuple(dict.fromkeys(naming[key]))) for key, w in watches.items()]


def watch_mistakes(listed: Sequence[Watch], claims: Sequence[Claim]) -> Iterator[Mistake]:
    first: dict[str, Watch] = {}
    ids = {claim.id for claim in claims}
    for watch in listed:
        if (other := first.setdefault(watch.key, watch)) is not watch:
            twice = f"{watch.ref} is also watched at {other.file}:{other.line}. Keep one."
            yield Mistake(watch.file, watch.line, 1, twice)
        if watch.fixed_when and watch.fixed_when not in ids:
            remedy = did_you_mean(watch.fixed_when, ids) or " Add that claim."
            unknown = f'`fixed_when` names no claim "{watch.fixed_when}".{remedy}'
            yield Mistake(watch.file, watch.line, 1, unknown)
