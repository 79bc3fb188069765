"""What `pull_request` and `issue` share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from ledger.model import fingerprints
from ledger.model.claim import Probe
from ledger.model.forge import refuse_elsewhere
from ledger.model.observation import USUAL_SHELF_DAYS, ProbeInput, Seen
from ledger.model.refs import IssueRef
from ledger.probes.context import ProbeContext

if TYPE_CHECKING:
    from ledger.sources.github.items import GitHub, Item

_SHELF_DAYS = {"open": 7, "closed": USUAL_SHELF_DAYS, "merged": None}


def github_for(context: ProbeContext) -> "GitHub":
    for address in context.claim.addresses:
        refuse_elsewhere(address)
    return context.github


def seen(ref: str, item: "Item", context: ProbeContext) -> Seen:
    keeps = _SHELF_DAYS[item.facts["state"]]
    context.note(
        ProbeInput(ref, fingerprints.of_item(item.facts), private=item.private, keeps=keeps)
    )
    if item.moved_to:
        return Seen(ref, item.facts, {"moved_to": item.moved_to}, f" (now {item.moved_to})")
    return Seen(ref, item.facts)


def state_mistakes(probe: Probe, states: tuple[str, ...]) -> Iterator[str]:
    expected = probe.matchers.equals
    if probe.matchers.path == "state" and expected and expected.literal not in states:
        yield f"the state of this `{probe.kind}` can only be {', '.join(states)}. Use one of those."


def shown(ref: str, collection: Literal["issues", "pulls"]) -> str:
    """The line of a reproduction that prints what GitHub says of it."""
    return f"print(json.dumps(github({IssueRef(ref).api_path(collection)!r}), indent=2))"
