"""An issue or a pull request that the ledger keeps an eye on."""

from dataclasses import dataclass

from ledger.model.refs import IssueRef

TRIAGES = ("tracking", "deferred", "not-applicable")
STAGES = ("reported", "proposed", "merged", "released", "verified")
ALERTS = {
    "regressed": "The fix worked, and a later release fails again.",
    "closed-but-reproduces": "It is closed, and still fails where it should be fixed.",
    "closed-unmerged": "The fix was closed without being merged.",
    "merged-unreleased": "The fix is merged, and no release has it.",
    "fixed-but-open": "It is fixed, and still open.",
}


@dataclass(frozen=True)
class Watch:
    ref: IssueRef
    vendor: str
    fixes: tuple[IssueRef, ...] = ()
    fixed_when: str | None = None
    triage: str = "tracking"
    note: str | None = None
    # The claims that name it.
    claims: tuple[str, ...] = ()
    file: str = ""
    line: int = 0
    # Where the user's project works around it, as `file:line`.
    relied_on_at: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.ref.key
