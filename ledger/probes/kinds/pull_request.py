"""`pull_request`: what GitHub says of a pull request now."""

from ledger.probes.github_items import item_kind

KIND = item_kind(
    "pull_request",
    "pulls",
    ("open", "merged", "closed"),
    # Who closed it takes a request of its own.
    lambda github, probe: github.pull_request(
        probe.target, needs_closer="closed_by" in repr(probe.matchers)
    ),
)
