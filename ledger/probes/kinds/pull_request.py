"""`pull_request`: what GitHub says of a pull request now."""

from ledger.model.claim import Probe
from ledger.model.observation import Observation
from ledger.model.outcome import Basis
from ledger.model.shapes import Choice
from ledger.probes import github_items, options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Kind

_STATES = ("open", "merged", "closed")


def observe(probe: Probe, context: ProbeContext) -> Observation:
    # Who closed it takes a request of its own.
    needs_closer = "closed_by" in repr(probe.matchers)
    item = github_items.github_for(context).pull_request(probe.target, needs_closer=needs_closer)
    return github_items.seen(probe.target, item, context)


KIND = Kind(
    name="pull_request",
    basis=Basis.MEASURED,
    target=options.ISSUE_REF,
    options={**options.VALUE_MATCHERS, "state": Choice(_STATES)},
    needs_matcher=True,
    mistakes=lambda probe, claim: github_items.state_mistakes(probe, _STATES),
    uses_package=False,
    reproduce=lambda probe, claim, inputs: github_items.shown(probe.target, "pulls"),
    observe=observe,
)
