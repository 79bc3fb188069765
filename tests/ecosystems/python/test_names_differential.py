"""Thousands of names and parameters of real packages, against what plain Python says of them."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from uv import find_uv_bin

from support.paths import TESTS

# By the name that is imported: the distribution, an older release and a newer one.
PACKAGES = {
    "git": ("gitpython", "3.1.30", "3.1.45"),  # Star imports bind git.util to another module.
    "pyparsing": ("pyparsing", "3.0.9", "3.2.0"),  # Classes hide modules.
    "markdown_it": ("markdown-it-py", "2.2.0", "3.0.0"),  # Functions hide modules.
    "toolz": ("toolz", "0.10.0", "1.0.0"),  # Submodules are deleted from their package.
    "dateutil": ("python-dateutil", "2.7.5", "2.9.0.post0"),  # Submodules load lazily.
    "attr": ("attrs", "20.3.0", "24.2.0"),  # A module's __getattr__ supplies names.
    "more_itertools": ("more-itertools", "8.14.0", "10.6.0"),  # Star imports, and stubs.
}
OLDER, NEWER = 1, 2


def environment(folder, which):
    pins = [f"{row[0]}=={row[which]}" for row in PACKAGES.values()]
    uv = [find_uv_bin(), "-q"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    install = ["pip", "install", "--compile-bytecode", "--exclude-newer", "2025-08-01T00:00:00Z"]
    subprocess.run([*uv, *install, "--python", folder / "bin/python", *pins], check=True)
    return folder


def plain_python(folder, *arguments, given=None):
    offline = ["unshare", "-rn"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"]).returncode:
        offline = []
    script = TESTS / "support/listing.py"
    argv = [*offline, folder / "bin/python", "-I", script, *arguments]
    return json.loads(subprocess.check_output(argv, input=json.dumps(given), text=True))


def outcomes(workspace, folder, facts):
    probes = {
        f"fact-{number}": {"parameter": name, "name": parameter}
        if parameter
        else {"attribute": name}
        for number, (name, parameter) in enumerate(facts)
    }
    workspace.claims(probes, environment=str(folder))
    results = workspace.verify("--no-record")
    return [results[name] for name in probes]


@pytest.mark.real_index
def test_no_name_that_is_there_fails_and_none_that_is_missing_passes(workspace, tmp_path):
    older, newer = environment(tmp_path / "older", OLDER), environment(tmp_path / "newer", NEWER)
    facts = plain_python(newer, "list", *PACKAGES)
    lacking = plain_python(older, "lacking", given=facts)
    assert len(facts) >= 5000 and len(lacking) >= 300
    assert ["git.util.rmfile", None] in facts

    for folder, asked, right, wrong, share in (
        (newer, facts, "PASS", "FAIL", 0.99),
        (older, lacking, "FAIL", "PASS", 0.5),
    ):
        results = outcomes(workspace, folder, asked)
        assert [result["reason"] for result in results if result["outcome"] == wrong] == []
        # Never deciding would also never be wrong.
        tally = Counter(result["outcome"] for result in results)
        assert tally[right] >= share * len(asked), tally
