"""`compare`: whether `a` beats `b` on the same rows, under the same conditions."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.observation import Observation, Undecided
from ledger.model.outcome import Basis
from ledger.model.shapes import Choice, ListOf, MapOf, Number, Struct, Text
from ledger.model.values import Record, compact, did_you_mean
from ledger.probes import options, snippets
from ledger.probes.kind import Kind
from ledger.probes.results import ROW_OPTIONS
from ledger.subjects.locations import open_location
from ledger.subjects.subject import Subject

if TYPE_CHECKING:
    from ledger.judge.comparisons import Side

MOST_ROWS = 1_000_000
_TEST = """gaps = [a[key] - b[key] for key in a if a[key] != b[key]]
print("a", sum(a.values()) / len(a), "b", sum(b.values()) / len(b), "over", len(a), "rows")
if gaps and {*a.values(), *b.values()} <= {0, 1}:
    print("p", scipy.stats.binomtest(gaps.count(1), len(gaps)).pvalue)
elif len(gaps) > 1:
    print("p", scipy.stats.permutation_test([gaps], sum, permutation_type="samples").pvalue)"""


def observe(probe: Probe, subject: Subject) -> Observation:
    from ledger.judge.comparisons import compare, unfairness
    from ledger.judge.rows import Unusable

    rule, shared = probe.options["rule"], subject.claim.own_conditions
    a, b = probe.target["a"], probe.target["b"]
    # Before a row is read, so that no figure of an unfair comparison exists to be quoted.
    if unfair := unfairness(shared | a["conditions"], shared | b["conditions"], rule):
        return Undecided(unfair)
    try:
        return compare(_read(a, subject), _read(b, subject), rule)
    except Unusable as problem:
        return Undecided(f"the sides cannot be compared: {problem}")


def _read(side: Record, subject: Subject) -> "Side":
    from ledger.judge import metrics
    from ledger.judge.comparisons import Side
    from ledger.judge.paths import picker
    from ledger.judge.rows import Unusable, read_rows, value_at
    from ledger.judge.spreadsheets import PassedOver

    name, metric = side["results"], side.get("metric", "mean")
    take_key, take_value = picker(side["key"]), picker(side["path"])
    places: dict[str, str] = {}
    values, passed_over = [], PassedOver()
    try:
        with open_location(subject, name) as stream:
            for place, row in islice(read_rows(stream, name, side, passed_over), MOST_ROWS + 1):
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
            found = metrics.of_ranks(metric, Counter(ranks))
            remark = f" ({found.remark.rpartition('; ')[2]})"
        else:
            scores = list(metrics.numbers(values))
    except Unusable as problem:
        raise Unusable(f"in {name}, {problem}") from None
    if passed_over.remark:
        remark += f" ({passed_over.remark})"
    paired = zip(places.items(), scores, strict=True)
    return Side({key: (place, score) for (key, place), score in paired}, remark)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    sides = list(probe.target.values())
    stated = {name for side in sides for name in side["conditions"]}
    for side in sides:
        yield from options.needs_file(side["results"], claim)
        if not side["conditions"]:
            yield "a figure means nothing without its conditions. Give each side some."
    for name in set(probe.options["rule"].get("varies", ())) - stated:
        yield f'`varies` names "{name}", which neither side states.{did_you_mean(name, stated)}'
    metrics = {side.get("metric", "mean") for side in sides}
    if len(metrics) > 1 or not metrics.pop().startswith(("mean", "mrr", "recall")):
        yield "rows are compared by mean, mrr or recall@K. Give both sides the same one."


def reproduce(probe: Probe, claim: Claim, read: Record) -> str:
    from ledger.judge.comparisons import unfairness

    lines = [
        f"{name} = {{str(jmespath.search({side['key']!r}, row)): "
        f"{snippets.score(side.get('metric', 'mean'), side['path'])} "
        f"for row in {snippets.rows(side['results'], side, claim, read)}}}"
        for name, side in probe.target.items()
    ]
    shared = claim.own_conditions
    conditions = [shared | side["conditions"] for side in probe.target.values()]
    if unfair := unfairness(conditions[0], conditions[1], probe.options["rule"]):
        return f"print({unfair!r})"
    return "\n".join([*lines, _TEST])


_SIDE = Struct(
    {
        "results": options.LOCATION,
        "key": options.JMESPATH,
        **ROW_OPTIONS,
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
    target=Struct({"a": _SIDE, "b": _SIDE}, required=("a", "b")),
    options={"rule": _RULE},
    required=("rule",),
    mistakes=mistakes,
    locations=lambda probe: [side["results"] for side in probe.target.values()],
    uses_package=False,
    reproduce=reproduce,
    observe=observe,
)
