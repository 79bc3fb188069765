"""The history that ships with the catalogue."""

import re
import shutil

import pytest

from support.paths import PROJECT


@pytest.fixture(scope="module")
def shipped(story_workspace):
    for folder in ("claims", "probes", "history"):
        shutil.copytree(PROJECT / folder, story_workspace.root / folder, dirs_exist_ok=True)
    return story_workspace


def test_it_is_whole(shipped):
    shipped.run("audit", code=0)


def test_no_claim_was_edited_since(shipped):
    assert not [name for name, status in shipped.status().items() if "edited" in status["flags"]]


def test_it_has_no_local_details(shipped):
    assert not re.search(
        r"(?<![\w.>~])/(home|root|tmp|work|Users)/|/simple/", shipped.history_text()
    )


def test_it_has_the_known_ranges(shipped):
    assert "PASS since 3.7.0" in shipped.run("show", "mempalace-search-drawer-id").stdout
    stale = shipped.json("show", "mempalace-chunked-delete")["sweep"]["stale"]
    assert stale == [{"first": "3.4.1", "last": "3.9.0"}]
