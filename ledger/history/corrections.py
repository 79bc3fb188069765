"""What retractions, redactions, retirements, reviews and accepted gaps come to."""

from collections.abc import Collection, Sequence

from ledger.model.entry import Entry

KINDS = ("retraction", "redaction", "retirement", "review", "acceptance")


class Corrections:
    def __init__(self, entries: Sequence[Entry]) -> None:
        """`entries` are those of the kinds above, oldest first."""
        self._entries = entries
        self._retracted: dict[str, Entry] = {}
        self.retracted_code: dict[str, Entry] = {}
        self.redacted = {entry.get("blob"): entry for entry in entries if entry.kind == "redaction"}
        # A retraction comes after its target, so going backwards settles each before it is used.
        for entry in reversed(entries):
            if entry.kind == "retraction" and entry.id not in self._retracted:
                if entry.get("code"):
                    self.retracted_code[entry.get("code")] = entry
                else:
                    self._retracted[entry.get("target")] = entry
        standing = [entry for entry in entries if not self.retraction_of(entry)]
        self._retirements = {e.get("claim"): e for e in standing if e.kind == "retirement"}
        self.acceptances = [entry for entry in standing if entry.kind == "acceptance"]
        # The runs and blobs that are known to be gone.
        self.gone = {name for entry in self.acceptances for name in entry.get("gone")}
        self._reviews: dict[str, list[Entry]] = {}
        for entry in standing:
            if entry.kind == "review":
                self._reviews.setdefault(entry.get("target"), []).append(entry)

    def retraction_of(self, entry: Entry) -> Entry | None:
        """Retracting a script also voids what another branch recorded with it."""
        for _, code in entry.get("scripts", ()):
            if code in self.retracted_code:
                return self.retracted_code[code]
        return self._retracted.get(entry.id)

    def retirement_of(self, names: Collection[str]) -> Entry | None:
        return next(filter(None, map(self._retirements.get, names)), None)

    def reviews_of(self, entry: Entry) -> list[Entry]:
        return self._reviews.get(entry.id, [])

    def reaching(self, entries: Sequence[Entry]) -> list[Entry]:
        """Retractions of the scripts that these entries ran, and whatever retracted those."""
        if not self._entries:
            return []
        reached = {code for entry in entries for _, code in entry.get("scripts", ())}
        found = []
        for entry in self._entries:
            if not entry.about and (entry.get("code") or entry.get("target")) in reached:
                reached.add(entry.id)
                found.append(entry)
        return found
