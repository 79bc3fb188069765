"""Every example in the reference pages has the outcome that stands beside it.

An example is an item of `claims` or `probe` in a YAML block, with a comment such as `# PASS` on its
first line. A block that follows "In `PATH`:" is a file that the examples can use.
"""

import dataclasses
import functools
import re
from contextlib import closing

import pytest
import yaml

from ledger.model.matchers import Matchers
from ledger.probes import KINDS
from support import github as replies
from support.paths import PROJECT
from support.repository import Repository
from support.server import Server
from support.workspace import Workspace

PAGES = ["probes", "numbers"]
COMMIT = "4f2a9c1"


@dataclasses.dataclass
class Example:
    page: str
    id: str
    outcome: str | None
    claim: dict


def text_of(page):
    return (PROJECT / f"docs/{page}.md").read_text()


def examples_in(page):
    text = text_of(page)
    for block in re.finditer(r"(?ms)^```yaml\n(.*?)^```$", text):
        shared = yaml.safe_load(block[1])
        key = "claims" if "claims" in shared else "probe"
        [listed] = (value for name, value in yaml.compose(block[1]).value if name.value == key)
        for node, item in zip(listed.value, shared.pop(key), strict=True):
            line = text.count("\n", 0, block.start(1)) + node.start_mark.line
            outcome = re.search(r" # ([A-Z]+)\b", text.splitlines()[line])
            claim = shared | (item if key == "claims" else {"probe": item})
            claim.pop("id", None)
            yield Example(page, f"{page}.md-{line + 1}", outcome and outcome[1], claim)


EXAMPLES = [example for page in PAGES for example in examples_in(page)]


@pytest.fixture(scope="module")
def results_of(story_workspace, tmp_path_factory):
    """One `verify` a page, beside the acme/demo that the pages describe."""
    hub = tmp_path_factory.mktemp("hub")
    vendor = Repository(hub / "acme/demo")
    vendor.git("tag", "v1.0", vendor.commit(message="The first release"))
    commit = vendor.commit({"fix.txt": "mended"}, message="A fix")

    @functools.cache
    def verify(page):
        workspace = Workspace(story_workspace.root / page)
        workspace.env |= {"GITHUB_API_URL": github.url, "GITHUB_SERVER_URL": str(hub)}
        for path, text in re.findall(r"(?ms)In `(\S+)`:\n\n```\w+\n(.*?)^```$", text_of(page)):
            workspace.write(path, text)
        workspace.claims({e.id: e.claim for e in EXAMPLES if e.page == page})
        file = workspace.root / "claims/all.yaml"
        file.write_text(file.read_text().replace(COMMIT, commit))
        return workspace.verify()

    with closing(Server()) as github:
        replies.serve_issue(github, "acme/demo#1", "open")
        replies.serve_pull_request(github, "acme/demo#2", "closed")
        yield verify


@pytest.mark.real_index
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.id)
def test_an_example_has_the_outcome_beside_it(results_of, example):
    result = results_of(example.page)[example.id]
    assert result["outcome"] == example.outcome, result["reason"]


def test_every_kind_and_matcher_has_an_example():
    matchers = {*Matchers.__annotations__, "state"}
    shown = {key for example in EXAMPLES for key in example.claim["probe"]}
    assert {*KINDS, *matchers} - shown == set()
