"""`measure`: how many milliseconds a function of the user's takes, in the claim's environment."""

from collections.abc import Iterator

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm import snippets as js
from ledger.ecosystems.python import snippets
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Decided, Observation, Raised
from ledger.model.outcome import Basis
from ledger.model.probe_options import Timing
from ledger.probes import options, timing
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind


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


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    wanted = _timing(probe)
    samples = f"timed{(*timing.timer_arguments(wanted), wanted.repeat)!r}"
    report = f"report({wanted.function[1]!r}, {wanted.metric!r}, {samples})"
    return "\n".join([snippets.TIMER, snippets.REPORT, report])


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    wanted = _timing(probe)
    samples = f"await timed(...{js.source([*timing.timer_arguments(wanted), wanted.repeat])})"
    report = f"report({js.source(wanted.function[1], wanted.metric)}, {samples});"
    return "\n".join([js.TIMER, js.REPORT, report])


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
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    observe=observe,
)
