"""`measure`: how many milliseconds a function of the user's takes, in the claim's environment."""

import re
from collections.abc import Iterator

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm import snippets as js
from ledger.ecosystems.python import short_snippets, snippets
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.evidence import Finding
from ledger.model.observation import Decided, Observation, Raised
from ledger.model.outcome import Basis
from ledger.model.probe_options import Timing
from ledger.model.values import typed
from ledger.probes import options, timing
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.probes.trimming import required_parameters, trimmed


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


def _functions(wanted: Timing) -> list[str]:
    """The timed one, and its setup. Empty if they are in two files."""
    both = [each for each in (wanted.function, wanted.setup_function) if each]
    return [name for _, name in both] if len(set(wanted.scripts)) == 1 else []


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    wanted = _timing(probe)
    names, args = _functions(wanted), list(map(repr, typed(wanted.args)))
    script = trimmed(claim.scripts.get(wanted.function[0]) or "", *names) if names else ""
    # `timeit` would not wait for their work.
    if not script or re.search(r"\b(async|submit)\b", script):
        return ""
    lines = []
    if wanted.setup:
        required = required_parameters(script, names[0])
        if required is None:
            return ""
        lines.append(f"state = {names[1]}()")
        args = ["state", *args] if required > len(args) else args
    call, total = f"{names[0]}({', '.join(args)})", wanted.warmup + wanted.repeat
    lines.append(f"def timed():\n    result = {call}")
    lines.append('    if hasattr(result, "__next__"): list(result)')
    lines.append(f"seconds = timeit.repeat(timed, number=1, repeat={total})")
    lines.append(f"ms = sorted(1000 * each for each in seconds[{wanted.warmup}:])")
    figure = "sum(ms) / len(ms)" if wanted.metric == "mean" else f"ms[{_rank(wanted)}]"
    lines.append(f'print("{wanted.metric}", {figure}, "ms")')
    modules, home = ["os", "tempfile", "timeit"], [short_snippets.OWN_HOME]
    return short_snippets.program(script, lines, claim, modules, home)


def short_js(probe: Probe, finding: Finding, claim: Claim) -> str:
    wanted = _timing(probe)
    if not (names := _functions(wanted)):
        return ""
    lines, given = ["const ms = [];"], f"  const given = {js.source(typed(wanted.args))};"
    if wanted.setup:
        lines.append(f"const prepared = await {names[1]}();")
        given += f"\n  if ({names[0]}.length > given.length) given.unshift(prepared);"
    figure = "ms.reduce((x, y) => x + y) / ms.length"
    if wanted.metric != "mean":
        figure = f"ms.sort((x, y) => x - y)[{_rank(wanted)}]"
    lines += [
        f"for (let call = -{wanted.warmup}; call < {wanted.repeat}; call++) {{",
        given,
        f"  const start = performance.now(), value = await {names[0]}(...given);",
        "  if (value?.next) for await (const _ of value);",
        "  if (call >= 0) ms.push(performance.now() - start);",
        "}",
        f'console.log("{wanted.metric}", {figure}, "ms");',
    ]
    return js.after_script(wanted.function[0], names, ["{", *lines, "}"], claim)


def _rank(wanted: Timing) -> int:
    """Of the sorted time that is nearest to the percentile."""
    share = 0.5 if wanted.metric == "median" else float(wanted.metric[1:]) / 100
    return round(share * (wanted.repeat - 1))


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
    short={PYTHON: short, JAVASCRIPT: short_js},
    observe=observe,
)
