"""results, compare, control and readback. The rows are synthetic, built to published totals."""

import gzip
import json

import pytest

CONDITIONS = {"dataset": "synthetic"}


def write_rows(workspace, name, rows):
    workspace.write(name, "".join(json.dumps(row) + "\n" for row in rows))


def write_column(workspace, name, values):
    write_rows(workspace, name, [{"id": n, "v": value} for n, value in enumerate(values)])


def figure(metric, written, file="r.jsonl", **more):
    return {"results": file, "path": "v", "metric": metric, "figure": written, **more}


def comparison(a="a.jsonl", b="b.jsonl", rule=(), b_conditions=(), **more):
    sides = {
        name: {
            "results": file,
            "key": "id",
            "path": "v",
            "conditions": {"system": name, "llm": "none"},
            **more,
        }
        for name, file in (("a", a), ("b", b))
    }
    sides["b"]["conditions"] |= dict(b_conditions)
    return {"compare": sides, "rule": {"varies": ["system"], **dict(rule)}}


def test_queries_that_repeat_their_targets_recompute_and_prove_nothing(workspace):
    rows = [{"v": 1 + (n == 0), "q": f"Open door {n}!", "t": [f"open door {n}"]} for n in range(59)]
    write_rows(workspace, "r.jsonl", rows)
    write_rows(workspace, "fair.jsonl", [row | {"q": "how do I get in?"} for row in rows])
    leakage = {"leakage": {"query": "q", "indexed": "t"}}
    results = workspace.expect(
        {
            "at-1": (figure("recall@1", "98.3%"), "PASS"),
            "at-3": (figure("recall@3", "100%"), "PASS"),
            "mrr": (figure("mrr", "0.992"), "PASS"),
            "wrong": (figure("recall@1", "98.4%"), "FAIL"),
            "leaky": (figure("recall@1", "98.3%", **leakage), "INCONCLUSIVE"),
            "fair": (figure("recall@1", "98.3%", "fair.jsonl", **leakage), "PASS"),
        },
        conditions=CONDITIONS,
    )
    assert "59 of 59 queries" in results["leaky"]["reason"]
    assert (results["at-1"]["basis"], results["at-1"]["conditions"]) == ("RECOMPUTED", CONDITIONS)
    details = workspace.json("show", "at-1")["evidence"]["probes"][0]["details"]
    assert details["n"] == 59 and len(details["sha256"]) == 64
    assert details["interval"] == pytest.approx([0.910, 0.997], abs=0.001)
    for command in ("verify", "status", "show"):
        report = workspace.run(command, "at-1").stdout
        assert "RECOMPUTED" in report and "dataset: synthetic" in report


def test_hybrid_search_beats_keywords_with_misses_told_apart(workspace):
    write_column(workspace, "a.jsonl", [1] * 82 + [9] * 14 + [None] * 7)
    write_column(workspace, "b.jsonl", [2] * 65 + [9] * 18 + [None] * 20)
    results = workspace.expect(
        {
            "keyword": (figure("recall@3", "63.1%", "b.jsonl"), "PASS"),
            "better": (comparison(metric="recall@3"), "PASS"),
            "worse": (comparison("b.jsonl", "a.jsonl", metric="recall@3"), "FAIL"),
        },
        conditions=CONDITIONS,
    )
    assert "20 not retrieved, 18 ranked too low" in results["keyword"]["reason"]
    for words in ("+16.5 points", "82/103 = 79.6% (7 not retrieved", "65/103 = 63.1% (20 not"):
        assert words in results["better"]["reason"]


def test_an_unfair_comparison_names_the_condition_and_shows_no_figure(workspace):
    write_column(workspace, "a.jsonl", [13.3] * 20)
    write_column(workspace, "b.jsonl", [5466.0] * 20)
    lower = {"better": "lower"}
    unfair = comparison(rule=lower, b_conditions={"llm": "configured"})
    reason = workspace.expect({"one": (unfair, "INCONCLUSIVE")})["one"]["reason"]
    assert "llm (a: none; b: configured)" in reason
    assert "5466" not in workspace.history_text() and "x " not in reason
    workspace.expect({"fair": (comparison(rule=lower), "PASS")})


def test_eight_questions_are_underpowered(workspace):
    for name in ("a.jsonl", "b.jsonl"):
        write_column(workspace, name, [True] * 8)
    reason = workspace.expect({"one": (comparison(), "INCONCLUSIVE")})["one"]["reason"]
    assert reason.startswith("underpowered") and "8 rows" in reason


