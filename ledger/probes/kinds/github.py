"""`pull_request` and `issue`: what GitHub says of one now."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ledger.engine.claim_context import ClaimContext
from ledger.model import fingerprints
from ledger.model.claim import Claim, Probe
from ledger.model.forge import refuse_elsewhere
from ledger.model.observation import USUAL_SHELF_DAYS, Observation, ProbeInput, Seen
from ledger.model.outcome import Basis
from ledger.model.refs import parse_ref
from ledger.model.shapes import Choice, Text
from ledger.probes import options
from ledger.probes.kind import Kind
from ledger.probes.snippets import Inputs

if TYPE_CHECKING:
    from ledger.sources.github.items import GitHub, Item

REF = Text("owner/name#123", parse=parse_ref)
_SHELF_DAYS = {"open": 7, "closed": USUAL_SHELF_DAYS, "merged": None}
_STATES = {"pull_request": ("open", "merged", "closed"), "issue": ("open", "closed")}


def observe_pull_request(probe: Probe, context: ClaimContext) -> Observation:
    needs_closer = "closed_by" in repr(probe.matchers)
    item = _github(context).pull_request(probe.target, needs_closer=needs_closer)
    return _seen(probe.target, item, context)


def observe_issue(probe: Probe, context: ClaimContext) -> Observation:
    return _seen(probe.target, _github(context).issue(probe.target), context)


def _github(context: ClaimContext) -> "GitHub":
    for address in context.claim.addresses:
        refuse_elsewhere(address)
    return context.run.github


def _seen(ref: str, item: "Item", context: ClaimContext) -> Seen:
    keeps = _SHELF_DAYS[item.facts["state"]]
    context.note(
        ProbeInput(ref, fingerprints.of_item(item.facts), private=item.private, keeps=keeps)
    )
    if item.moved_to:
        return Seen(ref, item.facts, {"moved_to": item.moved_to}, f" (now {item.moved_to})")
    return Seen(ref, item.facts)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    states, expected = _STATES[probe.kind], probe.matchers.equals
    if probe.matchers.path == "state" and expected and expected.literal not in states:
        yield f"the state of this `{probe.kind}` can only be {', '.join(states)}. Use one of those."


def reproduce(probe: Probe, claim: Claim, read: Inputs) -> str:
    collection = "/pulls/" if probe.kind == "pull_request" else "/issues/"
    path = "/repos/" + probe.target.replace("#", collection)
    return f"print(json.dumps(github({path!r}), indent=2))"


PULL_REQUEST = Kind(
    name="pull_request",
    basis=Basis.MEASURED,
    target=REF,
    options={**options.VALUE_MATCHERS, "state": Choice(_STATES["pull_request"])},
    needs_matcher=True,
    mistakes=mistakes,
    uses_package=False,
    reproduce=reproduce,
    observe=observe_pull_request,
)
ISSUE = Kind(
    name="issue",
    basis=Basis.MEASURED,
    target=REF,
    options={**options.VALUE_MATCHERS, "state": Choice(_STATES["issue"])},
    needs_matcher=True,
    mistakes=mistakes,
    uses_package=False,
    reproduce=reproduce,
    observe=observe_issue,
)
