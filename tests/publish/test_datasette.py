"""Paging, downloads and search, in the Datasette that the explorer and `site serve` both run."""

import asyncio
import csv
import io
import random
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup, SoupStrainer
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ledger.publish.site import database
from ledger.publish.site.guarded_datasette import GuardedDatasette

LAYOUT = database._layout()
COLUMNS = {name: list(table["columns"]) for name, table in LAYOUT["tables"].items()} | {
    "changes": ["recorded_at", "claim", "previous", "verdict", "version", "causes", "permalink"],
    "unexpected": ["id", "vendor", "says", "verdict", "expect", "reason"],
}
# Few, so that they tie. Some mean something in an address, or in the token of the next page.
VALUES = [None, None, "", "FAIL", "FAIL", "PASS", "$null", "a,b c+%7E~", "Łódź", "10", "9"]
ROWS = 14
FAILS_PART_WAY = (
    "with recursive n(i) as (select 1 union all select i + 1 from n limit 500) "
    "select json(iif(i < 400, i, '{')) from n"
)
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"


def random_rows(_content):
    chance = random.Random(1)
    for name, table in LAYOUT["tables"].items():
        for number in chance.sample(range(ROWS), ROWS):
            row = {column: chance.choice(VALUES) for column in table["columns"]}
            if name == "entries":
                row |= {"role": "change", "retracted": 0}
            if name == "claims":
                row |= {"verdict": row["status"], "expect": "PARTIAL"}
            if isinstance(table["key"], str):
                row[table["key"]] = f"k,{number}"
            else:
                row |= dict(zip(table["key"], [f"k,{number % 3}", number], strict=True))
            yield name, row


@pytest.fixture(scope="module")
def get(tmp_path_factory):
    path = tmp_path_factory.mktemp("datasette") / "ledger.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_rows", random_rows)
        database.write_database(None, path)
    tables = {"entries": {"sort_desc": LAYOUT["tables"]["entries"]["sort_desc"]}}
    metadata = {"databases": {"ledger": {"tables": tables}}}
    datasette = GuardedDatasette(str(path), metadata, threads=0)

    def get(address, **query):
        address = address.removeprefix("http://localhost")
        return runner.run(datasette.client.get(address + f"?{urlencode(query)}" * bool(query)))

    with asyncio.Runner() as runner:
        yield get


@st.composite
def listings(draw):
    """A table or a view, and how it is sorted and narrowed."""
    table = draw(st.sampled_from(list(COLUMNS)))
    columns = st.sampled_from(COLUMNS[table])
    column = draw(columns)
    narrowings = [
        {},
        {f"{column}__notnull": 1},
        {f"{column}__not": "PASS"},
        {f"{column}__not": ""},
        {f"{column}__in": "FAIL,PASS,9"},
        {"_where": f"{column} is null or {column} > 'A'"},
        {"_search": "fail"},
    ]
    sorting = {draw(st.sampled_from(["_sort", "_sort_desc", "_unsorted"])): draw(columns)}
    return f"/ledger/{table}", sorting | draw(st.sampled_from(narrowings))


def json_page(reply):
    return reply.json()["rows"], reply.json()["next_url"]


def html_page(reply):
    page = BeautifulSoup(reply.text, "html.parser", parse_only=SoupStrainer(["tbody", "a"]))
    later = page.find("a", string="Next page")
    return [row.text for row in page.select("tr")], later and later["href"]


def paged(get, read, reply):
    rows, later = read(reply)
    while later and len(rows) <= ROWS:
        more, later = read(get(later))
        rows += more
    return rows


@settings(max_examples=40)
@given(listings(), st.integers(2, 6))
@example(("/ledger/entries", {"verdict": "FAIL"}), 1)
@example(("/ledger/claims", {"_sort": "verdict", "_where": "says is null or says > 'A'"}), 2)
@example(("/ledger/changes", {"_sort_desc": "verdict", "verdict__not": ""}), 2)
def test_pages_of_json_and_streamed_csv_hold_each_row_once(get, listing, size):
    table, query = listing
    whole = get(f"{table}.json", **query).json()
    assert len(whole["rows"]) == whole["filtered_table_rows_count"]
    assert paged(get, json_page, get(f"{table}.json", **query, _size=size)) == whole["rows"]
    streamed = get(f"{table}.csv", **query, _size=size, _stream="on").text
    cells = [["" if cell is None else str(cell) for cell in row] for row in whole["rows"]]
    assert list(csv.reader(io.StringIO(streamed)))[1:] == cells


@settings(max_examples=8)
@given(listings(), st.integers(3, 6))
@example(("/ledger/releases", {"_sort_desc": "claim"}), 3)
def test_pages_of_html_hold_each_row_once(get, listing, size):
    table, query = listing
    whole, _ = html_page(get(table, **query))
    assert len(whole) == get(f"{table}.json", **query).json()["filtered_table_rows_count"]
    assert paged(get, html_page, get(table, **query, _size=size)) == whole


def test_the_search_indexes_are_not_offered_as_tables(get):
    assert get("/ledger/claims_fts_data").status_code == 403


def test_a_query_of_ones_own_still_runs_as_it_is_written(get):
    sql = "select kind from entries where kind = 'PASS' union select 'a' order by kind limit 5"
    assert get("/ledger.json", sql=sql).json()["rows"] == [["PASS"], ["a"]]


@pytest.mark.parametrize("ending", ["csv", "json"])
@pytest.mark.parametrize(
    ("path", "query", "why"),
    [
        ("/ledger", {"sql": FAILS_PART_WAY}, "malformed JSON"),
        ("/ledger", {"sql": FAILS_PART_WAY, "_stream": "on", "_dl": "on"}, "malformed JSON"),
        ("/ledger", {"sql": ENDLESS, "_timelimit": 30}, "took too long"),
        ("/ledger", {"sql": "select nope"}, "no such column: nope"),
        ("/ledger", {"sql": "delete from claims"}, "must be a SELECT"),
        ("/ledger/claims", {"_where": f"-1 in ({ENDLESS})", "_timelimit": 30}, "took too long"),
        (
            "/ledger/claims",
            {"_where": "json(iif(id < 'k,8', 1, '{'))", "_size": 1, "_stream": "on"},
            "malformed JSON",
        ),
    ],
)
def test_a_download_that_fails_is_an_error_that_says_why(get, ending, path, query, why):
    reply = get(f"{path}.{ending}", **query)
    assert reply.status_code == 400 and "content-disposition" not in reply.headers
    reason = reply.json()["error"] if ending == "json" else reply.text
    assert why in reason and "<" not in reason


SEARCH_PARTS = [*'""\'*^-+:(){} \t\n\0\u3000a検', "AND", "OR", "NOT", "NEAR(", "says:"]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(SEARCH_PARTS), max_size=6).map("".join))
@example("  ")
@example('"a\nb"')
def test_no_search_is_an_sql_error(get, words):
    for field in ("_search", "_search_says"):
        assert get("/ledger/claims.json", **{field: words}).status_code == 200


def test_a_search_for_spaces_finds_everything(get):
    assert len(get("/ledger/issues.json", _search="  ").json()["rows"]) == ROWS
