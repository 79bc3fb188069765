"""`issue`: what GitHub says of an issue now."""

from ledger.model.claim import Probe
from ledger.model.observation import Observation
from ledger.model.outcome import Basis
from ledger.model.shapes import Choice
from ledger.probes import github_items, options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Kind

_STATES = ("open", "closed")


def observe(probe: Probe, context: ProbeContext) -> Observation:
    item = github_items.github_for(context).issue(probe.target)
    return github_items.seen(probe.target, item, context)


KIND = Kind(
    name="issue",
    basis=Basis.MEASURED,
    target=options.ISSUE_REF,
    options={**options.VALUE_MATCHERS, "state": Choice(_STATES)},
    needs_matcher=True,
    mistakes=lambda probe, claim: github_items.state_mistakes(probe, _STATES),
    uses_package=False,
    reproduce=lambda probe, claim, inputs: github_items.shown(probe.target, "issues"),
    observe=observe,
)
