"""Which tests `make test-quick` leaves out, and which must share a worker."""

import pytest

MARKERS = {
    "real_index": "installs from the real package index",
    "model": "needs a pretrained model",
    "browser": "drives a browser",
    "slow": "needs a server, a repository or each sandbox, is a story, or takes over 3 seconds",
}
# A test gets these from its fixtures. The rest are written by hand.
BY_FIXTURE = {
    "browser": {"browser", "any_browser"},
    "slow": {"index", "server", "emulator", "vendor", "repository", "sandbox", "story_workspace"},
}


def mark(test):
    for marker, fixtures in BY_FIXTURE.items():
        if fixtures.intersection(test.fixturenames):
            test.add_marker(marker)
    if not any(map(test.get_closest_marker, MARKERS)):
        test.add_marker("quick")
    if "story_workspace" in test.fixturenames:
        # Each worker that got one of a story's tests would play the whole story.
        test.add_marker(pytest.mark.xdist_group(test.path.stem))
