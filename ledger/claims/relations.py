"""What ties claims to each other and to issues: unique ids, dependencies and the watch list.

Whether a host is the configured one depends on the environment. Parsed files are cached, so
parsing only keeps the addresses, and they are resolved each time that a workspace is loaded.
"""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from ledger.model import issues
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Mistake
from ledger.model.issues import IssueRef, Watch, is_address, is_elsewhere, short_ref
from ledger.model.values import Record, did_you_mean


def mistakes_between(claims: Sequence[Claim]) -> Iterator[Mistake]:
    owners: dict[str, Claim] = {}
    for claim in claims:
        for name in claim.names:
            if (other := owners.setdefault(name, claim)) is not claim:
                used = f'the id "{name}" is also used at {other.file}:{other.line}. Rename one.'
                yield Mistake(claim.file, claim.line, 1, used)
    by_id = {claim.id: claim for claim in claims}
    for claim in claims:
        for name in dict.fromkeys(claim.depends_on):
            if name in by_id:
                continue
            renamed = f' It is now "{owners[name].id}".' if name in owners else ""
            remedy = renamed or did_you_mean(name, by_id) or " Add it, or remove the dependency."
            yield Mistake(
                claim.file, claim.line, 1, f'`depends_on` names no claim "{name}".{remedy}'
            )
    try:
        TopologicalSorter({c.id: c.depends_on for c in claims if c.depends_on}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        first = by_id[cycle[0]]
        loop = f"`depends_on` goes in a circle: {' -> '.join(cycle)}. Remove one link."
        yield Mistake(first.file, first.line, 1, loop)


def in_waves(claims: Sequence[Claim]) -> Iterator[list[Claim]]:
    """Groups of claims, each after all that it depends on."""
    positions = {claim.id: position for position, claim in enumerate(claims)}
    sorter = TopologicalSorter({c.id: [d for d in c.depends_on if d in positions] for c in claims})
    sorter.prepare()
    while ready := sorter.get_ready():
        yield [claims[position] for position in sorted(map(positions.__getitem__, ready))]
        sorter.done(*ready)


def in_shard(claims: Sequence[Claim], number: int, total: int) -> list[Claim]:
    """Split by declared environment. Claims that depend on each other stay together."""
    groups = {claim.id: [claim] for claim in claims}
    for claim in claims:
        for name in claim.depends_on:
            larger, smaller = sorted((groups[claim.id], groups[name]), key=len, reverse=True)
            if larger is not smaller:
                larger += smaller
                groups.update((member.id, larger) for member in smaller)
    distinct = {id(group): group for group in groups.values()}
    keys = {key: min(claim.setup.key for claim in group) for key, group in distinct.items()}
    return [c for c in claims if int(keys[id(groups[c.id])], 16) % total == number - 1]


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


def set_addresses_aside(claim: Claim) -> Claim:
    """A probe's fingerprint is that of `owner/name#N`, however the issue was written."""
    addresses: list[str] = []

    def shortened(keys: Record) -> Record:
        probes = [dict(probe) for probe in keys.get("probe", ())]
        for written in probes:
            probe = Probe.of(written)
            if probe.item and is_address(probe.item):
                addresses.append(probe.item)
                written[probe.kind] = short_ref(probe.item)
        return keys | {"probe": probes} if probes else keys

    definition = shortened(claim.definition)
    if control := claim.definition.get("control"):
        definition = definition | {"control": shortened(control)}
    return replace(claim, definition=definition, addresses=tuple(addresses)) if addresses else claim


def resolve_issues(claim: Claim) -> Claim:
    """Under `issues`, an address on another host is only a link."""
    if not any(map(is_address, claim.issues)):
        return claim
    resolved = [
        short_ref(text) if is_address(text) and not issues.is_elsewhere(text) else text
        for text in claim.issues
    ]
    return claim.changed({"issues": resolved})


def resolve_watch(watch: Watch) -> Watch:
    return replace(
        watch, ref=issues.resolve(watch.ref), fixes=tuple(map(issues.resolve, watch.fixes))
    )


def address_mistakes(claims: Sequence[Claim], watches: Sequence[Watch]) -> Iterator[Mistake]:
    named = [(claim.file, claim.line, claim.addresses) for claim in claims]
    named += [(watch.file, watch.line, (watch.ref, *watch.fixes)) for watch in watches]
    for file, line, refs in named:
        for address in filter(issues.is_elsewhere, refs):
            yield Mistake(file, line, 1, issues.why_refused(address))
