"""The Python API gives what the commands print with `--json`."""

import pytest

import ledger

SOURCE = '''
def cut(text):
    """Cuts.

    Args:
        width (int): How wide.
    """
'''


@pytest.fixture
def inside(workspace, index, monkeypatch):
    """This process has the folder and the variables that the workspace's commands get."""
    index.publish("demo", "1.0", SOURCE)
    workspace.write("app.py", "import demo\ndemo.cut('a')\ndemo.paste()\n")
    monkeypatch.chdir(workspace.root)
    for name, value in workspace.env.items():
        monkeypatch.setenv(name, value)


def test_verify_status_and_cite(workspace):
    workspace.claims({"one": {"attribute": "os.sep"}})
    assert ledger.verify(workspace.root, "o*")["summary"]["PASS"] == 1
    assert ledger.status(workspace.root) == workspace.json("status")
    assert ledger.cite(workspace.root, "one") == workspace.json("cite", "one")


def test_draft_saves_what_sweep_then_checks(workspace, inside):
    drafted = ledger.draft("demo==1.0", write="claims/demo.yaml")
    assert drafted == workspace.json("draft", "demo==1.0", code=1)
    swept = ledger.sweep(ids="*")
    assert "FAIL" in str(swept)
    # Now both take the verdicts from the history.
    assert ledger.sweep(ids="*") == workspace.json("sweep", "*", code=0)


def test_scan(workspace, inside):
    scanned = ledger.scan("app.py", packages="demo==1.0")
    assert scanned == workspace.json("scan", "app.py", "--package", "demo==1.0", code=1)
    assert [use["line"] for use in scanned["uses"] if use["outcome"] == "FAIL"] == [3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda root: ledger.verify(root, ["absent"]), "absent"),
        (ledger.sweep, "name the claims to sweep"),
        (ledger.cite, "name the claims or entries"),
        (lambda root: ledger.scan(), "name the files"),
        (lambda root: ledger.scan(root / "absent.py"), "does not exist"),
        (lambda root: ledger.draft("npm:uuid"), "Python packages only"),
    ],
)
def test_a_mistake_is_a_ledger_error(workspace, call, message):
    workspace.claims({"one": {"attribute": "os.sep"}})
    with pytest.raises(ledger.LedgerError, match=message):
        call(workspace.root)
