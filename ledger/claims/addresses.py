"""Issues that a claim file names by their address.

Whether a host is the configured one depends on the environment. Parsed files are cached, so
parsing only keeps the addresses, and they are resolved each time that a workspace is loaded.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ledger.model import issues
from ledger.model.claim import GITHUB_KINDS, Claim
from ledger.model.errors import Mistake
from ledger.model.issues import Watch, is_address, short_ref
from ledger.model.values import Record


def set_addresses_aside(claim: Claim) -> Claim:
    """A probe's fingerprint is that of `owner/name#N`, however the issue was written."""
    addresses: list[str] = []

    def shortened(keys: Record) -> Record:
        probes = [dict(probe) for probe in keys.get("probe", ())]
        for probe in probes:
            for kind in GITHUB_KINDS:
                if is_address(probe.get(kind, "")):
                    addresses.append(probe[kind])
                    probe[kind] = short_ref(probe[kind])
        return keys | {"probe": probes} if probes else keys

    definition = shortened(claim.definition)
    if control := claim.definition.get("control"):
        definition = definition | {"control": shortened(control)}
    return replace(claim, definition=definition, addresses=tuple(addresses)) if addresses else claim


def resolve_issues(claim: Claim) -> Claim:
    """Under `issues`, an address on another host is only a link."""
    if not any(map(is_address, claim.issues)):
        return claim
    issues = [
        short_ref(text) if is_address(text) and not issues.is_elsewhere(text) else text
        for text in claim.issues
    ]
    return claim.changed({"issues": issues})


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
