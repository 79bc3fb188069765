"""Published packages, against what Node itself gave for each."""

import pytest

from support.npm_registry import needs_node

pytestmark = [needs_node, pytest.mark.real_index]
# A target and how it is loaded, with its outcome in the older and in the newer release.
MEASURED = {
    ("chalk@4.1.2", "chalk@5.6.2"): [
        ("chalk#Chalk", "import", "FAIL", "PASS"),
        ("chalk#default.keyword", "import", "PASS", "FAIL"),
        ("chalk#default.red", "import", "PASS", "PASS"),
        ("chalk#red", "import", "FAIL", "FAIL"),
        ("chalk#default.red", "require", "FAIL", "PASS"),
        ("chalk#red", "require", "PASS", "FAIL"),
        ("chalk/package.json#version", "require", "PASS", "FAIL"),
    ],
    ("debounce@1.2.1", "debounce@2.0.0"): [
        ("debounce#debounce", "import", "FAIL", "FAIL"),
        ("debounce#debounce", "require", "PASS", "FAIL"),
    ],
    ("uuid@3.4.0", "uuid@10.0.0"): [
        ("uuid#default", "import", "PASS", "FAIL"),
        ("uuid#v4", "import", "FAIL", "PASS"),
        ("uuid#v4", "require", "PASS", "PASS"),
        ("uuid#v7", "require", "FAIL", "PASS"),
        ("uuid/v4", "import", "FAIL", "FAIL"),
        ("uuid/v4", "require", "PASS", "FAIL"),
    ],
}


def test_import_and_require_each_see_what_node_sees(workspace):
    cases = {}
    for releases, rows in MEASURED.items():
        for target, load, *outcomes in rows:
            for release, outcome in zip(releases, outcomes, strict=True):
                claim = {"package": f"npm:{release}", "probe": {"attribute": target, "load": load}}
                cases[f"row-{len(cases)}"] = claim, outcome
    workspace.expect(cases)
