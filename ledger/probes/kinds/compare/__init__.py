"""`compare`: whether `a` beats `b` in rows or in time taken, under the same conditions."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.observation import Observation, Undecided
from ledger.model.outcome import Basis
from ledger.model.probe_options import Side
from ledger.model.shapes import Choice, ListOf, MapOf, Node, Notes, Number, Schema, Struct, Text
from ledger.model.values import Json, compact, did_you_mean
from ledger.probes import locations, options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.probes.kinds.compare import taking_turns

if TYPE_CHECKING:
    from ledger.judge.rows.comparisons import ScoredSide

MOST_ROWS = 1_000_000
_TEST = """gaps = [a[key] - b[key] for key in a if a[key] != b[key]]
print("a", sum(a.values()) / len(a), "b", sum(b.values()) / len(b), "over", len(a), "rows")
if gaps and {*a.values(), *b.values()} <= {0, 1}:
    print("p", scipy.stats.binomtest(gaps.count(1), len(gaps)).pvalue)
elif len(gaps) > 1:
    print("p", scipy.stats.permutation_test([gaps], sum, permutation_type="samples").pvalue)"""


def observe(probe: Probe, context: ProbeContext) -> Observation:
    from ledger.judge.rows.comparisons import compare
    from ledger.readers.rows.reading import Unusable

    # Before anything is read or run, so that no figure of an unfair comparison exists to be quoted.
    if unfair := _unfairness(probe, context.claim):
        return Undecided(unfair)
    comparison = probe.comparison
    if probe.is_timed:
        return taking_turns.observe(comparison, context)
    try:
        return compare(_read(comparison.a, context), _read(comparison.b, context), comparison.rule)
    except Unusable as problem:
        return Undecided(f"the sides cannot be compared: {problem}")


def _unfairness(probe: Probe, claim: Claim) -> str | None:
    from ledger.judge.rows.comparisons import unfairness

    a, b = ({**claim.own_conditions, **side.conditions} for side in probe.comparison.sides)
    return unfairness(a, b, probe.comparison.rule)


def _read(side: Side, context: ProbeContext) -> "ScoredSide":
    from ledger.judge.rows import metrics
    from ledger.judge.rows.comparisons import ScoredSide
    from ledger.judge.rows.metrics import row_filter
    from ledger.readers.paths import picker
    from ledger.readers.rows.reading import Unusable, read_rows, value_at
    from ledger.readers.rows.spreadsheets import PassedOver

    name, metric = side.results, side.rows.metric
    take_key, take_value = picker(side.key), picker(side.path)
    places: dict[str, str] = {}
    values, passed_over = [], PassedOver()
    try:
        with locations.open_location(context, name) as stream:
            rows = read_rows(
                stream, name, side.rows, passed_over, keeps=row_filter(side.rows.where)
            )
            for place, row in islice(rows, MOST_ROWS + 1):
                key = value_at(place, take_key, row)
                if key is None:
                    raise Unusable(f"{place} has no value for its key")
                key = key if isinstance(key, str) else compact(key)
                if places.setdefault(key, place) != place:
                    raise Unusable(f'{place} has the duplicate key "{key}", as {places[key]} has')
                values.append((place, value_at(place, take_value, row)))
        if len(values) > MOST_ROWS:
            raise Broken(
                f"{name} has more than {MOST_ROWS:,} rows to compare; narrow it with `where`"
            )
        remark = ""
        if metrics.is_of_ranks(metric):
            ranks = [metrics.rank(*value) for value in values]
            scores = [metrics.score(metric, rank) for rank in ranks]
            remark = f" ({metrics.of_ranks(metric, Counter(ranks)).misses})"
        else:
            scores = list(metrics.numbers(values))
    except Unusable as problem:
        raise Unusable(f"in {name}, {problem}") from None
    if passed_over.remark:
        remark += f" ({passed_over.remark})"
    paired = zip(places.items(), scores, strict=True)
    return ScoredSide({key: (place, score) for (key, place), score in paired}, remark)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    sides = probe.comparison.sides
    stated = {name for side in sides for name in side.conditions}
    for side in sides:
        yield from options.needs_file(side.results, claim)
        if not side.conditions:
            yield "a figure means nothing without its conditions. Give each side some."
    for name in set(probe.comparison.rule.varies) - stated:
        yield f'`varies` names "{name}", which neither side states.{did_you_mean(name, stated)}'
    if taking_turns.timings(probe.comparison):
        yield from taking_turns.mistakes(probe, claim)
        return
    metrics = {side.rows.metric for side in sides}
    if len(metrics) > 1 or not metrics.pop().startswith(("mean", "mrr", "recall")):
        yield "rows are compared by mean, mrr or recall@K. Give both sides the same one."


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    if unfair := _unfairness(probe, claim):
        return f"print({unfair!r})"
    if probe.is_timed:
        return taking_turns.reproduce(probe.comparison, claim, inputs)
    lines = [
        f"{name} = {{str(jmespath.search({side.key!r}, row)): "
        f"{locations.score_source(side.rows.metric, side.path)} "
        f"for row in {locations.rows_source(side.results, side.rows, claim, inputs)}}}"
        for name, side in zip("ab", probe.comparison.sides, strict=True)
    ]
    return "\n".join([*lines, _TEST])


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    if unfair := _unfairness(probe, claim):
        return f"console.log({json.dumps(unfair)});"
    return taking_turns.reproduce(probe.comparison, claim, inputs)


def _locations(probe: Probe) -> list[str]:
    """A measured side with no package of its own runs in the claim's."""
    return [side.results or "package" for side in probe.comparison.sides if not side.package]


def _scripts(probe: Probe) -> list[str]:
    timings = taking_turns.timings(probe.comparison).values()
    return [path for timing in timings for path in timing.scripts]


class _SideShape:
    def read(self, node: Node, name: str, notes: Notes) -> Json:
        is_measured = isinstance(node.value, dict) and "measure" in node.value
        return (taking_turns.SIDE if is_measured else _ROWS_SIDE).read(node, name, notes)

    def schema(self) -> Schema:
        return {"anyOf": [_ROWS_SIDE.schema(), taking_turns.SIDE.schema()]}


_ROWS_SIDE = Struct(
    {
        "results": options.LOCATION,
        "key": options.JMESPATH,
        **options.ROW_OPTIONS,
        "conditions": MapOf(Text()),
    },
    required=("results", "path", "key", "conditions"),
)
_RULE = Struct(
    {
        "varies": ListOf(Text()),
        "better": Choice(("higher", "lower")),
        "alpha": Number("a level between 0 and 1, such as 0.05", lambda alpha: 1e-9 < alpha < 1),
        "comparisons": Number("a whole number, 1 or more", lambda n: 1 <= n < 1e9 and n == int(n)),
    }
)
KIND = Kind(
    name="compare",
    basis=Basis.RECOMPUTED,
    target=Struct({"a": _SideShape(), "b": _SideShape()}, required=("a", "b")),
    options={"rule": _RULE},
    required=("rule",),
    mistakes=mistakes,
    locations=_locations,
    scripts=_scripts,
    uses_package=False,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    observe=observe,
)
