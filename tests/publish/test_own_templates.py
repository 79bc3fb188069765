"""What a user's own templates get."""

import re
from contextlib import closing
from pathlib import Path

import jinja2

from ledger.actions.site import build
from ledger.claims.workspace import load_workspace
from support import github as replies
from support.server import Server

SITE_DOCS = Path(__file__).parents[2] / "docs/site.md"
CLAIM_PAGE = """
{{ entry.basis }} {{ entry.claim }} {{ claim.definition.issues | join }} {{ claim.source.by }}
{{ evidence.outcome }} {{ evidence.probes[0].outcome }} {{ "python" in environment }}
{{ "vendor-ledger" in citation | markdown }} {{ issues[0].item.facts.title }}
"""


def test_a_template_reads_records_by_their_attributes(workspace, tmp_path):
    probe = {"pull_request": "a/b#1", "state": "open"}
    workspace.claims({"one": {"probe": probe, "issues": "a/b#1", "source": {"by": "vendor"}}})
    with closing(Server()) as github:
        workspace.env["GITHUB_API_URL"] = github.url
        replies.serve_pull_request(github, "a/b#1")
        workspace.verify(code=0)
    workspace.write("site/templates/claim.html", CLAIM_PAGE)
    workspace.run("site", "build", "--no-explorer", "--out", tmp_path / "out", code=0)
    assert (tmp_path / "out/claims/one.html").read_text().splitlines() == [
        "MEASURED one a/b#1 vendor",
        "PASS PASS True",
        "True Title of 1",
    ]


def test_the_docs_list_the_values_of_each_template(workspace, monkeypatch):
    workspace.write("README.md", "fast")
    fast = {"readme": "README.md", "contains": "fast"}
    workspace.claims({"gone": fast})
    build(load_workspace(workspace.root), None, explorer=False, runtime_folder=None)
    # With a claim that has left, one that is renamed and one that needs attention, all are used.
    renamed = {"probe": fast, "formerly": ["old"]}
    workspace.claims({"new": renamed, "wrong": fast | {"contains": "slow"}})
    workspace.verify(code=1)
    given = {}
    render = jinja2.Template.render

    def noting(template, **values):
        given.setdefault(template.name, set()).update(values, template.globals.keys() & shared)
        return render(template, **values)

    documented = _documented_values()
    shared = documented.pop("All")
    monkeypatch.setattr(jinja2.Template, "render", noting)
    build(load_workspace(workspace.root), None, explorer=False, runtime_folder=None)
    assert given == {name: values | shared for name, values in documented.items()}


def _documented_values():
    table = SITE_DOCS.read_text().partition("| Template | Values |\n|---|---|\n")[2]
    values = {}
    for row in table.partition("\n\n")[0].splitlines():
        templates, names = (re.findall("`(.+?)`", cell) for cell in row.split("|")[1:3])
        for template in templates or ["All"]:
            values.setdefault(template, set()).update(names)
    return values
