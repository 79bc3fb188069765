"""`issue`: what GitHub says of an issue now."""

from ledger.probes.github_items import item_kind

KIND = item_kind(
    "issue", "issues", ("open", "closed"), lambda github, probe: github.issue(probe.target)
)
