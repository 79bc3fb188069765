"""`measure`: how many milliseconds a function of the user's takes, in the claim's environment."""

from collections.abc import Iterator

from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Decided, Observation, Raised
from ledger.model.outcome import Basis
from ledger.model.probe_options import Timing
from ledger.probes import options, timing, timing_reproduction
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Kind


def _timing(probe: Probe) -> Timing:
    return Timing.of({"measure": probe.target, **probe.options})


def observe(probe: Probe, context: ProbeContext) -> Observation:
    from ledger.judge.timings import judge_bounds, summary

    wanted = _timing(probe)
    samples = timing.time_calls(wanted, wanted.repeat, context)
    if isinstance(samples, Raised):
        return samples
    judgement = judge_bounds(wanted.function[1], wanted.metric, samples, probe.matchers)
    seen = OwnRecord(timing.circumstances(context), metric=wanted.metric, warmup=wanted.warmup)
    seen.update(summary(wanted.metric, samples))
    return Decided(judgement, seen)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if not claim.own_conditions:
        yield "a figure means nothing without its conditions. Add `conditions`."


KIND = Kind(
    name="measure",
    basis=Basis.MEASURED,
    target=timing.FUNCTION,
    options={
        **timing.OPTIONS,
        **{name: options.VALUE_MATCHERS[name] for name in ("at_least", "at_most")},
    },
    needs_matcher=True,
    mistakes=mistakes,
    scripts=lambda probe: _timing(probe).scripts,
    runs_alone=True,
    reproduce=lambda probe, claim, inputs: timing_reproduction.of_one(_timing(probe)),
    reproduce_js=lambda probe, claim, inputs: timing_reproduction.of_one_js(_timing(probe)),
    observe=observe,
)
