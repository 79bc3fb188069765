"""What retractions, redactions, retirements, reviews and accepted gaps come to."""

from collections.abc import Collection, Sequence

from ledger.model.entry import Acceptance, Entry, Redaction, Retirement, Retraction, Review

KINDS = ("retraction", "redaction", "retirement", "review", "acceptance")


class Corrections:
    def __init__(self, entries: Sequence[Entry]) -> None:
        """`entries` are those of the kinds above, oldest first."""
        self._entries = entries
        self._retracted: dict[str, Retraction] = {}
        self.retracted_code: dict[str, Retraction] = {}
        self.redactions = [entry for entry in entries if isinstance(entry, Redaction)]
        self.redacted = {entry.blob: entry for entry in self.redactions}
        # A retraction comes after its target, so going backwards settles each before it is used.
        for entry in reversed(entries):
            if isinstance(entry, Retraction) and entry.id not in self._retracted:
                if entry.code:
                    self.retracted_code[entry.code] = entry
                elif entry.target:
                    self._retracted[entry.target] = entry
        self._retirements: dict[str, Retirement] = {}
        self._reviews: dict[str, list[Review]] = {}
        self.acceptances: list[Acceptance] = []
        for entry in entries:
            if self.retraction_of(entry):
                continue
            match entry:
                case Retirement():
                    self._retirements[entry.claim] = entry
                case Review():
                    self._reviews.setdefault(entry.target, []).append(entry)
                case Acceptance():
                    self.acceptances.append(entry)
        # The runs and blobs that are known to be gone.
        self.gone = {name: entry for entry in self.acceptances for name in entry.gone}

    def retraction_of(self, entry: Entry) -> Retraction | None:
        """Retracting a script also voids what another branch recorded with it."""
        for _, code in entry.scripts:
            if code in self.retracted_code:
                return self.retracted_code[code]
        return self._retracted.get(entry.id)

    def remainder_of(self, blob: str) -> str:
        """The copy that redactions have left in this blob's place, or else the blob itself."""
        while (redaction := self.redacted.get(blob)) and "remainder" in redaction.blobs:
            blob = redaction.blobs["remainder"]
        return blob

    def retirement_of(self, names: Collection[str]) -> Retirement | None:
        for name in names:
            if name in self._retirements:
                return self._retirements[name]
        return None

    def reviews_of(self, entry: Entry) -> list[Review]:
        return self._reviews.get(entry.id, [])

    def reaching(self, entries: Sequence[Entry]) -> list[Entry]:
        """Retractions of the scripts that these entries ran, and whatever retracted those."""
        if not self._entries:
            return []
        reached = {code for entry in entries for _, code in entry.scripts}
        found: list[Entry] = []
        for entry in self._entries:
            if not isinstance(entry, Retraction) or entry.about:
                continue
            if (entry.code or entry.target) in reached:
                reached.add(entry.id)
                found.append(entry)
        return found
