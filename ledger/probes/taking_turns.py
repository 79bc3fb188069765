"""A comparison whose sides are measured: they take turns, each turn in a fresh process."""

import random
from collections.abc import Iterator

from ledger.ecosystems import ecosystem_of
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Decided, Observation, Raised, Undecided
from ledger.model.probe_options import Comparison, Timing, package_of_side
from ledger.model.shapes import MapOf, Struct, Text
from ledger.probes import timing, timing_reproduction
from ledger.probes.context import ProbeContext
from ledger.probes.snippets import Inputs

_NPM = "npm:"
SIDE = Struct(
    {
        "measure": timing.FUNCTION,
        "package": Text(
            "a requirement, such as name==1.2.3",
            parse=lambda text: ecosystem_of(text).read_package(text),
        ),
        **timing.OPTIONS,
        "conditions": MapOf(Text()),
    },
    required=("measure", "conditions"),
)


def timings(comparison: Comparison) -> dict[str, Timing]:
    sides = zip("ab", comparison.sides, strict=True)
    return {name: side.timing for name, side in sides if side.timing}


def observe(comparison: Comparison, context: ProbeContext) -> Observation:
    from ledger.judge.timings import calls_to_compare, compare_turns, plan_turns

    wanted, rule = timings(comparison), comparison.rule
    metric, repeat = wanted["a"].metric, wanted["a"].repeat
    if repeat < (needed := calls_to_compare(metric, rule)):
        remedy = f"it takes {needed:,} calls a side, so raise `repeat`"
        return Undecided(f"underpowered: {repeat:,} is too few to compare the {metric}; {remedy}")
    places = {
        name: context.with_package(side.package, package_of_side(name)) if side.package else context
        for name, side in zip("ab", comparison.sides, strict=True)
    }
    pins = {name: place.environment().pins for name, place in places.items()}
    turns: dict[str, list[list[float]]] = {"a": [], "b": []}
    for calls in plan_turns(metric, repeat, rule):
        # A coin says who goes first. That makes the test exact, however the machine drifts.
        for name in random.sample("ab", 2):
            samples = timing.time_calls(wanted[name], calls, places[name])
            if isinstance(samples, Raised):
                return samples
            turns[name].append(samples)
    decided = compare_turns(metric, turns["a"], turns["b"], rule)
    seen = timing.circumstances(context)
    seen.update(decided.value)
    for name, place in places.items():
        if place is not context:
            seen[name] = OwnRecord(seen[name], packages=list(pins[name]))
    return Decided(decided.judgement, seen)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    wanted = timings(probe.comparison).values()
    if len(wanted) == 1:
        yield "times taken here cannot be paired with rows. Give both sides `measure`, or neither."
    if len({(side.metric, side.repeat) for side in wanted}) > 1:
        yield "the sides are measured alike. Give both the same `metric` and `repeat`."
    if "better" not in probe.options["rule"]:
        yield "by default the higher figure, the slower side, wins. Add `better: lower` to `rule`."
    packages = [side.package or claim.package for side in probe.comparison.sides]
    if _is_npm(claim.package) and not all(map(_is_npm, packages)):
        yield "a Python side needs a Python claim. Move the npm `package` into its own side."


def _is_npm(package: str | None) -> bool:
    return (package or "").startswith(_NPM)


def reproduce(comparison: Comparison, claim: Claim, inputs: Inputs) -> str:
    from ledger.judge.timings import plan_turns

    wanted, sides = timings(comparison), {}
    for name, side in zip("ab", comparison.sides, strict=True):
        is_js, requirements = _is_npm(side.package or claim.package), []
        if side.package:
            shared = claim.setup.extra if is_js == _is_npm(claim.package) else ()
            release = inputs.get(package_of_side(name), side.package)
            requirements = [each.removeprefix(_NPM) for each in (release, *shared)]
        sides[name] = timing_reproduction.TimedSide(wanted[name], is_js, requirements)
    plan = plan_turns(wanted["a"].metric, wanted["a"].repeat, comparison.rule)
    downloads = list(claim.needs.files)
    return timing_reproduction.of_turns(sides, plan, downloads, in_js=_is_npm(claim.package))
