from support.github import serve_issue

SCORE = {
    "probe": {"results": "rows.csv", "path": "score", "metric": "mean", "at_least": 0.5},
    "conditions": {"data": "ours"},
}


def changed(workspace):
    return {name for name, result in workspace.verify().items() if result["changed"]}


def test_a_new_figure_under_the_same_verdict_is_cited_and_replayed(workspace):
    workspace.write("rows.csv", "id,score\na,0.99\n")
    workspace.claims({"one": SCORE})
    first = workspace.verify(code=0)["one"]
    workspace.write("rows.csv", "id,score\na,0.51\n")

    second = workspace.verify(code=0)["one"]

    assert (second["changed"], second["causes"]) == (True, ["subject"])
    citation = workspace.run("cite", "one", code=0).stdout
    assert "0.51" in citation and "0.99" not in citation
    workspace.run("replay", second["entry"], code=0)
    assert "not what it was" in workspace.run("replay", first["entry"], code=2).stdout
    assert changed(workspace) == set()


def test_a_change_that_no_probe_sees_adds_no_entry_and_still_replays(workspace):
    workspace.write("rows.csv", "id,score\na,0.99\n")
    workspace.write("README.md", "It is 5x faster.\n\nBye.")
    workspace.write("probes/p.py", "import uuid\ndef f(): return f'id {uuid.uuid4()}'")
    fast = {"readme": "README.md", "contains": "5x"}
    random = {"script": "probes/p.py::f", "contains": "id"}
    lacks = {"readme": "README.md", "lacks": "slow"}
    workspace.claims({"rows": SCORE, "lacks": lacks, "random": {"probe": [fast, random]}})
    entries = [result["entry"] for result in workspace.verify(code=0).values()]
    workspace.write("rows.csv", "id,score\nrenamed,0.99\n")
    workspace.write("README.md", "It is 5x faster.\n\nFarewell.")

    assert changed(workspace) == set()
    workspace.run("replay", *entries, code=0)

    workspace.write("rows.csv", "id,score\na,0.99\nb,0.99\n")
    workspace.write("README.md", "It was 5x faster once.")
    assert changed(workspace) == {"rows", "random"}


def test_a_new_comment_matters_only_to_a_claim_about_comments(workspace, github):
    issue = {"issue": "acme/demo#1"}
    talk = issue | {"path": "comments", "at_least": 1}
    workspace.claims({"open": issue | {"state": "open"}, "talk": talk})
    serve_issue(github, "acme/demo#1", comments=3)
    workspace.verify(code=0)
    serve_issue(github, "acme/demo#1", comments=4)
    assert changed(workspace) == {"talk"}


def test_replay_takes_no_file_for_an_issue(workspace):
    names = {"sharp": "C#.md", "numbered": "acme/demo#1"}
    for name in names.values():
        workspace.write(name, "fast")
    workspace.claims({key: {"readme": name, "contains": "fast"} for key, name in names.items()})
    entries = [result["entry"] for result in workspace.verify(code=0).values()]
    for name in names.values():
        workspace.write(name, "slow")
    assert workspace.run("replay", *entries, code=2).stdout.count("not what it was") == 2