def test_no_evidence_of_a_difference_and_a_rule_edited_afterwards(workspace):
    write_column(workspace, "a.jsonl", [1] * 10 + [0] * 2 + [1] * 78)
    write_column(workspace, "b.jsonl", [0] * 10 + [1] * 2 + [1] * 78)
    first = workspace.expect({"one": (comparison(rule={"comparisons": 2}), "INCONCLUSIVE")})["one"]
    assert "not evidence of none" in first["reason"] and not first["rule_edited"]

    assert workspace.expect({"one": (comparison(), "PASS")})["one"]["rule_edited"]
    for command in ("verify", "status", "log", "show"):
        assert "edited" in workspace.run(command, "one").stdout


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ('{"id": 1, "v": NaN}', "INCONCLUSIVE"),
        ('{"id": 1, "v": "1"}', "INCONCLUSIVE"),
        ('{"id": 1, "v": true}', "INCONCLUSIVE"),
        ('{"id": 1, "v": null}', "INCONCLUSIVE"),
        ('{"id": 1}', "INCONCLUSIVE"),
        ('{"id": 1, "v": 1, "v": 0}', "ERROR"),
        ('{"id": 1, "v": ', "ERROR"),
    ],
)
def test_a_bad_row_is_named_and_never_dropped(workspace, line, outcome):
    workspace.write("r.jsonl", f'{{"id": 0, "v": 1}}\n\n{line}\n')
    cases = {"mean": figure("mean", "1"), "pair": comparison("r.jsonl", "r.jsonl")}
    results = workspace.expect(
        {n: (probe, outcome) for n, probe in cases.items()}, conditions=CONDITIONS
    )
    assert all("line 3" in result["reason"] for result in results.values())


def test_keys_must_pair_and_files_must_have_rows(workspace):
    write_column(workspace, "a.jsonl", [1, 1])
    write_column(workspace, "b.jsonl", [1, 1, 0])
    write_rows(workspace, "twice.jsonl", [{"id": 0, "v": 1}] * 2)
    workspace.write("empty.jsonl", "")
    workspace.write(
        "r.json.gz", gzip.compress(b'{"runs": [{"v": 2, "s": "a"}, {"v": 4, "s": "b"}]}')
    )
    results = workspace.expect(
        {
            "unpaired": (comparison(), "INCONCLUSIVE"),
            "duplicate": (comparison(b="twice.jsonl"), "INCONCLUSIVE"),
            "empty": (figure("count", "0", "empty.jsonl"), "INCONCLUSIVE"),
            "rank-0": (figure("mrr", "1", "b.jsonl"), "INCONCLUSIVE"),
            "median": (figure("median", "3", "r.json.gz"), "PASS"),
            "mapping": (figure("sum", "4", "r.json.gz", where={"s": "b"}), "PASS"),
            "expression": (figure("sum", "2", "r.json.gz", where="s == 'a'"), "PASS"),
            "none-left": (figure("sum", "0", "r.json.gz", where={"s": "c"}), "INCONCLUSIVE"),
        },
        conditions=CONDITIONS,
    )
    assert (
        "line 3 of b" in results["unpaired"]["reason"]
        and "line 2" in results["duplicate"]["reason"]
    )


def test_a_figure_needs_its_conditions(workspace):
    workspace.claims({"one": figure("mean", "1")})
    assert "Add `conditions`" in workspace.run("check", code=2).stderr


def test_a_control_that_cannot_be_checked_leaves_no_verdict(workspace):
    def controlled(control):
        return {"probe": {"attribute": "os.sep"}, "control": {"probe": control}}

    workspace.expect(
        {
            "turns": (controlled({"attribute": "json.gone"}), "PASS"),
            "blind": (controlled({"attribute": "os.name"}), "INCONCLUSIVE"),
            "broken": (controlled({"readme": "gone.md", "contains": "x"}), "ERROR"),
        }
    )
    workspace.run("replay", "turns", code=0)


STORE = """
rows = {}
def save(key, text): rows[key] = text
def load(key): return rows[key]
def search(query): return sorted(rows.values(), key=lambda t: -len({*t.split()} & {*query.split()}))
def answer(query, hits): return hits[0]
"""
# The child has saved nothing, and comes back from `save` last.
FORKS = """
import os, time
def save(key, text):
    if os.fork(): rows[key] = text
    else: time.sleep(0.1)
os._exit = lambda code, exit=os._exit: (time.sleep(1), exit(code)) if rows else exit(code)
"""
STORES = {
    "forks": (FORKS, "PASS", None),
    "sound": ("", "PASS", None),
    "drops": ("def save(key, text): return 'Saved'", "FAIL", "save"),
    "misses": ("def search(query): return []", "FAIL", "search"),
    "newest-first": ("def search(query): return [*rows.values()][::-1]", "FAIL", "search"),
    "echoes": ("def search(query): return [query]", "FAIL", "search"),
    "ignores": ("def answer(query, hits): return 'About ' + query", "FAIL", "answer"),
    "broken": ("def load(key): return {}['typo']", "ERROR", None),
    "forgets-to-return": ("def search(query): pass", "ERROR", None),
}


def test_readback_names_the_stage_that_lost_the_sentinel(workspace):
    for name, (change, _, _) in STORES.items():
        workspace.write(f"probes/{name}.py", STORE + change)
    results = workspace.expect(
        {n: ({"readback": f"probes/{n}.py"}, s[1]) for n, s in STORES.items()}
    )
    assert [result["stage"] for result in results.values()] == [s[2] for s in STORES.values()]
    observed = workspace.json("show", "sound")["evidence"]["probes"][0]["observed"]
    assert observed["saved"] == observed["load"] == observed["search"][0] == observed["answer"]
    assert not any(result["changed"] for result in workspace.verify().values())
