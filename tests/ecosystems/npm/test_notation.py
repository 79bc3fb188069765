import random
from itertools import pairwise

import nodesemver
import pytest

from ledger.ecosystems import ecosystem_of
from ledger.ecosystems.npm.registry import Listing
from ledger.model.claim import Claim
from ledger.publish.site.matrix import _in_order

NPM = ecosystem_of("npm:a")
RENUMBERED = {"0.6.2": "2024", "2025.1.1": "2025", "2026.8.31": "2026", "2.0.0": "2027"}
RENUMBERED |= {"2.0.1": "2028"}


def listing(times, latest):
    return Listing("a", sorted(times), {"latest": latest}, times)


def test_versions_sort_as_semver_does():
    chance = random.Random(1)
    ends = ["", "", "-0", "-2", "-10", "-beta", "-beta.2", "-beta.11", "-rc.1", "-beta.x"]
    versions = {
        ".".join(chance.choices(["0", "2", "10"], k=3)) + chance.choice(ends) for _ in range(200)
    }
    ordered = NPM.sort_versions(versions)
    assert all(nodesemver.lt(a, b, False) for a, b in pairwise(ordered))


@pytest.mark.parametrize(
    ("times", "latest"),
    [
        (RENUMBERED, "2.0.1"),
        ({"1.0.0": "2020", "1.0.1": "2024", "2.0.0": "2022"}, "2.0.0"),
        ({"1.0.0": "2020", "2.0.0": "2022"}, "1.0.0"),
        ({"1.0.0": None, "2026.1.1": None, "2.0.0": None}, "2.0.0"),
    ],
    ids=["renumbered", "a backport", "ahead of latest", "no times"],
)
def test_no_older_release_is_listed_as_the_newest(times, latest):
    assert [release.version for release in listing(times, latest).releases()] == list(times)


def test_the_matrix_keeps_the_order_of_a_renumbered_package():
    assert _in_order("npm:a", [{"2.0.2": None}, RENUMBERED]) == [*RENUMBERED, "2.0.2"]


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [("latest", "2.0.1"), (">=1", "2.0.1"), (">=2025", "2026.8.31"), ("^3", None), ("next", None)],
)
def test_a_range_prefers_latest(wanted, chosen):
    assert listing(RENUMBERED, "2.0.1").choose(wanted) == chosen


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("=1.2.3", "1.2.3", "1.2.3-beta.1"),
        ("1.2.3-beta.1", "1.2.3-beta.1", "1.2.3-beta.2"),
        (">=1.2.3", "1.2.4-beta.1", "1.2.3-beta.1"),
        (">1.2.3-beta.1", "1.2.3-beta.2", "1.2.3-alpha"),
        ("<1.2.3", "1.2.3-beta.1", "1.2.3"),
        (">=3 <4", "3.0.0-rc.1", "4.0.0-rc.1"),
        ("^1.0.0 || ^2.0.0", "2.1.0-rc.1", "2.0.0-rc.1"),
        ("*", "0.0.1-0", "nonsense"),
    ],
)
def test_a_sweeps_range_tells_a_prerelease_from_its_release(wanted, inside, outside):
    admits = NPM.read_range(wanted)
    assert admits(inside) and not admits(outside)


@pytest.mark.parametrize("text", ["npm:", "npm:a==1", "npm:-a", "npm:a@../b", "npm:a@github:x/y"])
def test_what_is_no_release_in_a_registry_is_refused(text):
    with pytest.raises(ValueError, match="write"):
        NPM.read_package(text)


def test_a_sweep_belongs_to_its_package_whatever_the_pin():
    def key(package):
        return Claim({"id": "a", "says": "A.", "package": package}).sweep_key("release")

    assert key("npm:@s/a@1.0.0") == key("npm:@s/a") != key("npm:@s/b")
    assert key("npm:a") != key("a")
