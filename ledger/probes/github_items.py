"""What `pull_request` and `issue` share, which is all but how the item is fetched."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from ledger.ecosystems.interface import PYTHON
from ledger.model import fingerprints
from ledger.model.claim import Claim, Probe
from ledger.model.issues import IssueRef, refuse_elsewhere
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput, Seen
from ledger.model.outcome import Basis
from ledger.model.shapes import Choice
from ledger.probes import options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind

if TYPE_CHECKING:
    from ledger.sources.github.items import GitHub, Item

_SHELF_DAYS = {"open": 7, "closed": USUAL_SHELF_DAYS, "merged": None}


def item_kind(
    name: str,
    collection: Literal["issues", "pulls"],
    states: tuple[str, ...],
    fetch: Callable[["GitHub", Probe], "Item"],
) -> Kind:
    def observe(probe: Probe, context: ProbeContext) -> Seen:
        for address in context.claim.addresses:
            refuse_elsewhere(address)
        ref, item = probe.target, fetch(context.github, probe)
        fingerprint, keeps = fingerprints.of_item(item.facts), _SHELF_DAYS[item.facts["state"]]
        context.note(ProbeInput(ref, fingerprint, private=item.private, keeps=keeps))
        if item.moved_to:
            return Seen(ref, item.facts, {"moved_to": item.moved_to}, f" (now {item.moved_to})")
        return Seen(ref, item.facts)

    def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
        expected = probe.matchers.equals
        if probe.matchers.path == "state" and expected and expected.literal not in states:
            allowed = ", ".join(states)
            yield f"the state of this `{probe.kind}` can only be {allowed}. Use one of those."

    def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
        path = IssueRef(probe.target).api_path(collection)
        return f"print(json.dumps(github({path!r}), indent=2))"

    return Kind(
        name=name,
        basis=Basis.MEASURED,
        target=options.ISSUE_REF,
        options={**options.VALUE_MATCHERS, "state": Choice(states)},
        needs_matcher=True,
        mistakes=mistakes,
        uses_package=False,
        exact={PYTHON: reproduce},
        observe=observe,
    )
