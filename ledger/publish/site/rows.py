"""What a list says of a claim: whose it is, at which version, and what the newest release does."""

from msgspec import Struct

from ledger.model.outcome import Basis, Outcome
from ledger.model.standing import Standing, State
from ledger.model.sweep import Point
from ledger.model.values import clip
from ledger.publish.titles import subject_of

# By `source.by`, in the order in which pages show them.
VOICES = {
    "vendor": "The vendor’s words",
    "third-party": "Said by others",
    "self": "Asked by us",
    "unstated": "Source not stated",
}
_UNTRUE = (Outcome.FAIL, Outcome.PARTIAL)


class Row(Struct, frozen=True):
    state: State

    @property
    def standing(self) -> Standing:
        return self.state.standing

    @property
    def voice(self) -> str:
        return self.standing.claim.source.get("by", "unstated")

    @property
    def difference(self) -> str:
        """Empty unless the newest release tried has another verdict than the one that stands."""
        newest = self.state.newest_differs
        return f"{newest.verdict} at {newest.version}, {self._the_newest}" if newest else ""

    @property
    def version(self) -> str:
        """Where the verdict was found, and whether the newest release tried agrees."""
        claim, entry, newest = self.standing.claim, self.standing.entry, self._newest
        if not (entry and self.standing.verdict):
            return clip(claim.package or "", 60)
        subject = clip(subject_of(entry, claim), 60)
        if not (newest and self.state.sweep) or self.difference:
            return subject
        if newest.version in (entry.release, entry.version):
            return f"{subject}, {self._the_newest}"
        return f"{subject}, and the same at {newest.version}, {self._the_newest}"

    @property
    def _newest(self) -> Point | None:
        sweep = self.state.sweep
        return None if sweep and sweep.overtaken else self.state.newest

    @property
    def _the_newest(self) -> str:
        return f"the newest {self.state.axis} tried"

    @property
    def facts(self) -> list[str]:
        standing = self.standing
        basis = standing.entry.basis if standing.entry and standing.verdict else ""
        return [fact for fact in (self.version, basis, *self.conditions) if fact]

    @property
    def conditions(self) -> list[str]:
        conditions = self.standing.claim.conditions
        return [clip(f"{name}: {value}", 80) for name, value in conditions.items()]

    @property
    def searched_text(self) -> str:
        """All that a search reads, which is more than the row shows."""
        claim, standing = self.standing.claim, self.standing
        said = [claim.says, claim.source.get("quote", ""), claim.vendor, VOICES[self.voice]]
        found = [standing.label, self.score, *standing.flags, *self.facts, self.difference]
        conditions = [f"{name}: {value}" for name, value in claim.conditions.items()]
        # The dots keep a phrase from running across two of them.
        return " · ".join([*claim.names, *said, *found, *claim.tags, *conditions])

    @property
    def score(self) -> str:
        """What a vendor answers for today: not what it has since mended, or no longer says."""
        standing = self.standing
        latest = self._newest or standing.entry
        if not (latest and latest.verdict and standing.verdict):
            return standing.label
        if latest.verdict is Outcome.PASS and standing.verdict in _UNTRUE:
            return "FIXED SINCE"
        if latest.verdict in _UNTRUE and latest.quoted is False:
            return "WORDS GONE"
        if latest.verdict is Outcome.FAIL and not latest.quoted and self._words_were_once_found:
            return "WORDS GONE"
        return latest.verdict

    @property
    def _words_were_once_found(self) -> bool:
        """Of a claim that is only that the vendor says something."""
        passed = (point.entry for point in self.state.points if point.verdict is Outcome.PASS)
        return any(entry and entry.basis == Basis.DOCUMENTED for entry in passed)
