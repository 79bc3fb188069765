import io
import random

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ledger.judge.rows import metrics
from ledger.judge.rows.comparisons import ScoredSide, compare
from ledger.judge.rows.metrics import row_filter
from ledger.judge.rows.statistics import mcnemar, paired_permutation, rows_needed, wilson_interval
from ledger.model.errors import Broken
from ledger.model.probe_options import RowOptions, Rule
from ledger.readers.rows.reading import Unusable, read_rows


@settings(max_examples=40)
@given(st.integers(0, 1500), st.integers(1, 1500))
def test_mcnemar_and_wilson_agree_with_scipy(one, other):
    reference = stats.binomtest(one, one + other)
    assert mcnemar(one, other) == pytest.approx(reference.pvalue, rel=1e-6, abs=1e-250)
    assert wilson_interval(one, one + other) == pytest.approx(
        tuple(reference.proportion_ci(method="wilson"))
    )


@pytest.mark.parametrize(("rows", "tolerance"), [(5, 1e-9), (12, 1e-9), (60, 0.02), (5200, 0.03)])
def test_the_permutation_test_agrees_with_scipy(rows, tolerance):
    chance = random.Random(rows)
    differences = [round(chance.gauss(1.2 / rows**0.5, 1), 2) for _ in range(rows)]
    reference = stats.permutation_test(
        [differences], numpy.mean, permutation_type="samples", n_resamples=5000, rng=0, batch=500
    )
    assert paired_permutation(differences, 0.05) == pytest.approx(reference.pvalue, abs=tolerance)


@pytest.mark.parametrize("alpha", [0.0625, 0.05, 0.025, 0.001])
def test_rows_needed_is_the_least_that_can_be_significant(alpha):
    assert mcnemar(rows_needed(alpha), 0) < alpha <= mcnemar(rows_needed(alpha) - 1, 0)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=30), st.integers(0, 100))
def test_percentiles_agree_with_numpy_across_batches(values, percent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metrics, "_BATCH", 7)
        found = metrics.recompute(f"p{percent}", [("", value) for value in values]).value
    assert found == pytest.approx(numpy.percentile(values, percent), abs=1e-6)


def csv_sum(data, **options):
    stream = io.BufferedReader(io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    options = RowOptions.of({"path": "ms", **options})
    rows = read_rows(stream, "r.csv", options, keeps=row_filter(options.where))
    return metrics.recompute("sum", ((place, row["ms"]) for place, row in rows)).value


@pytest.mark.parametrize(
    "saved",
    [
        "id,ms\na,1234.5\nb,0.25\n",
        "\ufeffid;ms\r\na;1234,5\r\nb;0,25\r\n",
        "sep=;\nRun 4, cold;\n;\nid;ms\na;1.234,5\n;\nb;0,25\n\n",
        'Latency\n\nid, ms\n"a, first","1,234.5"\nb, 0.25',
        "ID,MS\na,1234.5\nb,0.25\n",
        "ms\n1234,5\n0,25\n",
        "id\tms\né\t1234,5\nb\t25%\n".encode("utf-16"),
        "id;ms\né;1 234,500\nb;0,250\n".encode("cp1252"),
    ],
)
def test_csv_as_spreadsheets_save_it_gives_the_same_figure(saved):
    assert csv_sum(saved) == 1234.75


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("id;ms\na;1,234\n", "line 2 is ambiguous"),
        ("id;ms\na;1.234\n", "line 2 is ambiguous"),
        ("id,ms\na,1\nb,0,5\n", "line 3 has 3 cells"),
        ("id,ms\na,1\nb,2\nTotal,3\n", "may be a total"),
        ("id,ms,ms\na,1,2\n", "twice"),
        ('id,ms\n"a,1\nb,2\n', "line 2 is not CSV"),
        ("id,ms\na,1\nb,n/a\n", 'line 3 has "n/a"'),
    ],
)
def test_what_is_ambiguous_or_malformed_is_named(saved, message):
    with pytest.raises((Broken, Unusable), match=message):
        csv_sum(saved)


def test_decimal_settles_an_ambiguity():
    assert [csv_sum("id;ms\na;1,234\n", decimal=mark) for mark in ("comma", "point")] == [
        1.234,
        1234,
    ]


def test_where_picks_csv_cells_by_how_they_are_written():
    saved = "python,ms\n3.10,1\n3.1,2\n007,4\n7,8\n"
    wanted = [{"$number": "3.10"}, "3.1", "007"]
    assert [csv_sum(saved, where={"python": value}) for value in wanted] == [1, 2, 4]


def test_binary_noise_decides_nothing():
    assert metrics.recompute("mean", [("", 1.2), ("", 1.4)]).value == 1.3
    sides = [ScoredSide({str(n): ("", value) for n in range(30)}) for value in (0.1 + 0.2, 0.3)]
    assert compare(*sides, Rule()).judgement.outcome == "INCONCLUSIVE"
