import json
import subprocess
import sys

from ledger.ecosystems.python.worker import skimming

SERVE = f"""
import json, sys
from {skimming.__name__} import serve
serve(json.load(sys.stdin), lambda message: print(json.dumps(message), flush=True))
"""


def test_an_import_that_fails_is_not_run_again_for_each_name(tmp_path):
    (tmp_path / "demo.py").write_text("open('runs', 'a').write('x')\nraise OSError")
    request = {"questions": [{"ask": "attribute", "target": f"demo.{name}"} for name in "abcde"]}
    output = subprocess.check_output(
        [sys.executable, "-c", SERVE], input=json.dumps(request), cwd=tmp_path, text=True
    )
    replies = [each["reply"] for each in map(json.loads, output.splitlines()) if "reply" in each]
    assert [reply["status"] for reply in replies] == ["raised"] * 5
    # Once in passing, and once in a process of its own.
    assert (tmp_path / "runs").read_text() == "xx"


def test_a_module_that_is_imported_again_is_not_compiled_again(tmp_path):
    # Only the compiler warns of this comparison.
    (tmp_path / "demo.py").write_text("open('runs', 'a').write('x')\nsame = 1 is 1")
    request = {"questions": [{"ask": "attribute", "target": "demo.absent"}]}
    ending = subprocess.run(
        [sys.executable, "-B", "-W", "always", "-c", SERVE],
        input=json.dumps(request),
        cwd=tmp_path,
        env={"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert (tmp_path / "runs").read_text() == "xx"
    assert ending.stderr.count("SyntaxWarning") == 1
