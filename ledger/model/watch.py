"""An issue or a pull request that the ledger keeps an eye on."""

from dataclasses import dataclass

TRIAGES = ("tracking", "deferred", "not-applicable")
STAGES = ("reported", "proposed", "merged", "released", "verified")


@dataclass(frozen=True)
class Watch:
    ref: str
    vendor: str
    fixes: tuple[str, ...] = ()
    fixed_when: str | None = None
    triage: str = "tracking"
    note: str | None = None
    # The claims that name it.
    claims: tuple[str, ...] = ()
    file: str = ""
    line: int = 0

    @property
    def key(self) -> str:
        """Its name in the history. GitHub ignores letter case."""
        return self.ref.lower()
