"""What must hold between claims: unique ids, and dependencies that exist and do not loop."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from ledger.model.claim import Claim
from ledger.model.errors import Mistake
from ledger.model.values import did_you_mean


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
