"""`results`: a figure recomputed from somebody's raw rows."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ledger.ecosystems.interface import PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.observation import Observation, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.probe_options import Leakage
from ledger.model.shapes import Struct
from ledger.model.values import Json, brief
from ledger.probes import locations, options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind

if TYPE_CHECKING:
    from ledger.readers.rows.reading import Rows

_FORMULAS = {"count": "len(values)", "sum": "sum(values)", "median": "statistics.median(values)"}


def observe(probe: Probe, context: ProbeContext) -> Observation:
    from ledger.judge.rows.metrics import recompute, row_filter
    from ledger.readers.paths import picker
    from ledger.readers.rows.reading import Unusable, read_rows, value_at
    from ledger.readers.rows.spreadsheets import PassedOver

    wanted = probe.row_options
    metric, take = wanted.metric, picker(wanted.path or "@")
    label = f"the {metric} of {wanted.path or 'rows'}"
    leaks: Counter[bool] = Counter()
    passed_over = PassedOver()
    with locations.open_location(context, probe.target) as stream:
        rows = read_rows(stream, probe.target, wanted, passed_over, keeps=row_filter(wanted.where))
        if wanted.leakage:
            rows = _counting_leaks(rows, wanted.leakage, leaks)
        try:
            figure = recompute(metric, ((at, value_at(at, take, row)) for at, row in rows))
        except Unusable as problem:
            return Undecided(f"{label} cannot be recomputed from {probe.target}: {problem}")
    details = {"sha256": context.inputs[probe.target].fingerprint, **figure.details}
    if leaks[True] > leaks[False]:
        return Undecided(
            f"leakage: {leaks[True]:,} of {leaks.total():,} queries just repeat their target's "
            f"indexed text, so {label}, {figure.value:.4g} ({figure.remark}), measures no retrieval"
        )
    if leaks:
        details["leaked"] = leaks[True]
    remark = "; ".join(filter(None, [figure.remark, passed_over.remark]))
    return Seen(label, figure.value, details | passed_over.details, f" ({remark})")


def _counting_leaks(rows: "Rows", paths: Leakage, leaks: Counter[bool]) -> "Rows":
    from ledger.judge.rows.metrics import repeats
    from ledger.readers.paths import picker
    from ledger.readers.rows.reading import Unusable, value_at

    takers = picker(paths.query), picker(paths.indexed)
    for place, row in rows:
        query, indexed = (value_at(place, take, row) for take in takers)
        texts: list[Json] = indexed if isinstance(indexed, list) else [indexed]
        if not texts or not all(isinstance(text, str) for text in (query, *texts)):
            raise Unusable(f"{place} has {brief([query, indexed], 80)} where `leakage` needs texts")
        leaks[any(repeats(query, text) for text in texts)] += 1
        yield place, row


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    yield from options.needs_file(probe.target, claim)
    if not claim.own_conditions:
        yield "a figure means nothing without its conditions. Add `conditions`."
    if not probe.row_options.path and probe.row_options.metric != "count":
        yield "`results` needs each row's value. Add `path`."


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    metric = probe.row_options.metric
    rows = locations.rows_source(probe.target, probe.row_options, claim, inputs)
    if metric.startswith("p"):
        computed = f"scipy.stats.scoreatpercentile(values, {metric[1:]})"
    else:
        computed = _FORMULAS.get(metric, "sum(values) / len(values)")
    score = locations.score_source(metric, probe.row_options.path or "@")
    return (
        f"values = [{score} for row in {rows}]\n"
        f"print({metric!r}, {computed}, 'over', len(values), 'rows')"
    )


KIND = Kind(
    name="results",
    basis=Basis.RECOMPUTED,
    target=options.LOCATION,
    options={
        **options.ROW_OPTIONS,
        "leakage": Struct(
            dict.fromkeys(("query", "indexed"), options.JMESPATH), ("query", "indexed")
        ),
        **{
            n: options.VALUE_MATCHERS[n]
            for n in ("equals", "within", "at_least", "at_most", "figure")
        },
    },
    required=("metric",),
    needs_matcher=True,
    follows_path=True,
    mistakes=mistakes,
    locations=lambda probe: [probe.target],
    uses_package=False,
    exact={PYTHON: reproduce},
    observe=observe,
)
