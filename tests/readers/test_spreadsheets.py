"""CSV files with more in them than a header and rows."""

import io

import pytest

from ledger.judge.rows.metrics import row_filter
from ledger.model.errors import Broken
from ledger.model.probe_options import RowOptions
from ledger.readers.rows.reading import Unusable, read_rows

ROWS = "id,v\na,0.5\nb,0.7\n"


def rows(saved, **options):
    data = saved if isinstance(saved, bytes) else saved.encode()
    options, stream = RowOptions.of(options), io.BufferedReader(io.BytesIO(data))
    return [row for _, row in read_rows(stream, "r.csv", options, keeps=row_filter(options.where))]


@pytest.mark.parametrize("options", [{}, {"path": "note"}])
@pytest.mark.parametrize("odd", ["first; second", "first, second", "a|b", "note; other"])
@pytest.mark.parametrize("after", [0, 5])
def test_a_delimiter_in_one_cell_does_not_make_its_row_the_header(options, odd, after):
    notes = ["x"] * 4 + [odd] + ["y"] * after
    assert [row["note"] for row in rows("\n".join(["note", *notes]), **options)] == notes


def test_a_column_of_decimal_commas_keeps_its_header():
    assert rows("ms\n1,5\n2,5\n") == [{"ms": 1.5}, {"ms": 2.5}]


@pytest.mark.parametrize(
    ("saved", "line"),
    [
        ("n,id,v\n1,a,0.5\n2,b,0.7\n,Total,1.2\n", 4),
        (ROWS + "Total (n=2),1.2\n", 4),
        (ROWS + "**TOTAL:**,1.2\n", 4),
        (ROWS + "Average of runs,0.6\n", 4),
        (ROWS + "Mean,0.6\nStd,0.1\n", 4),
        (ROWS + "Mean,0.6\nSpread,0.1\n", 4),
        (ROWS + "Min,0.5\nMax,0.7\n", 4),
        (ROWS + "Subtotal,1.2\nc,0.1\n", 4),
        (ROWS + "\n,1.2\n", 5),
        (ROWS + ",0.6\n", 4),
        (ROWS + "\nYhteensä,1.2\n", 5),
        (ROWS + "\nSource: run 4\nAsk the lab\n", 5),
        ("v\n0.5\n0.7\n\n1.2\n", 5),
        ("id,v\nOverall,0.6\na,0.5\nb,0.7\n", 2),
        ("id,v\nname,ms\na,0.5\nb,0.7\n", 2),
        ("id,v\n,(%)\na,0.5\n", 2),
    ],
)
@pytest.mark.parametrize("options", [{}, {"path": "v"}])
def test_a_row_about_the_data_is_named(saved, line, options):
    with pytest.raises(Broken, match=f"line {line} .* may be"):
        rows(saved, **options)


def test_text_that_splits_from_some_row_on_is_not_taken_for_a_title_and_a_table():
    with pytest.raises(Broken, match="line 4 may be the header"):
        rows("note\nx\ny\na; b\nc; d\n")


@pytest.mark.parametrize(
    "saved",
    [
        "pooling,v\nmean,0.9\ncls,0.5\nmax,0.6\n",
        "id,v\na,1\nb,2\nc,3\n",
        "id,v\na,1\n\nb,2\n\nc,\n",
        "v\n1\n\n2\n\n3\n",
        "v,id\n1,a\n2,b\n,c\n",
        "id,v\na,n/a\nb,2\nc,3\n",
        "id,v\na,1\nb,5\nTotal number of cars sold in May?,2\n",
        "id,level,v\na,easy,1\nb,hard,5\nc,average,2\n",
    ],
)
def test_rows_that_only_resemble_a_summary_are_data(saved):
    assert len(rows(saved, path="v")) == 3


def test_where_leaves_a_total_out_or_asks_for_a_label():
    assert len(rows(ROWS + "Total,1.2\n", where="id != 'Total'")) == 2
    assert rows(ROWS + "mean,0.6\n", where={"id": "mean"}) == [{"id": "mean", "v": 0.6}]
    with pytest.raises(Broken, match="line 5"):
        rows(ROWS + "Total,1.2\nMean,0.6\n", where="id != 'Total'")


@pytest.mark.parametrize("where", [{"split": "test"}, "split == 'test'"])
def test_where_finds_its_column_in_any_letter_case(where):
    [row] = rows("Split,V\ntest,1\ntrain,2\n", path="v", where=where)
    assert row["v"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_an_accent_far_into_a_file_is_read(encoding):
    saved = "id,v\n" + f"{'plain words ' * 50},1\n" * 500 + f"{'Müller ' * 90},1\n" * 500
    assert rows(saved.encode(encoding))[-1]["id"].startswith("Müller")


def test_evidence_says_which_lines_were_passed_over(workspace):
    workspace.write("r.csv", "Run 4\n\nid,v\na,0.5\n\nb,0.7\n")
    probe = {"results": "r.csv", "path": "v", "metric": "mean", "equals": 0.6}
    result = workspace.expect({"one": (probe, "PASS")}, conditions={"run": "4"})["one"]
    assert "passed over line 1," in result["reason"]
    details = workspace.json("show", "one")["evidence"]["probes"][0]["details"]
    assert details["passed_over"] == [1, 2, 5]


@pytest.mark.parametrize("slip", ["TEST", "test.", "ｔｅｓｔ"])
def test_a_row_that_where_misses_by_its_spelling_is_named(slip):
    saved = f"split,v\ntest,1\n{slip},2\n"
    with pytest.raises(Unusable, match="line 3"):
        rows(saved, where={"split": "test"})
    assert len(rows(saved, where="split == 'test'")) == 1
