"""A user's own templates may read records by their stored keys."""

from contextlib import closing

from support import github as replies
from support.server import Server

CLAIM_PAGE = """
{{ entry.get("basis") }} {{ entry.get("keeps") }} {{ entry.get("absent", "fallback") }}
{{ entry.record.claim }} {{ claim.get("issues") | join }} {{ claim.source.get("by") }}
{{ evidence.get("outcome") }} {{ evidence["probes"][0].outcome }} {{ "python" in environment }}
{{ citation.headline[:16] }} {{ citation.to_json().claim }} {{ citation.to_text()[:4] }}
{{ "vendor-ledger" in citation.to_markdown() }}
{{ issues[0].item.facts.get("title") }} {{ issues | map(attribute="item.facts.type") | join }}
"""


def test_a_template_reads_records_by_their_stored_keys(workspace, tmp_path):
    probe = {"pull_request": "a/b#1", "state": "open"}
    workspace.claims({"one": {"probe": probe, "issues": "a/b#1", "source": {"by": "vendor"}}})
    with closing(Server()) as github:
        workspace.env["GITHUB_API_URL"] = github.url
        replies.serve_pull_request(github, "a/b#1")
        workspace.verify(code=0)
    workspace.write("site/templates/claim.html", CLAIM_PAGE)
    workspace.run("site", "build", "--no-explorer", "--out", tmp_path / "out", code=0)
    assert (tmp_path / "out/claims/one.html").read_text().splitlines() == [
        "MEASURED 7 fallback",
        "one a/b#1 vendor",
        "PASS PASS True",
        "This claim holds one PASS",
        "True",
        "Title of 1 pull_request",
    ]
