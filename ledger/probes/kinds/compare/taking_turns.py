"""A comparison whose sides are measured: they take turns, each turn in a fresh process."""

import random
from collections.abc import Iterator

from ledger.ecosystems import ecosystem_of, language_of, without_prefix
from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.observation import Decided, Observation, Raised, Undecided
from ledger.model.probe_options import Comparison, Timing, package_of_side
from ledger.model.shapes import MapOf, Struct, Text
from ledger.probes import timing
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs
from ledger.probes.kinds.compare.reproduction import TimedSide, of_turns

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
    languages = {language_of(side.package or claim.package).name for side in probe.sides}
    if PYTHON in languages and language_of(claim.package).name != PYTHON:
        yield "a Python side needs a Python claim. Move the npm `package` into its own side."


def reproduce(comparison: Comparison, claim: Claim, inputs: Inputs) -> str:
    from ledger.judge.timings import plan_turns

    wanted, sides = timings(comparison), {}
    own_language = language_of(claim.package).name
    for name, side in zip("ab", comparison.sides, strict=True):
        language, requirements = language_of(side.package or claim.package).name, []
        if side.package:
            shared = claim.setup.extra if language == own_language else ()
            release = inputs.get(package_of_side(name), side.package)
            requirements = [without_prefix(each) for each in (release, *shared)]
        sides[name] = TimedSide(wanted[name], language, requirements)
    plan = plan_turns(wanted["a"].metric, wanted["a"].repeat, comparison.rule)
    downloads = list(claim.needs.files)
    return of_turns(sides, plan, downloads, own_language)
