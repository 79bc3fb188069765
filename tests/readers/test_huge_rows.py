"""Rows past a limit are an ERROR, found in little memory."""

import gzip
import json
import subprocess
import sys

import pytest

MB = 1 << 20
# The peak that the kernel keeps for `getrusage` starts from the parent's; this one does not.
MEASURED = """
import json, re, ledger
claims = ledger.verify()["claims"]
peak = re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())
print(json.dumps([claims, int(peak[1])]))
"""
FILES = {
    "line.csv": (b"id,hit\n1,", b"x", 400, "line 2 is longer than 8 MB"),
    "shorter-line.csv": (b"id,hit\n1,", b"x", 12, "longer than 8 MB"),
    "header.csv": (b"", b"x", 12, "longer than 8 MB"),
    "cells.csv": (b"id,hit\n1,", b",", 2, "line 2 has over 100,000 cells"),
    "unclosed.csv": (b'id,hit\n1,"', b"x" * 1023 + b"\n", 12, "check its quotes"),
    "quoted.csv": (b"id,hit\n1,", b'"' + b"x" * 1020 + b'\n",', 12, "longer than 8 MB"),
    "line.jsonl": (b'{"hit": "', b"x", 400, "line 1 is longer than 8 MB"),
    "deep.jsonl": (b"", b"[", 1, "line 1 is not one JSON value"),
    "whole.json": (b'["', b"x", 400, "over 64 MB"),
    "deep.json": (b"", b"[", 1, "cannot be read as JSON"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_rows_past_a_limit(workspace, name):
    start, filling, megabytes, complaint = FILES[name]
    megabyte = gzip.compress(filling * (MB // len(filling)))
    workspace.write(f"{name}.gz", gzip.compress(start) + megabyte * megabytes)
    probe = {"results": f"{name}.gz", "path": "hit", "metric": "mean", "equals": 1}
    workspace.claims({"one": probe}, conditions={"set": "test"})
    run = subprocess.run([sys.executable, "-c", MEASURED], cwd=workspace.root, capture_output=True)
    [claim], peak_kilobytes = json.loads(run.stdout)
    assert claim["outcome"] == "ERROR" and complaint in claim["reason"], claim["reason"]
    assert peak_kilobytes < 250 * 1024
