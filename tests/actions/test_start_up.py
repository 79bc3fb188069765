"""What the quickest command does not pay for."""


def test_status_imports_nothing_that_only_checking_needs(workspace):
    workspace.write("README.md", "fast")
    workspace.claims({"one": {"readme": "README.md", "contains": "fast"}})
    workspace.verify(code=0)
    # The first one builds the index.
    workspace.run("status", code=0)
    workspace.env["PYTHONPROFILEIMPORTTIME"] = "1"
    lines = workspace.run("status", code=0).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "ledger.history.standing" in imported
    assert not imported & {"subprocess", "yaml", "ledger.probes", "ledger.engine"}
