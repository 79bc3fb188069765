"""One use of each dependency. `make lowest` runs this at the lower bounds in pyproject.toml."""

import re

import requests

from support import github as replies


def test_claims_are_checked_published_and_served(workspace, index, github, vendor):
    workspace.may_fork = False
    index.publish("demo", "1.0", "X = {'a': 1}", readme="Very **fast** indeed.")
    index.routes[index.route_ending("/demo/")] = (
        200,
        {"Content-Type": "text/html"},
        index.html("demo"),
    )
    index.publish("dated", "1.0")
    vendor.commit({"README.rst": "Title\n=====\n\nVery *fast* indeed.\n"})
    replies.serve_issue(github, "a/b#1")
    words = {"contains": "Very fast indeed"}
    claims = {
        "name": {"attribute": "demo.X", "path": "a", "equals": 1},
        "dated": {"probe": {"attribute": "dated"}, "package": "dated"},
        "markdown": {"readme": "package", **words},
        "rst": {"probe": {"readme": "git:README.rst", **words}, "repo": "acme/demo"},
        "issue": {"issue": "a/b#1", "state": "open"},
    }
    workspace.expect({name: (claim, "PASS") for name, claim in claims.items()}, package="demo")
    workspace.run("site", "build", "--no-explorer", code=0)
    assert "markdown" in (workspace.root / "site/public/index.html").read_text()

    with workspace.start("site", "serve", "--port", "0") as serving:
        try:
            said = serving.stdout.readline()
            address = re.search(r"http://\S+", said)
            assert address, said + serving.stderr.read()
            for page in ("", "/claims", "/claims.json", "/claims.csv"):
                assert requests.get(address[0] + page, timeout=60).status_code == 200, page
        finally:
            serving.terminate()
